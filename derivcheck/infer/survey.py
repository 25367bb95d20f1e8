"""How each symbol is written throughout some notes: the evidence for its type."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from derivcheck.elaborate.latex.names import aliases
from derivcheck.elaborate.scope import Scope
from derivcheck.sources.notes.marks import Display, Inline, Mark
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed, index_cells
from derivcheck.syntax.latex.letters import label, stem
from derivcheck.syntax.latex.nodes import Fence, Word
from derivcheck.syntax.latex.parser import parse
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, everything_in, spelled, split, split_at
from derivcheck.syntax.latex.typeset import typeset
from derivcheck.syntax.notation import NO_MACROS
from derivcheck.text import InputError

_SCOPE = Scope()
_TRANSPOSES = ("T", r"\top", "-T", r"-\top")
_LONGEST_BUILTIN = 9
_LAYER = re.compile(r"(l|L|\\ell)([+-]\d)?")
# What an operator shows of the symbols that it is applied to.
_ROLES = dict.fromkeys(("E", "V", "Var", "var", "Cov", "cov"), "random")
_ROLES |= dict.fromkeys(("P", "p", "Pr"), "outcome") | dict.fromkeys(("tr", "Tr", "trace", "det"), "matrix")


@dataclass
class Usage:
    """An index is a letter or a number; the letter of `l+1` is `l`."""

    displayed: bool = False
    fonts: Counter[str] = field(default_factory=Counter)
    subscripts: list[tuple[str, ...]] = field(default_factory=list)
    layers: Counter[str] = field(default_factory=Counter)
    stated: tuple[str, tuple[str, ...]] | None = None  # by `\in`: the type's word, and the sizes
    recurs: bool = False  # written with an earlier layer, as in `a^{l-1}`
    transposed: bool = False
    arguments: int = 0
    primed: bool = False
    roles: Counter[str] = field(default_factory=Counter)  # how often as random, an outcome or a matrix


@dataclass
class Survey:
    """`ranges` are those of sums. An index is `free` if some display uses it without summing over it."""

    usages: defaultdict[str, Usage] = field(default_factory=lambda: defaultdict(Usage))
    ranges: defaultdict[str, Counter[tuple[str, str]]] = field(default_factory=lambda: defaultdict(Counter))
    indices: set[str] = field(default_factory=set)
    summed: set[str] = field(default_factory=set)
    free: set[str] = field(default_factory=set)
    defined: dict[str, set[str]] = field(default_factory=dict)  # and the names in its definition
    claimed: set[str] = field(default_factory=set)

    def take(self, pieces: Pieces, displayed: bool) -> None:
        for chain in _chains(pieces):
            head, *rest = split(chain, lambda piece: piece.symbol in symbols.RELATIONS)
            signs = [piece.symbol for piece in chain if piece.symbol in symbols.RELATIONS]
            names = self._row(chain, displayed)
            if not displayed:
                continue
            own: tuple[str, ...] = ()
            if signs[:1] in (["="], [":="]) and self._defines(head, rest[0], signs[0]):
                own = _subscript(head[0])
                names = {_name(piece) for side in rest[1:] for piece in everything_in(side)}
            self.claimed |= names
            for side in (list(everything_in(side)) for side in (head, *rest)):
                bound = {*own, *(index for piece in side for index in _summed(piece))}
                self.free |= {index for piece in side for index in _subscript(piece)} - bound

    def _defines(self, head: Pieces, body: Pieces, sign: str) -> bool:
        if not head or (head[1:] and (head[2:] or not head[1].is_fence("()"))):
            return False
        name, reads = _name(head[0]), {_name(piece) for piece in everything_in(body)}
        has_layer = any(map(_layer, head[0].scripts))
        if not name or _is_builtin(name) or (head[0].script("^") and not has_layer):
            return False
        if name in self.defined or name in self.indices or not all(map(str.isalpha, _subscript(head[0]))):
            return False
        if head[0] in everything_in(body):
            return False
        circular = self._leads_to(reads, name) and not (has_layer and self.usages[name].recurs)
        if sign == "=" and (name in self.claimed or circular):
            return False
        self.defined[name] = reads
        return True

    def lacks_start(self, name: str) -> bool:
        """Whether it is defined by its earlier members, and no display names a first one."""
        usage = self.usages[name]
        numbered = any(map(str.isdecimal, usage.layers))
        return usage.recurs and not numbered and self._leads_to(self.defined[name], name)

    def _leads_to(self, names: set[str], name: str) -> bool:
        seen, pending = set(names), list(names)
        while pending and name not in seen:
            new = self.defined.get(pending.pop(), set()) - seen
            seen |= new
            pending += new
        return name in seen

    def _row(self, row: Pieces, displayed: bool) -> set[str]:
        """Notes each symbol of a row and of all that it holds, and returns their names."""
        names, passed = set(), _operators(row)
        for name, role in _roles(row):
            self.usages[name].roles[role] += 1
        for at, piece in enumerate(row):
            inner = [] if isinstance(piece, Word) else list(piece.parts)
            if piece.symbol in (r"\sum", r"\prod"):
                self._limits(piece)
            elif at not in passed and (name := _name(piece)):
                names.add(name)
                self._symbol(self.usages[name], piece, row[at + 1 : at + 3], displayed)
                inner += [s.content for s in piece.scripts if _is_power(s)]
            else:
                inner += [s.content for s in piece.scripts if _is_power(s) or piece.symbol == r"\nabla"]
            for part in inner:
                names |= self._row(part, displayed)
        return names

    def _symbol(self, usage: Usage, piece: Piece, after: Pieces, displayed: bool) -> None:
        usage.displayed |= displayed
        usage.fonts[piece.font] += 1
        if subscript := _subscript(piece):
            usage.subscripts.append(subscript)
            self.indices.update(filter(str.isalpha, subscript))
        for script in piece.scripts:
            if layer := _layer(script):
                usage.layers[_index(layer)] += 1
                usage.recurs |= spelled(layer).endswith("-1")
            usage.transposed |= script.text == "^" and spelled(script.content) in _TRANSPOSES
        if after and after[0].is_fence("()"):
            usage.arguments = max(usage.arguments, len(split_at(after[0].content, ",")))
            usage.primed |= piece.script("'") is not None
        if after[1:] and after[0].symbol == r"\in" and not subscript:
            usage.stated = usage.stated or _stated(after[1])

    def _limits(self, operator: Piece) -> None:
        lower, upper = operator.script("_"), operator.script("^")
        self.indices.update(_summed(operator))
        self.summed.update(_summed(operator))
        if lower and upper and (last := _size(upper.content)):
            first = _size(split_at(lower.content, "=")[-1]) if "=" in spelled(lower.content) else "1"
            for index in _summed(operator):
                self.ranges[index][first if first.isdecimal() else "1", last] += 1


def survey(marks: Iterable[Mark]) -> Survey:
    """A formula that cannot be read gives no evidence; `verify` will say why."""
    found, macros = Survey(), NO_MACROS
    for mark in marks:
        if isinstance(mark, Display | Inline):
            with suppress(InputError):
                formula = parse(mark.text, typeset(mark.text, macros.table))
                found.take(formula.chosen(lambda _: True), isinstance(mark, Display))
            macros = macros.extended(mark.text)
    return found


def _chains(pieces: Pieces) -> Iterator[Pieces]:
    for row in split_at(pieces, r"\\"):
        written = tuple(piece for piece in row if piece.symbol != "&")
        if written and written[0].is_environment(symbols.ALIGNMENTS | {"array"}):
            yield from _chains(written[0].content)
            continue
        starts = [at for at, piece in enumerate(written) if at and piece.gap == Gap.WIDE]
        yield from (written[start:end] for start, end in pairwise([0, *starts, len(written)]))


def _is_builtin(name: str) -> bool:
    """Short names such as `P`, `I` and `gamma` are as often the author's own."""
    is_short = len(name) == 1 and name != "e" or name in ("gamma", "delta")
    return not is_short and any(map(_SCOPE.kind, aliases(name)))


