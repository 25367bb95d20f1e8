r"""The parts of probabilities, means and divergences as they are written, before any name has a meaning.

`p_\theta(x_{t-1}, z | y)` has the events `x_{t-1}` and `z`, is given `y`, and has the parameter `\theta`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed, is_dots
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.nodes import Integral, Symbol
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled, split_at

BRACKETS = ("()", "[]", r"\{\}")
BARS = (r"\mid", "|")
INTEGRALS = (r"\int", r"\iint", r"\iiint")
_WORDS = {"-": "minus", "+": "plus", ":": "to", "<": "before", "*": "star", r"\star": "star", r"\le": "upto"}


class Law(NamedTuple):
    """`after` follows a semicolon. One that is written by its letter alone has no `own` events."""

    head: Piece
    own: Sequence[Pieces] = ()
    given: Sequence[Pieces] = ()
    after: Sequence[Pieces] = ()
    call: Pieces = ()  # as it is written, with its brackets


def name_of(cell: Sequence[Piece]) -> str:
    r"""`x_t_minus_1` for `x_{t-1}`, and `y_1_to_n` for `y_1, \dots, y_n`. Nothing if it is no name."""
    if has(cell, [","]):
        first, *_, last = map(name_of, split_at(cell, ","))
        letter, _, end = last.partition("_")
        return f"{first}_to_{end}" if end and first.startswith(f"{letter}_") else ""
    if not cell or not (cell[0].is_letter or cell[0].kind == "word") or not stem(cell[0]):
        return ""
    if cell[1:]:
        return stem(cell[0]) + digits if (digits := spelled(cell)[len(cell[0].text) :]).isdecimal() else ""
    words = [stem(cell[0])]
    for script in sorted(cell[0].scripts, key=lambda script: script.text != "_"):
        inner = bracketed(script) or script.content
        is_power = script.text == "^" and spelled(inner).isdecimal() and not bracketed(script)
        words += ["nth"] if script.text == "^" and bracketed(script) else ["power"] if is_power else []
        words += _words(inner) if inner else ["prime"]
    return "_".join(words) if all(words) else ""


def _words(pieces: Pieces) -> list[str]:
    if all(piece.is_letter and not piece.scripts for piece in pieces):
        return ["".join(map(stem, pieces))]
    return [
        _WORDS.get(each.symbol) or (each.text if each.is_digit else name_of([each]) or stem(each))
        for each in pieces
        if each.symbol != ","
    ]


def halves(name: str) -> list[tuple[str, str]]:
    """The ways to take one end off a run: `x_0_to_T` is `x_0` and `x_1_to_T`."""
    start, _, end = name.partition("_to_")
    letter, _, first = start.rpartition("_")
    before = end.removesuffix("_plus_1") if end.endswith("_plus_1") else f"{end}_minus_1"
    found = [(start, f"{letter}_{int(first) + 1}_to_{end}")] if first in ("0", "1") else []
    return [*found, (f"{start}_to_{before}", f"{letter}_{end}")] if end else []


def letters_in(cell: Sequence[Piece]) -> set[str]:
    return {stem(piece) for piece in everything_in(cell) if piece.is_letter}


def indices_in(cell: Sequence[Piece]) -> set[str]:
    """The letters in its scripts."""
    return letters_in([script for piece in cell for script in piece.scripts])


def cells(row: Sequence[Piece]) -> list[Pieces]:
    """Between its commas. A list with dots is one cell."""
    found = split_at(row, ",", r"\cap") if row else []
    for at in reversed(range(1, len(found) - 1)):
        if at + 1 < len(found) and is_dots(found[at]):
            counted = [name_of(each).partition("_")[2] for each in found[max(at - 2, 0) : at]]
            start = at - 2 if counted in (["1", "2"], ["0", "1"]) else at - 1
            comma = next(piece for piece in row if piece.symbol in (",", r"\cap")).but(text=",")
            found[start : at + 2] = [(*found[start], comma, *found[at + 1])]
    return found


def enumerated(cell: Pieces) -> tuple[Pieces, Pieces] | None:
    """`z_k`, or the one-hot `z_{nk} = 1`, as a variable (`z`, `z_n`) and the index that is its value."""
    lower = cell[0].script("_") if cell and spelled(cell[1:]) in ("", "=1") else None
    if (
        lower is None
        or not (lower.content and spelled(lower.content[-1:]).isalnum())
        or has(lower.content, symbols.SIGNS)
    ):
        return None
    rest = tuple(piece for piece in lower.content[:-1] if piece.symbol != ",")
    kept = (lower.but(parts=(rest,)),) if rest else ()
    return (cell[0].but(scripts=(*kept, *cell[0].without(lower).scripts)),), lower.content[-1:]


def negated(cell: Pieces) -> Pieces:
    r"""The event that `A^c`, `\bar A` or `\neg A` is the complement of."""
    if len(cell) == 2 and cell[0].symbol in (r"\neg", r"\lnot", "not"):
        return cell[1:]
    if len(cell) != 1 or not cell[0].symbol.isupper():
        return ()
    upper = cell[0].script("^")
    if upper and spelled(upper.content) in ("c", "C", r"\complement"):
        return (cell[0].without(upper),)
    return (cell[0].but(accents=()),) if cell[0].accents in (("bar",), ("overline",)) else ()


def is_probability(pieces: Sequence[Piece]) -> bool:
    """By its looks: `p(x)`, `q(z | x)`, or a fraction of such."""
    if len(pieces) == 1 and pieces[0].symbol == r"\frac":
        return all(is_probability(part[:2]) for part in pieces[0].parts)
    is_called = (
        len(pieces) == 2 and pieces[1].is_fence("()") and not has(pieces[1].content, symbols.OPERATORS)
    )
    letter = stem(pieces[0]) if is_called else ""
    return letter in ("p", "P", "q", "Pr") or letter == "pi" and has(pieces[1].content, BARS)


def law(head: Piece, fence: Piece | None) -> Law:
    if fence is None:
        return Law(head)
    events, *after = split_at(fence.content, ";")
    own, *given = split_at(events, *BARS)
    conditions, parameters = ([cell for part in parts for cell in cells(part)] for parts in (given, after))
    found = Law(head, cells(own), conditions, parameters, (head, fence.but(scripts=())))
    lower = head.script("_")
    named = [stem(piece) for piece in lower.content if piece.is_letter] if lower else []
    # The subscript of `p_{X|Y}(x | y)` only repeats the arguments.
    if named and named == [stem(cell[0]).capitalize() for cell in (*found.own, *found.given) if cell]:
        return found._replace(head=head.without(lower))
    return found


def law_at(row: Sequence[Piece], at: int) -> Law | None:
    """A name with its brackets."""
    if not name_of([row[at].but(scripts=())]) and row[at].symbol != r"\Pr":
        return None
    return law(row[at], row[at + 1]) if row[at + 1 :] and row[at + 1].is_fence(*BRACKETS) else None


def whole_law(row: Pieces) -> Law | None:
    """`q(z | x)` or `q`, with nothing else."""
    if len(row) == 2 and not row[1].scripts:
        return law_at(row, 0)
    return Law(row[0]) if len(row) == 1 and name_of([row[0].but(scripts=())]) else None


def draws(lower: Pieces) -> list[tuple[Sequence[Pieces], Law]] | None:
    r"""The subscript of a mean: `q(z)`, `q`, `z \sim q`, `p(x) q(z | x)`, `x \sim p, z \sim q(\cdot | x)`."""
    found: list[tuple[Sequence[Pieces], Law | None]] = []
    waiting: list[Pieces] = []
    for cell in split_at(lower, ","):
        *left, right = split_at(cell, r"\sim")
        if left:
            one = whole_law(right)
            is_blank = one and [spelled(each) for each in one.own] in ([r"\cdot"], ["."])
            outcomes, waiting = [*waiting, *left], []
            found.append((outcomes, one._replace(own=outcomes) if one and is_blank else one))
        elif has(lower, [r"\sim"]):
            waiting.append(cell)
        else:
            found += [((), whole_law(cell[at : at + 2])) for at in range(0, len(cell), 2)]
    laws = [(outcomes, one) for outcomes, one in found if one]
    return laws if laws and len(laws) == len(found) and not waiting else None


def under_p(lower: Piece) -> Law:
    """The subscript `z | x` of a mean, as the law `p(z | x)`."""
    return law(Symbol("p", lower.start, lower.start), lower)


def is_mean(piece: Piece) -> bool:
    return stem(piece) == "E" and piece.font != "script"


_MARKS = (*"0123456789", "*", "'")


def divergence(row: Sequence[Piece], at: int) -> tuple[Law, Law, int] | None:
    r"""The two distributions of `D_{KL}(q \| p)` or `KL[q \| p]`, and the place of its brackets."""
    end = at + 1 + (spelled(row[at : at + 2]) == "KL" and row[at].kind != "word")
    if not (row[end:] and row[end].is_fence(*BRACKETS)):
        return None
    # A number or a mark is part of the name: `D_2` is Rényi's divergence.
    written = everything_in(row[at:end])
    name = "".join(piece.text if piece.text.startswith(_MARKS) else stem(piece) for piece in written).upper()
    content = row[end].content
    sides = list(filter(None, split_at(content, r"\|", r"\parallel", *BARS)))
    sides = split_at(content, ",") if len(sides) == 1 and name != "D" else sides
    if name not in ("KL", "DKL", "D") or len(sides) != 2:
        return None
    own, other = map(whole_law, sides)
    return (own, other, end) if own and other else None


def covers(operator: Piece, cell: Pieces) -> bool:
    """Whether the limits of an integral leave out no value of its variable."""
    lower, upper = operator.script("_"), operator.script("^")
    if lower and upper:
        return spelled(lower.content) == r"-\infty" and spelled(upper.content).lstrip("+") == r"\infty"
    return not upper and (
        not lower or is_space(lower.content, cell) or name_of(lower.content) == name_of(cell)
    )


def is_space(pieces: Pieces, cell: Pieces) -> bool:
    r"""`\mathcal Z` holds all values of `z`. Any other set may hold only some."""
    if len(pieces) != 1 or not cell:
        return False
    is_real = pieces[0].symbol == "R" and pieces[0].font == "blackboard" and not pieces[0].script("_")
    is_real &= not has(list(everything_in(pieces[0].scripts)), symbols.SIGNS)
    return is_real or stem(pieces[0]) == stem(cell[0]).capitalize() and not pieces[0].scripts


def summed(operator: Piece) -> list[Pieces]:
    r"""The cells under `\sum_{s', r}` or `\sum_{z \in \mathcal Z}`."""
    lower = operator.script("_")
    parts = [split_at(cell, r"\in") for cell in cells(lower.content)] if lower else []
    is_whole = all(not rest or is_space(rest[0], cell) for cell, *rest in parts)
    return [cell for cell, *_ in parts] if is_whole and not operator.script("^") else []


def differentials(row: Sequence[Piece], at: int) -> Iterator[Pieces]:
    """The variables of `dx dz_1` from this place on."""
    while row[at + 1 :] and spelled(row[at : at + 1]) == "d" and row[at + 1].is_letter:
        yield (row[at + 1],)
        at += 2


def integral(row: Sequence[Piece], at: int) -> tuple[Pieces, list[Pieces], int] | None:
    """Its integrand, its variables and its end, if it is over all their values."""
    piece, start = row[at], at + 1
    if isinstance(piece, Integral):
        more = list(differentials(row, start))
        integrand, variables, end = piece.integrand, [(piece.variable,), *more], start + 2 * len(more)
    else:
        while row[start:] and row[start].symbol == r"\int" and not row[start].scripts:
            start += not isinstance(row[start], Integral) or len(row)
        stop = next((n for n in range(start, len(row)) if any(differentials(row, n))), len(row))
        integrand, variables = tuple(row[start:stop]), list(differentials(row, stop))
        end = stop + 2 * len(variables)
        if not variables and (lower := piece.script("_")):  # `\int_z f(z)`
            integrand, variables = split_at(integrand, *symbols.SIGNS)[0], [lower.content]
            end = start + len(integrand)
    is_whole = variables and all(covers(piece, cell) for cell in variables)
    return (integrand, variables, end) if is_whole and integrand else None
