"""From how symbols are written to lines of YAML. What the notes do not state is marked to be confirmed.

Conventions only rank the types that a name may have: a bold capital is first tried as `real[?, ?]`.
The solver chooses among them, and finds the sizes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import mode, multimode
from textwrap import wrap

from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.solve import Candidate, Evidence, Formula, solve
from derivcheck.infer.survey import Survey, Usage
from derivcheck.sources.document import Declarations
from derivcheck.text import Text

_FUNCTION_LETTERS = ("f", "g", "h", "F", "sigma", "varsigma", "phi", "varphi", "psi")
_OPERATORS = ("E", "P", "I", "Var", "Cov", "delta", "N_cal")  # built in, where they are not written as data
_LETTER = re.compile(r"[^\W\d]\w*")
_ARRAYS = ("real", "real[?]", "real[?, ?]")  # by rank


def draft(survey: Survey, formulas: Iterable[Formula]) -> list[str]:
    return list(_Draft(survey).lines(formulas))


def _candidate(kind: str, doubt: str = "", params: str = "") -> Candidate:
    """What the notes state has no doubt."""
    return Candidate(kind, Evidence(doubt), params)


class _Draft:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.shown = shown = {name: usage for name, usage in survey.usages.items() if usage.displayed}
        self.spellings: dict[str, tuple[str, ...]] = {
            name.upper(): (name.upper(), name) for name in shown if _is_entry(name, shown)
        }
        for name in self.spellings:
            shown[name].subscripts += shown[name.lower()].subscripts
        given = [name for name in shown if self._is_given(name, shown[name]) and not _is_entry(name, shown)]
        names = (*given, *(name for name in survey.defined if name in shown))
        values = {name: list(self._candidates(name, shown[name])) for name in names}
        parameters = {candidate.params for options in values.values() for candidate in options}
        integers = self._integers(set(given), parameters)
        self.integers = tuple(integers)
        self.candidates = integers | {name: values[name] for name in values if name not in integers}
        # Fonts do not tell names apart, so the loss needs another name where L counts the layers.
        script = [name.removesuffix("_cal") for name in names if name.endswith("_cal")]
        taken = {*shown, *integers}
        self.spellings |= {f"{name}_cal": (f"\\mathcal{{{name}}}",) for name in script if name in taken}
        self.renamed = {f"{name}_cal": name for name in script if name not in taken}
        # The author's own `E(w)` needs another name, or it would be the expectation.
        self.spellings |= {f"{name}_own": (name,) for name in survey.defined if self._hides(name)}
        self.renamed |= {name: f"{name}_own" for name in survey.defined if self._hides(name)}

    def lines(self, formulas: Iterable[Formula]) -> Iterator[str]:
        latex = tuple((Text(name), tuple(map(Text, written))) for name, written in self.spellings.items())
        candidates = {self._name(name): options for name, options in self.candidates.items()}
        solution = solve(Scope().extended(Declarations(latex=latex)), map(self._named, formulas), candidates)
        defined = {self._name(name): name for name in self.survey.defined}
        starts = [name for name in defined if self.survey.lacks_start(defined[name])]
        # A name that the survey did not see is not declared, though the solver made up a type for it.
        lines = [each for each in solution.solved if each.name in candidates or each.type == "size"]
        lines = [each for each in lines if each.name not in defined or each.name in starts]
        mentioned = {
            name for each in lines for name in _LETTER.findall(f"{each.key} {each.type}"[len(each.name) :])
        }
        yield "let:"
        for each in sorted(lines, key=lambda each: (each.type != "size", each.name not in self.integers)):
            if each.name in starts:
                yield _entry(f"{each.name}_in", each.type, f"the first {each.name}, which is not given")
            elif each.name in candidates or each.name in mentioned:
                yield _entry(each.key, each.type, each.evidence.reason)
        if starts:
            yield "define:"
            yield from (_entry(f"{name}(0)", f"{name}_in", "") for name in starts)
        if self.spellings:
            yield "latex:"
            for name, (first, *others) in self.spellings.items():
                yield _entry(name, f"[{', '.join([first, *others])}]" if others else f"'{first}'", "")
        if defined:
            yield from (f"# {line}" for line in wrap(f"defined by displays: {', '.join(defined)}", 90))

    def _name(self, name: str) -> str:
        return self.renamed.get(name, name)

    def _named(self, formula: Formula) -> Formula:
        """A defined name comes last, so that it is the one to take the shape of the other side."""
        written = (
            name.upper() if _is_entry(name, self.shown) else name
            for name in formula.names
            if name in self.shown
        )
        names = dict.fromkeys(name for name in (*formula.names, *written) if name in self.candidates)
        ordered = sorted(names, key=lambda name: name in self.survey.defined)
        return replace(formula, names=(*self.integers, *map(self._name, ordered)))

    def _integers(self, given: set[str], parameters: set[str]) -> dict[str, list[Candidate]]:
        """The free indices, and the sizes that have a letter."""
        letters = sorted(filter(_LETTER.fullmatch, (self.survey.free - given) | parameters))
        integers = {letter: [self._index(letter, letter in parameters)] for letter in letters}
        for letter in letters:
            kind = integers[letter][0].type
            ends = _LETTER.findall(kind) if ".." in kind else ()
            integers |= {
                end: [_candidate("size", f"taken for the last {letter}")]
                for end in ends
                if end not in letters
            }
        integers |= {size: [_candidate("size")] for size in self._written_sizes() if size not in parameters}
        return integers

    def _written_sizes(self) -> list[str]:
        """The letters that end a sum, or stand in `\\mathbb{R}^{m \\times n}`."""
        ends = [last for ranges in self.survey.ranges.values() for _, last in ranges]
        ends += [size for usage in self.shown.values() if usage.stated for size in usage.stated[1]]
        return [name for end in ends for name in _LETTER.findall(end)]

    def _index(self, letter: str, is_parameter: bool) -> Candidate:
        """The `K` of `x_K` is a size."""
        if letter in self.survey.ranges:
            return _candidate("..".join(self.survey.ranges[letter].most_common(1)[0][0]))
        if letter.isupper():
            return _candidate("size", "it stands in a subscript")
        last = ("L" if letter == "ell" else letter.upper()) if is_parameter else "?"
        return _candidate(f"1..{last}", "no sum gives its range")

    def _hides(self, name: str) -> bool:
        return name in ("E", "gamma") and bool(self.survey.usages[name].arguments)

    def _is_given(self, name: str, usage: Usage) -> bool:
        is_operator = name in _OPERATORS and not (usage.layers or (usage.fonts["bold"] and name != "I"))
        if name == "p" and usage.arguments:
            is_operator = any(map(_is_outcome, self.survey.usages.values()))
        counts = name in self.survey.free | self.survey.summed and not _is_outcome(usage)
        is_index = counts and not usage.subscripts and not usage.fonts["bold"]
        return not (name in self.survey.defined or is_operator or is_index)

    def _candidates(self, name: str, usage: Usage) -> Iterator[Candidate]:
        if _is_outcome(usage):
            yield _candidate("outcome", "it only stands in probabilities")
            return
        for each in self._by_convention(name, usage):
            if usage.roles["random"] and each.type.startswith("real") and "->" not in each.type:
                each = _candidate(f"random {each.type}", "it stands in an expectation", each.params)
            yield each

    def _by_convention(self, name: str, usage: Usage) -> Iterator[Candidate]:
        parameter, rank = _layer(usage), _rank(usage)
        is_called = (
            usage.arguments and not rank and (name in _FUNCTION_LETTERS or name in self.survey.defined)
        )
        if usage.primed or is_called:
            doubt = "it has an argument; this means any smooth function"
            for kind in _ARRAYS:
                inputs = ", ".join([kind] * usage.arguments)
                yield _candidate("function" if inputs == "real" else f"{inputs} -> real", doubt, parameter)
            if name not in self.survey.defined:
                return
        if parameter in self.survey.ranges and _is_data_vector(usage):
            yield _candidate("real[?]", "a number for each example")
        elif usage.stated:
            word, sizes = usage.stated
            kind = word + f"[{', '.join(size or '?' for size in sizes)}]" * bool(sizes)
            yield _candidate(kind, "" if all(sizes) else "a size could not be read", parameter)
        elif rank:
            index = mode(subscript[0] for subscript in usage.subscripts)
            if not (name[0].isupper() or parameter) and index.isalpha() and _is_numbered_vector(usage):
                yield _candidate("real[?]", "a vector for each subscript", index)
            else:
                yield _candidate(f"real[{', '.join('?' * rank)}]", "from its subscripts", parameter)
        else:
            likely, doubt = self._likely_rank(name, usage)
            yield _candidate(_ARRAYS[likely], doubt, parameter)
            others = (kind for kind in _ARRAYS if kind != _ARRAYS[likely])
            yield from (_candidate(kind, "the shapes fit only so", parameter) for kind in others)

    def _likely_rank(self, name: str, usage: Usage) -> tuple[int, str]:
        capital, parameter = name[0].isupper(), _layer(usage)
        if usage.fonts["bold"] or usage.transposed:
            return 1 + capital, "it is bold" if usage.fonts["bold"] else "it is transposed"
        if parameter and any(_layer(u) == parameter and _rank(u) == 2 for u in self.survey.usages.values()):
            return 1 + capital, "it is numbered like a matrix"
        if capital and usage.roles["matrix"] and not usage.roles["random"]:
            return 2, "a capital in a product, trace or determinant"
        return 0, "taken for a number"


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


def _entry(key: str, kind: str, doubt: str) -> str:
    line = f"  {key}: {kind}"
    return f"{line:<28}  # confirm: {doubt}" if doubt else line
