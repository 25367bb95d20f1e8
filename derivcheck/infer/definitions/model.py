"""Puts definitions in place of the `let` lines of their names, so that together they have a meaning.

A family that is defined from earlier members gets a first one, and one that is defined only in part gets
the others: with `z(l): W(l) @ a(l-1)` and `a(l): tanh(z(l))` come `a(0): a_given` and its type.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from derivcheck.elaborate.declarations.declaration import binder, names_in
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.solve import Evidence
from derivcheck.elaborate.vocabulary import ScopeVocabulary
from derivcheck.infer.definitions.rules import Rule, are_partial, is_index, offset, shifted, substituted
from derivcheck.infer.facts import Fact, declarations
from derivcheck.sources.document import Declarations
from derivcheck.syntax import tree
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Call, Name, Node, Range, Subscript
from derivcheck.terms.show import show
from derivcheck.text import InputError, Text

ARBITRARY = "it is differentiated, so it is any function of what lies before it"
_UNDEFINED = Evidence("no formula defines this part")


def scope_of(facts: Sequence[Fact], declared: Sequence[Declarations]) -> Scope:
    scope = Scope()
    for layer in (declarations(facts), *declared):
        scope = scope.extended(layer)
    return scope


def name_of(fact: Fact) -> str:
    return fact.key.partition("(")[0].partition("[")[0].strip()


def reached(names: Iterable[str], edges: dict[str, list[str]], stops: Collection[str] = ()) -> list[str]:
    """Those names and all that they lead to, the nearest first, without going on from any that `stops`."""
    found = list(dict.fromkeys(names))
    for name in found:
        found += [] if name in stops else [each for each in edges.get(name, ()) if each not in found]
    return found


def evened(facts: Sequence[Fact]) -> list[Fact]:
    """With families that end together, at `L` and not at `L + 1`, so that they can define each other."""

    def even(fact: Fact) -> Fact:
        match parse_expression(Text(fact.key)) if fact.section == "let" else None:
            case Call(name, (Binary("=", index, Range(start, stop)),)) if stop != Name("inf"):
                base, count = offset(stop)
                ends = Range(start, shifted(base, max(count, 1) * (fact.value == "size")) if base else stop)
                return replace(fact, key=to_plain(Call(name, (Binary("=", index, ends),))))
        return fact

    return list(map(even, facts))


class Closed:
    """Facts that leave every name under `let`."""

    def __init__(self, facts: Sequence[Fact], declared: Sequence[Declarations]) -> None:
        self.facts, self.declared = facts, declared
        self.scope = scope_of(facts, declared)
        self.vocabulary = ScopeVocabulary(self.scope)

    def edges(self, rules: Iterable[Rule]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for rule in rules:
            found.setdefault(rule.name, []).extend(rule.reads(self.scope))
        return found

    def ranges(self, name: str) -> list[tuple[Name, Range]]:
        """The parameters of a family."""
        declared, found = self.scope.declaration(name), []
        for index, span in filter(None, map(binder, declared.params if declared else ())):
            own = self.scope.declaration(index)
            if isinstance(ends := span or (own and own.type), Range):
                found.append((Name(index if self.scope.kind(index) == "index" else self.fresh(index)), ends))
        return found

    def axes(self, whole: Node) -> list[Range]:
        """Of a name, or of a member of a family."""
        bound = [name for name in names_in(whole) if not self.scope.declaration(name)]
        ends = ((axis.low, axis.high) for axis in self.scope.lower(whole, bound).axes)
        return [Range(parse_expression(Text(show(a))), parse_expression(Text(show(b)))) for a, b in ends]

    def type_of(self, whole: Node) -> Node:
        sizes = tuple(axis.stop if axis.start == tree.ONE else axis for axis in self.axes(whole))
        word = Name("row" if self.vocabulary.form(whole) == "row" else "real")
        return Subscript(word, sizes) if sizes else word

    def fresh(self, name: str) -> str:
        while self.scope.kind(name):
            name += "_"
        return name

    def with_fixed(self, indices: Collection[str]) -> Closed:
        """With each of those indices as any one number in its range, which a definition may then read."""
        facts = []
        for fact in self.facts:
            if fact.section == "let" and fact.key in indices and fact.value.startswith("1.."):
                bound = f"{fact.key} <= {fact.value.removeprefix('1..')}"
                facts += [replace(fact, value="size"), Fact("assume", "", bound, fact.evidence)]
            else:
                facts.append(fact)
        return Closed(facts, self.declared) if len(facts) > len(self.facts) else self

    def retyped(self, rule: Rule) -> Closed:
        """With the shape that the rule gives its name. Raises InputError."""
        indices = tuple(index for index, _ in self.ranges(rule.name))
        whole = Call(Name(rule.name), indices) if indices else Name(rule.name)
        kind = to_plain(Closed(self.opened([rule]), self.declared).type_of(whole))
        own = [fact for fact in self.facts if fact.section == "let" and name_of(fact) == rule.name]
        return Closed(
            [replace(fact, value=kind) if fact in own else fact for fact in self.facts], self.declared
        )

    def opened(self, rules: Sequence[Rule], more: Sequence[Fact] = ()) -> list[Fact]:
        """Raises InputError if a type cannot be found."""
        if not (starts := self._recursion_starts(rules)):
            return self._opened(rules, more, self._lows(rules))
        later = Closed([self._from_second(fact, starts) for fact in self.facts], self.declared)
        return later._opened(rules, more, dict.fromkeys(starts, 0) | later._lows(rules))

    def _recursion_starts(self, rules: Sequence[Rule]) -> set[str]:
        """The recursive families that have a member 0 before their index starts: no rule holds of it."""
        edges, found = self.edges(rules), set()
        for rule in rules:
            match rule.params, self.ranges(rule.name):
                case (Name(index),), [(_, Range(tree.ZERO, _))]:
                    own = self.scope.declaration(index)
                    is_later = own and isinstance(own.type, Range) and own.type.start == tree.ONE
                    if is_later and rule.name in reached(edges[rule.name], edges):
                        found.add(rule.name)
        return found

    def _from_second(self, fact: Fact, names: Collection[str]) -> Fact:
        if fact.section != "let" or name_of(fact) not in names:
            return fact
        ((index, span),) = self.ranges(name_of(fact))
        later = Binary("=", index, Range(tree.ONE, span.stop))
        return replace(fact, key=to_plain(Call(Name(name_of(fact)), (later,))))

    def _opened(self, rules: Sequence[Rule], more: Sequence[Fact], lows: dict[str, int]) -> list[Fact]:
        rules, rest = self._joined(rules)
        more = [*more, *rest]
        defined = {rule.name for rule in rules}
        kept = [
            fact
            for fact in (*self.facts, *more)
            if fact.section not in ("let", "define") or name_of(fact) not in defined
        ]
        facts = [self._widened(fact, lows) for fact in kept]
        for rule in rules:
            reason = (
                Evidence("it is defined", rule.equation.head.span) if rule.equation else Evidence(ARBITRARY)
            )
            facts.append(Fact("define", to_plain(self._key(rule)), to_plain(rule.body), reason))
        for name in sorted(defined):
            facts += self._other_members(name, [rule for rule in rules if rule.name == name], lows)
        return facts

    def _joined(self, rules: Sequence[Rule]) -> tuple[list[Rule], list[Fact]]:
        """One rule for all the numbered entries of an array, with a `let` for its other entries."""
        joined = {(rule.name, rule.params): rule for rule in rules if not are_partial(rule.indices)}
        general, facts = {name for name, _ in joined}, []
        for rule in (rule for rule in rules if not rule.params and rule.name not in general):
            indices = tuple(
                own
                if is_index(own, self.scope) and own not in rule.indices[:at]
                else Name(self.fresh(f"entry{at}"))
                for at, own in enumerate(rule.indices)
            )
            if (earlier := joined.get((rule.name, ()))) is None:
                given = self.fresh(f"{rule.name}_given")
                facts.append(Fact("let", given, to_plain(self.type_of(Name(rule.name))), _UNDEFINED))
            rest = earlier.body if earlier else Subscript(Name(given), indices)
            tests: list[Node] = [
                Binary("=", a, b) for a, b in zip(indices, rule.indices, strict=True) if a != b
            ]
            body = tree.Conditional(rule.body, reduce(partial(Binary, "and"), tests), rest)
            joined[rule.name, ()] = replace(rule, indices=indices, body=body)
        return list(joined.values()), facts

    def _key(self, rule: Rule) -> Node:
        if self.scope.kind(rule.name) == "function":
            return rule.key
        ranges = [span for _, span in self.ranges(rule.name)]
        params = [self._ranged(*pair) for pair in zip(rule.params, ranges, strict=False)]
        axes = self.axes(replace(rule, indices=()).key) if rule.indices else []
        indices = [
            self._ranged(index, axis) if is_index(index, self.scope) else Binary("=", index, axis)
            for index, axis in zip(rule.indices, axes, strict=False)
        ]
        return replace(rule, params=tuple(params), indices=tuple(indices)).key

    def _ranged(self, param: Node, span: Range) -> Node:
        """A size alone would be taken for a function's parameter, so the last member is a range too."""
        if (
            isinstance(param, Name)
            and (own := self.scope.declaration(param.id))
            and is_index(param, self.scope)
        ):
            return param if own.type == span else Binary("=", param, span)
        return Binary("=", Name("member"), Range(param, param)) if isinstance(param, Name) else param

    def _lows(self, rules: Sequence[Rule]) -> dict[str, int]:
        """For each family whose members are read below its range, the lowest one."""
        lows: dict[str, int] = {}
        for rule in rules:
            for index, (_, span) in zip(rule.params, self.ranges(rule.name), strict=False):
                for name, place in _members(rule.body):
                    own, (base, count) = self.ranges(name), offset(place)
                    if len(own) == 1 and base == index and is_index(index, self.scope):
                        low = offset(span.start)[1] + count
                        if low < lows.get(name, offset(own[0][1].start)[1]):
                            lows[name] = low
        return lows

    def _widened(self, fact: Fact, lows: dict[str, int]) -> Fact:
        """The sizes of a layer reach one further, since a matrix has that of the layer before."""
        name = name_of(fact)
        if fact.section != "let" or not lows or len(ranges := self.ranges(name)) != 1:
            return fact
        ((index, span),) = ranges
        low = min(lows.values()) - 1 if fact.value == "size" else lows.get(name)
        if low is None or low >= offset(span.start)[1]:
            return fact
        wider = Binary("=", index, Range(shifted(tree.ZERO, low), span.stop))
        return replace(fact, key=to_plain(Call(Name(name), (wider,))))

    def _other_members(self, name: str, rules: Sequence[Rule], lows: dict[str, int]) -> Iterator[Fact]:
        if not (ranges := self.ranges(name)):
            return
        reason, given = _UNDEFINED, Name(self.fresh(f"{name}_given"))
        indices = tuple(index for index, _ in ranges)
        kind = self.type_of(Call(Name(name), indices))
        if not any(all(is_index(param, self.scope) for param in rule.params) for rule in rules):
            params = tuple(Binary("=", *pair) for pair in ranges)
            yield Fact("let", to_plain(Call(given, params)), to_plain(kind), reason)
            yield Fact("define", to_plain(Call(Name(name), params)), to_plain(Call(given, indices)), reason)
        elif name in lows:
            for place in range(lows[name], offset(ranges[0][1].start)[1]):
                member, own = shifted(tree.ZERO, place), given.id + "_below" * (lows[name] - place < 0)
                if not any(rule.params == (member,) for rule in rules):
                    yield Fact("let", own, to_plain(substituted(kind, indices[0], member)), reason)
                    yield Fact("define", to_plain(Call(Name(name), (member,))), own, reason)

    def faulty(self, facts: Sequence[Fact], names: Iterable[str]) -> list[str]:
        """Those of the names that have no meaning under the facts."""
        scope, found = scope_of(facts, self.declared), []
        for name in names:
            try:
                scope.table.binding(name)
            except InputError:
                found.append(name)
        return found


def _members(node: Node) -> Iterator[tuple[str, Node]]:
    for part in tree.walk(node):
        match part:
            case Call(Name(name), (place,)):
                yield name, place
