"""Powers, exponentials, logarithms and the other functions of one scalar.

A `Log` atom is the logarithm of the absolute value, so it splits over any product that is not 0.
Whether the written logarithm has a value is an obligation of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import factorial

from sympy import factorint

from derivcheck import terms
from derivcheck.certify import Refused
from derivcheck.certify.rules.elementary import evaluated
from derivcheck.prove.algebra.atoms import Alternating, Apply, Exp, Group, Guard, Log, Pi, Pow, Prod
from derivcheck.prove.algebra.canonical_order import leading
from derivcheck.prove.algebra.polynomials import (
    NOTHING,
    ONE,
    Atom,
    GiveUp,
    Monomial,
    Number,
    Poly,
    add,
    constant,
    is_integer,
    is_natural,
    plain,
    product,
    size_of,
    term,
)
from derivcheck.prove.algebra.rings import factorise, lowest_terms, monic
from derivcheck.prove.facts.case import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Case,
    Undefined,
    memoised,
)
from derivcheck.prove.facts.guards import choose, compare, decide, lift, magnitude
from derivcheck.prove.facts.signs import holds, sign
from derivcheck.terms.primitives import FUNCTIONS, POLYGAMMAS

MAX_EXPONENT, MAX_BITS, MAX_TRIAL_PRIME = 10_000, 200_000, 10_000
# Larger multiples of an angle, and shifts of `gamma`, are expanded only on demand: see `tactics.expanding`.
MAX_UNROLLED = 12


def _primes(value: Number) -> dict[int, int]:
    above, below = (
        factorint(abs(part), limit=MAX_TRIAL_PRIME, use_rho=False, use_pm1=False, use_ecm=False)
        if abs(part).bit_length() < 256
        else {abs(part): 1}
        for part in (value.numerator, value.denominator)
    )
    return {int(p): int(n) for p, n in above.items()} | {int(p): -int(n) for p, n in below.items()}


def _as_atom(case: Case, base: Poly, exponent: Number) -> Poly:
    atom = base.atom
    if atom is None or (exponent.denominator > 1 and atom.cycle):
        atom = case.atoms.make(Group, base)
    return term([(atom, exponent)])


@memoised
def power(case: Case, base: Poly, exponent: Number) -> Poly:
    """A fractional power is taken only of what is at least 0."""
    bits = max(
        (w.numerator.bit_length() + w.denominator.bit_length() for w in base.terms.values()), default=0
    )
    if size_of(exponent) > MAX_EXPONENT or size_of(exponent) * bits > MAX_BITS:
        raise GiveUp("a power is too large")
    if is_natural(exponent) or not exponent:
        return base ** int(exponent)
    if (lifted := lift(case, base, lambda part: power(case, part, exponent))) is not None:
        return lifted
    weight, factors = factorise(base)
    if not weight:
        if exponent < 0:
            raise Undefined("it divides by zero")
        return NOTHING
    if exponent.denominator > 1:
        return _root(case, weight, factors, exponent)
    powers = (_integer_power(case, part, times * exponent) for part, times in factors.items())
    return product(powers) * Fraction(weight) ** int(exponent)


def _integer_power(case: Case, base: Poly, exponent: Number) -> Poly:
    return base ** int(exponent) if is_natural(exponent) else _as_atom(case, base, exponent)


def _size(case: Case, base: Poly, exponent: Number) -> Poly:
    """A power of the absolute value."""
    size = base if exponent % 2 == 0 else magnitude(case, base)
    return power(case, size, exponent) if exponent.denominator == 1 else _as_atom(case, size, exponent)


def _root(case: Case, weight: Number, factors: dict[Poly, Number], exponent: Number) -> Poly:
    """The product is at least 0. Factors that may be negative stay together, under one root."""
    case.rests_on("powers")
    result = product(_as_atom(case, constant(p), n * exponent) for p, n in _primes(weight).items())
    together, weak = constant(1 if weight > 0 else -1), []
    for base, times in factors.items():
        signs = sign(case, base) & (NONZERO if times < 0 else ~0)
        if times.denominator > 1 or not signs & NEGATIVE or not signs & POSITIVE or times % 2 == 0:
            if times.denominator == 1 and times % 2 and signs & NEGATIVE:
                together = -together
            result *= _size(case, base, times * exponent)
            weak.append(signs & ZERO)
        else:
            together *= base
            result *= _size(case, base, (times - 1) * exponent)
    if together == ONE:
        return result
    if not together.atoms:
        if any(weak):
            return NOTHING
        raise Undefined("it takes a root of a negative number")
    # Where another factor is 0, these may be negative.
    return result * _as_atom(case, magnitude(case, together) if any(weak) else together, exponent)


@memoised
def general_power(case: Case, base: Poly, exponent: Poly) -> Poly:
    """A `Pow` atom has a value everywhere: 0 where the written power has none."""
    if exponent.value is not None:
        return power(case, base, exponent.value)
    if (lifted := lift(case, exponent, lambda part: general_power(case, base, part))) is not None:
        return lifted
    case.rests_on("powers")
    nonzero = decide(case, base, NONZERO)
    if nonzero is False:
        return compare(case, exponent, ZERO)
    if nonzero and (is_integer(exponent) or holds(case, base, POSITIVE) or decide(case, base, POSITIVE)):
        size = exp(case, exponent * log(case, base))
        return size * choose(
            case, compare(case, base, POSITIVE), lambda: ONE, lambda: alternating(case, exponent)
        )
    return case.atoms.make(Pow, base, exponent).poly


def alternating(case: Case, exponent: Poly) -> Poly:
    """-1 to an integer power."""
    case.rests_on("powers")
    result = ONE
    for monomial, weight in exponent.terms.items():
        if weight % 2:
            atom = case.atoms.make(Alternating, Poly({monomial: 1}))
            atom.cycle = (2, ONE)
            result *= atom.poly if monomial else -1
    return result


@memoised
def exp(case: Case, poly: Poly) -> Poly:
    if (lifted := lift(case, poly, lambda part: exp(case, part))) is not None:
        return lifted
    parts = []
    for monomial, weight in lowest_terms(poly).terms.items():
        own = Poly({monomial: 1})
        if own.atom and isinstance(own.atom, Log):
            parts.append(power(case, magnitude(case, own.atom.argument), weight))
        else:
            parts.append(term([(case.atoms.make(Exp, own), weight)]))
    return product(parts)


@memoised
def log(case: Case, poly: Poly) -> Poly:
    if (lifted := lift(case, poly, lambda part: log(case, part))) is not None:
        return lifted
    weight, factors = factorise(poly)
    if not weight:
        raise Undefined("it takes the logarithm of zero")
    if abs(weight) != 1:
        case.rests_on("logarithms")
    parts = [case.atoms.make(Log, constant(prime)).poly * times for prime, times in _primes(weight).items()]
    return add(parts + [_log_of_factor(case, base) * times for base, times in factors.items()])


def _log_of_factor(case: Case, base: Poly) -> Poly:
    atom = base.atom
    if atom is None:
        weight, primitive = monic(base)
        return (
            case.atoms.make(Log, base).poly
            if weight == 1
            else log(case, constant(weight)) + log(case, primitive)
        )
    if isinstance(atom, Exp):
        return atom.argument
    if isinstance(atom, (Guard, Alternating)):
        return NOTHING
    if isinstance(atom, Prod):
        case.rests_on("logarithms")
        return case.total(atom.bound, log(case, atom.body))
    return case.atoms.make(Log, base).poly


@memoised
def exact_value(case: Case, name: str, poly: Poly) -> Poly | None:
    """SymPy's, as the checker takes it, at an argument made of numbers, their roots and `pi`."""
    if not all(isinstance(atom, Pi | Group) and atom.depth == 1 for atom in poly.atoms):
        return None
    summands = (
        terms.Mul((terms.number(weight), *(_constant(*factor) for factor in monomial)))
        for monomial, weight in poly.terms.items()
    )
    try:
        value = evaluated(name, terms.Add(tuple(summands)))
    except Refused:
        return None
    return None if value is None else case.translate(value, {})


