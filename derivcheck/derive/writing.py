"""Writes terms as syntax trees, with whole vectors and matrices wherever the indices allow it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, count

from derivcheck import terms as t
from derivcheck.derive.contraction import TensorNetwork
from derivcheck.derive.expansion import Expander
from derivcheck.derive.folding import Folder
from derivcheck.derive.products import NoClosedForm, Product, expand_brackets, factored, over_one_denominator
from derivcheck.derive.summands import ZERO, Summand, as_summand, factored_sum, size, transposed
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.shapes.values import Value, scalar
from derivcheck.hints import building as b
from derivcheck.prove.symbolic.formulas import literal_range
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Node
from derivcheck.terms import Axis, Ref, Term, Var
from derivcheck.terms.integers import as_integer, length, same
from derivcheck.terms.linear import tidy
from derivcheck.text import InputError

MAX_LISTED = 4  # entries along each axis of an array that is written out

Indices = tuple[Var, ...]


class Writer:
    """Without `matrices`, every sum is written with its index. `taken` names cannot be bound."""

    def __init__(
        self,
        scope: Scope,
        expander: Expander,
        folder: Folder,
        shorten: Callable[[Node], Node],
        taken: frozenset[str],
        matrices: bool,
    ) -> None:
        self.scope, self.expander, self.folder = scope, expander, folder
        self._shorten, self.taken, self.matrices = shorten, taken, matrices
        self.bound: dict[Var, str] = {}

    def array(self, array: t.Array, row: bool = False) -> Node:
        axes, body = self.expander.freshened(array.axes, array.body)
        node = None
        if self.matrices and len(axes) <= 2 or not axes:
            with suppress(NoClosedForm):
                node = self.write(body, tuple(axis.var for axis in axes))
        if axes and all(0 < len(literal_range(axis) or ()) <= MAX_LISTED for axis in axes):
            with suppress(NoClosedForm):
                node = min(filter(None, (node, self._listed(axes, body))), key=size)
        if node is None:
            with self._binding(axes) as binders:
                node = tree.For(self.write(body), binders) if axes else self.write(body)
        return self._tidy_notation(self._transpose(node) if row and node != ZERO else node)

    def _listed(self, axes: tuple[Axis, ...], body: Term) -> Node:
        if not axes:
            return self.write(body)
        entries = (t.substitute(body, {axes[0].var: t.number(k)}) for k in literal_range(axes[0]) or ())
        return tree.Items(tuple(self._listed(axes[1:], entry) for entry in entries))

    def _tidy_notation(self, node: Node) -> Node:
        """With `^` for `**`, `I` for `eye(n)` and one transpose for two, where they mean the same."""
        match node := tree.map_children(node, self._tidy_notation):
            case Binary("**", base, exponent):
                with suppress(NoClosedForm):
                    return Binary("^" if self._value(base).rank < 2 else "**", base, exponent)
            case Binary("+" | "-" as op, tree.Transpose(left), tree.Transpose(right)):
                return tree.Transpose(Binary(op, left, right))
            case Binary("+" | "-" as op, left, right) if self.scope.kind("I") == "builtin":
                if (short := _as_identity(left)) != left and not self._is_scalar(right):
                    return Binary(op, short, right)
                if (short := _as_identity(right)) != right and not self._is_scalar(left):
                    return Binary(op, left, short)
        return node

    def write(self, term: Term, indices: Indices = ()) -> Node:
        """The scalar, column or matrix that has this entry. Any other variable in it is bound."""
        products = [self.folder.folded(part) for part in self.expander.expand(term)]
        ways = [products]
        for other in (expand_brackets(products), over_one_denominator(products)) if products[1:] else ():
            if len(other) > len(products) and other not in ways:
                ways.append(list(map(self.folder.folded, other)))
        return min((self._sum(way, indices) for way in ways), key=size)

    def _sum(self, products: list[Product], indices: Indices) -> Node:
        total = factored_sum([self._summand(product, indices) for product in products], self.shorten)
        return self.shorten(total.tree) if total.weight else ZERO

    def shorten(self, node: Node) -> Node:
        return node if self.bound else self._shorten(node)

    def _value(self, node: Node) -> Value:
        try:
            return self.scope.lower(node, {name: scalar(var) for var, name in self.bound.items()})
        except InputError:
            raise NoClosedForm from None

    def _is_scalar(self, node: Node) -> bool:
        with suppress(NoClosedForm):
            return not self._value(node).rank
        return False

    def _transpose(self, node: Node) -> Node:
        return self._drop_transposes(transposed(node, self._is_scalar))

    def _drop_transposes(self, node: Node) -> Node:
        """With no transpose on a matrix that is declared symmetric, or on its inverse."""
        if isinstance(node, tree.Transpose) and self._is_symmetric(node.operand):
            return node.operand
        return tree.map_children(node, self._drop_transposes)

    def _is_symmetric(self, node: Node) -> bool:
        match node:
            case Call(Name("inv"), (inner,)) if self.scope.kind("inv") == "builtin":
                return self._is_symmetric(inner)
            case Name(name) | Call(Name(name)) if declared := self.scope.declaration(name):
                return getattr(declared.type, "base", None) in (Name("symmetric"), Name("posdef"))
        return False

    def _integer(self, term: Term) -> Node:
        """An index or a size."""
        match tidy(term):
            case t.Add(parts):
                summands = [self._summand(factored(part), ()) for part in parts]
                return factored_sum(summands, lambda node: node).tree
            case t.ZERO:
                return ZERO
        return self._summand(factored(tidy(term)), ()).tree

    def _length(self, index: Var) -> Node:
        return self._integer(length(self.expander.ranges[index]))

    @contextmanager
    def _binding(self, axes: Sequence[Axis]) -> Iterator[tuple[Node, ...]]:
        before, binders = dict(self.bound), []
        try:
            for axis in axes:
                ends = tree.Range(self._integer(axis.low), self._integer(axis.high))
                own = [axis.var.name] if axis.var.name.isidentifier() else []
                names = chain((*own, *"kjimpq"), (f"k{number}" for number in count(2)))
                name = next(name for name in names if name not in {*self.taken, *self.bound.values()})
                self.bound[axis.var] = name
                binders.append(Binary("=", Name(name), ends))
            yield tuple(binders)
        finally:
            self.bound = before

    def _summand(self, product: Product, indices: Indices) -> Summand:
        """Indices that cannot become matrix products, such as a layer's, get a written sum."""
        members = (part for part in t.walk(*product.powers) if isinstance(part, Ref | t.Call))
        outer = {
            var for part in (*product.axes, *(p for m in members for p in m.params)) for var in part.free
        }
        layers = tuple(axis for axis in product.axes if axis.var in outer)
        if self.matrices and layers != product.axes:
            with suppress(NoClosedForm):
                return self._summed(product, indices, layers)
        return self._summed(product, indices, product.axes)

    def _summed(self, product: Product, indices: Indices, written: tuple[Axis, ...]) -> Summand:
        if not written:
            return self._contracted(product, indices)
        inner = {axis.var for axis in product.axes} | {*indices}
        constant = Product(
            product.weight, {f: p for f, p in product.powers.items() if inner.isdisjoint(f.free)}
        )
        rest = replace(product * constant**-1, axes=tuple(a for a in product.axes if a not in written))
        with self._binding(written) as binders:
            total = b.call("sum", self._contracted(rest, indices).tree, *binders)
        return self._contracted(constant, ()) * as_summand(self.shorten(total), bool(indices))

    def _contracted(self, product: Product, indices: Indices) -> Summand:
        network = TensorNetwork(self._length, self._transpose, self.shorten)
        order = [*indices, *(axis.var for axis in product.axes)]
        if not order and (limits := [factor for factor in product.powers if _limits_an_index(factor)]):
            # Beyond the limit a subscript may be out of range, so a factor of 0 would not do.
            inside = replace(product, powers={f: p for f, p in product.powers.items() if f not in limits})
            test = self._condition(t.Logic("and", tuple(limit.children[0] for limit in limits)), ())
            value = self._contracted(replace(inside, weight=Fraction(1)), ()).tree
            return Summand(product.weight, {tree.Conditional(value, test, ZERO): Fraction(1)})
        for factor, power in product.powers.items():
            own = tuple(var for var in order if var in factor.free)
            if len(own) > 2:
                raise NoClosedForm
            network.add(self._factor(factor, own), own, power)
        network.contract(order[len(indices) :])
        result = Summand(product.weight, arrays=network.array(indices))
        for node, power in network.factors.get((), {}).items():
            if (number := b.integer(node)) is not None and power.denominator == 1 and (number or power > 0):
                result *= Summand(Fraction(number) ** int(power))
            else:
                result *= Summand(scalars={node: power})
        return result

    def _part(self, term: Term, indices: Indices) -> Node:
        """An operand of something that goes entry by entry, where a scalar may stand for an array."""
        return self.write(term, indices if term.free.intersection(indices) else ())

    def _factor(self, term: Term, indices: Indices) -> Node:
        match term:
            case Var() if term in self.bound:
                return Name(self.bound[term])
            case t.Num(value):
                return Summand(value).tree if value else ZERO
            case t.Constant(name):
                return Name(name)
            case Ref(symbol, params, places):
                return self._entry(self._member(symbol, params), places, indices)
            case t.Add() | t.Mul() | t.Reduce("sum") | t.With():
                return self.write(term, indices)
            case t.Pow(base, exponent):
                op = "**" if len(indices) == 2 else "^"
                return Binary(op, self._part(base, indices), self._part(exponent, indices))
            case t.Apply("exp", t.ONE) if self.scope.kind("e") == "builtin":
                return Name("e")
            case t.Apply(function, argument):
                return b.call(function, self._part(argument, indices))
            case t.Extreme(op, left, right):
                return b.call(op, self._part(left, indices), self._part(right, indices))
            case t.Expect(body):
                return self.shorten(b.call("E", self.write(body, indices)))
            case t.Call():
                return self._call(term, indices)
            case t.If(condition, then, otherwise):
                return self._choice(condition, then, otherwise, indices)
            case t.Diff(body, target, False):
                variable = self._member(target.symbol, target.params)
                if not body.free.intersection(indices):
                    return self._entry(b.call("grad", self.write(body), variable), target.indices, indices)
            case t.Det(matrix):
                return b.call("det", self.array(matrix))
            case t.Inverse(matrix, row, column):
                return self._entry(b.call("inv", self.array(matrix)), (row, column), indices)
            case t.Reduce(op, axis, body) if not indices and op != "all":
                (axis,), body = self.expander.freshened((axis,), body)
                with self._binding((axis,)) as (binder,):
                    if op == "limit":
                        binder = Binary("=", Name(self.bound[axis.var]), self.write(axis.low))
                    return b.call("integrate" if op == "integral" else op, self.write(body), binder)
        raise NoClosedForm

    def _call(self, call: t.Call, indices: Indices) -> Node:
        function, args = self._member(call.symbol, call.params), call.args
        if len(args) == 1 and not args[0].axes and not call.indices:
            primed = tree.Prime(function, len(call.slots)) if call.slots else function
            return Call(primed, (self._part(args[0].body, indices),))
        if any(arg.free.intersection(indices) for arg in args):
            raise NoClosedForm
        node: Node = Call(function, written := tuple(map(self.array, args)))
        places = call.indices
        # It has no prime, so this holds only of an argument that is a name.
        for argument, entry in call.slots:
            node = b.call("jacobian" if places else "grad", node, written[argument])
            places += entry
        return self._entry(node, places, indices)

    def _member(self, symbol: t.Symbol, params: tuple[Term, ...]) -> Node:
        name = self.folder.written.get(symbol) or Name(symbol.name)
        return Call(name, tuple(map(self._integer, params))) if params else name

    def _entry(self, base: Node, places: tuple[Term, ...], indices: Indices) -> Node:
        """The part of an array that these subscripts run over."""
        running = [place for place in places if place in indices]
        if not running:
            if indices:
                raise NoClosedForm
            return tree.Subscript(base, tuple(map(self._integer, places))) if places else base
        for axis, place in zip(self._value(base).axes, places, strict=False):
            own = self.expander.ranges[place] if isinstance(place, Var) and place in indices else axis
            if not (same(axis.low, own.low) and same(axis.high, own.high)):
                raise NoClosedForm
        if len(running) < len(places):
            base = tree.Subscript(
                base, tuple(tree.Colon() if p in indices else self._integer(p) for p in places)
            )
        if len(running) > len(indices):
            return b.call("diag", base)
        return self._transpose(base) if self._value(base).row or tuple(running) != indices else base

    def _choice(self, condition: Term, then: Term, otherwise: Term, indices: Indices) -> Node:
        if (then, otherwise) != (t.ONE, t.ZERO):
            branches = self._part(then, indices), self._part(otherwise, indices)
            return tree.Conditional(branches[0], self._condition(condition, indices), branches[1])
        if isinstance(condition, t.Compare) and condition.op == "=":
            sides = condition.left, condition.right
            if len(indices) == 2 and {*sides} == {*indices}:
                return b.call("eye", self._length(indices[0]))
            if len(indices) == 1 and indices[0] in sides and self.expander.ranges[indices[0]].low is t.ONE:
                return b.call("unit", self._integer(sides[sides[0] is indices[0]]), self._length(indices[0]))
            if not indices and self.scope.kind("delta") == "builtin":
                delta = b.call("delta", *sorted(map(self._integer, sides), key=repr))
                with suppress(NoClosedForm):
                    self._value(delta)  # it takes only integers
                    return self.shorten(delta)
        return self.shorten(b.call("ind", self._condition(condition, indices)))

    def _condition(self, term: Term, indices: Indices) -> Node:
        match term:
            case t.Compare(op, left, right):
                return Binary(op, self._part(left, indices), self._part(right, indices))
            case t.Logic("not", (part,)):
                return tree.Unary("not", self._condition(part, indices))
            case t.Logic(_, (part,)):
                return self._condition(part, indices)
            case t.Logic(op, (*earlier, last)):
                return Binary(
                    op, self._condition(t.Logic(op, tuple(earlier)), indices), self._condition(last, indices)
                )
        raise NoClosedForm


def _as_identity(node: Node) -> Node:
    """`I` for `eye(n)`, also in a multiple of it."""
    match node:
        case Call(Name("eye")):
            return Name("I")
        case Binary("*", Name() | tree.Number() as scale, Call(Name("eye"))):
            return Binary("*", scale, Name("I"))
    return node


def _limits_an_index(factor: Term) -> bool:
    match factor:
        case t.If(t.Compare("<=", left, right), t.ONE, t.ZERO):
            return bool(factor.free and as_integer(t.minus(left, right)))
    return False
