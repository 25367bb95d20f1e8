r"""What each name may mean in a few formulas: its ranked types, and its spellings.

In `\sum_{i=1}^N p(x_i \mid \theta)`, `N` is a size, `i` is `1..N`, and the probability is one opaque name.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Candidate, Evidence
from derivcheck.infer.names import candidates, opaque
from derivcheck.infer.names.evidence import Record, Sighting
from derivcheck.infer.names.formulas import Part
from derivcheck.infer.names.habits import holds
from derivcheck.infer.names.mentions import LIKELIHOODS, Cue, Mention, Range, Role
from derivcheck.infer.names.naming import Naming, written_call
from derivcheck.infer.names.source import source
from derivcheck.infer.probability.outcomes import is_usual_parameter
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces, has, spelled, split_at

_LIMIT = re.compile(r"[a-zA-Z]([+-]\d+)?|\d+")
_PARAMETERS = ("mu", "sigma", "Sigma", "Lambda", "Psi", "lambda", "alpha", "gamma")
_DATA = ("x", "X", "y", "Y", "D")
_STEPS = ("l", "ell", "t")
_USUAL_INDICES = ("i", "j", "k", "l", "t", "ell")


class Meanings:
    """`first` are the sightings in the unit itself, which prevail over `others` that use a name otherwise."""

    def __init__(
        self,
        record: Record,
        naming: Naming,
        first: Sequence[Sighting],
        others: Sequence[Sighting],
        ranges: Mapping[str, Range],
    ) -> None:
        self._record, self._naming, self._ranges = record, naming, ranges
        self.candidates: dict[str, list[Candidate]] = {}
        self.spellings: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.opaque: defaultdict[str, list[Mention]] = defaultdict(list)
        self.names: dict[Mention, str] = {}
        self.weights: dict[str, float] = {}
        everywhere = [*first, *others]
        self._mentions = [each.mention for each in everywhere]
        self._own = _by_name(first)
        self._summed = {each.mention.name for each in first if Role.SUMMED in each.mention.roles}
        for name, later in _by_name(others).items():
            own = self._own.setdefault(name, later[:1])
            # Beside `g'(x)`, a bare `g` elsewhere must not make a mere name of `g(x)`.
            is_derived = any(each.mention.call and each.mention.head[-1].script("'") for each in own)
            later = [each for each in later if each.mention.call or not is_derived]
            own += [each for each in later if each is not own[0] and _is_alike(each.mention, own[0].mention)]

        self._depth = self._found_depth()
        self._means()
        for each in self._mentions:
            if each.law in ("probability", "divergence") and each.call:
                self._close(each, each.name, each.spelling)
        for name, own in self._own.items():
            self._declare(name, own)
        for each in self._mentions:
            if not each.law and each not in self.names:
                self.names[each] = each.name
                self.spellings[each.name].update(dict.fromkeys(filter(None, [each.spelling])))

    def _found_depth(self) -> str:
        """The name of the last layer."""
        last = self._mentions[0].sorter.habits.depth if self._mentions else "L"
        is_free = all(each.mention.is_integer for each in self._own.get(last, ()))
        return f"{last}_index" if f"{last}_index" in self._own or not is_free else last

    def _means(self) -> None:
        """Expectations that all have one subscript are the built-in one. Any other is opaque."""
        means = [each for each in self._mentions if each.law == "mean"]
        lowers = {source(lower.content) if (lower := each.head[-1].script("_")) else "" for each in means}
        for each in means:
            lower = each.head[-1].script("_")
            is_conditional = each.call and has(each.call.content, [r"\mid", "|"])
            is_uniform = len(lowers) == 1
            if each.call and (is_conditional or lower and not is_uniform):
                self._close(each, each.name, each.spelling)
            elif lower and is_uniform:
                builtin = "E" if each.word == "E" else "Cov" if each.word.lower() == "cov" else "Var"
                self.spellings[builtin][source([*each.head[:-1], each.head[-1].but(scripts=(lower,))])] = None

    def _close(self, mention: Mention, name: str, spelling: str) -> None:
        self.names[mention] = name
        self.spellings[name][spelling] = None
        self.opaque[name].append(mention)
        self.candidates.setdefault(name, opaque.candidates(mention))
        self.weights[name] = 1

    def _declare(self, name: str, own: Sequence[Sighting]) -> None:
        mentions = [each.mention for each in own]
        if integer := self._integer(name, own):
            self.candidates[name] = [integer]
        elif self._record.is_function(own) and self._is_callable(name, mentions):
            self.candidates[name] = list(candidates.functions(self._record, own, self._ranks(mentions)))
        else:
            is_random = self._is_random(own)
            found = list(candidates.values(self._record, own, self._depth, are_members=is_random))
            if support := "" if is_random else max(each.support for each in mentions):
                found = [replace(each, type=re.sub("^real", support, each.type)) for each in found]
            self.candidates[name] = list(map(candidates.random, found)) if is_random else found
        self.weights[name] = candidates.depths(self._record, own)[0].weight

    def _integer(self, name: str, own: Sequence[Sighting]) -> Candidate | None:
        mentions, habits, where = [each.mention for each in own], own[0].mention.sorter.habits, own[0].where
        roles = {role for each in mentions for role in each.roles}
        size = Candidate("size", Evidence("it is the limit of a sum or of an index", where))
        is_limit = name in habits.limits and name not in habits.ranges
        is_width = name[0].isupper() and all(
            len(each.scripts.lower) == 1 and not each.font for each in mentions
        )
        is_width &= any(
            each.mention.is_integer and not each.mention.is_bare for each, _ in self._record.near(own)
        )
        if not (is_width or any(each.is_integer for each in mentions)):
            is_count = all(each.is_bare and not each.font and each.cues <= {Cue.NUMBER} for each in mentions)
            is_count &= roles.isdisjoint((Role.VARIABLE, Role.DIFFERENTIATED, Role.RANDOM, Role.HEAD))
            return size if is_count and is_limit and not self._record.is_function(own) else None
        is_size = name not in _USUAL_INDICES and (Role.LIMIT in roles or name[0].isupper() or is_limit)
        is_size |= Role.LIMIT in roles and Role.INDEX not in roles and name not in ("i", "j", "t")
        scripts = mentions[0].scripts
        if cells := [*scripts.upper, *scripts.held, *scripts.lower]:
            written = [cell for each in mentions for cell in (*each.scripts.upper, *each.scripts.lower)]
            first = 0 if any(spelled(cell) == "0" or has(cell, ["-"]) for cell in written) else 1
            params = ", ".join(f"k{at}={first}..inf" for at in range(len(cells)))
            return Candidate("size" if is_size else "1..?", size.evidence, params)
        if is_size and Role.SUMMED not in roles:
            return size
        uppers = (each.scripts.upper[0] for each in self._mentions if candidates.is_layer(each))
        if name in ("l", "ell") and any(holds(upper, [name]) for upper in uppers):
            return Candidate(f"1..{self._depth}", Evidence("it numbers the layers", where))
        is_bounded = name in self._summed and name in self._ranges
        span = (not is_bounded and self._units(name)) or self._range(name)
        return Candidate(span, Evidence("it is an index", where))

    def _units(self, index: str) -> str:
        """Its range if it runs over a layer, where the formulas give each layer its own width."""
        widths = (each.scripts for each in self._mentions if Role.LIMIT in each.roles)
        layers = [
            stem(cell[0]) for each in widths for cell in map(_unbracketed, (*each.upper, *each.lower)) if cell
        ]
        counted = [each.scripts for each in self._mentions if holds(sum(each.scripts.lower, ()), [index])]
        uppers = tuple(piece for each in counted if len(each.upper) == 1 for piece in each.upper[0])
        own = (name for name in layers if name in ("l", "ell", "k", "m") and name != index)
        return next((f"1..?({name})" for name in own if holds(uppers, [name])), "")

    def own_indices(self, chain: Sequence[Part]) -> Iterator[tuple[str, Candidate]]:
        """Those on the left of a definition, which say nothing of the same letters elsewhere."""
        values = [each for each in chain[0].mentions if not each.is_integer]
        if len(values) != 1 or values[0].call or values[0].law:
            return
        mentions = [each for part in chain for each in part.mentions]
        shared = {each.name for each in mentions if Role.SUMMED in each.roles or not each.is_bare}
        cells = [cell for each in mentions for cell in each.scripts.upper]
        cells += [cell for each in mentions for cell in each.scripts.lower if cell[1:]]
        for each in chain[0].mentions:
            found = self.candidates.get(each.name, ())
            is_shared = each.name in shared or each.word in _STEPS or holds(sum(cells, ()), [each.word])
            if found and found[0].type.startswith("1..") and not is_shared:
                yield each.name, Candidate(self._units(each.name) or "1..?")

    def _range(self, name: str) -> str:
        found = self._ranges.get(name)
        first, last = (spelled(found.first) or "1", spelled(found.last)) if found else ("1", "?")
        is_size = _LIMIT.fullmatch(last) and last[0] not in self._ranges and self._may_be_size(last[0])
        return f"{first if first.isdecimal() else 1}..{last if is_size else '?'}"

    def _may_be_size(self, name: str) -> bool:
        own = self._own.get(name)
        return not own or (found := self._integer(name, own)) is not None and found.type == "size"

    def _is_callable(self, name: str, mentions: Sequence[Mention]) -> bool:
        """If it is not, since it also stands without arguments, its calls get spellings of their own."""
        calls = [each for each in mentions if each.call]
        indexed = {each.word for each in self._mentions if each.name != each.word and not each.is_bare}
        is_even = (
            len(
                {(len(each.arguments), len(each.scripts.lower), len(each.scripts.upper)) for each in mentions}
            )
            == 1
        )
        arguments = [one for each in calls for one in each.arguments if one]
        is_listing = any(one.is_bare and (one.word in indexed or self._is_called(one)) for one in arguments)
        is_listing &= any(Role.VARIABLE in each.roles for each in self._mentions)
        is_listing &= len({source(written_call(each)) for each in calls}) == 1
        is_dotted = any(each.call and has(each.call.content, [symbols.DOTS]) for each in calls)
        if is_even and len(calls) == len(mentions) and not (is_listing or is_dotted):
            return True
        calls = [each for each in self._mentions if each.name == name and each.call and each.arguments]
        calls = [each for each in calls if not any(one.name == name and not one.call for one in each.inner)]
        forms = {source(written_call(each)) for each in calls}
        shortened = set(map(_without_data, calls))
        for each in calls:
            is_only = len(shortened) == 1 and len(forms - shortened) <= 1
            is_only &= not opaque.held_indices(each) or _without_data(each) != source(written_call(each))
            if is_only and not any(one.call for one in each.inner):
                self.spellings[name][source(written_call(each))] = None
            else:
                self._close(each, *self._naming.whole(each))
        return False

    def _is_called(self, mention: Mention) -> bool:
        return not mention.call and any(each.word == mention.word and each.call for each in self._mentions)

    def _ranks(self, mentions: Sequence[Mention]) -> list[int]:
        def rank(argument: Mention | None) -> int:
            if argument is None or argument.name not in self._own or argument.is_integer:
                return 0
            depth = candidates.depths(self._record, self._own[argument.name])[0].depth
            return min(max(depth - len(argument.scripts.lower), 0), 2)

        calls = [each.arguments for each in mentions if each.call]
        return [max(map(rank, slot)) for slot in zip(*calls, strict=False)]

    def _is_random(self, own: Sequence[Sighting]) -> bool:
        """All that is averaged might be, unless it also stands outside. So is what a definition draws."""
        mentions = [each.mention for each in own]
        events = {one for each in self._mentions if each.law == "probability" for one in each.inner}
        inside = [Role.AVERAGED in each.roles for each in mentions if each not in events]
        if any(Role.VARIABLE in each.roles for each in mentions):
            return False
        if not any(inside):
            is_asked = any(each.law == "mean" or Role.COMBINED in each.roles for each in self._mentions)
            return is_asked and self._record.has_role(own, Role.DRAWN)
        has_capitals = any(
            each.is_capital and not each.law and Role.AVERAGED in each.roles for each in self._mentions
        )
        if has_capitals and mentions[0].word in ("a", "b", "c"):  # the constants of `aX + b`
            return False
        is_open = all(inside) and mentions[0].word not in _PARAMETERS
        return is_open or any(self._record.has_role(own, role) for role in (Role.RANDOM, Role.DRAWN))

    def is_basis(self, name: str) -> bool:
        """Whether it is an `e_i` that the notes never define, as they would an error or an eigenvector."""
        own = self._own.get(name)
        if not own or own[0].mention.word != "e" or own[0].mention.scripts.labels:
            return False
        habits, near = own[0].mention.sorter.habits, [each.mention for each, _ in self._record.near(own)]
        is_defined = "e" in habits.heads or any(Role.AVERAGED in each.roles for each in near)
        return (
            habits.lowers["e"] <= {*"ijkl123n"} - habits.steps
            and not is_defined
            and "lambda" not in habits.operands
        )

    def hidden_variables(self, name: str) -> list[str]:
        """What is differentiated by, and stands in the label of `h_w(x)` or in a spelling `f(w)`.

        One that is differentiated alone, or that one of the other formulas may define, is left as it is.
        The value of a policy depends on whatever is varied.
        """
        own = self._own.get(name, [])
        heads = [each for each in own if Role.HEAD in each.mention.roles]
        varied = [each for each in self._mentions if Role.VARIABLE in each.roles and each.name != name]
        if any(Role.DIFFERENTIATED in each.mention.roles for each in own):
            return []
        if any(each.mention.scripts.has_policy for each in own):
            return list(dict.fromkeys(each.name for each in varied if each.is_bare and not each.call))
        if any(each.place != own[0].place for each in heads):
            return []
        calls = [each.mention for each in own if each.mention.call]
        hidden = [piece for each in calls for piece in each.scripts.labels]
        hidden += [
            each.call for each in calls if each.call and source(written_call(each)) in self.spellings[name]
        ]
        return list(dict.fromkeys(each.name for each in varied if holds(tuple(hidden), [each.word])))

    def variables_in(self, name: str) -> list[str]:
        """What is differentiated or integrated by, among all that an opaque name holds."""
        varied = [each for each in self._mentions if Role.VARIABLE in each.roles]
        mention = self.opaque[name][0]
        inner = {each.name for each in mention.inner}
        held = (each for each in varied if holds(written_call(mention), frozenset([each.word])))
        return list(
            dict.fromkeys(each.name for each in held if each.name in inner or not each.scripts.labels)
        )


def _without_data(call: Mention) -> str:
    r"""`L(\theta | x)` and `L(\theta)` are one likelihood."""
    *head, fence = written_call(call)
    if call.word not in LIKELIHOODS or not (fence.content and is_usual_parameter(fence.content[0])):
        return source((*head, fence))
    own, *rest = split_at(fence.content, ";", r"\mid")
    is_data = all(stem(each) in _DATA for part in rest for each in part if each.is_letter)
    is_data &= not opaque.held_indices(call) or has(fence.content, [symbols.DOTS])
    return source((*head, fence.but(parts=(own,)) if is_data else fence))


def _unbracketed(cell: Pieces) -> Pieces:
    return cell[0].content if len(cell) == 1 and cell[0].is_fence("()") else cell


def _is_alike(one: Mention, other: Mention) -> bool:
    return one.is_integer == other.is_integer and len(one.scripts.upper) == len(other.scripts.upper)


def _by_name(sightings: Iterable[Sighting]) -> dict[str, list[Sighting]]:
    found: dict[str, list[Sighting]] = {}
    for each in sightings:
        if not each.mention.law:
            found.setdefault(each.mention.name, []).append(each)
    return found
