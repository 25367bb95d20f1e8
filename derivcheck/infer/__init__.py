"""`init`: drafts the declarations of some notes from their notation."""

from derivcheck.infer.comment import comment_for, insert

__all__ = ["comment_for", "insert"]
