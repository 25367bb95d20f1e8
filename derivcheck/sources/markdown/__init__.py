"""Scans Markdown in its many dialects, and the Markdown cells of notebooks.

scanner.scan_markdown(lined("# Sums\\n$$a = b$$", "a.md"), includes)    # a Heading and a Display
"""
