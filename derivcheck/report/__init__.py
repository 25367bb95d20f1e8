"""Renders a `Report` as text, JSON, GitHub annotations, JUnit or HTML, in the words of `wording`.

    junit.render(verify_file("softmax.yaml"))    # '<?xml version="1.0" …'

`pictures` draws a computation graph, and `export` writes a derivation as notes.
"""
