"""Python's operators, and the elementwise functions that libraries offer under names of their own."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal

from derivcheck.diagnostics import PythonError
from derivcheck.python.arrays import grids
from derivcheck.python.arrays import scalars as s
from derivcheck.python.arrays.facts import is_integer
from derivcheck.python.arrays.grids import Grid, Kind
from derivcheck.python.budget import spend
from derivcheck.python.objects.convert import (
    MAX_ITEMS,
    as_constant_int,
    as_grid,
    as_key,
    describe,
    is_list,
    items,
)
from derivcheck.python.objects.indexing import selected, write
from derivcheck.python.objects.values import (
    BoolLiteral,
    Container,
    Keys,
    LazySequence,
    LibraryRef,
    Memory,
    Selection,
    Tensor,
    Value,
    fresh,
    known,
    new_list,
    new_number,
)
from derivcheck.terms import MINUS_ONE, ONE, ZERO, Apply, Constant, Extreme, Num, Term, number, primitives
from derivcheck.terms.linear import tidy


@dataclass(frozen=True)
class Entrywise:
    """`result` gives the kind of the result from the operands, or refuses them."""

    rule: Callable[..., Term]
    result: Callable[..., Kind]
    arity: int = 1

    def __call__(self, *values: Value) -> Value:
        if len(values) != self.arity:
            raise PythonError(f"{self.arity} arguments are read here, not {len(values)}")
        if chosen := next((value for value in values if isinstance(value, Selection)), None):
            result = self._apply([selected(chosen.mask, chosen.values.ndim, value) for value in values])
            if not grids.same_shape(result.shape, chosen.values.shape):
                raise PythonError("a selection by a mask is not read with an operand that widens it")
            return Selection(chosen.mask, fresh(result))
        return fresh(self._apply([as_grid(value) for value in values]))

    def _apply(self, operands: list[Grid]) -> Grid:
        return grids.combine(self.result(*operands), self.rule, *operands)


def _real(*operands: Grid) -> Kind:
    return grids.promoted(*operands, least="float")


def _numeric(*operands: Grid) -> Kind:
    if (kind := grids.promoted(*operands)) == "bool":
        raise PythonError("Python and NumPy differ on this for booleans; convert with `1 * ...` first")
    return kind


def _tested(*operands: Grid) -> Kind:
    grids.promoted(*operands)
    return "bool"


def _compared(*operands: Grid) -> Kind:
    return _tested(*operands) if any(grid.kind in grids.FRACTIONAL for grid in operands) else "bool"


def _logical(*operands: Grid) -> Kind:
    if grids.promoted(*operands) != "bool":
        raise PythonError("`&`, `|`, `^` and `~` are read for booleans only")
    return "bool"


def _inverted(operand: Grid) -> Kind:
    if not operand.ndim:
        raise PythonError("Python and NumPy differ on `~` of one boolean; use `not`")
    return _logical(operand)


def _inexact(operand: Grid) -> Kind:
    if operand.kind != "float":
        raise PythonError("the reciprocal of an integer is rounded; write `1 / x`")
    return "float"


def _multiplied(left: Grid, right: Grid) -> Kind:
    return grids.promoted(left, right) if left.ndim or right.ndim else _numeric(left, right)


def _raised(base: Grid, exponent: Grid) -> Kind:
    kind = _numeric(base, exponent)
    power = s.inlined(exponent.array.body)
    if kind == "float" or (isinstance(power, Num) and power.value >= 0):
        return kind
    if base.ndim or exponent.ndim:
        raise PythonError("an integer array is raised to a power that may be negative; make it a float")
    return "mixed"


def _floor_divide(left: Term, right: Term) -> Term:
    left, right = s.inlined(left), s.inlined(right)
    if isinstance(left, Num) and isinstance(right, Num) and right.value:
        return number(left.value // right.value)
    if isinstance(right, Num) and right.value and is_integer(quotient := s.divide(left, right)):
        return tidy(quotient)
    raise PythonError("`//` and `%` are read only where the quotient is fixed or exact")


def _extreme(op: Literal["max", "min"], left: Term, right: Term) -> Term:
    if isinstance(left, Num) and isinstance(right, Num):
        return number((max if op == "max" else min)(left.value, right.value))
    return Extreme(op, left, right)


def _applied(name: str) -> Callable[[Term], Term]:
    return lambda x: Apply(name, x)


def _differ(left: Term, right: Term) -> Term:
    return s.compare("!=", s.as_indicator(left), s.as_indicator(right))


CONSTANTS = {
    "pi": partial(new_number, Constant("pi"), "float"),
    "e": partial(new_number, Apply("exp", ONE), "float"),
}
exp, log = _applied("exp"), _applied("log")
REAL_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    **{name: _applied(name) for name in primitives.FUNCTIONS},
    "fabs": _applied("abs"),
    "sqrt": lambda x: s.power(x, number(Fraction(1, 2))),
    "log1p": lambda x: log(s.plus(ONE, x)),
    "expm1": lambda x: s.plus(exp(x), MINUS_ONE),
    "log2": lambda x: s.divide(log(x), log(number(2))),
    "log10": lambda x: s.divide(log(x), log(number(10))),
    "expit": lambda x: s.divide(ONE, s.plus(ONE, exp(s.times(MINUS_ONE, x)))),
}
COMPARISONS = {
    "equal": "=", "not_equal": "!=", "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=",
}  # fmt: skip
ENTRYWISE = {
    **{name: Entrywise(rule, _real) for name, rule in REAL_FUNCTIONS.items()},
    **{name: Entrywise(partial(s.compare, op), _compared, 2) for name, op in COMPARISONS.items()},
    "add": Entrywise(s.plus, _numeric, 2),
    "subtract": Entrywise(s.subtract, _numeric, 2),
    "multiply": Entrywise(s.times, _multiplied, 2),
    "divide": Entrywise(s.divide, _real, 2),
    "floor_divide": Entrywise(_floor_divide, _numeric, 2),
    "mod": Entrywise(lambda a, b: s.subtract(a, s.times(b, _floor_divide(a, b))), _numeric, 2),
    "power": Entrywise(s.power, _raised, 2),
    "maximum": Entrywise(partial(_extreme, "max"), grids.promoted, 2),
    "minimum": Entrywise(partial(_extreme, "min"), grids.promoted, 2),
    "logaddexp": Entrywise(lambda a, b: log(s.plus(exp(a), exp(b))), _real, 2),
    "heaviside": Entrywise(lambda x, at: s.choose(x, s.compare(">", x, ZERO), at), _real, 2),
    "negative": Entrywise(partial(s.times, MINUS_ONE), _numeric),
    "positive": Entrywise(lambda x: x, _numeric),
    "square": Entrywise(lambda x: s.power(x, number(2)), _numeric),
    "reciprocal": Entrywise(partial(s.divide, ONE), _inexact),
    # These two primitives keep an integer an integer.
    "abs": Entrywise(_applied("abs"), _numeric),
    "sign": Entrywise(_applied("sign"), _numeric),
    "logical_and": Entrywise(partial(s.connect, "and"), _tested, 2),
    "logical_or": Entrywise(partial(s.connect, "or"), _tested, 2),
    "logical_xor": Entrywise(_differ, _tested, 2),
    "logical_not": Entrywise(s.negation, _tested),
    "bitwise_and": Entrywise(partial(s.connect, "and"), _logical, 2),
    "bitwise_or": Entrywise(partial(s.connect, "or"), _logical, 2),
    "bitwise_xor": Entrywise(_differ, _logical, 2),
    "invert": Entrywise(s.negation, _inverted),
}


def _is_sequence(value: Value) -> bool:
    return isinstance(value, tuple | str | LazySequence) or is_list(value)


def _is_array(value: Value) -> bool:
    return isinstance(value, Selection) or (isinstance(value, Tensor) and not value.immutable)


def binary(name: str, left: Value, right: Value) -> Value:
    """`name` is NumPy's for the operator."""
    known(left), known(right)
    if name == "matmul":
        return fresh(grids.matmul(as_grid(left), as_grid(right)))
    if name not in ENTRYWISE:
        raise PythonError("this operator is not read")
    if _is_array(left) or _is_array(right) or all(isinstance(side, Tensor) for side in (left, right)):
        return ENTRYWISE[name](left, right)
    if name in ("equal", "not_equal"):
        test = equal(left, right)
        return fresh(grids.scalar(test if name == "equal" else s.negation(test), "bool"))
    return _sequences(name, left, right)