def _constant(atom: Atom, exponent: Number) -> terms.Term:
    base = terms.number(atom.argument.offset) if isinstance(atom, Group) else terms.Constant("pi")
    return base if exponent == 1 else terms.Pow(base, terms.number(exponent))


def _sine_and_cosine(case: Case, poly: Poly) -> tuple[Poly, Poly]:
    """By the addition formulas, down to the sines and cosines of monomials."""
    case.rests_on("trigonometry")
    sine, cosine = NOTHING, ONE
    for monomial, weight in poly.terms.items():
        for own_sine, own_cosine in _turns(case, monomial, weight):
            sine, cosine = sine * own_cosine + cosine * own_sine, cosine * own_cosine - sine * own_sine
    return sine, cosine


def _turns(case: Case, monomial: Monomial, weight: Number) -> list[tuple[Poly, Poly]]:
    half_turns = term((*monomial, (case.atoms.make(Pi), -1)), weight)
    if is_integer(half_turns):
        return [(NOTHING, alternating(case, half_turns))]
    if not half_turns.atoms:
        # A root within a root has no one normal form.
        values = [exact_value(case, name, term(monomial, weight)) for name in ("sin", "cos")]
        known = [each for each in values if each is not None and all(a.depth == 1 for a in each.atoms)]
        if len(known) == 2:
            return [(known[0], known[1])]
    times = abs(weight.numerator) if abs(weight.numerator) <= MAX_UNROLLED else 1
    angle = Poly({monomial: 1}) * (abs(Fraction(weight)) / times)
    sine, cosine = case.atoms.apply("sin", angle).poly, case.atoms.apply("cos", angle)
    cosine.cycle = (2, ONE - sine * sine)
    return [(sine if weight > 0 else -sine, cosine.poly)] * times


