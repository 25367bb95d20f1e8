"""Lowers a syntax tree to a value, in the context of a scope and of what is bound around the tree."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from derivcheck import terms as t
from derivcheck.elaborate.declarations.bindings import Binding, located
from derivcheck.elaborate.declarations.declaration import binder, is_index, names_in, nearest, quoted
from derivcheck.elaborate.expressions import arrays, builtins, calls, operators
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Axis, Term, Var, limits
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY, as_integer, length, outside
from derivcheck.terms.show import show
from derivcheck.text import InputError

if TYPE_CHECKING:
    from derivcheck.elaborate.declarations.table import Names

_MISPLACED: dict[type[Node], str] = {
    tree.Hole: "`?` stands for a result that is still to be written",
    tree.Prime: "a prime needs a function and its argument, as in `f'(x)`; a transpose is `.T`",
    tree.Range: "a range belongs in a sum, a product or a type",
    tree.Colon: "a colon belongs in a subscript, as in `W[i, :]`",
}
# By each tree's id. Holding the tree keeps its id from being reused.
Lowered = dict[int, tuple[Node, Value]]


@dataclass
class _Work:
    nodes: int = 0
    depth: int = 0
    # The axes that each bound index has subscripted, from which it may take its range.
    subscripted: dict[Var, list[Axis]] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    """`local` names hide the scope's. No definition may read a `barred` name: its value says why not."""

    names: Names
    local: Mapping[str, Value] = field(default_factory=dict)
    barred: Mapping[str, str] = field(default_factory=dict)
    known: tuple[Axis, ...] = ()
    reals: frozenset[Var] = frozenset()
    expanding: tuple[str, ...] = ()
    # Within a branch, a sum or a family, which might never be evaluated.
    guarded: bool = False
    work: _Work = field(default_factory=_Work)
    shared: Lowered | None = None

    def branching(self) -> Context:
        return replace(self, guarded=True)

    def restarted(self) -> Context:
        return replace(self, work=_Work())

    def remember(self, node: Node, value: Value) -> Value:
        if self.shared is not None and not (self.local or self.expanding):
            self.shared[id(node)] = node, value
        return value

    def recall(self, node: Node) -> Value | None:
        known = self.shared and not (self.local or self.expanding) and self.shared.get(id(node))
        return known[1] if known else None

    def lower(self, node: Node) -> Value:
        if self.shared and (known := self.recall(node)):
            return known
        work = self.work
        work.nodes += 1
        work.depth += 1
        try:
            if work.depth > limits.MAX_NESTING or work.nodes > limits.MAX_LOWERED_NODES:
                raise InputError(
                    limits.TOO_DEEP if work.depth > limits.MAX_NESTING else limits.TOO_LARGE, node.span
                )
            return self.remember(node, self.admitted(self._dispatch(node)))
        except InputError as error:
            raise located(error, node) from None
        finally:
            work.depth -= 1

    @staticmethod
    def admitted(value: Value) -> Value:
        limits.admit(value.array)
        if value.open and [axis.high for axis in value.axes] != [v.OPEN, v.OPEN]:
            raise InputError(v.UNSIZED)
        return value

    def _dispatch(self, node: Node) -> Value:
        match node:
            case tree.Number(digits):
                return v.scalar(t.Num(limits.decimal(digits)))
            case tree.Name(name):
                return self._named(name, node)
            case tree.Unary() | tree.Binary() | tree.Conditional():
                return operators.lower(self, node)
            case tree.Transpose(operand):
                return self.lower(operand).T
            case tree.Call():
                return calls.lower(self, node)
            case tree.Subscript(tree.Name(name) as base, indices) if name in builtins.BRACKETED and (
                not self.declares(name)
            ):
                return calls.lower(self, tree.Call(base, indices, span=node.span))
            case tree.Subscript():
                return arrays.subscript(self, node)
            case tree.Items():
                return arrays.literal(self, node)
            case tree.For():
                return arrays.comprehension(self, node)
        raise InputError(_MISPLACED.get(type(node), "a type belongs under `let`"))

    def declares(self, name: str) -> bool:
        return name in self.local or name in self.names.entries

    def _named(self, name: str, node: Node) -> Value:
        if name in self.local:
            return self.local[name].fresh()
        kind = self.names.kind(name)
        if kind is None:
            if name in builtins.CONSTANTS:
                return builtins.CONSTANTS[name]()
            if name == "inf":
                raise InputError("infinity can only end a range, or be a whole side of a step")
            if name in builtins.BUILTINS:
                usage = builtins.BUILTINS[name].usage
                raise InputError(
                    f"`{name}` is not declared; the built-in one is `{name}({usage})`", node.span
                )
            raise self.undeclared(name, node)
        binding = self.find(name, node)
        if kind in ("function", "function family"):
            raise InputError(f"`{name}` is a function: give it its arguments", node.span)
        if binding.params:
            example = ", ".join(axis.var.name for axis in binding.params)
            raise InputError(f"`{name}` is a family: name a member, as in `{name}({example})`", node.span)
        return binding.value()

    def undeclared(self, name: str, node: Node, *, called: bool = False) -> InputError:
        stem, _, tail = name.partition("_")
        if self.declares(stem) and self.declares(tail):
            guess: str | None = f"{stem}({tail})" if self.names.kind(stem) == "family" else f"{stem}[{tail}]"
        elif len(name) == 2 and all(map(self.declares, name)):
            guess = f"{name[0]} * {name[1]}` or `{name[0]} @ {name[1]}"
        else:
            choices = [*self.local, *self.names.entries, *(builtins.BUILTINS if called else ())]
            guess = (called and builtins.OTHER_NAMES.get(name)) or nearest(name, choices)
        advice = f"did you mean `{guess}`?" if guess else "add it under `let` or `define`"
        return InputError(f"`{name}` is not declared: {advice}", node.span)

    def find(self, name: str, node: Node) -> Binding:
        """A name of the scope, provided that nothing bound here would have to reach into it."""
        binding = self.names.binding(name)
        reads = self.names.needs(name) if self.barred and not self.names.parameters(name) else frozenset()
        for other, reason in self.barred.items():
            if other == name and self.expanding:
                raise InputError(
                    f"`{self.expanding[-1]}` reads the declared `{name}`, but {reason}", node.span
                )
            if other in reads:
                advice = f"write `{name}[{other}]` or `{name}({other})`, both here and where it is declared"
                raise InputError(
                    f"`{name}` depends on the declared `{other}`, but {reason}: {advice}", node.span
                )
        return binding

    def binding(self, name: str, variable: Var) -> Context:
        reason = f"here `{name}` is a bound index, which never reaches into a declaration"
        barred = {**self.barred, name: reason} if name in self.names.entries else self.barred
        return replace(self, local={**self.local, name: v.scalar(variable)}, barred=barred, guarded=True)

    def knowing(self, axis: Axis) -> Context:
        return replace(self, known=(*self.known, axis))

    def scalar(self, node: Node) -> Term:
        value = self.lower(node)
        if value.rank:
            raise InputError(f"{quoted(node)} must be a scalar, but it is `{value.shape}`", node.span)
        return value.body

    def as_integer(self, term: Term) -> Term | None:
        return as_integer(term, self.reals, self.known)

    def integer(self, node: Node) -> Term:
        if (term := self.as_integer(self.scalar(node))) is None:
            advice = "an index, a size or the end of a range is built from sizes, indices and integers"
            raise InputError(f"{quoted(node)} need not be a whole number: {advice}", node.span)
        return term

    def infinity(self, node: Node) -> Term | None:
        signs = {tree.Name("inf"): INFINITY, tree.Unary("-", tree.Name("inf")): MINUS_INFINITY}
        operand = node.operand if isinstance(node, tree.Unary) else node
        return signs.get(node) if isinstance(operand, tree.Name) and not self.declares("inf") else None

    def ends(self, node: tree.Range, *, endless: bool = False) -> tuple[Term, Term]:
        """A range's low and high end."""
        nodes = (node.stop, node.start) if node.descending else (node.start, node.stop)
        low, high = ((endless and self.infinity(end)) or self.integer(end) for end in nodes)
        if low is INFINITY or high is MINUS_INFINITY:
            raise InputError("a range runs from its low end to its high end", node.span)
        return low, high

    def axis(self, node: Node) -> Axis:
        """An array's axis, from its size or its range."""
        ends = self.ends(node) if isinstance(node, tree.Range) else (t.ONE, self.integer(node))
        axis = Axis(Var("k"), *ends)
        if isinstance(size := length(axis), t.Num) and not 1 <= size.value <= limits.MAX_LENGTH:
            raise InputError(f"an array's length must be from 1 to {limits.MAX_LENGTH:,}", node.span)
        return axis

    def declared_range(self, name: str) -> tuple[Term, Term] | None:
        """An index's range, read with the indices that are bound here."""
        declared = self.names.declaration(name)
        if declared is None or not is_index(declared):
            return None
        symbol = self.names.binding(name).symbol
        if not isinstance(declared.type, tree.Range):
            return (symbol.low, symbol.high) if symbol.low and symbol.high else None
        indices = {other for other in (*self.local, *self.barred) if is_index(self.names.declaration(other))}
        local = {other: value for other, value in self.local.items() if other in indices}
        barred = {other: reason for other, reason in self.barred.items() if other in indices}
        for other in names_in(declared.type):
            if other in self.local and other not in indices and self._differs(other):
                message = f"the declared range of `{name}` mentions `{other}`, which is bound anew here"
                raise InputError(f"{message}: write the range, as in `{name}=1..n`")
        return replace(self, local=local, barred=barred).ends(declared.type)

    def _differs(self, name: str) -> bool:
        """Whether a local name stands for anything but the scope's name."""
        return self.local[name].body is not Context(self.names).scalar(tree.Name(name))

    def parameter(self, node: Node) -> tuple[Context, Axis]:
        """Binds a family's parameter: a range, or a declared index or integer."""
        name, span = binder(node) or ("", None)
        ends = self.ends(span, endless=True) if span else self.declared_range(name)
        ends = ends or (self.names.binding(name).symbol.low or MINUS_INFINITY, INFINITY)
        axis = Axis(Var(name), *ends)
        return self.binding(name, axis.var).knowing(axis), axis

    def note_subscript(self, index: Term, axis: Axis) -> None:
        if isinstance(index, Var):
            self.work.subscripted.setdefault(index, []).append(axis)
        self.require_within(index, [axis])

    def require_within(self, index: Term, axes: list[Axis]) -> None:
        """A number that lies in none of the ranges is a slip of the pen."""
        if self.guarded or v.drafting.get() or not isinstance(index, t.Num):
            return
        if all(outside(index, axis, self.known) for axis in axes):
            ranges = dict.fromkeys(f"`{show(axis.low)}..{show(axis.high)}`" for axis in axes)
            raise InputError(f"the index {show(index)} is outside {' and '.join(ranges)}")