def equal(left: Value, right: Value) -> Term:
    """Python's `==` for None, text, numbers, and tuples of those."""
    spend(1)
    if all(isinstance(side, Tensor) and side.immutable for side in (left, right)):
        return as_grid(ENTRYWISE["equal"](left, right)).at()
    for side in (left, right):
        if not (known(side) is None or isinstance(side, str | tuple) or getattr(side, "immutable", False)):
            raise PythonError("`==` and `in` are read for numbers, text, None and tuples")
    if isinstance(left, tuple) != isinstance(right, tuple) and Tensor in (type(left), type(right)):
        raise PythonError("Python and NumPy differ on whether a number equals a tuple")
    if isinstance(left, tuple) and isinstance(right, tuple):
        return s.connect("and", *map(equal, left, right)) if len(left) == len(right) else ZERO
    return s.truth(left == right)


def contains(container: Value, item: Value) -> Term:
    if isinstance(container, Container) and not container.is_list:
        return s.truth(as_key(item) in container.order)
    if isinstance(container, str) and isinstance(item, str):
        return s.truth(item in container)
    if isinstance(known(container), Tensor | str):
        raise PythonError("`in` is read for tuples, lists and dicts")
    return s.connect("or", *(equal(item, other) for other in items(container)))


def identical(left: Value, right: Value) -> Term:
    sides = (known(left), known(right))
    if None in sides and not any(isinstance(side, LibraryRef) for side in sides):
        return s.truth(left is right)
    if all(isinstance(side, Tensor) and isinstance(side.buffer, BoolLiteral) for side in sides):
        return equal(left, right)
    raise PythonError("`is` is read for None, True and False")


