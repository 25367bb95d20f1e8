"""Shows a claim for all sizes, or says why it stopped."""

from __future__ import annotations

from dataclasses import dataclass

from derivcheck.model.claims import Claim


@dataclass(frozen=True)
class Proof:
    complete: bool
    reason: str = ""
    assumed: tuple[str, ...] = ()
    provided: tuple[str, ...] = ()


def prove(claim: Claim) -> Proof:
    return Proof(False, "no rule applies")
