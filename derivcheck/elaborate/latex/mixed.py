"""Expressions of a YAML file: LaTeX throughout, or plain text with LaTeX in it, as `2 * $\\ln x$`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derivcheck.diagnostics import MalformedError
from derivcheck.elaborate.latex.context import Context, readings
from derivcheck.elaborate.latex.rules import conditions
from derivcheck.elaborate.latex.rules.factors import cursor_on
from derivcheck.syntax import plain, tree
from derivcheck.syntax.latex import symbols, words
from derivcheck.syntax.latex.parser import Formula, parse
from derivcheck.syntax.latex.pieces import Piece, has, outermost, unpunctuated
from derivcheck.syntax.latex.typeset import typeset
from derivcheck.syntax.macro import Macro
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import Span, Text

_FORMULA = re.compile(r"(\$\$?)((?:\\.|[^$\\])+)\1", re.DOTALL)
_DELIMITED = re.compile(r"\s*(?:\\\[(.*)\\\]|\\\((.*)\\\))\s*", re.DOTALL)


@dataclass(frozen=True)
class Line:
    """`masked` has a name where each formula starts, and `formulas` holds each by that place."""

    text: Text
    masked: Text
    formulas: Mapping[int, Text]
    macros: Mapping[str, Macro]
    _parsed: dict[Text, Formula] = field(default_factory=dict, compare=False, repr=False)

    def formula_at(self, node: Node) -> Text | None:
        return self.formulas.get(node.span.start) if isinstance(node, tree.Name) and node.span else None

    def filled(self, context: Context, node: Node) -> Node:
        if formula := self.formula_at(node):
            if formula not in self._parsed:
                self._parsed[formula] = _parse(formula, self.macros)
            return _expression(context, self._parsed[formula], formula)
        node = tree.map_children(node, lambda child: self.filled(context, child))
        return node.placed(self.placed(node.span))

    def placed(self, span: Span | None) -> Span | None:
        """A span that ends at a formula's stand-in ends with the formula."""
        if span is None:
            return None
        formula = _FORMULA.match(self.text.value, span.end - 1) if span.end - 1 in self.formulas else None
        return self.text.span(span.start, formula.end() if formula else span.end)


def read_expression(text: Text, vocabulary: Vocabulary, macros: Mapping[str, Macro]) -> tuple[Node, ...]:
    if whole := whole_formula(text):
        formula = _parse(whole, macros)
        return readings(text.span(), vocabulary, lambda context: _expression(context, formula, whole))
    line = with_stand_ins(text, macros)
    node = plain.parse_expression(line.masked)
    return readings(text.span(), vocabulary, lambda context: line.filled(context, node))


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
        raise MalformedError(
            "this dollar sign has no partner; add one after the formula", text.span(at, at + 1)
        )
    formulas = {match.start(): _only(text, *match.span(2)) for match in _FORMULA.finditer(text.value)}
    if joined := next((at for at in formulas if masked[at - 1 : at].isalnum()), None):
        raise MalformedError(
            "an operator is missing before this formula; write `*`", text.span(joined, joined + 1)
        )
    return Line(text, replace(text, value=masked), formulas, macros)


def _parse(text: Text, macros: Mapping[str, Macro]) -> Formula:
    return parse(text, unpunctuated(typeset(text, macros)))


def _expression(context: Context, formula: Formula, text: Text) -> Node:
    """An expression or a condition, which `for all i` may follow."""
    pieces = context.chosen(formula)
    around = Piece("", 0, len(text.value))
    cursor = cursor_on(context, pieces, around)
    cut = next((at for at in outermost(pieces) if at and words.opens_condition(pieces[at])), None)
    if cut is None:
        return (
            conditions.condition(cursor, pieces, around)
            if has(pieces, symbols.CONDITION_SIGNS)
            else cursor.expression()
        )
    if not has(pieces[:cut], symbols.COMPARISONS) or not words.is_quantifier(pieces[cut]):
        raise context.unreadable(pieces[cut])
    binders = conditions.statements(
        cursor, words.opened(pieces[cut:], context.as_maths), pieces[cut], bare=True
    )
    return tree.For(
        conditions.condition(cursor, pieces[:cut], around), tuple(binders), span=context.span(*pieces)
    )
