"""A recursive-descent parser for the plain notation."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

RELATIONS = ("=", "<=", ">=", "<", ">")
COMPARISONS = (*RELATIONS, "==", "!=")
KEYWORDS = ("if", "else", "and", "or", "not", "for", "downto")
TOKEN = re.compile(r"\d+(?:\.\d+)?(?:e-?\d+)?|[^\W\d]\w*|\.T\b|\.\.|\*\*|[<>=!]=|\S")


class Uncovered(Exception):
    """Outside the part of the language that the oracle knows."""


@dataclass(frozen=True, eq=False)
class Node:
    """`kind` is an operator, or one of name, number, call, index, list, for, group, neg and all (`:`)."""

    kind: str
    parts: tuple[Node, ...]
    start: int
    end: int
    text: str = ""

    def walk(self) -> Iterator[Node]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def names(self) -> set[str]:
        return {node.text for node in self.walk() if node.kind == "name"}


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens = list(TOKEN.finditer(source))
        self.at = 0

    def peek(self) -> str:
        return self.tokens[self.at][0] if self.at < len(self.tokens) else ""

    def take(self, *wanted: str) -> str:
        found = self.peek()
        if found not in wanted:
            return ""
        self.at += 1
        return found

    def need(self, wanted: str) -> None:
        if not self.take(wanted):
            raise Uncovered("syntax")

    def node(self, kind: str, start: int, *parts: Node, text: str = "") -> Node:
        return Node(kind, parts, start, self.tokens[self.at - 1].end(), text)

    def infix(self, operand: Callable[[], Node], *operators: str) -> Node:
        left = operand()
        while operator := self.take(*operators):
            left = self.node(operator, left.start, left, operand())
        return left

    def several(self) -> list[Node]:
        items = [self.condition()]
        while self.take(","):
            items.append(self.condition())
        if self.take("for"):
            return [self.node("for", items[0].start, *items, *self.several())]
        if self.take("|"):
            items.append(self.node("|", self.tokens[self.at - 1].start(), *self.several()))
        return items

    def condition(self) -> Node:
        return self.infix(lambda: self.infix(self.comparison, "and"), "or", "~")

    def comparison(self) -> Node:
        if self.take("not"):
            return self.node("not", self.tokens[self.at - 1].start(), self.comparison())
        return self.infix(lambda: self.infix(self.value, "..", "downto"), *COMPARISONS)

    def value(self) -> Node:
        taken = self.infix(lambda: self.infix(self.signed, "*", "/", "@"), "+", "-")
        if not self.take("if"):
            return taken
        condition = self.condition()
        self.need("else")
        return self.node("if", taken.start, taken, condition, self.value())

    def signed(self) -> Node:
        if self.take("-"):
            return self.node("neg", self.tokens[self.at - 1].start(), self.signed())
        base = self.postfix()
        operator = self.take("^", "**")
        return self.node(operator, base.start, base, self.signed()) if operator else base

    def postfix(self) -> Node:
        node = self.atom()
        while sign := self.take("(", "[", ".T", "'"):
            if sign in "([":
                inside = self.several()
                self.need(")" if sign == "(" else "]")
                node = self.node("call" if sign == "(" else "index", node.start, node, *inside)
            else:
                node = self.node(sign, node.start, node)
        return node

    def atom(self) -> Node:
        word = self.peek()
        if not word or word in KEYWORDS:
            raise Uncovered("syntax")
        start = self.tokens[self.at].start()
        self.at += 1
        if word in "([":
            inside = self.several() if word == "[" else [self.condition()]
            self.need(")" if word == "(" else "]")
            return self.node("group" if word == "(" else "list", start, *inside)
        if word == ":":
            return self.node("all", start)
        if not (word[0].isdigit() or word.isidentifier()):
            raise Uncovered("syntax")
        return self.node("number" if word[0].isdigit() else "name", start, text=word)


@lru_cache(maxsize=4096)
def parse_list(source: str) -> tuple[Node, ...]:
    parser = _Parser(source)
    items = parser.several()
    if parser.peek():
        raise Uncovered("syntax")
    return tuple(items)


def parse(source: str) -> Node:
    first, *rest = parse_list(source)
    if rest:
        raise Uncovered("syntax")
    return first


def head(key: Node) -> str:
    """The name that `W(l)[i, j]` is about."""
    return head(key.parts[0]) if key.kind in ("call", "index") else key.text


def split_at_bar(arguments: Sequence[Node]) -> tuple[Sequence[Node], Sequence[Node]]:
    """The arguments before a bar, and what is given."""
    return (
        (arguments[:-1], arguments[-1].parts) if arguments and arguments[-1].kind == "|" else (arguments, ())
    )