def _gamma(case: Case, poly: Poly) -> Poly:
    """Shifted to an argument whose constant is in (0, 1], where no pole is in the way."""
    case.rests_on("gamma")
    if (value := exact_value(case, "gamma", poly)) is not None:
        return value
    if 1 < poly.offset <= MAX_UNROLLED and holds(case, poly - 1, POSITIVE):
        return (poly - 1) * _gamma(case, poly - 1)
    if -MAX_UNROLLED <= poly.offset <= 0 and holds(case, poly, POSITIVE):
        return _gamma(case, poly + 1) * power(case, poly, -1)
    if is_integer(poly) and holds(case, poly, NONPOSITIVE):
        raise Undefined("it meets a pole of gamma")
    return case.atoms.apply("gamma", poly).poly


def _polygamma(name: str, case: Case, poly: Poly) -> Poly:
    """Shifted as `gamma` is, by the derivatives of `log(gamma(x + 1)) = log(gamma(x)) + log(x)`."""
    case.rests_on("gamma")
    order = POLYGAMMAS.index(name)

    def step(x: Poly) -> Poly:
        return power(case, x, -1 - order) * (-factorial(order) if order % 2 else factorial(order))

    if 1 < poly.offset <= MAX_UNROLLED and holds(case, poly - 1, POSITIVE):
        return _polygamma(name, case, poly - 1) + step(poly - 1)
    if -MAX_UNROLLED <= poly.offset <= 0 and holds(case, poly, POSITIVE):
        return _polygamma(name, case, poly + 1) - step(poly)
    if is_integer(poly) and holds(case, poly, NONPOSITIVE):
        raise Undefined("it meets a pole of gamma")
    return case.atoms.apply(name, poly).poly


# The primitives whose laws are more than a row of the table can say.
NORMAL_FORMS: dict[str, Callable[[Case, Poly], Poly]] = {
    "exp": exp,
    "log": log,
    "sin": lambda case, x: _sine_and_cosine(case, x)[0],
    "cos": lambda case, x: _sine_and_cosine(case, x)[1],
    "gamma": _gamma,
    **{name: partial(_polygamma, name) for name in POLYGAMMAS},
    "abs": magnitude,
    "sign": lambda case, x: compare(case, x, POSITIVE) - compare(case, x, NEGATIVE),
}
_ARGUMENT = terms.Var("x")
_FORMS = {name: row.form(_ARGUMENT) for name, row in FUNCTIONS.items() if row.form}


def _primitive(case: Case, name: str, poly: Poly) -> Poly:
    if name in NORMAL_FORMS:
        return NORMAL_FORMS[name](case, poly)
    if name in _FORMS:
        return _of_form(case, _FORMS[name], poly)
    if not FUNCTIONS[name].odd:
        return case.atoms.apply(name, poly).poly
    if (value := exact_value(case, name, poly)) is not None:
        case.rests_on("trigonometry")
        return value
    way = 1 if poly.terms[leading(poly)] > 0 else -1
    if way < 0:
        case.rests_on("odd-functions")
    return case.atoms.apply(name, poly * way).poly * way


def _of_form(case: Case, form: terms.Term, argument: Poly) -> Poly:
    """Quicker than `case.translate`, which would bring each sum and argument to lowest terms again."""
    parts = (_of_form(case, part, argument) for part in form.children)
    match form:
        case terms.Add():
            return add(parts)
        case terms.Mul():
            return product(parts)
        case terms.Pow(_, terms.Num(exponent)):
            return power(case, next(parts), plain(exponent))
        case terms.Apply(name):
            return _primitive(case, name, next(parts))
    return case.translate(form, {_ARGUMENT: argument})


@memoised
def apply(case: Case, name: str, poly: Poly) -> Poly:
    lifted = lift(case, poly, lambda part: apply(case, name, part))
    return _primitive(case, name, lowest_terms(poly)) if lifted is None else lifted


def sign_of_function(case: Case, atom: Apply | Log | Pow) -> int:
    inner = sign(case, atom.args[0])
    if isinstance(atom, Log):
        return sign(case, magnitude(case, atom.argument) - 1)
    if isinstance(atom, Pow):
        return NONNEGATIVE if not inner & NEGATIVE else NONZERO | ZERO
    if atom.primitive.odd and atom.primitive.increasing:
        return inner
    if atom.name == "gamma":
        return POSITIVE if inner == POSITIVE else NONZERO
    return POSITIVE if atom.name == "trigamma" else NONZERO | ZERO