def _sequences(name: str, left: Value, right: Value) -> Value:
    if name == "multiply" and _is_sequence(right):
        left, right = right, left
    if name == "mod" and isinstance(left, str) and set(re.findall("%(.?)", left)) <= {"d", "s"}:
        parts = right if isinstance(right, tuple) else (right,)
        if left.count("%") == len(parts):
            pieces = iter(parts)
            return limit_length(re.sub("%.", lambda _: as_text(next(pieces)), left))
    if isinstance(left, tuple | str) or is_list(left):
        start = items(left) if is_list(left) else left
        if name == "add" and type(left) is type(right) and is_list(left) == is_list(right):
            joined = limit_length(start + (items(right) if is_list(right) else right))
            return new_list(joined) if is_list(left) else joined
        if name == "multiply":
            repeated = limit_length(start * min(as_constant_int(right), MAX_ITEMS + 1))
            return new_list(repeated) if is_list(left) else repeated
    raise PythonError(f"this operator is not read for {describe(left)} and {describe(right)}")


def limit_length(sequence: Value) -> Value:
    if len(sequence) > MAX_ITEMS:
        raise PythonError(f"a list, tuple or text is longer than {MAX_ITEMS}")
    return sequence


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else str(as_constant_int(value))


def in_place(memory: Memory, name: str, target: Value, operand: Value) -> Value:
    """`target op= operand`: what the target is afterwards."""
    if is_list(target):
        if name != "add" or isinstance(operand, Tensor):
            raise PythonError("a list is updated in place only by `+=` with a list or tuple")
        extend(memory, target, items(operand))
        return target
    result = binary(name, target, operand)
    if isinstance(target, Selection):
        put(memory, target.tensor, result.tensor)
    elif _is_array(target):
        put(memory, target, result)
    else:
        return result
    return target


def put(memory: Memory, target: Value, result: Value) -> None:
    """What `out=` and the operators in place do with a result."""
    if not isinstance(target, Tensor) or target.immutable:
        raise PythonError(f"a result cannot be put into {describe(target)}")
    grid = as_grid(result)
    if grids.promoted(grid, target.grid) != target.grid.kind and target.grid.kind != "mixed":
        raise PythonError(
            f"NumPy does not put a result of type {grid.kind} in an array of {target.grid.kind}"
        )
    write(memory, target, grids.broadcast_to(grid, target.shape))


def extend(memory: Memory, target: Container, new: list[Value]) -> None:
    count = len(limit_length([*target.order, *new]))
    for key, value in enumerate(new, count - len(new)):
        memory.set(target.cell(key), value)
    memory.set(target.state, Keys(tuple(range(count))))
