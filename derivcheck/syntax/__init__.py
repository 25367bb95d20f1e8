"""Text to one syntax tree, and a tree back to text."""
