"""What is declared, defined and assumed at one place in a file. It turns syntax trees into claims."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal, get_args

from derivcheck import terms as t
from derivcheck.diagnostics import LimitError
from derivcheck.elaborate import distributed, relations, variation
from derivcheck.elaborate.declarations import assumptions, blocks, definitions
from derivcheck.elaborate.declarations.blocks import Assumed
from derivcheck.elaborate.declarations.declaration import Declaration, binder, free_names, names_in, rule_of
from derivcheck.elaborate.declarations.joint import Joint
from derivcheck.elaborate.declarations.table import Kind, SymbolTable
from derivcheck.elaborate.expressions import builtins
from derivcheck.elaborate.expressions.context import Context, Lowered
from derivcheck.elaborate.expressions.lowering import context_of
from derivcheck.elaborate.formulas import read_expression
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.sizes import Unifier
from derivcheck.elaborate.shapes.values import Value
from derivcheck.elaborate.vocabulary import ScopeVocabulary
from derivcheck.sources.document import Declarations
from derivcheck.syntax import plain, tree
from derivcheck.syntax.notation import NO_MACROS, Macros, is_latex
from derivcheck.syntax.tree import Node
from derivcheck.terms import limits
from derivcheck.terms.claims import Assumption, Claim, Independence, Relation
from derivcheck.terms.integers import at_least
from derivcheck.text import InputError, Text

_MAX_READINGS = 12
_REMEMBERED = 256
_RELATIONS: dict[str, Relation] = {relation: relation for relation in get_args(Relation)}


@contextmanager
def _bounded(node: Node) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise LimitError(limits.TOO_DEEP, node.span) from None


def _plain_only(text: Text) -> Node:
    return tree.Hole() if is_latex(text) else plain.parse_expression(text)


def _independences(assumed: Iterable[Assumed]) -> tuple[tree.Call, ...]:
    conditions = (item.condition for item in assumed if isinstance(item.condition, Node))
    return tuple(call for node in conditions for call in assumptions.independences(node))


@dataclass(frozen=True, eq=False)
class Scope:
    """Adding to a scope never fails: a faulty declaration raises its `InputError` wherever it is used.

    `errors` are the declarations of the latest block that could not even be read.
    """

    table: SymbolTable = field(default_factory=lambda: SymbolTable(definitions.resolve))
    assumed: tuple[Assumed, ...] = ()
    latex: Mapping[str, tuple[Text, ...]] = field(default_factory=dict)
    errors: tuple[InputError, ...] = ()
    _recent: Lowered = field(default_factory=dict, repr=False)  # each line is a side of two steps
    _shared: Lowered | None = field(default=None, repr=False)

    @property
    def layout(self) -> str:
        return self.table.layout

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.table.entries)

    def kind(self, name: str) -> Kind | Literal["builtin"] | None:
        built_in = name in builtins.BUILTINS or name in builtins.CONSTANTS or name == "inf"
        return self.table.kind(name) or ("builtin" if built_in else None)

    def declaration(self, name: str) -> Declaration | None:
        return self.table.declaration(name)

    def agrees_with(self, other: Scope, node: Node) -> bool:
        """Whether the tree means the same in both."""
        names = list(dict.fromkeys(names_in(node)))
        for name in names:
            ours, theirs = self.declaration(name), other.declaration(name)
            if ours != theirs:
                return False
            names += sorted(ours.mentions.difference(names)) if ours else ()
        return self.layout == other.layout or {"diff", "partial"}.isdisjoint(names)

    def extended(self, declarations: Declarations, macros: Macros = NO_MACROS) -> Scope:
        """With one more block, but for its `python`."""
        block = blocks.read(declarations, _plain_only)
        if any(map(is_latex, (*(body for _, body in declarations.define), *declarations.assume))):
            # LaTeX is read by the shapes of its names, so each reading may tell the next one more.
            for _ in range(_MAX_READINGS):
                scope = self._with_block(block, declarations.layout)
                before, block = block, blocks.read(declarations, partial(scope._read, macros))
                if block.trees == before.trees:
                    break
        return self._with_block(block, declarations.layout)

    def _read(self, macros: Macros, text: Text) -> Node:
        return read_expression(text, ScopeVocabulary(self), macros)

    def _with_block(self, block: blocks.Block, layout: str | None = None) -> Scope:
        stated, table = _independences(block.assumed), self.table
        if block.declarations or layout or stated:
            table = table.extended(block.declarations.values(), layout, stated)
        assumed, latex = (*self.assumed, *block.assumed), {**self.latex, **block.latex}
        kept = self if table is self.table else Scope(table)
        return replace(kept, assumed=assumed, latex=latex, errors=tuple(block.errors))

    def declaring(self, declarations: Iterable[Declaration]) -> Scope:
        return self._with_block(blocks.Block({each.name: each for each in declarations}))

    def solving(self, unifier: Unifier) -> Scope:
        """For the solver alone: its declarations may hold size variables, so it makes no claims."""
        table = self.table.extended((), None, ())
        table.unifier = unifier
        return Scope(table, latex=self.latex)

    def sharing(self) -> Scope:
        """For trying many edits of one tree: a part that they have in common is lowered once."""
        return replace(self, _recent={}, _shared={})

    def defining(self, key: Node, body: Node) -> Scope:
        """With one more definition. Another member of a defined family joins the earlier ones."""
        name, rule = rule_of(key, body)
        earlier = self.declaration(name)
        kept = [old for old in earlier.rules if self._differ(old.params, rule.params)] if earlier else []
        return self._with_block(blocks.Block({name: Declaration(name, rules=(*kept, rule))}))

    def _differ(self, left: tuple[Node, ...], right: tuple[Node, ...]) -> bool:
        """Whether two keys name different members of a family, rather than the same function twice."""

        def place(param: Node) -> object:
            name, span = binder(param) or ("", None)
            declared = self.declaration(name)
            if self.table.binds(param):
                return span or (declared and declared.type)
            return param if not name or self.kind(name) in ("size", "defined") else None

        places = [(place(a), place(b)) for a, b in zip(left, right, strict=False)]
        return len(left) == len(right) and all(a and b for a, b in places) and any(a != b for a, b in places)

    def assuming(self, text: str, condition: Node) -> Scope:
        return self._with_block(blocks.Block(assumed=[Assumed(text, condition)]))

    def assuming_only(self, assumed: Iterable[Assumed]) -> Scope:
        """With these in place of its assumptions."""
        assumed = tuple(assumed)
        if (stated := _independences(assumed)) == _independences(self.assumed):
            return replace(self, assumed=assumed)
        # The joint distribution of the outcomes is built on their independences.
        table = copy(self.table)
        table.joint = Joint(stated)
        outcomes = [self.declaration(name) for name in self.names if self.kind(name) == "outcome"]
        return Scope(table.extended(filter(None, outcomes), None, ()), assumed, self.latex)

    def succeeding(self, earlier: Scope) -> Scope:
        """Without what `earlier` assumed of the names that have been declared or defined again since."""
        if self.table is earlier.table or not earlier.assumed:
            return self

        def is_replaced(name: str) -> bool:
            old, new = earlier.declaration(name), self.declaration(name)
            if old is None or new is None or old is new:
                return False
            grown = old.rules and len(new.rules) > len(old.rules) and new.rules[: len(old.rules)] == old.rules
            return not grown  # by one more member of a family

        ended = {id(item) for item in earlier.assumed if any(map(is_replaced, earlier._subjects(item)))}
        return self.assuming_only(item for item in self.assumed if id(item) not in ended) if ended else self

    def _subjects(self, item: Assumed) -> Iterator[str]:
        """The names in it, and the variables that those are defined from."""
        if isinstance(item.condition, Node):
            for name in free_names(item.condition, frozenset(), self.declaration):
                yield name
                if (declared := self.declaration(name)) and not declared.type:
                    yield from (n for n in self.table.needs(name) if self.kind(n) not in ("size", "index"))

    def ranging(self, name: str, span: tree.Range) -> Scope:
        """With a range for an index, which changes nothing but the values that it takes."""
        return Scope(self.table.reranged(Declaration(name, span)), self.assumed, self.latex)

    def with_values(self, values: Mapping[str, Value | InputError]) -> Scope:
        """Each value becomes a defined name. One that is a whole symbol of that name stays so."""
        declarations = {
            name: Declaration(name, value=value)
            if isinstance(value, Value)
            else Declaration(name, error=value)
            for name, value in values.items()
        }
        return self._with_block(blocks.Block(declarations))

    def _context(self, bound: Iterable[str] | Mapping[str, Value] = ()) -> Context:
        context = context_of(self.table, self._shared)
        if isinstance(bound, Mapping):
            return replace(context, local=dict(bound))
        for name in bound:
            context = context.binding(name, t.Var(name))
        return context

    def lower(self, node: Node, bound: Iterable[str] | Mapping[str, Value] = ()) -> Value:
        """`bound` names the indices that are bound around the tree, or gives values to local names."""
        if not bound and (known := self._recent.get(id(node))):
            return known[1]
        context = self._context(bound)
        with _bounded(node):
            value = (
                v.scalar(end)
                if (end := context.infinity(node))
                else context.lower(variation.bare(context, node))
            )
        if not bound:
            if len(self._recent) >= _REMEMBERED:
                del self._recent[next(iter(self._recent))]
            self._recent[id(node)] = node, value
        return value

    def at_least(self, left: Node, right: Node, bound: Iterable[str] = ()) -> bool:
        """Whether the declarations show that one integer is never below another."""
        context = self._context(bound)
        return at_least(context.integer(left), context.integer(right))

    @cached_property
    def _facts(self) -> list[Assumption | Independence]:
        facts = []
        for text, condition in self.assumed:
            try:
                if isinstance(condition, InputError):
                    raise condition
                with _bounded(condition):
                    facts += assumptions.lower(self._context(), text, condition)
            except InputError as error:
                raise error.reworded(f"in the assumption `{text}`: {error}") from None
        return facts

    @property
    def assumptions(self) -> tuple[Assumption, ...]:
        return tuple(fact for fact in self._facts if isinstance(fact, Assumption))

    def claim(self, relation: str, left: Node, right: Node, first: Node) -> Claim:
        """`first` heads the chain. The relation `in` has a type on its right, and `~` a distribution."""
        assert self.table.unifier is None, "no size variable may reach a claim"
        context = self._context()
        independences = tuple(fact for fact in self._facts if isinstance(fact, Independence))
        with _bounded(right):
            around = variation.Surroundings(
                context, self.assumptions, independences, lambda one: self.declaring([one])._context()
            )
            if relation == "~":
                claim: Claim = distributed.claim(around, left, right)
            elif variation.is_varied(context, relation, left, right, first):
                claim = variation.claim(around, relation, left, right, first)
            else:
                if relation == "in":
                    sign, before, after = relations.typed(context, left, right)
                else:
                    sign = _RELATIONS[relation]
                    before, after = relations.paired(self.lower, left, right, first)
                is_own = first is left or variation.optimum(context, first)
                head = before if is_own else v.sized(self.lower(first), before.grid[0])
                claim = Claim(sign, before.array, after.array, head.array, self.assumptions, independences)
        variation.require_values(claim, right)
        return claim

    def shape_equation(self, node: Node) -> str:
        """The shapes of a line's terms and factors, as in `(1×m)(m×n) + (1×n)`."""
        with _bounded(node):
            return relations.shape_equation(self.lower, node)
