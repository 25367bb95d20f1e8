r"""Says which mentions are one name throughout the notes, and gives each name an identifier.

`w_{ij}` is an entry of `W`, `W_1` is a name of its own unless there is a `W_i`, and in `L = \sum_t L_t` there
are two names: `L`, and `L_each`, which is spelled `L_?`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from derivcheck.infer.names import lettering
from derivcheck.infer.names.habits import holds
from derivcheck.infer.names.mentions import Cue, Mention, Role
from derivcheck.infer.names.scripts import ANY_INDEX, Scripts, words_in
from derivcheck.infer.names.source import source
from derivcheck.syntax.latex.cells import bracketed
from derivcheck.syntax.latex.letters import index_name
from derivcheck.syntax.latex.pieces import Piece, Pieces, spelled

_RESERVED = (
    "e",
    "pi",
    "E",
    "in",
    "if",
    "else",
    "for",
    "and",
    "or",
    "not",
    "downto",
    "random",
    "real",
    "size",
)
_FONT_NAMES = {"bold": "bold", "script": "cal", "blackboard": "bb", "fraktur": "frak"}
_TOTALS = ("L", "J", "E", "C", "ell", "l", "Loss", "loss", "Cost", "cost")
_MAX_WORDS = 8
_Root = tuple[str, str]  # a word, and its labels


@dataclass
class _Forms:
    """How the displays write one root."""

    bare: list[Mention] = field(default_factory=list)
    lowered: list[Mention] = field(default_factory=list)
    raised: list[Mention] = field(default_factory=list)
    fonts: set[str] = field(default_factory=set)


class Naming:
    def __init__(
        self, displays: Sequence[Sequence[Mention]], inline: Sequence[Sequence[Mention]], small: set[str]
    ) -> None:
        """`small` are the arrays whose sizes are stated as numbers."""
        self._identifiers: dict[object, str] = {}
        self._taken: set[str] = set()
        everywhere = [each for formula in (*displays, *inline) for each in formula if not each.law]
        self._lettered = {(each.word, *side) for each in everywhere for side in _lettered_sides(each)}
        # Layers that only the prose counts, and no formula relates, each have their own sizes.
        self._layered = {
            each.word
            for formula in (*displays, *(one for one in inline if _is_equation(one)))
            for each in formula
            if each.scripts.upper and not _are_digits(each.scripts.upper[-1:])
        }
        self._numbered = {
            (each.word, spelled(each.scripts.lower[0]))
            for each in everywhere
            if len(each.scripts.lower) == 1 and _are_digits(each.scripts.lower)
        }
        self._counted = {
            each.word for each in everywhere if each.scripts.lower and not _are_digits(each.scripts.lower[:1])
        }
        self._joined = {each.word for each in everywhere if each.head[1:] and each.head[-1].is_digit}
        self._wholes = small | {each.word for each in everywhere if each.is_bare and _is_array(each)}
        self._blocks = {each.word for each in everywhere if _is_block(each)}
        self._matrices = {each.word for each in everywhere if each.is_capital and len(each.scripts.lower) < 2}
        self._uneven = {
            each.word for each in everywhere if len(each.scripts.lower) != 2 and not each.is_integer
        }
        self._uneven -= {word for formula in displays for word in _beside_their_matrix(formula)}
        self._entries: set[_Root] = set()  # a plain `x_i` stands in one formula with a bold `x`
        self._by_letter = lettering.words(everywhere)
        self._forms: defaultdict[_Root, _Forms] = defaultdict(_Forms)
        self._two_fonts: set[_Root] = set()
        self._clashing: set[str] = set()  # letters that are an index and a value in one formula
        for formula in displays:
            self._take([each for each in formula if not each.law])
        self._split = {root for root, forms in self._forms.items() if _has_two_meanings(root, forms)}
        self._taken |= {word for word, labels in self._forms if not labels}
        for formula in (*displays, *inline):
            self.name(formula)

    def _take(self, formula: Sequence[Mention]) -> None:
        fonts: defaultdict[tuple[_Root, int, int], set[str]] = defaultdict(set)
        for each in formula:
            self._number(each)
            forms, scripts = self._forms[root := self._root(each)], each.scripts
            (forms.raised if scripts.upper else forms.lowered if scripts.lower else forms.bare).append(each)
            forms.fonts.add(each.font)
            fonts[root, len(scripts.lower), len(scripts.upper)].add(each.font)
        values = {each.word for each in formula if each.is_bare and not each.font and _is_value(each)}
        indices = {each.word for each in formula if each.roles == {Role.INDEX}}
        summed = {each.word for each in formula if not each.roles.isdisjoint((Role.SUMMED, Role.LIMIT))}
        self._clashing |= (values & indices) - summed
        apart = {self._root(each) for each in formula if not each.font and _stands_apart(each)}
        self._two_fonts |= {root for (root, _, _), seen in fonts.items() if {"", "bold"} <= seen} & apart
        self._entries |= {
            root
            for (root, *cells), seen in fonts.items()
            if cells == [1, 0] and seen == {""} and "bold" in fonts.get((root, 0, 0), ())
        }

    def _number(self, mention: Mention) -> None:
        """Makes digits a label where nothing shows that they count."""
        scripts, word, lower = mention.scripts, mention.word, mention.head[-1].script("_")
        if word in self._by_letter and lettering.label(mention):
            return
        if scripts.numbering and _are_digits(scripts.upper[-1:]) and word not in self._layered:
            _label_layer(scripts, scripts.numbering)
        first, *entry = scripts.lower or [()]
        if lower and entry and not _are_digits(entry) and (word, spelled(first)) in self._numbered:
            if word not in self._counted:  # `h_{2j}` is an entry of `h_2`
                scripts.labels.append(lower.but(parts=(first,)))
                scripts.lower = entry
                scripts.patterns["_"] = _blanked(lower.content, entry)
            return
        is_counted = (word, "_", len(scripts.lower)) in self._lettered and word not in self._blocks
        if lower and scripts.lower and _are_digits(scripts.lower) and not is_counted:
            is_entry = (
                not mention.font and word[0].islower() and word in self._wholes and not scripts.lower[1:]
            )
            is_entry &= not _is_array(mention)
            is_cell = (
                len(scripts.lower) == 2 and word.capitalize() in self._matrices and not _is_array(mention)
            )
            if not (is_entry or is_cell and word not in self._blocks):
                scripts.labels.append(lower)
                scripts.lower = []

    def _root(self, mention: Mention) -> _Root:
        word = mention.word
        is_entry = len(mention.scripts.lower) == 2 and not mention.font and word not in self._uneven
        is_entry &= word not in self._by_letter
        if mention.is_bare and not (mention.font or mention.scripts.labels or mention.call):
            word = mention.sorter.habits.sizes.get(word, word)
        word = word.capitalize() if is_entry and word.capitalize() in self._matrices else word
        labels = sorted(mention.scripts.labels, key=_order)
        return word, "".join(f"{one.text}{''.join(words_in(one.content))}" for one in labels)

    def name(self, formula: Iterable[Mention]) -> None:
        """Gives each its `name`, and the `spelling` that the reader needs for it, if any."""
        for each in formula:
            if each.law and each.call:
                each.name, each.spelling = self.whole(each)
            elif not each.law:
                self._number(each)
                self._name(each)

    def _name(self, mention: Mention) -> None:
        root, scripts = self._root(mention), mention.scripts
        lower = mention.head[-1].script("_")
        joined = mention.word + spelled(lower.content) if lower and not mention.head[-1].scripts[1:] else ""
        if lower and joined in self._joined and not mention.is_integer:  # `w_1` beside `w1`
            mention.name, scripts.lower, scripts.labels = joined, [], [lower]
            return
        forms, font = self._forms[root], self._font(root, mention)
        is_raised = bool(scripts.upper and (forms.bare or forms.lowered))
        part = "nth" if is_raised else "each" if scripts.lower and self._is_member(root, mention) else ""
        if scripts.held and (not root[1].strip("^_") or any(each.is_bare for each in forms.bare)):
            part = "member"
        labels = ("".join(words_in(one.content or (one,))) for one in sorted(scripts.labels, key=_order))
        if scripts.patterns and mention.word in self._by_letter:
            part = "layer"  # a plain `a_k` would be read without its index
        wanted = "_".join(filter(None, (root[0], *labels, font, part)))
        if mention.roles == {Role.INDEX} and wanted in self._clashing:
            mention.name = f"{wanted}_index"
            return
        if mention.is_integer and scripts.labels and mention.is_bare:
            wanted = index_name(mention.head[0]) or wanted
        is_plain = wanted == root[0] and wanted not in _RESERVED
        mention.name = wanted if is_plain else self._identifier((root, font, part), wanted)
        below, above = (holds(sum(cells, ()), self._clashing) for cells in (scripts.lower, scripts.upper))
        below |= bool(scripts.lower and scripts.powers and not scripts.upper)  # `h_t^2` is no member 2
        if mention.name != mention.word or mention.head[1:] or scripts.shape or below or above:
            is_other = root[0] != mention.word or wanted in _RESERVED or bool(font and not mention.font)
            last = _with_blanks(mention, below or part == "each" or is_other, above or is_raised or is_other)
            mention.spelling = source([*mention.head[:-1], last])

    def _is_member(self, root: _Root, mention: Mention) -> bool:
        """Whether with its subscript it is something else than an entry of the bare name."""
        if root in (("i", ""), ("j", "")) and not mention.is_integer:
            return True  # the gate `i_t`, whose letter families need
        return root in self._split and not (
            root in self._entries
            and len(mention.scripts.lower) == 1
            and not (mention.call or _is_array(mention))
        )

    def _font(self, root: _Root, mention: Mention) -> str:
        """Bold tells two names apart only if one formula has both, since authors forget it."""
        if mention.font == "bold":
            return "bold" if root in self._two_fonts else ""
        is_entry = mention.scripts.lower and not self._is_member(root, mention)
        if not mention.font and root in self._two_fonts and is_entry:
            return "bold"
        is_marked = mention.font == "blackboard" or self._forms[root].fonts - {mention.font}
        return _FONT_NAMES.get(mention.font, "") if is_marked else ""

    def whole(self, mention: Mention) -> tuple[str, str]:
        """The identifier and the spelling of a call that is taken as one name."""
        pieces = mention.sorter.blanked(written_call(mention), [])
        spelling = source(pieces)
        return self._identifier(spelling, "_".join(words_in(pieces)[:_MAX_WORDS])), spelling

    def _identifier(self, key: object, wanted: str) -> str:
        if key not in self._identifiers:
            wanted = re.sub(r"\W", "", wanted) + "_own" * (wanted in _RESERVED)
            name, count = wanted, 1
            while name in self._taken:
                name = f"{wanted}_no{(count := count + 1)}"
            self._taken.add(name)
            self._identifiers[key] = name
        return self._identifiers[key]


def written_call(mention: Mention) -> Pieces:
    """With its brackets, but not what is done to the result."""
    return (*mention.head, mention.call.but(scripts=())) if mention.call else mention.head


def _order(script: Piece) -> bool:
    return script.text != "_"


def _with_blanks(mention: Mention, below: bool, above: bool) -> Piece:
    """Its last letter with its labels, and a `?` for its indices if those tell it from another name."""
    last, scripts = mention.head[-1], mention.scripts
    kept = [*scripts.labels, *filter(None, [scripts.shape])]
    if scripts.patterns:
        kept = [
            each.but(parts=(scripts.patterns[each.text],)) if each.text in scripts.patterns else each
            for each in kept
        ]
        below, above = below and "_" not in scripts.patterns, above and "^" not in scripts.patterns
    if below and scripts.lower and (lower := last.script("_")):
        kept.append(lower.but(parts=((ANY_INDEX,),)))
    if above and (upper := scripts.numbering):
        fence = upper.content[0] if bracketed(upper) and not upper.content[1:] else None
        blank = (fence.but(parts=((ANY_INDEX,),)),) if fence else (ANY_INDEX,)
        angled = (upper.content[0], ANY_INDEX, upper.content[-1]) if bracketed(upper) and not fence else blank
        kept.append(upper.but(parts=(angled,)))
    return last.but(scripts=tuple(sorted(kept, key=lambda script: script.text != "'")))


def _label_layer(scripts: Scripts, upper: Piece) -> None:
    """`x^{(p,3)}` is the member `p` of a family `x_3`."""
    *samples, layer = scripts.upper
    if _are_digits(samples):
        scripts.labels.append(upper)
    else:
        scripts.labels.append(upper.but(parts=(layer,)))
        scripts.held += samples
        scripts.patterns["^"] = _blanked(upper.content, samples)
    scripts.upper, scripts.numbering = [], None


def _blanked(row: Pieces, cells: Sequence[Pieces]) -> Pieces:
    """With a `?` for each of the cells."""
    starts, inside = {id(cell[0]) for cell in cells if cell}, {id(piece) for cell in cells for piece in cell}
    return tuple(
        ANY_INDEX if id(piece) in starts else piece.but(parts=tuple(_blanked(p, cells) for p in piece.parts))
        for piece in row
        if id(piece) in starts or id(piece) not in inside
    )


def _beside_their_matrix(formula: Sequence[Mention]) -> set[str]:
    """The small letters that are written only as `x_{ij}` here, beside an `X`."""
    capitals = {each.word for each in formula if each.is_capital and each.is_bare}
    small = [each for each in formula if not each.is_capital and each.word.capitalize() in capitals]
    return {each.word for each in small} - {each.word for each in small if len(each.scripts.lower) != 2}


def _stands_apart(mention: Mention) -> bool:
    """Whether it is something else than the bold letter beside it, and no lapse of the author."""
    if Role.HEAD in mention.roles or Cue.NUMBER in mention.cues:
        return True
    return mention.is_bare and not (mention.call or _is_array(mention))


def _is_equation(formula: Sequence[Mention]) -> bool:
    return sum(not each.is_integer for each in formula) > 2


def _are_digits(cells: Sequence[Pieces]) -> bool:
    return all(spelled(cell).isdecimal() for cell in cells)


def _is_value(mention: Mention) -> bool:
    is_called = mention.call is not None and len(mention.arguments) > 1
    return not mention.scripts.labels and (
        is_called or not mention.roles.isdisjoint((Role.DIFFERENTIATED, Role.VARIABLE))
    )


def _is_block(mention: Mention) -> bool:
    """Like `A_{22}^{-1}`."""
    return len(mention.scripts.lower) == 2 and _are_digits(mention.scripts.lower) and _is_array(mention)


def _lettered_sides(mention: Mention) -> list[tuple[str, int]]:
    sides = (("_", mention.scripts.lower), ("^", mention.scripts.upper))
    return [(side, len(cells)) for side, cells in sides if not _are_digits(cells)]


def _is_array(mention: Mention) -> bool:
    shown = (Cue.TRANSPOSED, Cue.AFTER_TRANSPOSE, Cue.SQUARE, Cue.IN_NORM)
    return mention.font == "bold" or not mention.cues.isdisjoint(shown)


def _has_two_meanings(root: _Root, forms: _Forms) -> bool:
    """Whether the name with subscripts is something else than an entry of the bare one."""
    if not (forms.bare and forms.lowered):
        return False
    singly = [each for each in forms.lowered if len(each.scripts.lower) == 1]
    if any(each.is_integer for each in forms.bare) or any(each.call for each in singly):
        return True
    if any(map(_is_array, singly)):
        return 2 * sum(map(_is_array, singly)) >= len(singly) or not any(map(_is_array, forms.bare))
    if any(map(_is_array, forms.bare)):
        return False
    is_total = root[0] in _TOTALS and len(singly) == len(forms.lowered)
    return is_total or any(Cue.NUMBER in each.cues and Role.HEAD not in each.roles for each in forms.bare)
