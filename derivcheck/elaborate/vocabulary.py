"""A scope, as the LaTeX reader and printer see it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Protocol

from derivcheck.elaborate.declarations.declaration import Rule, is_index, names_in, type_word
from derivcheck.elaborate.declarations.definitions import resolve
from derivcheck.elaborate.declarations.table import SymbolTable
from derivcheck.elaborate.expressions.lowering import context_of
from derivcheck.elaborate.shapes.values import Value, counting, reference
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Form, Meaning
from derivcheck.terms import ONE, Ref, Symbol
from derivcheck.terms.integers import outside, same
from derivcheck.text import InputError, Text

_RANKS: dict[Form, int] = {"scalar": 0, "column": 1, "row": 1, "matrix": 2, "array": 3}


class Lowerer(Protocol):
    """What a vocabulary asks of its scope."""

    @property
    def table(self) -> SymbolTable: ...

    @property
    def latex(self) -> Mapping[str, tuple[Text, ...]]: ...

    def kind(self, name: str) -> str | None: ...

    def lower(self, node: Node, bound: Iterable[str] = ()) -> Value: ...

    def at_least(self, left: Node, right: Node, bound: Iterable[str] = ()) -> bool: ...


class ScopeVocabulary:
    def __init__(self, scope: Lowerer) -> None:
        self._scope = scope
        self._meanings: dict[str, Meaning] = {}
        self._forms: dict[tuple[Node, frozenset[str]], Form | None] = {}

    @property
    def layout(self) -> str:
        return self._scope.table.layout

    @property
    def spellings(self) -> Mapping[str, tuple[Text, ...]]:
        return self._scope.latex

    @cached_property
    def sizes(self) -> Sequence[str]:
        return [name for name in self._scope.table.entries if self._scope.kind(name) == "size"]

    @cached_property
    def outcomes(self) -> Collection[str]:
        entries = self._scope.table.entries
        return {name for name, entry in entries.items() if type_word(entry.declaration) == "outcome"}

    @cached_property
    def distributions(self) -> Mapping[str, tree.Distribution]:
        types = ((name, entry.declaration.type) for name, entry in self._scope.table.entries.items())
        return {name: kind for name, kind in types if isinstance(kind, tree.Distribution)}

    def probability(self, name: str) -> Node | None:
        declared = self._scope.table.declaration(name)
        match declared.rules if declared else ():
            case [Rule(params=(), body=tree.Call(tree.Name(law)) as call)]:
                is_law = law in self.distributions or law == "P" and not self.declares(law)
                return call if is_law and self.outcomes else None
        return None

    def declares(self, name: str) -> bool:
        return name in self._scope.table.entries

    def keeps_order(self, name: str, arguments: tuple[object, ...]) -> bool:
        entry = self._scope.table.entries.get(name)
        return entry is None or entry.orders.setdefault(frozenset(arguments), arguments) == arguments

    def is_builtin(self, name: str) -> bool:
        return not self.declares(name) and self._scope.kind(name) == "builtin"

    def is_index(self, name: str) -> bool:
        return is_index(self._scope.table.declaration(name))

    def meaning(self, name: str) -> Meaning | None:
        if name not in self._meanings and self.declares(name):
            self._meanings[name] = self._meaning(name)
        return self._meanings.get(name)

    def _meaning(self, name: str) -> Meaning:
        table, kind = self._scope.table, self._scope.kind(name)
        if arguments := table.parameters(name):
            return Meaning("function", None, arguments=arguments)
        declared = table.entries[name].declaration
        params = len(declared.params or (declared.rules[-1].params if declared.rules else ()))
        if kind in ("function", "function family", "distribution"):
            return Meaning("function", None, params)
        try:
            binding = table.binding(name)
            value = (
                binding.members[-1].value
                if binding.members
                else binding.value([a.var for a in binding.params])
            )
        except InputError:
            value = None
        if value is None:
            return Meaning("value", None, params)
        starts = [axis.low for axis in (*binding.params, *value.axes)]
        starts += [binding.symbol.low] if binding.symbol.low and kind == "index" else []
        integer = not value.rank and (
            binding.symbol.domain == "integer" or kind == "defined" and self._is_integer(name)
        )
        return Meaning(
            "outcome" if kind == "outcome" else "integer" if integer else "value",
            _form(value),
            params,
            from_one=all(same(start, ONE) for start in starts),
            is_random=binding.symbol.distribution is not None,
        )

    def _is_integer(self, name: str) -> bool:
        """Only integers can be compared."""
        return self.at_most(tree.Name(name), tree.Name(name))

    def form(self, node: Node, bound: Iterable[str] = ()) -> Form | None:
        key = node, frozenset(bound)
        try:
            return self._forms[key]
        except KeyError:
            return self._forms.setdefault(key, self._found_form(*key))

    def _found_form(self, node: Node, bound: frozenset[str]) -> Form | None:
        """From the forms of its parts where they settle it, since lowering each part anew is slow."""
        match node:
            case tree.Binary("*" | "/" | "×" | "@" as op, left, right):
                return _result(op, self.form(left, bound), self.form(right, bound))
            case tree.Binary("+" | "-" as op, left, right):
                if form := _result(op, self.form(left, bound), self.form(right, bound)):
                    return form
            case tree.Transpose(operand):
                return _result(".T", self.form(operand, bound))
            case tree.Unary("-", operand) | tree.Binary("^" | "**", operand, tree.Number()):
                return self.form(operand, bound)
            case tree.Call(tree.Name(name), (operand,), ()) if name not in bound and self.is_builtin(name):
                if form := _result(name, self.form(operand, bound)):
                    return form
        try:
            return _form(self._scope.lower(node, sorted(self._unbound(node) | bound)))
        except InputError:
            return None

    def _unbound(self, *nodes: Node) -> frozenset[str]:
        """Undeclared names pass as indices here: something further out may bind them."""
        return frozenset(name for node in nodes for name in names_in(node) if self._is_unknown(name))

    def _is_unknown(self, name: str) -> bool:
        return not self.declares(name) and self._scope.kind(name) is None

    def opened(self, node: Node) -> Node | None:
        declared = self._scope.table.declaration(next(names_in(node), ""))
        rules = [each for each in (declared.rules if declared else ()) if each.params != (tree.ZERO,)]
        if len(rules) != 1:
            return None
        (rule,) = rules
        ours, theirs = list(tree.walk(rule.head)), list(tree.walk(node))
        if list(map(type, ours)) != list(map(type, theirs)):
            return None
        pairs = zip(ours, theirs, strict=True)
        names: dict[Node, Node] = {a: b for a, b in pairs if isinstance(a, tree.Name) and a != b}
        if not set(names.values()).isdisjoint(tree.walk(rule.formula)):
            return None  # a sum in it might capture the index

        def renamed(part: Node) -> Node:
            return names.get(part) or tree.map_children(part, renamed)

        return renamed(rule.formula) if renamed(rule.head) == node else None

    def reads(self, name: str) -> Collection[str]:
        return self._scope.table.reads(name) if self.mentions(name) else ()

    def mentions(self, name: str) -> frozenset[str]:
        declared = self._scope.table.declaration(name)
        reads = declared and (not declared.type or name in self.distributions)
        return self._scope.table.needs(name) if reads else frozenset()

    def at_most(self, left: Node, right: Node) -> bool:
        try:
            return self._scope.at_least(right, left, sorted(self._unbound(left, right)))
        except InputError:
            return False

    def lacks(self, member: tree.Call) -> bool:
        name = member.function.id if isinstance(member.function, tree.Name) else ""
        if self._scope.kind(name) != "family" or self._scope.table.entries[name].declaration.type:
            return False
        try:
            members = self._scope.table.binding(name).members
            places = [self._scope.lower(param).body for param in member.args]
        except InputError:
            return False
        ranging = any(isinstance(param, tree.Name) and self.is_index(param.id) for param in member.args)
        return all(
            any(outside(*place, ()) for place in old.ranges(places))
            or ranging
            and all(axis.low is axis.high for axis in old.params)
            for old in members
            if len(old.params) == len(places)
        )


@cache
def _result(operator: str, *forms: Form | None) -> Form | None:
    """Asks the ordinary rules about samples of those forms, as in `matrix @ column`."""
    names = tuple(tree.Name(form or "unknown") for form in forms)
    if len(names) == 2:
        node: Node = tree.Binary(operator, *names)
    else:
        node = tree.Transpose(names[0]) if operator == ".T" else tree.Call(tree.Name(operator), names)
    size = Ref(Symbol("n", "integer", low=ONE), (), ())
    samples: dict[str, Value] = {
        form: reference(Symbol(form), [counting(size)] * rank, row=form == "row")
        for form, rank in _RANKS.items()
    }
    try:
        return _form(replace(context_of(SymbolTable(resolve)), local=samples).lower(node))
    except InputError:
        return None


def _form(value: Value) -> Form:
    forms: tuple[Form, ...] = ("scalar", "row" if value.row else "column", "matrix")
    return forms[value.rank] if value.rank < len(forms) else "array"
