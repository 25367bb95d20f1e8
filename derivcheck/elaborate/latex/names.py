"""Which name some symbols spell. A name may take in accents, labels and primes, and several letters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from derivcheck.elaborate.latex import spellings
from derivcheck.elaborate.latex.context import Context
from derivcheck.elaborate.latex.spellings import Spelled
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import INVERSE_ROOT, ROOT, label, root_label, stem
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, everything_in
from derivcheck.terms.primitives import FUNCTIONS

MAX_NAME_LETTERS = 24
MAX_LABELS = 4
_ALIASES = {"trace": "tr", "logistic": "sigmoid", "lse": "logsumexp", "tr": "tr"}
_ALIASES |= {"var": "Var", "cov": "Cov", "pr": "P", "prob": "P"}
_ALIASES |= {alias: row.name for row in FUNCTIONS.values() for alias in row.aliases}
_FONT_NAMES = {"bold": "bold", "script": "cal", "blackboard": "bb", "fraktur": "frak"}
_OPERATORS = symbols.BIG_OPERATORS | {r"\partial", r"\inf"}


def name_at(context: Context, pieces: Sequence[Piece], at: int) -> Spelled | None:
    """The longest declared spelling, else a built-in name, else what would have to be declared."""
    piece = pieces[at]
    given = spellings.given(context, pieces, at) if context.vocabulary.spellings else []
    exact = [found for found, same_font in given if same_font] if given else []
    if not exact and (not stem(piece) or _notation(piece, pieces[at + 1 : at + 2])):
        return None
    bare, *longer = words = list(words_at(pieces, at))
    in_font = list(_declared(context, [with_font(piece)])) if piece.font in _FONT_NAMES else []
    if not (given or longer or piece.scripts or in_font) and context.knows(bare.name):
        return bare
    bound = [bare] if bare.name in context.bound and not (piece.font and exact or in_font) else []
    candidates = [*bound, *exact, *in_font, *_declared(context, words), *(found for found, _ in given)]
    candidates += _builtins(context, words)
    if not candidates and piece.symbol == r"\Delta":
        return words[:2][-1]
    if not candidates:
        is_name = piece.is_letter or piece.kind == "word" and not piece.is_prose
        return bare if is_name else None
    best = max(candidates, key=_extent) if candidates[1:] else candidates[0]
    bracketed = any(after.is_fence("()", "[]") for after in pieces[at + best.length :][:1])
    called = bracketed and context.vocabulary.is_builtin(best.name) and (best.length > 2 or best.name == "ln")
    is_word = best.length == 1 or best in exact or called
    if not is_word and _reads_as_letters(context, pieces[at : at + best.length]):
        return name_at(context, [piece], 0)
    return _relabelled(context, best)


def with_font(piece: Piece) -> Spelled:
    r"""`\mathbf h` as `h_bold`, and `\mathcal L` as `L_cal`. A font is ignored unless that is declared."""
    marked = piece.but(accents=(*piece.accents, _FONT_NAMES[piece.font]))
    return Spelled(stem(marked), 1, marked)


def whole_name(context: Context, pieces: Sequence[Piece]) -> Spelled | None:
    """The name that all these pieces spell, apart from scripts."""
    found = name_at(context, pieces, 0) if pieces else None
    return found if found and found.length == len(pieces) else None


def _relabelled(context: Context, found: Spelled) -> Spelled:
    """`w^*` is a name of its own, and so is `L_{reg}` where `L` has no entries, and `S_w` for a real `w`."""
    meaning = context.meaning(found.name) if found.last.scripts else None
    if meaning is None:
        return found
    no_entries = meaning.form == "scalar" and not meaning.params and found.name != "delta"
    for script in found.last.scripts:
        text = label(script.content)
        indices = (stem(p) in context.bound or context.vocabulary.is_index(stem(p)) for p in script.content)
        is_label = no_entries and not all(indices) or _is_no_index(context, script.content)
        labels = script.text == "_" and text and is_label
        if labels or script.text == "^" and text == "star":
            return Spelled(f"{found.name}_{text}", found.length, found.last.without(script))
    return found


def _is_no_index(context: Context, pieces: Pieces) -> bool:
    """Whether it is a word, or only names of things that cannot count."""

    def cannot_count(piece: Piece) -> bool:
        meaning = context.meaning(stem(piece))
        if meaning is None:
            return piece.kind == "word"
        return meaning.kind == "value" and meaning.form is not None

    return all(map(cannot_count, pieces))


def aliases(name: str) -> tuple[str, ...]:
    """The names under which it might be built in."""
    lowered = name.lower() if len(name) > 2 and name not in ("Pi", "Delta") else ""
    return name, _ALIASES.get(name.lower(), ""), lowered


def _builtin(context: Context, name: str) -> str | None:
    return next(filter(context.vocabulary.is_builtin, aliases(name)), None)


def _notation(piece: Piece, following: Sequence[Piece]) -> bool:
    """Whether the font makes it an operator, whatever the bare letter is declared to be."""
    if piece.font == "blackboard":
        return piece.symbol in ("E", "P", "V", "I")
    if piece.font == "script" and piece.symbol == "N":
        return any(part.symbol in (r"\mid", ";", ",") for after in following for part in after.content)
    return piece.symbol in _OPERATORS


def _extent(found: Spelled) -> tuple[int, int]:
    """More letters come first, and then fewer scripts left over."""
    return found.length, -sum(1 for _ in everything_in(found.last.scripts))


def _reads_as_letters(context: Context, letters: Sequence[Piece]) -> bool:
    """`ab` may be a product even where it is a name, if each letter is a factor by itself."""
    meanings = [context.meaning(stem(letter)) for letter in letters]
    possible = all(one and one.kind in ("value", "integer") and not one.params for one in meanings)
    return possible and context.otherwise("letters", *letters)


def words_at(pieces: Sequence[Piece], at: int) -> Iterator[Spelled]:
    """Letters that touch, such as `log` without its backslash."""
    word = stem(pieces[at])
    yield Spelled(word, 1, pieces[at])
    for place in range(at + 1, min(len(pieces), at + MAX_NAME_LETTERS)):
        before, piece = pieces[place - 1 : place + 1]
        touching = piece.gap == Gap.NONE or before.symbol == r"\Delta"
        if before.scripts or before.accents or not touching or not (piece.is_letter or piece.is_digit):
            return
        word += "_" * (before.symbol == r"\Delta") + (stem(piece) or piece.text)
        yield Spelled(word, place - at + 1, piece)


def _builtins(context: Context, words: Sequence[Spelled]) -> Iterator[Spelled]:
    for word in words:
        name = None if context.knows(word.name) else _builtin(context, word.name)
        if name and not context.knows(name) and (word.length == 1 or name not in ("pi", "inf")):
            yield word._replace(name=name)


def _declared(context: Context, words: Sequence[Spelled]) -> Iterator[Spelled]:
    for word in words:
        for labels, last in _labellings(context, word.last):
            for name in _joinings(word.name, word.last.accents, labels):
                if context.knows(name) and not _is_root_of_entry(context, labels, last):
                    yield Spelled(name, word.length, last)


def _is_root_of_entry(context: Context, labels: list[str], piece: Piece) -> bool:
    """`A_{ij}^{1/2}` may be that, as well as an entry of the root."""
    is_open = (ROOT in labels or INVERSE_ROOT in labels) and piece.script("_")
    return bool(is_open) and context.otherwise("root of an entry", piece.start)


def _joinings(name: str, accents: tuple[str, ...], labels: list[str]) -> Iterator[str]:
    bare = name.removesuffix("".join(f"_{accent}" for accent in accents))
    for base in dict.fromkeys((bare, bare.removeprefix("var") if f"\\{bare}" in symbols.GREEK else bare)):
        yield "_".join((base, *accents, *labels))
        if labels:
            yield "_".join((base, *labels, *accents))
        if labels and labels[0].isdecimal():
            yield "_".join((base + labels[0], *labels[1:], *accents))


def _labellings(context: Context, piece: Piece) -> Iterator[tuple[list[str], Piece]]:
    """Each way to take some scripts as labels, with what is left. `W_{out,i}` keeps its `i`."""
    yield [], piece
    options = []
    for at, script in enumerate(piece.scripts[:MAX_LABELS]):
        comma = next((n for n, part in enumerate(script.content) if part.symbol == ","), None)
        written = script.content[:comma] if script.content else (script,)
        text = script.text == "^" and root_label(written) or label(written)
        if text and not all(stem(part) in context.bound for part in written):
            rest = () if comma is None else (script.but(parts=(script.content[comma + 1 :],)),)
            options.append((at, text, rest))
    for count in range(1, len(options) + 1):
        for chosen in combinations(options, count):
            left = {at: rest for at, _, rest in chosen}
            scripts = tuple(kept for at, one in enumerate(piece.scripts) for kept in left.get(at, (one,)))
            ordered = sorted(chosen, key=lambda option: piece.scripts[option[0]].text != "_")
            yield [text for _, text, _ in ordered], piece.but(scripts=scripts)
