"""Points at which a line has no value, and that neither lie outside the claim nor show the author wrong.

One lies in a written range, as `x[i-1]` at i = 1 of `i = 1..n`.
Or a convention may fill it, as for `0*log(0)`.
"""

from __future__ import annotations

from derivcheck.sample.numbers.faults import Fault
from derivcheck.terms.claims import Claim
from derivcheck.terms.ranges import is_ranged

_RANGE = "a line has no value at a point of the written range: {}; narrow the range, or give it one there"
_CODE = "the code computes no value for some declared inputs: {}; correct it, or narrow the declarations"
_CONVENTION = "the line has a value here only by a convention: {}; {}"


def gap_message(claim: Claim, fault: Fault, is_owed: bool) -> str:
    """The message, if the fault is at such a point. `is_owed`: the line is the one being judged."""
    site, is_absent = fault.site, fault.kind == "absent"
    if is_owed and not is_absent:
        return _CONVENTION.format(fault.reason, fault.remedy) if fault.remedy else ""
    if fault.in_code:
        return _CODE.format(fault.reason)
    if site and (not site.free if is_absent else fault.is_domain) and is_ranged(site, claim.total):
        return _RANGE.format(fault.reason)
    return ""
