"""One step with its declarations, as text."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import yaml

from benchmarks.oracle.syntax import TOKEN, Node, head, parse

Pairs = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Context:
    """Each key of `let` declares one name."""

    let: Pairs = ()
    define: Pairs = ()
    assume: tuple[str, ...] = ()
    layout: str = "gradient"

    @cached_property
    def declared(self) -> dict[str, tuple[Node, str]]:
        return {head(parse(key)): (parse(key), kind) for key, kind in self.let}

    @cached_property
    def defined(self) -> dict[str, list[tuple[Node, Node]]]:
        clauses: dict[str, list[tuple[Node, Node]]] = {}
        for key, body in self.define:
            clauses.setdefault(head(parse(key)), []).append((parse(key), parse(body)))
        return clauses

    @cached_property
    def independences(self) -> list[Node]:
        """Each point is built to satisfy these."""
        return [parse(text) for text in self.assume if text.startswith("independent(")]

    def reach(self, *texts: str) -> set[str]:
        """The words of the texts, and of every declaration that they lead to."""
        words: set[str] = set()
        pending = list(texts)
        while pending:
            new = set(TOKEN.findall(pending.pop())) - words
            words |= new
            pending += [f"{key} {text}" for key, text in self.let + self.define if head(parse(key)) in new]
        return words


@dataclass(frozen=True)
class Problem:
    context: Context
    left: str
    relation: str
    right: str

    def trimmed(self) -> Problem:
        """Without the declarations that it does not use."""
        used = self.context.reach(self.left, self.right, *self.context.assume)
        let, define = (
            tuple(pair for pair in pairs if head(parse(pair[0])) in used)
            for pairs in (self.context.let, self.context.define)
        )
        return replace(self, context=replace(self.context, let=let, define=define))

    def as_yaml(self) -> str:
        keys = {
            "layout": self.context.layout if self.context.layout != "gradient" else None,
            "let": dict(self.context.let),
            "define": dict(self.context.define),
            "assume": list(self.context.assume),
            "steps": [f"{self.left} {self.relation} {self.right}"],
        }
        given = {key: value for key, value in keys.items() if value}
        return yaml.dump(given, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=1000)
