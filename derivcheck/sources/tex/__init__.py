"""Scans LaTeX documents, following their `\\input`s and the author's own macros for displays.

scanner.scan_tex(lined(r"\\section{Sums} \\[a = b\\]", "a.tex"), Files())    # a Heading and a Display
"""
