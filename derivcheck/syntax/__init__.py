"""Text to an untyped tree, and trees back to text. Nothing here looks at a declaration to parse.

    to_plain(plain.parse_expression(Text("2x + y")))    # "2*x + y"

`plain` parses straight into the core `tree`. `latex` parses into a looser tree, which `elaborate` resolves.
`print` writes a core tree in each notation, and `relations` has the signs that all of them share.
"""
