"""Reads YAML: derivation files, context files and the bodies of `derivcheck` comments.

    reader.read_comment(lined("let: {x: real}"), Files()).layers    # one layer, which declares `x`

`nodes` finds each value's text and position, `schema` lists the keys, and `reader` builds the document.
"""
