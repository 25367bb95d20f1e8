"""From how symbols are written to lines of YAML. What the notes do not state is marked to be confirmed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import mode, multimode
from textwrap import wrap

from derivcheck.infer.survey import Survey, Usage

_FUNCTION_LETTERS = ("f", "g", "h", "F", "sigma", "varsigma", "phi", "varphi", "psi")
_OPERATORS = ("E", "P", "I", "Var", "Cov", "delta", "N_cal")  # built in, where they are not written as data
_LETTER = re.compile(r"[^\W\d]\w*")


def draft(survey: Survey) -> list[str]:
    return list(_Draft(survey).lines())


@dataclass
class _Draft:
    survey: Survey
    sizes: dict[str, str] = field(default_factory=dict)  # each with its reason, if it is a guess
    parameters: set[str] = field(default_factory=set)

    def lines(self) -> Iterator[str]:
        shown = {name: usage for name, usage in self.survey.usages.items() if usage.displayed}
        spellings = {name.upper(): f"[{name.upper()}, {name}]" for name in shown if _is_entry(name, shown)}
        for name in spellings:
            shown[name].subscripts += shown[name.lower()].subscripts
        given = [name for name in shown if self._is_given(name, shown[name]) and not _is_entry(name, shown)]
        typed = {name: self._type(name, shown[name]) for name in given}
        starts = list(filter(self.survey.lacks_start, self.survey.defined))
        for name in starts:
            _, kind, _ = self._type(name, shown[name])
            typed[name] = f"{name}_in", kind, f"the first {name}, which is not given"
        self.parameters.update(_layer(shown[name]) for name in self.survey.defined if name in shown)
        indices = self._indices(set(typed))
        yield "let:"
        yield from (_entry(size, "size", doubt) for size, doubt in self.sizes.items())
        for index, (first, last) in indices.items():
            doubt = "" if index in self.survey.ranges else "no sum gives its range"
            yield _entry(index, f"{first}..{last}", doubt)
        # Fonts do not tell names apart, so the loss needs another name where L counts the layers.
        taken = {*self.sizes, *shown, *indices}
        script = [
            name.removesuffix("_cal") for name in (*typed, *self.survey.defined) if name.endswith("_cal")
        ]
        spellings |= {f"{name}_cal": f"'\\mathcal{{{name}}}'" for name in script if name in taken}
        # The author's own `E(w)` needs another name, or it would be the expectation.
        spellings |= {f"{name}_own": name for name in self.survey.defined if self._hides(name)}
        plain = {f"{name}_cal": name for name in script if name not in taken}
        for name, (key, kind, doubt) in typed.items():
            if name not in self.sizes and name not in indices:
                yield _entry(key.replace(name, plain.get(name, name), 1), kind, doubt)
        if starts:
            yield "define:"
            yield from (_entry(f"{name}(0)", f"{name}_in", "") for name in starts)
        if spellings:
            yield "latex:"
            yield from (_entry(name, written, "") for name, written in spellings.items())
        if defined := ", ".join(plain.get(name, name) for name in self.survey.defined):
            yield from (f"# {line}" for line in wrap(f"defined by displays: {defined}", 90))

    def _indices(self, typed: set[str]) -> dict[str, tuple[str, str]]:
        """The free indices and their ranges. The `K` of `x_K` is a size."""
        ranges = {}
        for letter in sorted(filter(_LETTER.fullmatch, (self.survey.free - typed) | self.parameters)):
            if letter.isupper() and letter not in self.survey.ranges:
                self._size(letter, "it stands in a subscript")
            else:
                ranges[letter] = self._range(letter)
        return {index: ends for index, ends in ranges.items() if index not in self.sizes}

    def _hides(self, name: str) -> bool:
        return name in ("E", "gamma") and bool(self.survey.usages[name].arguments)

    def _is_given(self, name: str, usage: Usage) -> bool:
        is_operator = name in _OPERATORS and not (usage.layers or (usage.fonts["bold"] and name != "I"))
        if name == "p" and usage.arguments:
            is_operator = any(map(_is_outcome, self.survey.usages.values()))
        counts = name in self.survey.free | self.survey.summed and not _is_outcome(usage)
        is_index = counts and not usage.subscripts and not usage.fonts["bold"]
        return not (name in self.survey.defined or is_operator or is_index)

    def _type(self, name: str, usage: Usage) -> tuple[str, str, str]:
        """The key, the type, and why it may be wrong."""
        if _is_outcome(usage):
            return name, "outcome", "it only stands in probabilities"
        key, kind, doubt = self._shape(name, usage)
        if usage.roles["random"] and kind.startswith("real") and "->" not in kind:
            return key, f"random {kind}", "it stands in an expectation"
        return key, kind, doubt

    def _shape(self, name: str, usage: Usage) -> tuple[str, str, str]:
        parameter = _layer(usage)
        rank = _rank(usage)
        bold, capital = bool(usage.fonts["bold"]), name[0].isupper()
        if usage.primed or (usage.arguments and name in _FUNCTION_LETTERS and not rank):
            kind = "function" if usage.arguments == 1 else ", ".join(["real"] * usage.arguments) + " -> real"
            return self._key(name, parameter), kind, "it has an argument; this means any smooth function"
        if parameter in self.survey.ranges and _is_data_vector(usage):
            return name, f"real[{_extent(*self._range(parameter))}]", "a number for each example"
        if usage.stated:
            word, stated = usage.stated
            sizes = [self._size(size) if size else self._any_size() for size in stated]
            doubt = "" if all(stated) else "a size could not be read"
            return self._key(name, parameter), word + f"[{', '.join(sizes)}]" * bool(sizes), doubt
        if rank:
            doubt = "from its subscripts"
            index = mode(subscript[0] for subscript in usage.subscripts)
            if not (capital or parameter) and index.isalpha() and _is_numbered_vector(usage):
                return self._key(name, index), f"real[{self._any_size()}]", "a vector for each subscript"
            axes = [self._axis(usage, place, rank) for place in range(rank)]
        elif bold or usage.transposed:
            doubt = "it is bold" if bold else "it is transposed"
            axes = [self._any_size()] * (1 + capital)
        elif parameter and any(_layer(u) == parameter and _rank(u) == 2 for u in self.survey.usages.values()):
            doubt, axes = "it is numbered like a matrix", [self._any_size()] * (1 + capital)
        elif capital and usage.roles["matrix"] and not usage.roles["random"]:
            doubt, axes = "a capital in a product, trace or determinant", [self._any_size()] * 2
        else:
            return self._key(name, parameter), "real", "taken for a number"
        return self._key(name, parameter), f"real[{', '.join(axes)}]", doubt

    def _key(self, name: str, parameter: str) -> str:
        self.parameters.add(parameter)
        return f"{name}({parameter})" if parameter else name

    def _axis(self, usage: Usage, place: int, rank: int) -> str:
        """The range of the index that most often stands there."""
        written = Counter(subscript[place] for subscript in usage.subscripts if len(subscript) == rank)
        letters = [index for index, _ in written.most_common() if not index.isdecimal()]
        if ranged := [index for index in letters if index in self.survey.ranges]:
            first, last = self._range(ranged[0])
        elif letters:
            first, last = "1", next((self._size(i) for i in letters if i.isupper()), None) or self._any_size()
        else:
            first, last = "1", str(max(1, *map(int, written)))
        return _extent("0" if "0" in written else first, last)

    def _range(self, index: str) -> tuple[str, str]:
        if index in self.survey.ranges:
            first, last = self.survey.ranges[index].most_common(1)[0][0]
            return first, self._size(last)
        if index in self.parameters and index.upper() != index:
            return "1", self._size("L" if index == "ell" else index.upper(), f"taken for the last {index}")
        stated = next(self._stated_sizes(index), None)
        return "1", self._size(stated) if stated else self._any_size()

    def _stated_sizes(self, index: str) -> Iterator[str]:
        """Those of the axes that it stands on."""
        for usage in self.survey.usages.values():
            sizes = usage.stated[1] if usage.stated else ()
            for subscript in usage.subscripts:
                if len(subscript) == len(sizes):
                    yield from (size for own, size in zip(subscript, sizes, strict=True) if own == index)

    def _size(self, size: str, doubt: str = "") -> str:
        for name in _LETTER.findall(size):
            self.sizes[name] = self.sizes.get(name, doubt) and doubt
        return size

    def _any_size(self) -> str:
        """Where nothing says, the commonest size, so that the formulas are likely to fit."""
        limits = Counter(last for found in self.survey.ranges.values() for _, last in found.elements())
        if common := next((last for last, _ in limits.most_common() if _LETTER.fullmatch(last)), None):
            return self._size(common)
        taken = self.survey.indices | self.survey.usages.keys()
        return self._size(next(n for n in ("n", "m", "N", "dim") if n not in taken or n == "dim"), "a guess")


def _rank(usage: Usage) -> int:
    return max(multimode(map(len, usage.subscripts)), default=0)


def _is_data_vector(usage: Usage) -> bool:
    """Like `y^{(i)}`, which is bold only where it stands for all the examples."""
    is_number = not usage.subscripts and usage.stated in (None, ("real", ()))
    return is_number and 0 < usage.fonts["bold"] == usage.fonts.total() - usage.layers.total()


def _is_outcome(usage: Usage) -> bool:
    return 0 < usage.fonts.total() <= usage.roles["outcome"] and not (usage.subscripts or usage.stated)


def _is_numbered_vector(usage: Usage) -> bool:
    """Like `\\mathbf{x}_n`: always bold, always with one subscript, and sometimes transposed."""
    uses = {usage.fonts["bold"], usage.fonts.total(), len(usage.subscripts)}
    return usage.transposed and _rank(usage) == 1 and len(uses) == 1


def _is_entry(name: str, shown: dict[str, Usage]) -> bool:
    """Whether it only ever stands for entries of its capital letter's matrix, as `w_{ij}` does for W."""
    usage, matrix = shown[name], shown.get(name.upper())
    if not (name.islower() and matrix and (matrix.fonts["bold"] or matrix.stated)):
        return False
    return [len(subscript) for subscript in usage.subscripts] == [2] * usage.fonts.total()


def _layer(usage: Usage) -> str:
    """The letter in `W^{(l)}`. A family that is only ever numbered gets `l`."""
    letters = [layer for layer, _ in usage.layers.most_common() if layer.islower()]
    if 2 * usage.layers.total() < usage.fonts.total():
        return ""
    return letters[0] if letters else "l"


def _extent(first: str, last: str) -> str:
    return last if first == "1" else f"{first}..{last}"


def _entry(key: str, kind: str, doubt: str) -> str:
    line = f"  {key}: {kind}"
    return f"{line:<28}  # confirm: {doubt}" if doubt else line
