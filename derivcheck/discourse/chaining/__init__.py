"""Strings the sides of lines and displays into steps, across rows, cases and implications.

After the line `a = b`, the line `<= c` gives the step `b <= c`. `builder` is the entry.
"""
