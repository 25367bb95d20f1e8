"""What a side of an equation looks like, before any name has a type."""

from __future__ import annotations

from dataclasses import replace

from derivcheck.discourse.chaining.sides import display_chains
from derivcheck.discourse.displays.chains import LatexChain
from derivcheck.elaborate.latex.side import LatexSide
from derivcheck.infer.outline import Written
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Piece, Pieces, everything_in, has, spelled, split_at
from derivcheck.text import InputError


def row_of(side: LatexSide) -> Pieces:
    try:
        return side.formula.chosen(lambda _: True)
    except InputError:
        return ()


def unapplied(row: Pieces) -> Pieces:
    """Without the arguments of a function. `a(b + c)` and `f(0)` have none that a definition could have."""
    if len(row) < 2 or not row[-1].is_fence("()", "[]") or row[-1].script("^"):
        return row
    cells = split_at(row[-1].content, ",", ";", r"\mid")
    is_listed = all(cell and not has(cell, symbols.OPERATORS) and not cell[0].is_digit for cell in cells)
    return row[:-1] if is_listed else row


def is_bare_letter(side: LatexSide) -> bool:
    return len(side.pieces) == 1 and not (side.pieces[0].accents or side.pieces[0].font)


def is_point(head: LatexSide, body: LatexSide) -> bool:
    r"""As in "at $w = \hat w$" or $x = x_0$: the same letter with a mark."""
    match row_of(head), row_of(body):
        case (plain,), (marked,) if (plain.text, plain.font) == (marked.text, marked.font):
            return not (plain.scripts or plain.accents)
    return False


def is_operated_on(scripts: Pieces, name: str) -> bool:
    """As in `A^{-1}` and `f'`."""
    has_prime = any(each.text == "'" or spelled(each.content) == r"\prime" for each in scripts)
    is_inverse = any(each.text == "^" and spelled(each.content[:1]) == "-" for each in scripts)
    return is_inverse or has_prime and "prime" not in name


def member_of(head: LatexSide, name: str) -> str:
    """The numbers of its entry and of its layer, as far as those are fixed and no part of the name."""
    row = unapplied(row_of(head))
    scripts = [script for piece in (*row, *row[-1].content[-1:]) for script in piece.scripts]
    found = []
    for script in scripts:
        for text in map(spelled, split_at(bracketed(script) or script.content, ",")):
            is_last = bracketed(script) and text[:1].isupper() or script.text == "^" and text[:1] == "L"
            is_number = text.isdecimal() and (bracketed(script) or script.text == "_")
            if is_number and text not in name or is_last and text not in name.split("_")[1:]:
                found.append(text)
    return ",".join(found)


def objective(side: LatexSide) -> LatexSide | None:
    r"""The `J(w)` of `\min_w J(w)`."""
    row = row_of(side)
    if len(row) < 3 or row[0].symbol not in (r"\min", r"\max"):
        return None
    return replace(side, pieces=tuple(piece for piece in side.pieces if piece.start >= row[1].start))


def under_logarithm(side: LatexSide) -> LatexSide | None:
    r"""The `L(w)` of `\ln L(w)`."""
    log = logarithm_of(side)
    if not log or not (rest := row_of(side)[len(log) :]):
        return None
    inner = rest[0].content if not rest[1:] and rest[0].is_fence("()", "[]") and not rest[0].scripts else ()
    return replace(side, pieces=inner or tuple(each for each in side.pieces if each.start >= rest[0].start))


def logarithm_of(side: LatexSide) -> Pieces:
    """The name of the natural logarithm that it starts with, which may lack its backslash."""
    starts = (row_of(side)[:count] for count in (1, 2, 3))
    plain = (run for run in starts if not any(piece.scripts for piece in run))
    return next((run for run in plain if "".join(p.text for p in run).lstrip("\\") in ("log", "ln")), ())


def is_written_out(side: LatexSide) -> bool:
    """Whether it holds only numbers, or the identity, or is a matrix with all its entries."""
    pieces = list(everything_in(side.pieces))
    is_grid = any(piece.is_environment(symbols.MATRICES | {"matrix"}) for piece in side.pieces)
    has_dots = any(piece.symbol in symbols.ALL_DOTS for piece in pieces)
    is_number = spelled(row_of(side)) == "I"
    is_number |= [piece.symbol for piece in row_of(side)] in (["0"], ["1"])  # with its size, as in `0_n`
    return is_grid and not has_dots or is_number or not any(p.is_letter or p.kind == "word" for p in pieces)


def differentiates(pieces: Pieces) -> bool:
    return any(
        piece.symbol in (r"\partial", r"\nabla")
        or piece.symbol == r"\frac"
        and all(part[:1] and part[0].text == "d" for part in piece.parts)
        for piece in everything_in(pieces)
    )


