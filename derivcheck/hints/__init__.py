"""Says what is wrong with a failed step, and offers repairs that have been checked."""

from derivcheck.hints.search import hints_for

__all__ = ["hints_for"]
