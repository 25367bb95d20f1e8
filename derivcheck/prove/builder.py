"""Says which rule gives the normal form of each kind of atom, and what its kind says of its sign.

Rebuilding the atom `Log(x)` with the argument `a*b` goes to `elementary.log`, and gives `Log(a) + Log(b)`.
"""

from __future__ import annotations

from collections.abc import Callable

from derivcheck.prove.algebra.atoms import (
    Alternating,
    Apply,
    Argmax,
    Array,
    Binder,
    Call,
    Chain,
    Conditional,
    Det,
    Entry,
    Exp,
    Group,
    Guard,
    Integral,
    Inverse,
    Limit,
    Log,
    OrthogonalDet,
    Pi,
    Pow,
    Prod,
    Sensitivity,
    Series,
    Sum,
    When,
)
from derivcheck.prove.algebra.polynomials import Atom, Index, Indices, Poly
from derivcheck.prove.calculus import evaluation
from derivcheck.prove.facts.case import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Case,
)
from derivcheck.prove.facts.guards import compare, under
from derivcheck.prove.facts.rewriting import by_rules
from derivcheck.prove.facts.signs import GUARD_SIGNS, sign
from derivcheck.prove.normalize import conditioning, definite, elementary, matrices, names, products, sums
from derivcheck.terms.measures import PositiveFunction

TYPE_SIGNS = {"positive": POSITIVE, "probability": POSITIVE, "simplex": POSITIVE, "nonnegative": NONNEGATIVE}


_Rule = Callable[[Case, Indices, tuple[Poly, ...]], Poly]


def _of_arguments(rule: Callable[..., Poly]) -> _Rule:
    return lambda case, bound, args: rule(case, *bound, *args)


def _of_guard(signs: int) -> _Rule:
    return lambda case, bound, args: compare(case, args[0], signs)


def _of_calculus(kind: type[Binder]) -> _Rule:
    return lambda case, bound, args: evaluation.evaluated(case, kind, bound[0], *args)


# For the kinds that have nothing but arguments and bound indices.
_RULES: dict[type[Atom], _Rule] = {
    Sum: lambda case, bound, args: sums.total(case, bound, args[0]),
    Conditional: _of_arguments(conditioning.conditional),
    Group: lambda case, bound, args: args[0],
    When: lambda case, bound, args: under(case, args[0], lambda: args[1]),
    Array: lambda case, bound, args: matrices.array(case, bound, args[0]),
    Inverse: lambda case, bound, args: matrices.inverse(case, args[0], *matrices.subscripts(args)),
    Exp: _of_arguments(elementary.exp),
    Log: _of_arguments(elementary.log),
    Pow: _of_arguments(elementary.general_power),
    Alternating: _of_arguments(elementary.alternating),
    Det: _of_arguments(matrices.determinant),
    OrthogonalDet: _of_arguments(matrices.determinant),
    Prod: _of_arguments(products.multiplied),
    Chain: _of_arguments(products.chained),
    Argmax: _of_arguments(products.argmax),
    **{kind: _of_guard(signs) for kind, signs in GUARD_SIGNS.items()},
    **{kind: _of_calculus(kind) for kind in (Integral, Limit, Series)},
}


def build(case: Case, kind: type[Atom], bound: Indices, args: tuple[Poly, ...]) -> Poly:
    case.spend()
    return _RULES[kind](case, bound, args)


def rebuild(case: Case, atom: Atom, bound: Indices, args: tuple[Poly, ...]) -> Poly:
    case.spend()
    if isinstance(atom, Entry):
        return names.entry(case, atom.symbol, args)
    if rule := _RULES.get(type(atom)):
        return rule(case, bound, args)
    if isinstance(atom, Call):
        return by_rules(case, case.atoms.like(atom, *args))
    if isinstance(atom, Sensitivity):
        return names.sensitivity(case, atom.source, atom.target, args)
    if isinstance(atom, Apply):
        return elementary.apply(case, atom.name, args[0])
    return case.atoms.like(atom, *args).poly


def sign_of_atom(case: Case, atom: Atom) -> int:
    match atom:
        case Index():
            return ANY
        case Entry() if atom.symbol.domain != "posdef":
            return TYPE_SIGNS.get(atom.symbol.domain, ANY)
        case Entry() | Inverse():
            return definite.sign_of_matrix_entry(case, atom)
        case Call() if isinstance(atom.symbol, PositiveFunction) and not atom.order:
            return POSITIVE
        case Exp() | Pi():
            return POSITIVE
        case Group():
            return sign(case, atom.argument)
        case When():
            return sign(case, atom.value) | ZERO
        case Apply() | Log() | Pow():
            return elementary.sign_of_function(case, atom)
        case Alternating():
            return NONZERO
        case Sum():
            return definite.sign_of_sum(case, atom)
        case Conditional() | Integral():
            signs = sign(case, atom.body)
            return ANY if signs & NONZERO == NONZERO else signs
        case Prod():
            signs = sign(case, atom.body)
            return signs | POSITIVE
        case Det():
            return NONZERO if atom.cycle else definite.definiteness(case, atom.matrix)
    return NONNEGATIVE if isinstance(atom, Guard) else ANY
