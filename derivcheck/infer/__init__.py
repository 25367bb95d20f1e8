"""Infers what notes do not declare, for `scan`; and writes that down, for `init`.

For `$$\\sum_{i=1}^N x_i = s$$` it yields the facts `N: size`, `x: real[N]` and `s: real`.
"""
