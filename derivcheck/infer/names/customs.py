r"""Defines the names that authors seldom do, from the others that have their letter.

Beside the vectors `x_i`, `X` is `[x(member)[entry] for member, entry]`, and `\bar x` is their mean.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Candidate, Evidence, Formula
from derivcheck.infer.facts import Fact
from derivcheck.infer.names.habits import Habits
from derivcheck.infer.names.mentions import Cue, Mention, Range, Role
from derivcheck.syntax.latex.pieces import spelled

_DATA = ("X", "Y", "Z", "Phi")
_BY_ROWS = 1.5  # so many formulas must write data by columns before it is not taken by rows
_OWN_MEANING = (Role.HEAD, Role.VARIABLE, Role.AVERAGED)
_FAILURE = re.compile(r"(^[pP]\([yYt]=)0(?=\\mid)")
_BASES = ("phi", "varphi", "psi")
_TARGETS = ("Y", "Y_hat", "T")
_OF_WEIGHTS = (Cue.TRANSPOSED, Cue.WEIGHTS)
_REDUCTIONS = {
    "rowsum": "sum(argument[:, entry], entry)",
    "colsum": "sum(argument[entry, :], entry)",
}
_VECTOR, _ROW = "real[?]", "row[?]"


class Customs:
    """For the mentions of a few formulas. It moves the type that a custom needs to the front."""

    def __init__(
        self,
        mentions: Sequence[Mention],
        candidates: Mapping[str, list[Candidate]],
        ranges: Mapping[str, Range],
        habits: Habits,
    ) -> None:
        self._candidates, self._ranges, self._habits = candidates, ranges, habits
        self._mentions = [each for each in mentions if each.name in candidates and not each.is_integer]

    def definitions(self) -> Iterator[Fact]:
        bare = [each for each in self._mentions if each.is_bare]
        taken = {each.name for each in bare if each.call or not each.roles.isdisjoint(_OWN_MEANING)}
        for whole in {each.name: each for each in bare if each.name not in taken}.values():
            letter = whole.word.removesuffix("_bar") if "_bar" in whole.word else whole.word.lower()
            parts = [each for each in self._members(letter) if each.name != whole.name]
            yield from self._features(whole)
            yield from self._gram(whole)
            parts = [each for each in parts if Role.AVERAGED not in each.roles]
            for body, reason in self._bodies(whole, parts) if parts and not whole.scripts.labels else ():
                yield Fact("define", whole.name, body, Evidence(reason))

    def _features(self, whole: Mention) -> Iterator[Fact]:
        r"""The design matrix `\Phi` holds the vectors `\phi(x_i)`."""
        calls = (
            each for each in self._mentions if whole.word == "Phi" and each.word == "phi" and each.is_bare
        )
        for call in (each for each in calls if len(each.arguments) == 1):
            sample = call.arguments[0]
            if sample and sample.word == "x" and not sample.is_bare and (count := self._count([sample])):
                axes = [f"member=1..{count}", "entry"][:: 1 if self._is_by_rows("Phi", ()) else -1]
                body = f"[{call.name}({self._member(sample)})[entry] for {', '.join(axes)}]"
                yield Fact("define", whole.name, body, Evidence("it holds the features of the samples"))
                return

    def _gram(self, whole: Mention) -> Iterator[Fact]:
        """The entries of `K` are the values `k(x_i, x_j)` of the kernel."""
        for call in self._mentions if whole.word == "K" and not whole.scripts.labels else ():
            samples = [each for each in call.arguments if each and each.word == "x" and not each.is_bare]
            is_kernel = (
                call.word in ("k", "kappa") and call.is_bare and len(samples) == len(call.arguments) == 2
            )
            if is_kernel and (count := self._count(samples)):
                pair = f"{self._member(samples[0])}, {self._member(samples[0], 'entry')}"
                body = f"[{call.name}({pair}) for member=1..{count}, entry=1..{count}]"
                yield Fact("define", whole.name, body, Evidence("it holds the values of the kernel"))
                return

    def components(self) -> Iterator[tuple[Fact, Formula]]:
        r"""The `\phi_j(x)` are the entries of `\phi(x)`. Each comes with a call that tests the shapes."""
        calls = [each for each in self._mentions if len(each.arguments) == 1 and not each.law]
        heads = {each.name for each in calls if Role.HEAD in each.roles}
        parts = {
            each.word: each.name for each in calls if len(each.scripts.lower) == 1 and not each.scripts.labels
        }
        for whole in {each.name: each for each in calls if each.is_bare and each.name not in heads}.values():
            part, argument = parts.get(whole.word, whole.name), whole.arguments[0]
            if argument and part != whole.name and whole.word in _BASES and not whole.scripts.labels:
                body, first = f"[{part}(member)(argument) for member]", self._member(argument, "1")
                reason = Evidence("its entries are the functions with its letter")
                test = Formula.of(f"{whole.name}({first})", body.replace("argument", first))
                yield Fact("define", f"{whole.name}(argument)", body, reason), test

    def complements(self) -> Iterator[Fact]:
        """`p(y = 0 | x)` is what `p(y = 1 | x)` leaves, in notes that have no third class."""
        laws = [each for each in self._mentions if each.law == "probability"]
        heads = {each.name for each in laws if Role.HEAD in each.roles}
        plain = {each.spelling: each.name for each in laws if "?" not in each.spelling}
        for spelling, name in () if self._habits.classes else plain.items():
            other = plain.get(_FAILURE.sub(r"\g<1>1", spelling), name)
            if other != name and name not in heads:
                yield Fact("define", name, f"1 - {other}", Evidence("there are two classes"))

    def _member(self, part: Mention, index: str = "member") -> str:
        if part.is_bare:
            return part.name
        is_family = any(each.params for each in self._candidates.get(part.name, ())[:1])
        return f"{part.name}({index})" if is_family else f"{part.name}[{index}]"

    def _members(self, word: str) -> list[Mention]:
        named = (
            each for each in self._mentions if each.word == word and not (each.call or each.scripts.labels)
        )
        return [each for each in named if len(each.scripts.upper) + len(each.scripts.lower) == 1]

    def _bodies(self, whole: Mention, parts: Sequence[Mention]) -> Iterator[tuple[str, str]]:
        """With their reasons. The shapes let at most one of them fit."""
        word, part, own = whole.word, parts[0].name, self._candidates[whole.name]
        is_design = word == "X" and Cue.TRANSPOSED in whole.cues and own[0].type != _VECTOR
        are_numbers = any(Cue.NUMBER in each.cues for each in parts)
        if is_design and not are_numbers:
            self._candidates[part].sort(key=lambda each: not (each.params and each.type == _VECTOR))
            self._candidates[part][:1] = [replace(self._candidates[part][0], is_unlikely=False)]
        likeliest, member = self._candidates[part][0], self._member(parts[0])
        entries = f"[{member} for member]"
        if word.endswith("_bar") and word not in self._habits.heads and (count := self._count(parts)):
            yield f"1/{count} * sum({member}, member=1..{count})", "a bar marks the mean"
        if (by_rows := self._is_by_rows(word, parts)) is not None:
            order, axes = ("member, entry", "rows") if by_rows else ("entry, member", "columns")
            yield f"[{part}(member)[entry] for {order}]", f"its {axes} are the vectors with its letter"
        if likeliest.params and likeliest.type != "real":
            return
        is_weight = (
            word == "W" and Cue.AFTER_TRANSPOSE in whole.cues and self._members("x") and self._members("y")
        )
        if (
            word == "Lambda"
            or is_weight
            and whole.cues.isdisjoint(_OF_WEIGHTS)
            or word == "Sigma"
            and self._members("u")
            and self._members("v")
        ):
            yield f"diag({entries})", "its diagonal holds the numbers with its letter"
        if word in _TARGETS or word == "X" and are_numbers and Cue.SQUARE not in whole.cues:
            own.sort(key=lambda each: (each.type != _ROW or each.is_unlikely, each.type != _VECTOR))
        if word in ("X", *_TARGETS) or word == "y" and own[0].type == _VECTOR:
            for body in (f"{entries}.T", entries)[own[0].type != _ROW :]:
                yield body, "its entries are the numbers with its letter"

    def _count(self, parts: Sequence[Mention]) -> str:
        """The `n` of a sum from 1 to `n` over them."""
        cells = (cell for each in parts for cell in (*each.scripts.upper, *each.scripts.lower))
        spans = filter(None, (self._ranges.get(spelled(cell)) for cell in cells))
        ends = {spelled(each.last) for each in spans if spelled(each.first) in ("", "1")}
        return ends.pop() if len(ends) == 1 and min(ends).isalpha() else ""

    def _is_by_rows(self, word: str, parts: Sequence[Mention]) -> bool | None:
        """Never by how this formula writes the matrix, so that a misplaced transpose is still a slip."""
        if word in _DATA:
            return _BY_ROWS + self._habits.by_rows[word] > 0
        if word == "A":
            return any(Cue.TRANSPOSED in each.cues for each in parts)
        has_spectrum = self._members("lambda") or self._members("sigma")
        return False if word == "U" or word in ("V", "Q") and has_spectrum else None


def reductions(mentions: Sequence[Mention]) -> Iterator[Fact]:
    r"""`\text{rowsum}(A)` is what its name says."""
    for each in {each.name: each for each in mentions if each.is_bare and len(each.arguments) == 1}.values():
        if body := _REDUCTIONS.get(each.word.replace("_", "").lower()):
            yield Fact("define", f"{each.name}(argument)", body, Evidence("its name says so"))


def as_basis(fact: Fact) -> Fact:
    """The unit vectors, in place of the `let` of any family of vectors."""
    index, length = re.fullmatch(r"\w+\((\w)=[^,]*\)", fact.key), re.fullmatch(r"real\[(\w+)\]", fact.value)
    if not (index and length):
        return fact
    body = f"[1 if entry = {index[1]} else 0 for entry=1..{length[1]}]"
    return Fact("define", fact.key, body, Evidence("it is the usual name of the unit vectors"))
