"""One side of a relation: parsed once, and elaborated under each set of declarations and choices."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from derivcheck.elaborate.latex import chains
from derivcheck.elaborate.latex.context import Context, readings
from derivcheck.elaborate.latex.cursor import Cursor
from derivcheck.elaborate.latex.rules import integrals, optima, shapes
from derivcheck.elaborate.latex.rules.factors import cursor_on
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.parser import Formula, parse
from derivcheck.syntax.latex.pieces import Piece, Pieces, span_of
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Vocabulary
from derivcheck.text import Span, Text


@dataclass(frozen=True)
class LatexSide:
    """`mark` is its relation sign. `peers` are all the sides of its statement, if they might be shapes."""

    text: Text
    mark: Piece | None
    pieces: Pieces
    peers: tuple[LatexSide, ...] = ()

    @property
    def relation(self) -> str | None:
        if self.mark is None:
            return None
        if self.mark.text in (r"\sim", "~"):
            return "~"
        return self.mark.text.removeprefix("\\") if self.mark.text in symbols.STEP_RELATIONS else "?"

    @property
    def sign(self) -> Span | None:
        return span_of(self.text, [self.mark]) if self.mark else None

    @property
    def span(self) -> Span:
        return span_of(self.text, self.pieces or [self._around])

    @property
    def _around(self) -> Piece:
        return self.mark or self.pieces[0]

    @cached_property
    def formula(self) -> Formula:
        """The untyped tree. Raises InputError."""
        return parse(self.text, self.pieces)

    def read(self, vocabulary: Vocabulary) -> tuple[Node, ...]:
        return readings(self.span, vocabulary, self.tree)

    def arguments(self, vocabulary: Vocabulary, given: bool) -> Node | None:
        """The variables that it is written as a function of."""
        return optima.arguments(self.cursor(Context(self.text, vocabulary)), given)

    def cursor(self, context: Context) -> Cursor:
        context.side = context.chosen(self.formula)
        return cursor_on(context, context.side, self._around)

    def tree(self, context: Context) -> Node:
        if self.mark and self.relation == "?":
            raise context.unreadable(self.mark)
        cursor = self.cursor(context)
        if self.relation == "in":
            return shapes.space(cursor)
        if self.relation == "~" and (law := integrals.named_law(cursor, cursor.pieces)):
            return law[1]
        if self.peers and shapes.is_equation([peer.cursor(context) for peer in self.peers]):
            return shapes.equation_side(cursor)
        node = optima.side(cursor)
        return chains.completed(context, node) if context.vocabulary.layout == chains.SCHEMATIC else node
