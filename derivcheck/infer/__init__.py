"""`init`: drafts the declarations of some notes from their notation.

For `$$\\sum_{i=1}^N x_i = s$$` the draft holds `N: size`, `x: real[N]` and `s: real`.
"""

from derivcheck.infer.comment import comment_for, insert

__all__ = ["comment_for", "insert"]
