"""Finds declarations and formulas in files, with their positions. Formulas stay text.

    document = load.load_text("let: {x: real}\\nsteps: [x + x = 2*x]")
    document.derivations[0].items[0].text.position()    # line 2, column 9

`yaml` reads derivation files. `markdown` and `tex` scan notes, and `notes` holds what those two share.
"""