def variables_of(chain: LatexChain) -> list[Pieces]:
    """What stands below the bar of each partial derivative."""
    pieces = (piece for side in chain.sides for piece in everything_in(side.pieces))
    belows = (piece.parts[1] for piece in pieces if piece.symbol == r"\frac")
    return list(dict.fromkeys(below[1:] for below in belows if spelled(below[:1]) == r"\partial"))


def subjects_of(chain: LatexChain) -> list[Pieces]:
    r"""What follows the `\partial` or `d` above the bar of each derivative, or else follows the operator."""
    found = []
    for side in chain.sides:
        rows = [row_of(side), *(part for piece in everything_in(row_of(side)) for part in piece.parts)]
        for row in rows:
            for at, piece in enumerate(row):
                if piece.symbol == r"\nabla":
                    found.append(row[at + 1 : at + 2])
                elif piece.symbol == r"\frac" and differentiates((piece,)) and _is_slope(piece.parts[0]):
                    found.append(piece.parts[0][1:] or row[at + 1 : at + 2])
    return list(dict.fromkeys(filter(None, found)))


def _is_slope(above: Pieces) -> bool:
    return spelled(above[:1]) in (r"\partial", "d")


def fixed_members(side: LatexSide) -> set[str]:
    """The numbers and letters of the layers that it names, and of its numbered subscripts."""
    scripts = (script for piece in everything_in(row_of(side)) for script in piece.scripts)
    return {spelled(cell) for each in scripts for cell in split_at(bracketed(each) or each.content, ",")}


def letters_of(side: LatexSide) -> set[str]:
    """Those outside its subscripts, limits and layers."""
    pieces = list(everything_in(row_of(side)))
    scripts = [each for each in pieces if each.text == "_" or bracketed(each)]
    scripts += [script for each in pieces if each.symbol in symbols.BIG_OPERATORS for script in each.scripts]
    small = {stem(piece) for piece in everything_in(scripts)}
    return {stem(piece) for piece in pieces if piece.is_letter} - small


def bound_letters(side: LatexSide) -> set[str]:
    """Those below its sums and products."""
    operators = (piece for piece in everything_in(row_of(side)) if piece.symbol in symbols.BIG_OPERATORS)
    return {stem(piece) for each in operators for piece in everything_in(each.scripts) if piece.is_letter}


def substitution(left: LatexSide, right: LatexSide) -> tuple[LatexSide, LatexSide] | None:
    """What each differentiates, if they are alike but for that."""
    match row_of(left), row_of(right):
        case (letter, own), (same_letter, written) if (
            left.mark and letter == same_letter and letter.is_letter
        ):
            # In `a = g(z) = g(w x)` it is the argument.
            is_call = all(each.is_fence("()") and not each.scripts for each in (own, written))
            if is_call and own.content and own.content[0] not in everything_in(written.content):
                return replace(left, pieces=own.content), replace(right, pieces=written.content)
    (one, rest), (other, same) = _cut(left, right), _cut(right, left)
    if not (one and other) or rest != same or differentiates(other) or one == rest[1][1:]:
        return None
    return replace(left, pieces=one), replace(right, pieces=other)


def _cut(side: LatexSide, other: LatexSide) -> tuple[Pieces, tuple[Pieces, ...]]:
    """The subject of the derivative at which it first differs from the other, and all the rest."""
    row, beside = row_of(side), row_of(other)
    at = next((at for at, pair in enumerate(zip(row, beside, strict=False)) if pair[0] != pair[1]), 0)
    if at and _is_operator(row[at - 1]):
        at -= 1
    if not row:
        return (), ()
    before, piece, after = row[:at], row[at], row[at + 1 :]
    if _is_operator(piece):
        # A further term may lie outside the operator's reach.
        below = piece.parts[1] if piece.parts else (piece,)
        return () if has(after[1:], symbols.SIGNS) else after, (before, below, ())
    if piece.symbol == r"\frac" and differentiates((piece,)) and _is_slope(piece.parts[0]):
        return piece.parts[0][1:], (before, piece.parts[1], after)
    return (), ()


def _is_operator(piece: Piece) -> bool:
    is_fraction = piece.symbol == r"\frac" and len(piece.parts[0]) == 1 and differentiates((piece,))
    return is_fraction or piece.symbol == r"\nabla"


def is_probability(side: LatexSide) -> bool:
    row = row_of(side)
    is_applied = len(row) > 1 and row[-1].is_fence("()", "[]")
    return is_applied and row[0].text in ("p", "q", "P", "Q", "Pr", r"\pi")


def chains_of(formula: Written) -> list[LatexChain]:
    chains = display_chains(formula.text, formula.macros)
    return [chain for chain in chains if isinstance(chain, LatexChain) and chain.sides]
