"""The functions of one scalar that both engines know, one row each. Other built-ins are written in these.

`Primitive("atan", odd=True, increasing=True)` lets the prover show `atan(-x) = -atan(x)`, and it takes the
slope from SymPy. The sampler keeps its own numeric form of each row, so that it checks what the row says.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from derivcheck import terms as t


@dataclass(frozen=True)
class Primitive:
    """A function that is smooth on `domain`, but for a `kink` at 0."""

    name: str
    # Its other names in LaTeX, and the primitive that it inverts: `\\tan^{-1}` is `atan`.
    aliases: tuple[str, ...] = ()
    inverse_of: str = ""
    # Its name in NumPy, or a full name in SciPy; empty if code cannot call it.
    numpy: str = ""
    # Its name in SymPy, where that is not `name`.
    sympy: str = ""
    domain: Literal["real", "positive", "cos nonzero", "no pole"] = "real"
    kink: bool = False
    # Its value in other primitives. A row that has one needs none of the fields below.
    form: Callable[[t.Term], t.Term] | None = None
    odd: bool = False
    # Strictly, on the whole line.
    increasing: bool = False
    # The least upper bound of its absolute value.
    bound: t.Term | None = None
    # With no branch point in the complex plane. `atan` has two: `atan(x) + atan(1/x)` is two constants.
    meromorphic: bool = False


def _half(term: t.Term) -> t.Term:
    return t.Mul((t.number(Fraction(1, 2)), term))


def over(above: t.Term, below: t.Term) -> t.Term:
    return t.Mul((above, t.Pow(below, t.MINUS_ONE)))


def factorial(x: t.Term) -> t.Term:
    return t.Apply("gamma", t.Add((x, t.ONE)))


def beta_function(a: t.Term, b: t.Term) -> t.Term:
    return over(t.Mul((t.Apply("gamma", a), t.Apply("gamma", b))), t.Apply("gamma", t.Add((a, b))))


def _tan(x: t.Term) -> t.Term:
    return over(t.Apply("sin", x), t.Apply("cos", x))


def _sinh(x: t.Term) -> t.Term:
    return _half(t.minus(t.Apply("exp", x), t.Apply("exp", t.negative(x))))


def _cosh(x: t.Term) -> t.Term:
    return _half(t.Add((t.Apply("exp", x), t.Apply("exp", t.negative(x)))))


def _tanh(x: t.Term) -> t.Term:
    return t.minus(t.ONE, over(t.number(2), t.Add((t.Apply("exp", t.Add((x, x))), t.ONE))))


FUNCTIONS = {
    row.name: row
    for row in (
        Primitive("exp", numpy="exp"),
        Primitive("log", inverse_of="exp", numpy="log", domain="positive"),
        Primitive("sin", numpy="sin", odd=True, bound=t.ONE, meromorphic=True),
        Primitive("cos", numpy="cos", bound=t.ONE, meromorphic=True),
        Primitive("tan", numpy="tan", domain="cos nonzero", form=_tan),
        Primitive("sinh", numpy="sinh", form=_sinh),
        Primitive("cosh", numpy="cosh", form=_cosh),
        Primitive("tanh", numpy="tanh", form=_tanh),
        Primitive(
            "atan", ("arctan",), "tan", "arctan", odd=True, increasing=True, bound=_half(t.Constant("pi"))
        ),
        Primitive("asinh", ("arcsinh", "arsinh"), "sinh", "arcsinh", odd=True, increasing=True),
        Primitive("erf", numpy="scipy.special.erf", odd=True, increasing=True, bound=t.ONE, meromorphic=True),
        Primitive("gamma", domain="no pole", meromorphic=True),
        Primitive("digamma", numpy="scipy.special.digamma", domain="no pole", meromorphic=True),
        Primitive("trigamma", domain="no pole", meromorphic=True),
        Primitive("abs", numpy="abs", sympy="Abs", kink=True),
        Primitive("sign", ("sgn",), numpy="sign", kink=True),
    )
}
# The derivatives of `log(gamma(x))`, in order.
POLYGAMMAS = ("digamma", "trigamma")


def is_kinked(term: t.Term) -> bool:
    """Whether it picks a branch by the values of its own parts, as `abs` and `max` do."""
    if isinstance(term, t.Apply):
        return FUNCTIONS[term.function].kink
    return isinstance(term, t.Extreme | t.Reduce) and term.op in ("max", "min")
