r"""LaTeX to an untyped tree. Nothing here knows a declaration.

    text = Text(r"2 \sin x^2")
    parse(text, typeset(text, {})).row    # Juxtaposition of Symbol 2, Symbol \sin, and Symbol x with a Script

`tokens`, `macros` and `typeset` give a flat row of `pieces`, which `discourse` cuts into sides. The `parser`
makes a tree of `nodes` of each side, once. `cells` and `letters` tell what a list or a name in it is made of.
"""