def _name(piece: Piece) -> str:
    """The name that a piece would need declared, or nothing."""
    is_word = isinstance(piece, Word) and not piece.is_prose and piece.text[0].isupper()
    if not (piece.is_letter or is_word) or piece.font == "blackboard" or _is_builtin(stem(piece)):
        return ""
    name = stem(piece) if stem(piece).isascii() else ""
    font = "cal" if piece.font == "script" and not piece.accents else ""
    return "_".join(filter(None, (name, _label(piece) or font))) if name else ""


def _label(piece: Piece) -> str:
    """The `out` of `W_{out}`."""
    lower = piece.script("_")
    text = label(lower.content) if lower else ""
    is_word = lower and (lower.content[:1] and isinstance(lower.content[0], Word) or len(text) > 2)
    return text if is_word and text.isalpha() and not set(text) <= set("ijklmnpq") else ""


def _operators(row: Pieces) -> set[int]:
    """The places of letters that are no symbols: a differential's `d`, and `log` without its backslash."""
    places = {at for at, piece in enumerate(row) if piece.symbol == "d" and not piece.script("_")}
    for start in range(len(row)):
        for end in range(start + 3, min(start + _LONGEST_BUILTIN, len(row)) + 1):
            if not row[end - 1].is_letter:
                break
            if _is_builtin("".join(piece.text for piece in row[start:end])):
                places.update(range(start, end))
    return places


