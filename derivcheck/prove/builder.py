"""Says which rule builds each kind of atom, and what its kind says of its sign.

| kind                        | head     | binds   | arguments                                        |
| index                       | its name |         | the ends of its range                            |
| entry                       | symbol   |         | parameters and subscripts                        |
| call                        | symbol   |         | parameters, arguments, subscripts, derivatives   |
| sensitivity                 | symbols  |         | the places of the source and of the target       |
| group                       |          |         | a sum, which is raised to a power below 1        |
| exp, log, apply             | function |         | one; `log` is that of the absolute value         |
| pow, alternating            |          |         | base and exponent; an exponent of -1             |
| delta, step, zero, positive |          |         | what the guard tests                             |
| when                        |          |         | a guard, and what has a value only where it is 1 |
| sum, prod, argmax           |          | indices | the body                                         |
| integral, series, limit     |          | one     | the body, and a limit's point                    |
| array                       |          | indices | the body                                         |
| det, inverse, chain         |          | a step  | an `array`, and subscripts                       |
| slot                        | position |         | subscripts, added up where order does not matter |
| pi, inf                     |          |         |                                                  |
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from derivcheck import terms
from derivcheck.prove.algebra.polynomials import GUARDS, ONE, Atom, Number, Poly, add
from derivcheck.prove.calculus import evaluation
from derivcheck.prove.facts.case import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Attempt,
    Case,
    Environment,
    Indices,
)
from derivcheck.prove.facts.guards import compare, under
from derivcheck.prove.facts.rewriting import by_rules
from derivcheck.prove.facts.signs import GUARD_SIGNS, holds, sign
from derivcheck.prove.normalize import definite, elementary, matrices, products, sums
from derivcheck.prove.symbolic.derivatives import Derivatives, Sensitivity
from derivcheck.terms import Ref, Symbol, Var

TYPE_SIGNS = {"positive": POSITIVE, "probability": POSITIVE, "simplex": POSITIVE, "nonnegative": NONNEGATIVE}


class Builder(Case):
    def __init__(self, attempt: Attempt, derivatives: Derivatives) -> None:
        super().__init__(attempt)
        self.derivatives, self.definitions = derivatives, derivatives.definitions
        # A distribution constrains its parameters.
        parameters = [arg for s in self.definitions.symbols if s.distribution for arg in s.distribution.args]
        self.pinned.update(symbol for symbol in terms.symbols_of(*parameters) if symbol.domain == "real")

    def power(self, base: Poly, exponent: Number) -> Poly:
        return base if exponent == 1 else elementary.power(self, base, exponent)

    def build(self, kind: str, head: Any, bound: Indices, args: tuple[Poly, ...]) -> Poly:
        self.spend()
        match kind:
            case "sum":
                return sums.total(self, bound, args[0])
            case "entry":
                return self.entry(head, args)
            case "call":
                return by_rules(self, self.atom(kind, head, *args))
            case "sensitivity":
                return self._sensitivity(head, args)
            case "group":
                return args[0]
            case "exp" | "log":
                return elementary.NORMAL_FORMS[kind](self, args[0])
            case "apply":
                return elementary.apply(self, head, args[0])
            case "pow":
                return elementary.general_power(self, *args)
            case "alternating":
                return elementary.alternating(self, args[0])
            case "delta" | "step" | "zero" | "positive":
                return compare(self, args[0], GUARD_SIGNS[kind])
            case "when":
                return under(self, args[0], lambda: args[1])
            case "array":
                return matrices.array(self, bound, args[0])
            case "inverse":
                return matrices.inverse(self, args[0], *matrices.subscripts(args))
            case "det":
                return matrices.determinant(self, args[0])
            case "prod":
                return products.multiplied(self, bound[0], args[0])
            case "chain":
                return products.chained(self, bound[0], *args)
            case "argmax":
                return products.argmax(self, bound[0], args[0])
            case "integral" | "limit" | "series":
                return evaluation.evaluated(self, kind, bound[0], *args)
        return self.atom(kind, head, *args).poly

    def sign_of_atom(self, atom: Atom) -> int:
        match atom.kind:
            case "entry" if atom.head.domain != "posdef":
                return TYPE_SIGNS.get(atom.head.domain, ANY)
            case "entry" | "inverse":
                return definite.sign_of_matrix_entry(self, atom)
            case "exp" | "pi":
                return POSITIVE
            case "group":
                return sign(self, atom.args[0])
            case "when":
                return sign(self, atom.args[1]) | ZERO
            case "apply" | "log" | "pow":
                return elementary.sign_of_function(self, atom)
            case "alternating":
                return NONZERO
            case "sum":
                return definite.sign_of_sum(self, atom)
            case "prod":
                signs = sign(self, atom.args[0])
                return signs | POSITIVE
            case "det":
                return NONZERO if atom.cycle else definite.definiteness(self, atom.args[0])
        return NONNEGATIVE if atom.kind in GUARDS else ANY

    def entry(self, symbol: Symbol, args: tuple[Poly, ...]) -> Poly:
        if symbol.domain in ("binary", "onehot"):
            # Both are deltas of a hidden integer, which is all that their types say.
            label = self.attempt.labels.setdefault(symbol, _label_of(symbol))
            places, value = (args, ONE) if symbol.domain == "binary" else (args[:-1], args[-1])
            return compare(self, self.entry(label, places) - value, ZERO)
        is_symmetric = symbol.domain in ("symmetric", "posdef") or symbol in self.symmetric
        if is_symmetric and len(args) == len(symbol.params) + 2 + bool(symbol.distribution):
            args = (*args[:-2], matrices.unordered(self, *args[-2:]))
        return by_rules(self, self.atom("entry", symbol, *args))

    def as_term(self, symbols: tuple[Symbol, ...], args: tuple[Poly, ...]) -> tuple[list[Ref], Environment]:
        """Entries of defined names, with variables that stand for the arguments."""
        variables = iter(places := [Var("k") for _ in args])
        shapes = ((symbol, symbol.clauses[0].params, symbol.clauses[0].value.axes) for symbol in symbols)
        refs = [Ref(s, *(tuple(next(variables) for _ in axes) for axes in parts)) for s, *parts in shapes]
        return refs, dict(zip(places, args, strict=True))

    def time(self, ref: Ref, environment: Environment) -> Poly:
        """Grows along the recursion."""
        return (
            add(self.translate(param, environment) for param in ref.params)
            * self.definitions.order[ref.symbol][0]
        )

    def _sensitivity(self, head: tuple[Symbol, Symbol], args: tuple[Poly, ...]) -> Poly:
        """Nothing depends on what is computed after it."""
        if self.definitions.together(*head):
            (source, target), places = self.as_term(head, args)
            gap = self.time(source, places) - self.time(target, places)
            order = self.definitions.order
            if holds(self, gap, NONPOSITIVE if order[head[0]] <= order[head[1]] else NEGATIVE):
                return self.translate(self.derivatives.directly(Sensitivity(source, target)), places)
        return by_rules(self, self.atom("sensitivity", head, *args))


def _label_of(symbol: Symbol) -> Symbol:
    if symbol.domain == "binary":
        return replace(symbol, domain="integer", low=terms.ZERO, high=terms.ONE)
    return replace(
        symbol, domain="integer", axes=symbol.axes[:-1], low=symbol.axes[-1].low, high=symbol.axes[-1].high
    )
