"""Says what is wrong with a failed step, and offers repairs that have been checked.

For `diff(x^3, x) = x^2`, `hints_for(step, judgement)` finds the missing factor 3.

`rules` propose edits at the `sites` of a side, `trials` screens them numerically and has the judge prove the
survivors, and `splicing` writes one into the author's text.
"""

from derivcheck.hints.search import first_repair, hints_for

__all__ = ["first_repair", "hints_for"]
