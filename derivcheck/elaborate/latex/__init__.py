r"""Resolves the untyped tree of a LaTeX formula against the declarations, into core trees.

    side.read(vocabulary)    # `A x` gives `A @ x` if `A` is a matrix, and `A(x)` a call if it is a function

A `side` is parsed once. Each reading of it has a `context`, in which a `cursor` walks along a juxtaposition
and has the `rules` read one factor at a time. Shapes are asked only of the `Vocabulary`.
"""
