r"""How each piece of notation becomes a core tree: `\sum_i x_i` becomes `sum(x[i], i)`.

A rule takes the `Cursor`, and moves it past what it has read. `factors` picks the rule for a node.
"""
