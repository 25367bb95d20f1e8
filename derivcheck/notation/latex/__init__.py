"""The LaTeX reader: tokens, macros, the layout of a display, and expressions."""
