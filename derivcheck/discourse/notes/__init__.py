"""What only notes have: displays that define, and prose that bears on a display.

`Let $$z = x^2$$` defines `z`, where `Hence $$z = x^2$$` may claim something.
"""
