"""The styles in which a tree is printed. `plain` decides where brackets go, and the others build on it."""