def _layer(script: Piece) -> Pieces | None:
    """What stands in `^{(t)}`, or in a bare `^{l-1}`."""
    is_bare = script.text == "^" and _LAYER.fullmatch(spelled(script.content))
    return script.content if is_bare else bracketed(script)


def _roles(row: Pieces) -> Iterator[tuple[str, str]]:
    """Names with what they seem to be, going by the operator before them or the letter beside them."""
    for before, piece in pairwise(row):
        role = _ROLES.get(stem(before))
        is_plain = before.symbol in ("E", "V") and before.font in ("", "italic", "bold", "script")
        if role == "random" and is_plain and not (before.symbol == "E" and piece.is_fence("[]")):
            role = None
        if role and (isinstance(piece, Fence) or not before.is_letter or before.font == "blackboard"):
            names = list(filter(None, map(_name, everything_in([replace(piece, scripts=())]))))
            capitals = [name for name in names if name[0].isupper()]
            yield from ((name, role) for name in (role != "outcome" and capitals or names))
        elif all(one.symbol.isupper() and one.font != "blackboard" for one in (before, piece)):
            yield from ((_name(one), "matrix") for one in (before, piece))


def _is_power(script: Piece) -> bool:
    return script.text == "^" and not _layer(script) and spelled(script.content) not in _TRANSPOSES


def _subscript(piece: Piece) -> tuple[str, ...]:
    lower = piece.script("_")
    if lower is None or not _name(piece) or _label(piece):
        return ()
    return tuple(map(_index, index_cells(lower.content, 2)))


def _index(cell: Pieces) -> str:
    letter = next((stem(piece) for piece in cell if piece.is_letter and stem(piece).isascii()), "")
    return letter or "".join(piece.text for piece in cell if piece.is_digit) or "1"


def _summed(piece: Piece) -> list[str]:
    lower = piece.script("_") if piece.symbol in (r"\sum", r"\prod") else None
    before = split(lower.content, lambda part: part.symbol in symbols.RELATIONS)[0] if lower else ()
    return [stem(part) for part in before if part.is_letter and stem(part).isascii()]


def _size(pieces: Pieces) -> str:
    """A number, a letter, or a letter plus or minus a number. Anything else gives nothing."""
    signs = [at for at, piece in enumerate(pieces) if piece.symbol in symbols.SIGNS]
    base, offset = (pieces[: signs[0]], spelled(pieces[signs[0] :])) if signs else (pieces, "")
    if offset and not offset[1:].isdecimal():
        return ""
    if len(base) == 1 and base[0].is_letter and not base[0].scripts:
        return stem(base[0]) + offset if stem(base[0]).isascii() else ""
    return spelled(base) + offset if spelled(base).isdecimal() else ""


def _stated(space: Piece) -> tuple[str, tuple[str, ...]] | None:
    """What `\\mathbb{R}^{m \\times n}` or `\\{0, 1\\}^n` says."""
    if space.symbol == "R":
        word = "real"
    elif space.is_fence(r"\{\}") and spelled(space.content) == "0,1":
        word = "binary"
    else:
        return None
    power = space.script("^")
    return word, tuple(map(_size, split_at(power.content, r"\times"))) if power else ()
