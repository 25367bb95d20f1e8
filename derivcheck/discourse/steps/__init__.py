"""A step as plain data: two entries of a chain, their setting, and the role that the step plays.

In `a = b <= c`, each of `a`, `b` and `c` is an `Entry`, and `b <= c` is a `Step`.
"""
