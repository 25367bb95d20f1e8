r"""Weighs what the notes show about the shape of each name, the nearest evidence most.

The depth of a name is its number of axes, counting those of its subscripts: a bold `x_i` votes for depth 2.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivcheck.infer.facts import Fact
from derivcheck.infer.names.mentions import FUNCTION_LETTERS, Cue, Mention, Role
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.pieces import Piece, Pieces, has, spelled, split_at
from derivcheck.text import Span

STATED, SAID, BOLD = "its shape is stated", "the text says so", "it is bold"
_FIRM = (STATED, SAID, BOLD, Cue.TRANSPOSED.value, Cue.SQUARE.value)
_NEIGHBOURS = 30  # on either side, so that the time for one formula is bounded
_HALF_WAY = 12  # so many formulas away, evidence counts half
_OWN = 2.5
_WEIGHTS = {
    Cue.TRANSPOSED: 4.0,
    Cue.AFTER_TRANSPOSE: 2.5,
    Cue.SQUARE: 3.0,
    Cue.IN_NORM: 2.0,
    Cue.BESIDE_CAPITAL: 1.4,
    Cue.LIKE_TERM: 0.8,
    Cue.NUMBER: 1.0,
    Cue.ROW: 2.0,
    Cue.RESIDUAL: 1.5,
    Cue.ENTRYWISE: 1.5,
    Cue.WEIGHTS: 3.0,
}
_RANKS = {"scalar": 0, "标量": 0, "vector": 1, "向量": 1, "矢量": 1, "matrix": 2, "matrice": 2, "矩阵": 2}
_KIND = f"({'|'.join(_RANKS)})"
_NAMED_BEFORE = re.compile(rf"{_KIND}s?[\s*_,]*$", re.I)
_NAMED_AFTER = re.compile(
    rf"[\s*_]*(?:(?:is|be|are|denotes?|represents?)\s+(?:(?!of\b|in\b|by\b)[^\s.,;]+\s+){{0,4}}?|(?:是|为|表示)[^，。；,.]{{0,16}}?){_KIND}",
    re.I,
)

_ROW = re.compile(r"(?:\brow[ -]|行)$", re.I)
_REACH = 80


def is_firm(fact: Fact) -> bool:
    """Whether the notes show its shape, so that a formula that does not fit it is the author's slip."""
    return fact.evidence.reason in _FIRM


class Statement(NamedTuple):
    r"""What `\in \mathbb{R}^{m \times n}` or the prose says. A size that cannot be read is `?`."""

    reason: str
    rank: int
    sizes: tuple[str, ...] = ()
    is_row: bool = False


class Sighting(NamedTuple):
    place: int
    mention: Mention
    where: Span
    statement: Statement | None = None


class Vote(NamedTuple):
    depth: int
    weight: float
    reason: str
    sighting: Sighting


