"""Sums and products of syntax trees, with common factors taken out: `A @ x + A @ y` becomes `A @ (x + y)`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce

from derivcheck.derive.products import add_exponents
from derivcheck.hints import building as b
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Conditional, Name, Node, Number, Prime, Transpose, Unary
from derivcheck.terms.primitives import FUNCTIONS

Powers = Mapping[Node, Fraction]
Shorten = Callable[[Node], Node]
ZERO = b.number(0)
_BY_ENTRY = (*FUNCTIONS, "ind", "sqrt", "sigmoid", "softplus", "relu")


@dataclass(frozen=True)
class Summand:
    """A number, times scalars, times arrays of one shape entry by entry."""

    weight: Fraction = Fraction(1)
    scalars: Powers = field(default_factory=dict)
    arrays: Powers = field(default_factory=dict)

    def __mul__(self, other: Summand) -> Summand:
        scalars, arrays = add_exponents(self.scalars, other.scalars), add_exponents(self.arrays, other.arrays)
        return Summand(self.weight * other.weight, scalars, arrays)

    @property
    def tree(self) -> Node:
        above = [_raised(node, power, "^") for node, power in self.scalars.items() if power > 0]
        below = [_raised(node, -power, "^") for node, power in self.scalars.items() if power < 0]
        above[:0] = [b.number(abs(self.weight.numerator))] * (abs(self.weight.numerator) != 1)
        below[:0] = [b.number(self.weight.denominator)] * (self.weight.denominator != 1)
        node = entrywise(self.arrays) if self.arrays else b.ONE
        node = _scaled(_product(above), node) if above else node
        node = Binary("/", node, _product(below)) if below else node
        return node if self.weight > 0 else _minus(node)


def size(node: Node) -> int:
    return len(to_plain(node).replace(" ", ""))


def _is_product(node: Node) -> bool:
    return isinstance(node, Binary) and node.op in ("*", "/", "@")


def _scaled(scale: Node, node: Node) -> Node:
    if isinstance(node, Binary) and _is_product(node):
        return Binary(node.op, _scaled(scale, node.left), node.right)
    return scale if node == b.ONE else Binary("*", scale, node)


def _minus(node: Node) -> Node:
    if isinstance(node, Binary) and _is_product(node):
        return Binary(node.op, _minus(node.left), node.right)
    return node.operand if isinstance(node, Unary) else Unary("-", node)


def _sort_key(node: Node) -> tuple[int, str]:
    is_bracket = isinstance(node, Conditional) or isinstance(node, Binary) and node.op in "+-@"
    text = to_plain(node)
    return -1 if isinstance(node, Number) else 2 if is_bracket else int("(" in text), text


def _product(nodes: list[Node]) -> Node:
    """In one order, so that equal products are equal trees. Brackets come last."""
    ordered = sorted(nodes, key=_sort_key)
    return reduce(lambda left, right: Binary("*", left, right), ordered) if nodes else b.ONE


def _raised(node: Node, power: Fraction, op: str) -> Node:
    if power == Fraction(1, 2):
        return b.call("sqrt", node)
    return node if power == 1 else Binary(op, node, Summand(power).tree)


def entrywise(powers: Powers) -> Node:
    above = _product([_raised(node, power, "**") for node, power in powers.items() if power > 0])
    below = [_raised(node, -power, "**") for node, power in powers.items() if power < 0]
    return Binary("/", above, _product(below)) if below else above


def matrix_product(*nodes: Node) -> Node:
    return b.product([factor for node in nodes for factor in b.factors(node)])


def _is_ones(node: Node) -> bool:
    return isinstance(node, Call) and node.function == Name("ones")


def transposed(node: Node, is_scalar: Callable[[Node], bool]) -> Node:
    """With the transpose moved inward where that is no longer."""

    def transpose(part: Node) -> Node:
        return part if is_scalar(part) else transposed(part, is_scalar)

    match node:
        case Transpose(operand):
            return operand
        case Call(Name("diag"), (inner,)) if is_scalar(Binary("@", Transpose(inner), inner)):
            return node
        case Call(Name("eye")):
            return node
        case Binary("@", left, right):
            return matrix_product(transpose(right), transpose(left))
        case Binary("*", left, Binary("@") as right) if is_scalar(Binary("@", Transpose(left), right)):
            return matrix_product(transpose(right), b.call("diag", min(left, transpose(left), key=size)))
        case Binary(op, left, right) if op != "^":
            inward: Node = Binary(op, transpose(left), transpose(right))
        case Unary("-", operand):
            inward = _minus(transpose(operand))
        case Call(function, (argument,)) if (
            isinstance(function, Prime) or getattr(function, "id", "") in _BY_ENTRY
        ):
            inward = Call(function, (transpose(argument),))
        case _:
            return Transpose(node)
    return min(inward, Transpose(node), key=lambda tree: (to_plain(tree).count(".T"), size(tree)))


# How a factor is joined on, the factor, and its power or else whether the result is an array.
_Split = tuple[str, Node, Fraction | bool]


def _splits(term: Summand) -> Iterator[tuple[_Split, Summand]]:
    """Each factor that could be taken out, and what would be left."""
    one = Fraction(1)
    for node, power in (term.arrays or term.scalars).items():
        if power == 1 and len(term.arrays) <= 1:
            bare = Summand(term.weight, add_exponents(term.scalars, {} if term.arrays else {node: -one}))
            for side, factor, rest in _outer_operations(node):
                yield (side, factor, bool(term.arrays)), replace(bare, arrays=_powers_in(rest))
    for node, power in term.arrays.items():
        yield (
            ("*", node, _unit(power)),
            replace(term, arrays=add_exponents(term.arrays, {node: -_unit(power)})),
        )
    for node, power in term.scalars.items():
        yield (
            ("scale", node, _unit(power)),
            replace(term, scalars=add_exponents(term.scalars, {node: -_unit(power)})),
        )


def _unit(power: Fraction) -> Fraction:
    return power / max(abs(power), Fraction(1))


def _outer_operations(node: Node) -> Iterator[tuple[str, Node, Node]]:
    """The linear operations that stand outermost, each with its operand."""
    if (chain := b.factors(node))[1:]:
        yield "left", chain[0], b.product(chain[1:])
        yield "right", chain[-1], b.product(chain[:-1])
    elif isinstance(node, Call) and node.function == Name("diag"):
        yield "call", node.function, node.args[0]


def _powers_in(node: Node) -> Powers:
    """Undoes `entrywise`."""
    match node:
        case Binary("*" | "/" as op, left, right):
            return add_exponents(
                _powers_in(left), {n: p if op == "*" else -p for n, p in _powers_in(right).items()}
            )
        case Binary("**", base, exponent) if power := b.integer(exponent):
            return {base: Fraction(power)}
    return {} if node == b.ONE else {node: Fraction(1)}


def _rejoined(split: _Split, inner: Summand) -> Summand:
    side, node, power = split
    if side in ("*", "scale"):
        taken = {node: Fraction(power)}
        return (Summand(arrays=taken) if side == "*" else Summand(scalars=taken)) * inner
    operand = entrywise(inner.arrays)
    factors = (node, operand) if side == "left" else (operand, node)
    whole = Call(node, (operand,)) if side == "call" else matrix_product(*factors)
    return replace(inner, arrays={}) * as_summand(whole, is_array=bool(power))


def _collect_like_terms(terms: list[Summand]) -> list[Summand]:
    like: dict[object, Summand] = {}
    for term in terms:
        key = frozenset(term.scalars.items()), frozenset(term.arrays.items())
        like[key] = replace(like[key], weight=like[key].weight + term.weight) if key in like else term
    return [term for term in like.values() if term.weight]


def as_summand(node: Node, is_array: bool) -> Summand:
    weight, rest = b.coefficient(node)
    powers = {} if rest == b.ONE else {rest: Fraction(1)}
    return Summand(weight, arrays=powers) if is_array else Summand(weight, powers)


def factored_sum(terms: list[Summand], shorten: Shorten) -> Summand:
    """The sum as one product. `shorten` may replace each bracket by something equal."""
    terms = _collect_like_terms(terms)
    if len(terms) <= 1:
        return terms[0] if terms else Summand(Fraction(0))
    splits = [dict(_splits(term)) for term in terms]
    shared = Counter(split for own in splits for split in own).most_common(1)
    if not shared or shared[0][1] == 1:
        return _bracket(terms, shorten)
    split = shared[0][0]
    inner = _rejoined(split, factored_sum([own[split] for own in splits if split in own], shorten))
    first = next(place for place, own in enumerate(splits) if split in own)
    others = [term for term, own in zip(terms, splits, strict=True) if split not in own]
    return factored_sum([*others[:first], inner, *others[first:]], shorten)


def _bracket(terms: list[Summand], shorten: Shorten) -> Summand:
    """A sum with no common factor but a number. A positive term leads it, and scalars broadcast."""
    is_array = any(term.arrays for term in terms)
    if any(not _is_ones(node) for term in terms for node in term.arrays):
        terms = [
            replace(term, arrays={n: p for n, p in term.arrays.items() if not _is_ones(n)}) for term in terms
        ]
    sizes = {abs(term.weight) for term in terms}
    sign = 1 if any(term.weight > 0 for term in terms) else -1
    common = sign * (sizes.pop() if len(sizes) == 1 else Fraction(1))
    terms = [replace(term, weight=term.weight / common) for term in terms]
    node = terms.pop(next(place for place, term in enumerate(terms) if term.weight > 0)).tree
    for term in terms:
        node = _joined(node, "+" if term.weight > 0 else "-", replace(term, weight=abs(term.weight)).tree)
    found = as_summand(shorten(node), is_array)
    return replace(found, weight=found.weight * common)


def _joined(left: Node, op: str, right: Node) -> Node:
    if isinstance(right, Binary) and right.op in b.OPPOSITE:
        return Binary(
            right.op if op == "+" else b.OPPOSITE[right.op], _joined(left, op, right.left), right.right
        )
    return Binary(op, left, right)
