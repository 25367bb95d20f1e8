"""Reads YAML: derivation files, context files and the bodies of `derivcheck` comments.

    reader.read_comment(lined("let: {x: real}"), Files()).layers    # one layer, which declares `x`

`parsing` builds the nodes, `nodes` finds their text and positions, `schema` lists the keys, and `reader`
builds the document.
"""
