"""The hidden symbols of distributions and continuous outcomes, and what a proof with them takes for granted.

`integrate(e, z)` is a finite sum over volumes, so it always exists and may always be differentiated.
"""

from __future__ import annotations

from collections.abc import Iterator

from derivcheck import terms as t
from derivcheck.terms import Diff, Reduce, Symbol, Term, symbols_of
from derivcheck.terms.claims import Claim

EXISTS = "the integrals exist"
EXCHANGES = "derivatives and integrals may be exchanged"


class Weights(Symbol):
    """Those of a declared distribution. With parameters, a function gives their logarithms."""


class Values(Symbol):
    """The family of the values of a continuous outcome."""


class Volumes(Symbol):
    """How much room each of those values takes."""


class PositiveFunction(Symbol):
    """An arbitrary function whose values are above 0, such as a density."""


class ProbabilityFunction(PositiveFunction):
    """One whose values are also below 1."""


def provisos_of(claim: Claim) -> tuple[str, ...]:
    if not any(isinstance(symbol, Volumes) for symbol in claim.symbols):
        return ()
    sums = [term for term in claim.subterms if isinstance(term, Reduce) and term.op == "sum"]
    if not any(isinstance(symbol, Volumes) for symbol in symbols_of(*sums)):
        return ()
    return (EXISTS, EXCHANGES) if any(isinstance(term, Diff) for term in claim.subterms) else (EXISTS,)


def component_of(integral: Reduce) -> t.Component | None:
    """An entry of its variable, if that is a vector."""
    entries = (part for part in t.walk(integral.body) if isinstance(part, t.Component))
    return next((entry for entry in entries if entry.vector is integral.axis.var), None)


def needs_density(claim: Claim, is_edge: bool) -> bool:
    """Whether a counterexample may rest on a continuous outcome having only a few values.

    Narrow bumps around those values have nearly the same means of smooth formulas. But they cannot stand in
    at a jump, at an edge (a tie, or a side with no value), or where it matters how wide they are.
    """
    if not any(isinstance(symbol, Values) for symbol in claim.symbols):
        return False
    sums = [(term.axis.var, term.body) for term in claim.subterms if isinstance(term, Reduce)]
    valued = [(index, body) for index, body in sums if any(map(_is_value, _reading(body, index)))]
    if any(_lacks_density(body, index) for index, body in valued):
        return True
    formulas = [(index, body) for index, body in valued if computes_with(body, index)]
    if not formulas:
        return False
    jumps = (term for index, body in formulas for term in _reading(body, index) if _is_jump(term))
    curved = (term for term in claim.subterms if isinstance(term, t.Apply))
    return is_edge or any(jumps) or any(isinstance(each, Volumes) for each in symbols_of(*curved))


def _reading(body: Term, index: t.Var) -> list[Term]:
    return [term for term in t.walk(body) if index in term.free]


def _is_jump(term: Term) -> bool:
    return isinstance(term, t.Compare) or term.fields[0] == "sign"


def _lacks_density(body: Term, index: t.Var) -> bool:
    """Whether it is weighted by volumes that nothing cancels."""
    volumes = [
        term for term in _reading(body, index) if isinstance(term, t.Ref) and isinstance(term.symbol, Volumes)
    ]
    return any(t.Pow(volume, t.MINUS_ONE) not in t.walk(body) for volume in volumes)


def computes_with(body: Term, index: t.Var) -> bool:
    """Whether the value stands anywhere but as the argument of an arbitrary function."""
    pending, seen = [body], {body}
    while pending:
        term = pending.pop()
        if _is_value(term):
            return True
        parts = set(term.children)
        if isinstance(term, t.Call):
            parts -= {arg for arg in term.args if _is_value(arg.body)}
        pending += (part for part in parts - seen if index in part.free)
        seen |= parts
    return False


def _is_value(term: Term) -> bool:
    return isinstance(term, t.Ref) and isinstance(term.symbol, Values)


def factors(term: Term) -> Iterator[Term]:
    if isinstance(term, t.Mul):
        yield from (factor for part in term.factors for factor in factors(part))
    else:
        yield from factors(term.body) if isinstance(term, t.With) and not term.children[0].free else [term]
