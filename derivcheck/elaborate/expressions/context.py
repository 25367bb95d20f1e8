"""What a lowering rule works in: the symbol table, and the indices that are bound around the tree.

A rule lowers the parts of its node by calling back, as in `context.lower(node.left)`, so none imports the
driver in `lowering`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from derivcheck import terms as t
from derivcheck.diagnostics import AmbiguityError, KindError, LimitError, ShapeError, UnsupportedError
from derivcheck.elaborate.declarations.bindings import Binding, located
from derivcheck.elaborate.declarations.declaration import binder, is_index, names_in, quoted
from derivcheck.elaborate.declarations.table import SymbolTable
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.sizes import is_variable
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.terms import Axis, Term, Var, limits
from derivcheck.terms.integers import INFINITY, MINUS_INFINITY, as_integer, length, outside
from derivcheck.terms.show import show
from derivcheck.text import InputError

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

    names: SymbolTable
    dispatch: Callable[[Context, Node], Value]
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
                raise LimitError(
                    limits.TOO_DEEP if work.depth > limits.MAX_NESTING else limits.TOO_LARGE, node.span
                )
            return self.remember(node, self.admitted(self.dispatch(self, node)))
        except InputError as error:
            raise located(error, node) from None
        finally:
            work.depth -= 1

    @staticmethod
    def admitted(value: Value) -> Value:
        limits.admit(value.array)
        if value.open and [axis.high for axis in value.axes] != [v.OPEN, v.OPEN]:
            raise AmbiguityError(v.UNSIZED)
        return value

    def declares(self, name: str) -> bool:
        return name in self.local or name in self.names.entries

    def find(self, name: str, node: Node) -> Binding:
        """A name of the scope, provided that nothing bound here would have to reach into it."""
        binding = self.names.binding(name)
        reads = self.names.needs(name) if self.barred and not self.names.parameters(name) else frozenset()
        for other, reason in self.barred.items():
            if other == name and self.expanding:
                raise UnsupportedError(
                    f"`{self.expanding[-1]}` reads the declared `{name}`, but {reason}", node.span
                )
            if other in reads:
                advice = f"write `{name}[{other}]` or `{name}({other})`, both here and where it is declared"
                raise UnsupportedError(
                    f"`{name}` depends on the declared `{other}`, but {reason}: {advice}", node.span
                )
        return binding

    def require_not_averaged(self, name: str, term: Term, node: Node) -> None:
        """Under a sum over its outcomes a defined name is written out, so it cannot be nudged or held."""
        needs = self.names.needs(name) if self.names.kind(name) == "defined" else ()
        outcomes = {each for each in needs if self.names.kind(each) == "outcome"}
        parts = t.subterms(term) if outcomes else ()
        summed = {part.axis.var.name for part in parts if isinstance(part, t.Reduce)}
        if not outcomes.isdisjoint((*summed, *self.barred)):
            raise UnsupportedError(f"`{name}` varies with an outcome that is summed over here", node.span)

    def binding(self, name: str, variable: Var) -> Context:
        reason = f"here `{name}` is a bound index, which never reaches into a declaration"
        barred = {**self.barred, name: reason} if name in self.names.entries else self.barred
        return replace(self, local={**self.local, name: v.scalar(variable)}, barred=barred, guarded=True)

    def knowing(self, axis: Axis) -> Context:
        return replace(self, known=(*self.known, axis))

    def scalar(self, node: Node) -> Term:
        value = self.lower(node)
        if value.rank:
            raise ShapeError(f"{quoted(node)} must be a scalar, but it is `{value.shape}`", node.span)
        return value.body

    def as_integer(self, term: Term) -> Term | None:
        return as_integer(term, self.reals, self.known)

    def integer(self, node: Node) -> Term:
        if (term := self.as_integer(self.scalar(node))) is None:
            advice = "an index, a size or the end of a range is built from sizes, indices and integers"
            raise KindError(f"{quoted(node)} need not be a whole number: {advice}", node.span)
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
            raise UnsupportedError("a range runs from its low end to its high end", node.span)
        return low, high

    def axis(self, node: Node) -> Axis:
        """An array's axis, from its size or its range."""
        ends = self.ends(node) if isinstance(node, tree.Range) else (t.ONE, self.integer(node))
        axis = Axis(Var("k"), *ends)
        if isinstance(size := length(axis), t.Num) and not 1 <= size.value <= limits.MAX_LENGTH:
            raise LimitError(f"an array's length must be from 1 to {limits.MAX_LENGTH:,}", node.span)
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
                raise AmbiguityError(f"{message}: write the range, as in `{name}=1..n`")
        return replace(self, local=local, barred=barred).ends(declared.type)

    def _differs(self, name: str) -> bool:
        """Whether a local name stands for anything but the scope's name."""
        return self.local[name].body is not Context(self.names, self.dispatch).scalar(tree.Name(name))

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
        if self.names.unifier:
            self.names.unifier.note_subscript(index, axis, self.known)
        if not is_variable(axis.high):
            self.require_within(index, [axis])

    def require_within(self, index: Term, axes: list[Axis]) -> None:
        """A number that lies in none of the ranges is a slip of the pen."""
        if self.guarded or not isinstance(index, t.Num):
            return
        if all(outside(index, axis, self.known) for axis in axes):
            ranges = dict.fromkeys(f"`{show(axis.low)}..{show(axis.high)}`" for axis in axes)
            raise ShapeError(f"the index {show(index)} is outside {' and '.join(ranges)}")
