r"""The untyped tree of a LaTeX formula.

`W_i(x + 1)` is a Juxtaposition of the Symbol `W`, which carries a Script, and a Fence, which holds another
Juxtaposition. Whether that is a call or a product is left to the elaborator, since it depends on types.

As in TeX, any node may be a base: its subscripts, superscripts and primes are its `scripts`. Each of its
`parts` is a Juxtaposition. A node is a `Piece`, so the same tests apply before and after parsing.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from derivcheck.syntax.latex.pieces import Piece, Pieces

# Answers a question that the notation leaves open: whether to take the less likely of two ways.
Otherwise = Callable[[Hashable], bool]


class Juxtaposition(tuple[Piece, ...]):
    r"""Neighbours in a row, with the signs and joiners between them.

    It is not cut into terms or factors: `f -x` is a difference and `\sin -x` is none, and a `\sum` takes in
    the terms that hold its index.
    """

    __slots__ = ()


class Symbol(Piece):
    """A letter, digit, sign, or command without arguments."""

    __slots__ = ()


class Word(Piece):
    r"""Upright text: a name such as `\mathrm{loss}`, or prose. Its parts are not parsed."""

    __slots__ = ()


class Script(Piece):
    """`_`, `^` or `'`, with its content. It stands only among the `scripts` of its base."""

    __slots__ = ()


class Command(Piece):
    r"""`\frac`, `\sqrt` and the like, with their arguments as parts."""

    __slots__ = ()


class Fence(Piece):
    """A pair of brackets or bars, which are its text, around its content."""

    __slots__ = ()


class Environment(Piece):
    """A matrix, `cases` or an alignment. `cells.matrix_cells` gives its rows and cells."""

    __slots__ = ()


class Integral(Piece):
    r"""`\int` up to its differential, with its limits as scripts. One that has no `dx` stays a Symbol."""

    __slots__ = ()

    @property
    def integrand(self) -> Pieces:
        return self.parts[0]

    @property
    def variable(self) -> Piece:
        return self.parts[1][0]


@dataclass(slots=True, eq=False)
class Choice(Piece):
    r"""A row that can be parsed in several ways. It stands alone in its Juxtaposition.

    Invisible braces, as in `{a + b} c`, may be meant as brackets, and `\cancelto{0}{x}` is `x` or `0`.
    The alternatives double with each such group, so `alternative` builds each when it is first asked for.
    """

    alternative: Callable[[Otherwise], Juxtaposition] = field(kw_only=True)
