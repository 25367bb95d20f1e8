"""The small edits that might mend an expression, rule by rule, the commonest slips first."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import NamedTuple

from derivcheck.hints import building as b
from derivcheck.hints.sites import Site, Stock, bound_by, built_in, is_sum
from derivcheck.model.declarations import binder, names_in
from derivcheck.notation import tree
from derivcheck.notation.tree import Binary, Call, Name, Node, Number, Unary

MAX_PERMUTED = 4
_ARITHMETIC = ("+", "-", "*", "/", "@", "^", "**")
_CONFUSED = (
    "sin cos", "sinh cosh tanh", "tan tanh atan", "exp log", "log log2", "max min", "sum mean", "sum prod",
    "tr det", "sigmoid tanh softmax softplus", "relu sign abs", "E Var", "ones zeros eye", "factorial gamma",
)  # fmt: skip
_FLIPPED = {
    "<": (">", "<="),
    ">": ("<", ">="),
    "<=": (">=", "<"),
    ">=": ("<=", ">"),
    "=": ("!=",),
    "!=": ("=",),
}


class Edit(NamedTuple):
    """Puts `new` at `site`. In `text`, `{old}` and `{new}` stand for the two, and `{0}`, `{1}` for `parts`."""

    kind: str
    site: Site
    new: Node
    text: str
    parts: tuple[Node, ...] = ()


Edits = Iterator[Edit]
Rule = Callable[[Site, Stock], Edits]


def signs(site: Site, _: Stock) -> Edits:
    node = site.node
    if site.parent is None:
        yield Edit("sign", site, b.negated(node), "the whole side has the wrong sign")
    if isinstance(node, Binary) and is_sum(node) and site.role == "value":
        yield Edit(
            "sign", site, replace(node, op=b.OPPOSITE[node.op]), "{0} has the wrong sign", (node.right,)
        )
    signed_elsewhere = site.under("+", "-", "/", "^", "**") and site.slot == 1
    if site.is_term and site.parent and not signed_elsewhere:
        yield Edit("sign", site, b.negated(node), "{old} has the wrong sign")


def readings(site: Site, _: Stock) -> Edits:
    match site.node:
        case Binary("^", base, Name("T")) if not site.scope.kind("T"):
            yield Edit("transpose", site, tree.Transpose(base), "a transpose is written {new}")
        case tree.Prime(base, 1) if site.role == "value":
            yield Edit("transpose", site, tree.Transpose(base), "a transpose is written {new}")
        case Binary("^" | "**" | "*" | "@" | "×" as op, left, right) if site.role == "value":
            first, second = (child.is_array for child in site.children())
            if first and op in ("^", "**"):
                text = "`^` is the matrix power and `**` works entry by entry: write {new}"
                yield Edit("reading", site, Binary("**" if op == "^" else "^", left, right), text)
            elif (first and second) or (op == "@" and site.value is None):
                text = "`@` is the matrix product and `*` works entry by entry: write {new}"
                for other in {"*": "@", "@": "*"}.get(op, "@*"):
                    yield Edit("reading", site, Binary(other, left, right), text)
        case Call(Name("diff" | "partial" as name), args) if built_in(site.node, site.scope):
            text = "`diff` follows every path and `partial` only the direct one: write {new}"
            yield Edit("reading", site, b.call("diff" if name == "partial" else "partial", *args), text)
        case Call(Name(name) as base, args) if site.scope.kind(name) in ("variable", "defined", "size"):
            yield Edit("reading", site, tree.Subscript(base, args), "an entry is written {new}")
            yield Edit("reading", site, Binary("*", base, args[0]), "a product needs its sign: write {new}")
        case tree.Subscript(Name(name) as base, indices) if site.scope.kind(name) == "family":
            yield Edit("reading", site, Call(base, indices), "a family's member is written {new}")


def transposes(site: Site, _: Stock) -> Edits:
    if site.parent and isinstance(site.parent.node, tree.Transpose | tree.Subscript):
        return
    if isinstance(site.node, tree.Transpose):
        yield Edit("transpose", site, site.node.operand, "{new} should not be transposed")
    elif site.is_array and not _is_scaled(site):
        yield Edit("transpose", site, b.transposed(site.node), "{old} should be transposed")


def _is_scaled(site: Site) -> bool:
    """Such as `2*X`, whose transpose is better written `2*X.T`."""
    scaling = isinstance(site.node, Unary) or (isinstance(site.node, Binary) and site.node.op in ("*", "/"))
    return scaling and sum(child.is_array for child in site.children()) == 1


def _matrix_factors(site: Site) -> list[Node]:
    return [] if site.under("@") and site.slot == 0 else b.factors(site.node)


def orders(site: Site, _: Stock) -> Edits:
    node, parts = site.node, _matrix_factors(site)
    if len(parts) <= MAX_PERMUTED:
        others = list(permutations(parts))[1:]
    else:
        swaps = ({i: j, j: i} for i, j in combinations(range(len(parts)), 2) if j - i <= 2)
        others = [tuple(parts[::-1]), *(tuple(parts[s.get(k, k)] for k in range(len(parts))) for s in swaps)]
    for other in others:
        yield Edit("order", site, b.product(other), "the factors are in the wrong order: write {new}")
    if isinstance(node, tree.Range) and site.parent and site.parent.parent:
        if built_in(site.parent.parent.node, site.scope) == "prod":
            turned = tree.Range(node.stop, node.start, not node.descending)
            yield Edit("order", site, turned, "the product runs the wrong way: write {new}")
            yield Edit("order", site, replace(node, descending=True), "the product counts down: write {new}")
    if isinstance(node, Call) and site.role == "value" and not bound_by(node, site.scope, site.bound):
        if len(node.args) + len(node.given) == 2:
            first, second = (*node.args, *node.given)
            swapped = (
                Call(node.function, (second,), (first,))
                if node.given
                else Call(node.function, (second, first))
            )
            yield Edit("order", site, swapped, "the arguments are in the wrong order: write {new}")


def rearrangements(site: Site, _: Stock) -> Edits:
    """Several transposes at once, also with another order: `G @ X` for `X.T @ G`."""
    parts = _matrix_factors(site)
    if 2 <= len(parts) < MAX_PERMUTED:
        for order in permutations(parts):
            kind = "transpose" if list(order) == parts else "order"
            for other in product(*((part, b.transposed(part)) for part in order)):
                yield Edit(kind, site, b.product(other), "the product should be {new}")


def indices(site: Site, stock: Stock) -> Edits:
    node = site.node
    if isinstance(node, tree.Subscript | Call) and site.role == "value":
        places = [child.node for child in site.children() if child.role == "index"]
        for i, j in combinations(range(len(places)), 2):
            swapped = tuple(places[{i: j, j: i}.get(k, k)] for k in range(len(places)))
            new = (
                replace(node, indices=swapped)
                if isinstance(node, tree.Subscript)
                else replace(node, args=swapped)
            )
            yield Edit("index", site, new, "two indices are swapped: write {new}")
    if site.role != "index" or site.parent is None or isinstance(node, tree.Colon):
        return
    others: list[Node] = []
    if isinstance(node, Name) or not site.under(*_ARITHMETIC):
        others += map(Name, (*reversed(site.bound), *stock.free_indices))
    if not site.under(*_ARITHMETIC):
        others += [b.shifted(node, 1), b.shifted(node, -1), *map(Name, stock.of_kind("size")[:3])]
    if isinstance(node, Binary) and is_sum(node):
        others += [replace(node, op=b.OPPOSITE[node.op]), b.negated(node)]
    for other in others:
        yield Edit("index", site.parent, site.in_parent(other), "the index is wrong: write {new} for {old}")


def missing_indices(site: Site, stock: Stock) -> Edits:
    node, taken = site.node, site.parent and isinstance(site.parent.node, tree.Subscript)
    if isinstance(node, Name | Call) and not taken and site.value and site.value.rank and site.value.named:
        for chosen in permutations(map(Name, (*site.bound, *stock.free_indices)), site.value.rank):
            yield Edit("index", site, tree.Subscript(node, chosen), "an index is missing: write {new}")
    if isinstance(node, tree.Subscript) and site.role == "value":
        for at in range(len(node.indices)):
            rest = node.indices[:at] + node.indices[at + 1 :]
            new = replace(node, indices=rest) if rest else node.base
            yield Edit("index", site, new, "an index is too many: write {new} for {old}")


def renamings(site: Site, stock: Stock) -> Edits:
    """One slip made everywhere."""
    if site.parent is None:
        held = [Name(name) for name in dict.fromkeys(names_in(site.node))]
        free = [Name(name) for name in stock.free_indices]
        for first, second in permutations(free, 2):
            text = "write {1} for each {0}"
            yield Edit("index", site, b.replaced(site.node, {first: second}), text, (first, second))
            both = b.replaced(site.node, {first: second, second: first})
            yield Edit("index", site, both, "{0} and {1} are swapped", (first, second))
        for part in dict.fromkeys(
            n for n in tree.walk(site.node) if isinstance(n, Name | tree.Subscript | Call)
        ):
            if sum(n == part for n in tree.walk(site.node)) > 1 and (
                part in held or not isinstance(part, Name)
            ):
                for edit in _local(Site(part, site.scope), stock):
                    new = b.replaced(site.node, {part: edit.site.in_root(edit.new)})
                    yield Edit(
                        edit.kind, site, new, "write {1} for each {0}", (part, edit.site.in_root(edit.new))
                    )


def _local(site: Site, stock: Stock) -> Edits:
    yield from symbols(site, stock)
    yield from transposes(site, stock)
    for child in site.children():
        yield from indices(child, stock)


def ranges(site: Site, stock: Stock) -> Edits:
    node = site.node
    if site.parent and isinstance(site.parent.node, tree.Range):
        ends = [
            b.shifted(node, 1),
            b.shifted(node, -1),
            *map(Name, stock.of_kind("size") + stock.free_indices),
        ]
        for end in ends:
            yield Edit("range", site.parent, site.in_parent(end), "the range should be {new}, not {old}")
    if isinstance(node, Call) and (bound := bound_by(node, site.scope, site.bound)):
        for index, other in product(bound, (*site.bound, *stock.free_indices)):
            condition = Binary("!=", Name(index), Name(other))
            yield Edit(
                "range", site, replace(node, args=(*node.args, condition)), "keep only {0}", (condition,)
            )
        for condition in (arg for arg in node.args[1:] if not binder(arg)):
            rest = tuple(arg for arg in node.args if arg is not condition)
            yield Edit("range", site, replace(node, args=rest), "drop the condition {0}", (condition,))
    if isinstance(node, Binary) and site.role == "condition":
        for op in _FLIPPED.get(node.op, ()):
            yield Edit("direction", site, replace(node, op=op), "the condition should be {new}")


def missing_sums(site: Site, stock: Stock) -> Edits:
    if site.is_term and (site.parent is None or site.under("+", "-", "/")):
        elsewhere = {name for side in stock.sides[:-1] for name in names_in(side)} | set(site.bound)
        for name in dict.fromkeys(names_in(site.node)):
            if name not in elsewhere and site.scope.kind(name) in ("index", "outcome", None):
                new = b.call("sum", site.node, Name(name))
                yield Edit("range", site, new, "the sum over {0} is missing: write {new}", (Name(name),))


def exponents(site: Site, stock: Stock) -> Edits:
    node, text = site.node, "the power is wrong: write {new} for {old}"
    if isinstance(node, Binary) and node.op in ("^", "**"):
        for other in (
            b.shifted(node.right, -1),
            b.shifted(node.right, 1),
            b.negated(node.right),
            b.scaled(node.right, Fraction(2)),
            b.scaled(node.right, Fraction(1, 2)),
        ):
            yield Edit("exponent", site, node.left if other == b.ONE else replace(node, right=other), text)
    elif isinstance(node, Call) and built_in(node, site.scope) == "sqrt":
        yield Edit("exponent", site, node.args[0], text)
    elif isinstance(node, Number) and site.role == "value" and site.under("*", "/"):
        for name in stock.of_kind("size"):
            yield Edit("exponent", site, Binary("^", node, Name(name)), text)
    elif site.role == "value" and not isinstance(node, Number | Unary) and not site.under("^", "**"):
        if not isinstance(node, Binary) or (is_sum(node) and not site.under("+", "-")):
            yield Edit("exponent", site, Binary("**" if site.is_array else "^", node, b.TWO), text)
            if site.under("/") or site.parent is None:
                yield Edit("exponent", site, b.call("sqrt", node), text)


def inverses(site: Site, _: Stock) -> Edits:
    node, text = site.node, "{old} is upside down: write {new}"
    if isinstance(node, Call) and built_in(node, site.scope) == "inv":
        yield Edit("inverse", site, node.args[0], "{new} should not be inverted")
    elif isinstance(node, Binary) and node.op == "^" and b.whole(node.right) == -1:
        yield Edit("inverse", site, node.left, "{new} should not be inverted")
    elif site.value and site.value.rank == 2:
        yield Edit("inverse", site, b.call("inv", node), "{old} should be inverted")
    elif isinstance(node, Binary) and node.op == "/" and site.role == "value":
        yield Edit(
            "inverse", site, node.right if node.left == b.ONE else Binary("/", node.right, node.left), text
        )
    elif site.parent is None:
        yield Edit("inverse", site, Binary("/", b.ONE, node), text)
    if (
        isinstance(node, Binary)
        and site.role == "value"
        and node.op in ("*", "/")
        and b.whole(node.right) is None
    ):
        verb, op = ("divide", "/") if node.op == "*" else ("multiply", "*")
        yield Edit("inverse", site, replace(node, op=op), verb + " by {0} instead", (node.right,))


_Wrapping = tuple[Node, Callable[[Node], Node]] | None


def _operator(node: Node) -> _Wrapping:
    """What a sign, a transpose or a power applies to, and how to apply it to something else."""
    match node:
        case Unary("-", inner) | tree.Transpose(inner):
            return inner, lambda other: replace(node, operand=other)
        case Binary("^" | "**", inner, _):
            return inner, lambda other: replace(node, left=other)
    return None


def _function(node: Node, site: Site) -> _Wrapping:
    if not isinstance(node, Call) or site.scope.kind(next(names_in(node.function), "")) == "family":
        return None
    if len(node.args) > 1 and not bound_by(node, site.scope, site.bound):
        return None
    return node.args[0], lambda other: replace(node, args=(other, *node.args[1:]))


def _rewrapped(node: Node, unwrap: Callable[[Node], _Wrapping]) -> Iterator[Node]:
    """With an operator or a function applied to more, or to less."""
    if wrapping := unwrap(node):
        inner, wrap = wrapping
        if isinstance(inner, Binary) and inner.op in _ARITHMETIC:
            yield from (replace(inner, left=wrap(inner.left)), replace(inner, right=wrap(inner.right)))
        if deeper := unwrap(inner):
            yield deeper[1](wrap(deeper[0]))
    if isinstance(node, Binary) and node.op in _ARITHMETIC:
        if wrapping := unwrap(node.left):
            yield wrapping[1](replace(node, left=wrapping[0]))
        if wrapping := unwrap(node.right):
            yield wrapping[1](replace(node, right=wrapping[0]))


def brackets(site: Site, _: Stock) -> Edits:
    node, regrouped = site.node, list[Node]()
    if isinstance(node, Binary) and node.op in _ARITHMETIC:
        left, right = node.left, node.right
        if isinstance(left, Binary) and left.op in _ARITHMETIC:
            regrouped.append(replace(left, right=replace(node, left=left.right)))
        if isinstance(right, Binary) and right.op in _ARITHMETIC:
            regrouped.append(replace(right, left=replace(node, right=right.left)))
    for new in (*regrouped, *_rewrapped(node, _operator)) if site.role == "value" else ():
        yield Edit("bracket", site, new, "a bracket is missing or misplaced: write {new}")


def arguments(site: Site, _: Stock) -> Edits:
    """A function that takes in too much or too little: `log(a) + b` for `log(a + b)`."""
    if site.role == "value":
        for new in _rewrapped(site.node, lambda node: _operator(node) or _function(node, site)):
            yield Edit("bracket", site, new, "a bracket is misplaced: write {new} for {old}")


def numbers(site: Site, stock: Stock) -> Edits:
    """Factors that cannot be solved for, such as one inside `exp`, and numbers that are off by one."""
    node, text = site.node, "a factor is wrong: write {new} for {old}"
    if site.is_term and site.parent and not site.is_exponent:
        for by in (Fraction(2), Fraction(1, 2)):
            yield Edit("factor", site, b.scaled(node, by), text)
    if site.role == "value" and not site.is_exponent:
        is_size = isinstance(node, Name) and site.scope.kind(node.id) == "size"
        if is_size or b.whole(node):
            for other in (b.shifted(node, -1), b.shifted(node, 1), *map(Name, stock.of_kind("size")[:3])):
                yield Edit("factor", site, other, text)


def extras(site: Site, _: Stock) -> Edits:
    node = site.node
    if isinstance(node, Binary) and site.role == "value" and node.op in ("+", "-", "*", "/", "@"):
        rest = {"-": b.negated(node.right), "/": Binary("/", b.ONE, node.right)}.get(node.op, node.right)
        for extra, kept in ((node.right, node.left), (node.left, rest)):
            plain = all(site.scope.kind(name) == "size" for name in names_in(extra))
            kind = "factor" if plain and not is_sum(node) else "term"
            yield Edit(kind, site, kept, "{0} does not belong here", (extra,))
    if site.role == "value" and isinstance(node, Call) and (wrapping := _function(node, site)):
        yield Edit("term", site, wrapping[0], "{0} does not belong here: write {new}", (node.function,))


def symbols(site: Site, stock: Stock) -> Edits:
    node, scope, text = site.node, site.scope, "the symbol is wrong: write {new} for {old}"
    if isinstance(node, tree.Prime):
        yield Edit(
            "symbol", site, node.function if node.order == 1 else replace(node, order=node.order - 1), text
        )
        yield Edit("symbol", site, replace(node, order=node.order + 1), text)
    elif site.role == "function" and scope.kind(next(names_in(node), "")) in ("function", "function family"):
        yield Edit("symbol", site, tree.Prime(node, 1), text)
    if node == b.ONE and site.is_term and site.under("+", "-"):
        for pair in combinations(map(Name, (*stock.free_indices, *site.bound)), 2):
            yield Edit("symbol", site, b.call("delta", *pair), text)
        yield Edit("symbol", site, Name("I"), text)
    if not isinstance(node, Name) or site.role not in ("value", "function") or node.id in site.bound:
        return
    kind = scope.kind(node.id)
    if kind == "builtin":
        others = [name for group in _CONFUSED if node.id in group.split() for name in group.split()]
    elif kind in ("family", "function", "function family", "outcome"):
        others = stock.of_kind(kind)
    else:
        others = stock.of_kind("variable", "defined", "random", *(() if kind else ("family", "function")))
    for other in others:
        yield Edit("symbol", site, Name(other), text)


def missing_functions(site: Site, _: Stock) -> Edits:
    if site.role == "value" and not isinstance(site.node, Number | Unary) and not site.is_exponent:
        if site.is_array:
            names = ("diag", "tr", "sum") if site.value and site.value.rank == 2 else ("diag", "sum")
        else:
            names = ("abs", "log", "exp")
        for name in names:
            yield Edit("term", site, b.call(name, site.node), "{0} is missing: write {new}", (Name(name),))


def wrong_arguments(site: Site, stock: Stock) -> Edits:
    """`f'(x)` for `f'(g(x))`."""
    if site.parent and site.role == "value" and _function(site.parent.node, site.parent) and site.slot == 1:
        calls = (part for part in stock.parts if isinstance(part, Call) and _function(part, site))
        for argument in dict.fromkeys(part.args[0] for part in calls):
            yield Edit("symbol", site.parent, site.in_parent(argument), "the argument is wrong: write {new}")


def missing_matrices(site: Site, stock: Stock) -> Edits:
    """A link of a chain rule that was left out."""
    if site.is_array and site.is_term and not is_sum(site.node):
        parts = b.factors(site.node)
        for matrix in (part for part in stock.parts if (v := stock.value(part)) and v.rank == 2):
            for at, factor in product(range(len(parts), -1, -1), (matrix, b.transposed(matrix))):
                new = b.product([*parts[:at], factor, *parts[at:]])
                yield Edit("term", site, new, "the factor {0} is missing", (factor,))


COMMON: tuple[Rule, ...] = (signs, readings, transposes, orders)
RARER: tuple[Rule, ...] = (
    indices,
    missing_indices,
    exponents,
    ranges,
    missing_sums,
    inverses,
    brackets,
    numbers,
    symbols,
    extras,
)
RAREST: tuple[Rule, ...] = (
    arguments,
    rearrangements,
    renamings,
    missing_functions,
    wrong_arguments,
    missing_matrices,
)
