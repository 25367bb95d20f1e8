"""Lines of a YAML file: LaTeX throughout, or plain text with LaTeX between dollars."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from derivcheck.elaborate.latex import conditions
from derivcheck.elaborate.latex.parser import Parser
from derivcheck.elaborate.latex.reader import Reader, readings
from derivcheck.syntax import plain, tree
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, outermost, unpunctuated
from derivcheck.syntax.latex.typeset import typeset
from derivcheck.syntax.macro import Macro
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import InputError, Span, Text

_FORMULA = re.compile(r"(\$\$?)((?:\\.|[^$\\])+)\1", re.DOTALL)
_DELIMITED = re.compile(r"\s*(?:\\\[(.*)\\\]|\\\((.*)\\\))\s*", re.DOTALL)


@dataclass(frozen=True)
class Line:
    """`masked` has a name where each formula starts, and `formulas` holds each by that place."""

    text: Text
    masked: Text
    formulas: Mapping[int, Text]
    macros: Mapping[str, Macro]

    def formula_at(self, node: Node) -> Text | None:
        return self.formulas.get(node.span.start) if isinstance(node, tree.Name) and node.span else None

    def filled(self, reader: Reader, node: Node) -> Node:
        if formula := self.formula_at(node):
            return _expression(reader, typeset(formula, self.macros), formula)
        node = tree.map_children(node, lambda child: self.filled(reader, child))
        return replace(node, span=self.placed(node.span))

    def placed(self, span: Span | None) -> Span | None:
        """A span that ends at a formula's stand-in ends with the formula."""
        if span is None:
            return None
        formula = _FORMULA.match(self.text.value, span.end - 1) if span.end - 1 in self.formulas else None
        return self.text.span(span.start, formula.end() if formula else span.end)


def read_expression(text: Text, vocabulary: Vocabulary, macros: Mapping[str, Macro]) -> tuple[Node, ...]:
    if whole := whole_formula(text):
        pieces = typeset(whole, macros)
        return readings(text.span(), vocabulary, lambda reader: _expression(reader, pieces, whole))
    line = with_stand_ins(text, macros)
    node = plain.parse_expression(line.masked)
    return readings(text.span(), vocabulary, lambda reader: line.filled(reader, node))


def _only(text: Text, start: int, end: int) -> Text:
    """The text with all else left blank, so that offsets stay what they are."""
    return replace(text, value=" " * start + text.value[start:end])


def whole_formula(text: Text) -> Text | None:
    value = text.value
    if match := _DELIMITED.fullmatch(value):
        return _only(text, *match.span(match.lastindex or 0))
    if "$" not in value:
        return text
    start, end = len(value) - len(value.lstrip()), len(value.rstrip(" \t\n.,"))
    match = _FORMULA.fullmatch(value, start, end)
    return _only(text, *match.span(2)) if match else None


def with_stand_ins(text: Text, macros: Mapping[str, Macro]) -> Line:
    masked = _FORMULA.sub(lambda match: "f".ljust(len(match[0])), text.value)
    if "$" in masked:
        at = masked.index("$")
        raise InputError("this dollar sign has no partner; add one after the formula", text.span(at, at + 1))
    formulas = {match.start(): _only(text, *match.span(2)) for match in _FORMULA.finditer(text.value)}
    if joined := next((at for at in formulas if masked[at - 1 : at].isalnum()), None):
        raise InputError(
            "an operator is missing before this formula; write `*`", text.span(joined, joined + 1)
        )
    return Line(text, replace(text, value=masked), formulas, macros)


def _expression(reader: Reader, written: Pieces, formula: Text) -> Node:
    """An expression or a condition, which `for all i` may follow."""
    pieces = reader.nest(unpunctuated(written))
    around = Piece("", 0, len(formula.value))
    parser = Parser(reader, pieces, around)
    cut = next((at for at in outermost(pieces) if at and words.opens_condition(pieces[at])), None)
    if cut is None:
        return (
            conditions.condition(parser, pieces, around) if has(pieces, conditions.MARKS) else parser.whole()
        )
    if not has(pieces[:cut], symbols.COMPARISONS) or not words.is_quantifier(pieces[cut]):
        raise reader.unreadable(pieces[cut])
    binders = conditions.statements(parser, words.opened(reader, pieces[cut:]), pieces[cut], bare=True)
    return tree.For(
        conditions.condition(parser, pieces[:cut], around), tuple(binders), span=reader.span(*pieces)
    )
