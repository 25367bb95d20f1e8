"""Normal forms as SymPy expressions and back, for its antiderivatives, limits and series.

Whatever does not mention the variable goes over as an anonymous symbol with its known sign.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import sympy

from derivcheck.certify.slopes import PRIMITIVE_NAMES, SYMPY_FUNCTIONS
from derivcheck.prove.algebra.atoms import Alternating, Function, Group, Inf, Log, Pi
from derivcheck.prove.algebra.polynomials import (
    ONE,
    Atom,
    GiveUp,
    Index,
    Number,
    Poly,
    add,
    constant,
    deep_atoms,
    is_integer,
    product,
)
from derivcheck.prove.facts.case import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Case
from derivcheck.prove.facts.guards import is_safe
from derivcheck.prove.facts.signs import holds, sign
from derivcheck.prove.normalize.elementary import apply, exp, general_power

FLAGS = {
    POSITIVE: "positive",
    NEGATIVE: "negative",
    NONNEGATIVE: "nonnegative",
    NONPOSITIVE: "nonpositive",
    NONZERO: "nonzero",
}
NUMERIC = (Pi, Function, Group)
_OPERATIONS = {
    sympy.Add: "add",
    sympy.Mul: "mul",
    sympy.Pow: "pow",
    sympy.factorial: "factorial",
    **PRIMITIVE_NAMES,
}
_FARTHEST_ERF = 10


class NoClosedForm(GiveUp):
    def __init__(self) -> None:
        super().__init__("no closed form was found")


class Bridge:
    def __init__(self, case: Case, index: Index | None) -> None:
        self.case, self.index = case, index
        self.symbols: dict[Atom, Any] = {}

    def symbol(self, atom: Atom) -> Any:
        if atom not in self.symbols:
            signs = sign(self.case, atom.poly)
            flags = {"real": True, **({FLAGS[signs]: True} if signs in FLAGS else {})}
            flags |= {"integer": True} if is_integer(atom.poly) else {}
            self.symbols[atom] = sympy.Symbol(f"s{len(self.symbols)}", **flags)
        return self.symbols[atom]

    def out(self, poly: Poly) -> Any:
        return sympy.Add(
            *(
                sympy.Mul(
                    _rational(weight), *(self._atom(atom) ** _rational(power) for atom, power in monomial)
                )
                for monomial, weight in poly.terms.items()
            )
        )

    def _atom(self, atom: Atom) -> Any:
        if isinstance(atom, (Pi, Inf)):
            return sympy.pi if isinstance(atom, Pi) else sympy.oo
        if atom is self.index or (self.index not in atom.free and not is_numeric(atom.poly)):
            return self.symbol(atom)
        if not isinstance(atom, (Function, Group, Alternating)):
            raise NoClosedForm
        inner = self.out(atom.argument)
        if isinstance(atom, Log):
            return sympy.log(inner if holds(self.case, atom.argument, POSITIVE) else sympy.Abs(inner))
        if isinstance(atom, (Group, Alternating)):
            return inner if isinstance(atom, Group) else (-1) ** inner
        return SYMPY_FUNCTIONS[atom.name](inner)

    def back(self, expression: Any) -> Poly:
        """Refuses what is not shown to be real."""
        case = self.case
        if expression.is_Rational:
            return constant(Fraction(int(expression.p), int(expression.q)))
        if expression.is_Symbol or expression is sympy.pi:
            known = {symbol: atom for atom, symbol in self.symbols.items()} | {sympy.pi: case.atoms.make(Pi)}
            if expression not in known:
                raise NoClosedForm
            return known[expression].poly
        if expression is sympy.E:
            return exp(case, ONE)
        if isinstance(expression, sympy.Piecewise):  # An antiderivative is checked afterwards.
            return self.back(expression.args[0].expr)
        if (name := _OPERATIONS.get(expression.func)) is None:
            raise NoClosedForm
        parts = [self.back(arg) for arg in expression.args]
        if name in ("add", "mul"):
            return add(parts) if name == "add" else product(parts)
        if name == "pow":
            needed = NONNEGATIVE if not is_integer(parts[1]) else ~0
            if not holds(case, parts[0], needed & (~0 if holds(case, parts[1], POSITIVE) else NONZERO)):
                raise NoClosedForm
            return general_power(case, *parts)
        if name == "log" and not holds(case, parts[0], NONZERO):
            raise NoClosedForm
        result = apply(case, "gamma", parts[0] + 1) if name == "factorial" else apply(case, name, parts[0])
        if not is_safe(case, result):
            raise NoClosedForm
        return result


def _rational(number: Number) -> Any:
    return sympy.Rational(number.numerator, number.denominator)


def is_numeric(poly: Poly) -> bool:
    return all(isinstance(atom, NUMERIC) for atom in deep_atoms(poly))


def is_positive_number(case: Case, poly: Poly) -> bool:
    """Far out, `erf` is so near 1 that SymPy would ask for digits without end."""
    number = Bridge(case, None).out(poly)
    is_far = any(abs(each.args[0]) > _FARTHEST_ERF for each in number.atoms(sympy.erf))
    return not is_far and bool(number.is_positive)
