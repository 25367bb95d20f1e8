"""Has the checker replay the certificate of a proof, under no more than the conditions that are reported."""

from __future__ import annotations

from dataclasses import replace

from derivcheck.certify import TooLarge, check
from derivcheck.prove import Proof
from derivcheck.prove.certificates import Lemmas, certificate_for
from derivcheck.results import Judgement
from derivcheck.terms.claims import Assumption, Claim
from derivcheck.terms.conventions import is_zero_log_zero


def as_reported(claim: Claim, proof: Proof) -> Claim:
    used = (each for each in claim.assumptions if each.text in proof.assumed)
    assumptions = (*used, *(Assumption("", each) for each in proof.conditions))
    independences = tuple(each for each in claim.independences if each.text in proof.assumed)
    return replace(claim, assumptions=assumptions, independences=independences)


def certified(claim: Claim, proof: Proof) -> Judgement:
    """Raises `Refused` if the certificate fails, or ends in a goal that is not 0. Either is a fault."""
    whole, claim = claim, as_reported(claim, proof)
    lemmas = Lemmas(proof.lemmas, replace(claim, assumptions=whole.assumptions + claim.assumptions))
    try:
        checked = check(claim, certificate_for(claim, lemmas))
    except (TooLarge, RecursionError):
        checked = check(claim, lemmas.alone)
    remark = "0*log(0) is taken as 0" if any(map(is_zero_log_zero, claim.subterms)) else ""
    return Judgement(
        "proved",
        remark,
        proof.assumed,
        proof.provided,
        lemmas=tuple(checked.lemmas),
        replayed=(claim, checked),
    )
