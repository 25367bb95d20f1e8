"""Splits a line of a YAML file that holds LaTeX: `\\ln x = y`, or `$\\ln x$ = log(x)`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from derivcheck.diagnostics import NoClaimError
from derivcheck.discourse.displays.chains import LatexChain
from derivcheck.discourse.displays.display import split_display
from derivcheck.elaborate.latex.context import readings
from derivcheck.elaborate.latex.mixed import Line, whole_formula, with_stand_ins
from derivcheck.elaborate.latex.side import LatexSide
from derivcheck.syntax import plain
from derivcheck.syntax.latex.pieces import Piece
from derivcheck.syntax.macro import Macro
from derivcheck.syntax.tree import Link, Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import Span, Text


@dataclass(frozen=True)
class MixedSide:
    line: Line
    link: Link

    @property
    def relation(self) -> str | None:
        return self.link.relation

    @property
    def sign(self) -> Span | None:
        return self.line.placed(self.link.sign)

    @property
    def span(self) -> Span:
        return self.line.placed(self.link.expression.span) or self.line.text.span()

    def read(self, vocabulary: Vocabulary) -> tuple[Node, ...]:
        return readings(self.span, vocabulary, lambda reader: self.line.filled(reader, self.link.expression))


def whole_chains(text: Text, macros: Mapping[str, Macro], vocabulary: Vocabulary | None) -> list[LatexChain]:
    """The chains of a line that is LaTeX throughout; none for any other line."""
    whole = whole_formula(text)
    if whole is None:
        return []
    chains = split_display(whole, macros, vocabulary)
    if not any(chain.sides or not chain.remarks for chain in chains):
        raise NoClaimError("this line holds no formula; write one, or remove it", text.span())
    return [_restored(chain, text) for chain in chains]


def mixed_sides(text: Text, macros: Mapping[str, Macro]) -> list[LatexSide | MixedSide]:
    line = with_stand_ins(text, macros)
    return [side for link in plain.parse_line(line.masked) for side in _sides(line, link)]


def _restored(chain: LatexChain, text: Text) -> LatexChain:
    return replace(chain, sides=tuple(replace(side, text=text) for side in chain.sides))


def _sides(line: Line, link: Link) -> Sequence[LatexSide | MixedSide]:
    """A formula that is a whole side may hold further relations."""
    formula = line.formula_at(link.expression)
    chains = split_display(formula, line.macros) if formula else []
    whole = len(chains) == 1 and chains[0].sides and not (chains[0].asked or chains[0].said)
    if not whole or link.sign and chains[0].sides[0].mark:
        return [MixedSide(line, link)]
    first, *others = _restored(chains[0], line.text).sides
    if link.sign and link.relation:
        first = LatexSide(line.text, Piece(link.relation, link.sign.start, link.sign.end), first.pieces)
    return [first, *others]
