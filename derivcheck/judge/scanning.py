"""What `scan` makes of a step's verdict: proved, a mistake, given or unchecked."""

from __future__ import annotations

from dataclasses import replace

from derivcheck.results import Judgement


def given(reason: str) -> Judgement:
    return Judgement("given", reason)


def scanned(found: Judgement, is_repaired: bool) -> Judgement:
    if found.verdict in ("proved", "skipped") or found.verdict == "refuted" and is_repaired:
        return found
    if found.diagnostic == "no-claim":
        return Judgement("skipped", found.message)
    return replace(found, verdict="unchecked")