class Record:
    """The sightings of each name, in the order of the notes."""

    def __init__(self) -> None:
        self._sightings: defaultdict[str, list[Sighting]] = defaultdict(list)
        self.has_rows = False
        self._votes: dict[tuple[Mention, ...], list[Vote]] = {}

    def add(self, sighting: Sighting) -> None:
        self.has_rows |= Cue.ROW in sighting.mention.cues
        self._sightings[sighting.mention.name].append(sighting)

    def near(self, own: Sequence[Sighting]) -> Iterator[tuple[Sighting, float]]:
        """The sightings of one name in hand, and the others nearby, with how much each counts."""
        yield from ((each, _OWN) for each in own)
        place, first = own[0].place, own[0].mention
        others = self._sightings[first.name]
        at = bisect_left(others, place, key=lambda each: each.place)
        near = others[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
        # Where the notes set the vector in bold, the plain letter is something else.
        is_unbold = first.is_bare and not first.font and any(each.mention.font == "bold" for each in near)
        for each in near:
            scripts = each.mention.scripts
            if len(scripts.lower) == len(first.scripts.lower):
                likeness = 1.0 if each.mention.font == first.font else 0.1
            else:
                likeness = 0.05 if is_unbold else 0.5
            likeness *= 1 if len(scripts.upper) == len(first.scripts.upper) else 0.15
            yield each, likeness / (1 + abs(each.place - place) / _HALF_WAY)

    def votes(self, own: Sequence[Sighting]) -> list[Vote]:
        """For each depth its total, with the strongest single reason. Repeating a cue adds little."""
        key = tuple(each.mention for each in own)
        if key not in self._votes:
            self._votes[key] = self._counted(own)
        return self._votes[key]

    def _counted(self, own: Sequence[Sighting]) -> list[Vote]:
        strongest: dict[tuple[int, str], Vote] = {}
        totals: defaultdict[int, float] = defaultdict(float)
        near = list(self.near(own))
        is_vector = any(Cue.RESIDUAL in each.mention.cues for each, _ in near)
        is_vector |= any(each.statement and each.statement.is_row for each, _ in near)
        for sighting, nearness in near:
            for rank, weight, reason in _shown(sighting, is_vector):
                vote = Vote(len(sighting.mention.scripts.lower) + rank, weight * nearness, reason, sighting)
                totals[vote.depth] += vote.weight / 20
                if vote.weight > strongest.setdefault((vote.depth, reason), vote).weight:
                    strongest[vote.depth, reason] = vote
        best: dict[int, Vote] = {}
        for vote in sorted(strongest.values(), key=lambda vote: vote.weight):
            totals[vote.depth] += vote.weight
            best[vote.depth] = vote
        return [vote._replace(weight=totals[depth]) for depth, vote in best.items()]

    def is_function(self, own: Sequence[Sighting]) -> bool:
        calls = [_calling(each.mention) * nearness for each, nearness in self.near(own)]
        is_plain = own[0].mention.word not in FUNCTION_LETTERS and max(calls[: len(own)]) < 3 * _OWN
        if is_plain and min(calls[: len(own)]) < -_OWN:
            return False
        return any(each.mention.call for each in own) and max(calls) + min(*calls, 0) > 0

    def has_role(self, own: Sequence[Sighting], role: Role) -> bool:
        return any(role in each.mention.roles for each, _ in self.near(own))


def _shown(sighting: Sighting, is_vector: bool) -> Iterator[tuple[int, float, str]]:
    """Ranks of the name with its subscripts, with weights and reasons."""
    mention = sighting.mention
    array = 1 + (mention.is_capital and not is_vector)
    if mention.is_integer:
        return
    if any(spelled(cell) == ":" for cell in mention.scripts.lower):
        yield 0, 8, "a colon stands for one of its axes"
        return
    if stated := sighting.statement:
        yield stated.rank, 8 if stated.reason == STATED else 5, stated.reason
    if mention.font == "bold":
        yield array, 3, BOLD
    elif mention.scripts.lower:
        first, *others = mention.scripts.lower
        is_member = mention.is_capital or spelled(first[:1]) in mention.sorter.habits.steps
        yield 0, 0.5 if is_member and not others else 1.0, "from its subscripts"
    for cue in sorted(mention.cues, key=lambda cue: cue.value):
        is_entry = len(mention.scripts.lower) > 1 and not mention.font
        rank = 0 if cue is Cue.NUMBER else 2 if cue in (Cue.SQUARE, Cue.WEIGHTS) else array
        if not (rank and is_entry or mention.call and cue is Cue.BESIDE_CAPITAL):
            yield rank, _WEIGHTS[cue], cue.value


def _calling(mention: Mention) -> float:
    """How much it looks like a function, or unlike one."""
    call = mention.call
    if call is None:
        is_named = not mention.roles.isdisjoint((Role.DIFFERENTIATED, Role.ARGUMENT, Role.HEAD))
        return 0 if is_named or mention.is_integer else -1.2
    if mention.scripts.is_transposed or any(
        each.name == mention.name and not each.call for each in mention.inner
    ):
        return -3
    if mention.arguments[1:] or mention.head[-1].script("'"):
        return 5
    is_usual = mention.word in FUNCTION_LETTERS or len(mention.head) > 1 or mention.head[0].kind == "word"
    is_needless = (
        not has(call.content, symbols.SIGNS) and not call.scripts and call.content[0].symbol != r"\frac"
    )
    is_matrix = mention.is_capital and Cue.AFTER_TRANSPOSE in mention.cues
    is_single = mention.arguments[0] is not None
    return 1.5 * is_usual + (2 if is_needless and is_single else 0.5 if is_needless else -0.2) - is_matrix


def stated(space: Piece) -> Statement | None:
    power = space.script("^")
    if space.symbol != "R" or space.script("_"):
        return None
    sizes = [spelled(cell) for cell in split_at(power.content, r"\times", "*")] if power else []
    known = tuple(size if re.fullmatch(r"[a-zA-Z]|\d{1,4}", size) else "?" for size in sizes if size != "1")
    return Statement(STATED, len(known), known, len(known) == 1 and sizes[0] == "1")


def said(before: str, after: str) -> Statement | None:
    """What the words around an inline name call it."""
    found = _NAMED_BEFORE.search(before[-_REACH:]) or _NAMED_AFTER.match(after[:_REACH])
    if not found:
        return None
    is_row = _RANKS[found[1].lower()] == 1 and _ROW.search(found.string[: found.start(1)]) is not None
    return Statement(SAID, _RANKS[found[1].lower()], is_row=is_row)


def lists_a_row(head: Pieces, body: Pieces) -> bool:
    """As `P_1 = (p_{11}, p_{12})` does."""
    match head, body:
        case (name,), (fence,) if name.text.isupper() and name.script("_") and fence.is_fence("()", "[]"):
            return (
                has(fence.content, [","]) and not fence.scripts and fence.content[0].text == name.text.lower()
            )
    return False
