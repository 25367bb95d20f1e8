r"""What an author does with each letter throughout the notes, which tells indices from labels.

After `\sum_{c=1}^C`, the `c` of `\pi_c` is an index. The `w` of `S_w` is a label, since nothing counts by it.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import dropwhile, pairwise

from derivcheck.elaborate.latex.names import aliases
from derivcheck.elaborate.latex.rules.derivatives import is_differential
from derivcheck.elaborate.scope import Scope
from derivcheck.infer.names.macros import Macros, is_unknown
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.cells import bracketed
from derivcheck.syntax.latex.letters import index_name, stem
from derivcheck.syntax.latex.parser import NORM
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, everything_in, has, spelled, split, split_at

_SCOPE = Scope()
_USUAL_INDICES = frozenset(("i", "j", "k", "l", "m", "n", "t", "ell"))
_LAYER = re.compile(r"(l|L|\\ell)([+-]\d)?")
_SHIFTED = re.compile(r"([a-zA-Z]|\\[a-z]+)[+-]\d")
_LONGEST_RUN = 24
_ALPHABETS = ("abc", "uvwxyz", "pqr")  # neighbours, of which products are made
_TRANSPOSES = ("T", r"\top", "-T", r"-\top")
_WEIGHTS = ("w", "beta", "theta")
_REGRESSIONS = (("x", "beta"), ("x", "theta"), ("beta", "x"))
_USUAL_WORDS = ("net", "out", "err", "loss", "cost")
_SIBLINGS = {"i": "fo", "k": "qv", "t": "wb"}  # gates, attention, and scatter matrices
_POWERS = symbols.commands("alpha beta gamma eta lambda rho") | set("ceprq")  # factors of decay
_OF_LAYERS = ("a", "b", "h", "o", "w", "z", r"\delta")
_SCORES = ("p", "q", "f", "s", "z", "o", "a", "w", "y_hat")
_CLASS_TEST = re.compile(r"[ijkc](=|\\neq?)y|y(_.|\^\(.\))?(=|\\neq?)[ijkc](?![a-z_^])|\\delta_[ijkc],?y")
_OTHER_CLASS = re.compile(r"[(\[][yYt](?:_.|\^\(.\))?=([-2-9cCijkK])")
REDUCTIONS = (r"\sum", r"\prod")


def is_builtin(word: str) -> bool:
    """Single letters, Greek ones too, are as often the author's own."""
    return (
        len(word) > 1
        and f"\\{word}" not in symbols.GREEK
        and (word in symbols.RECIPROCALS or any(map(_SCOPE.kind, aliases(word))))
    )


def summed(operator: Piece) -> list[Piece]:
    r"""The indices of `\sum_{i, j=1}` or `\sum_{1 \le i \le n}`."""
    lower = operator.script("_")
    parts = split(lower.content, lambda piece: piece.symbol in symbols.RELATIONS | {":"}) if lower else [()]
    chosen = [piece for part in parts[1:-1] for piece in part] if spelled(parts[0]).isdecimal() else parts[0]
    return tested(operator) or [piece for piece in chosen if piece.is_letter]


def tested(operator: Piece) -> list[Piece]:
    r"""The index of `\sum_{y_i = 1}`, whose subscript is only a condition."""
    lower = operator.script("_")
    if lower is None or operator.script("^") or not has(lower.content, symbols.RELATIONS):
        return []
    inner = () if has(lower.content, (":", r"\mid")) else everything_in(lower.content[0].scripts)
    return [piece for piece in inner if piece.is_letter][:1]


def run_at(row: Pieces, at: int) -> Pieces:
    """The plain letters that touch from here on. Only the last may have scripts."""
    end = at
    for piece in row[at : at + _LONGEST_RUN]:
        is_plain = piece.symbol.isalpha() and piece.symbol.isascii() and not piece.accents
        joins = end == at or piece.gap == Gap.NONE and not row[end - 1].scripts and piece.font == row[at].font
        if not (is_plain and joins):
            break
        end += 1
    return row[at:end]


def is_argument(fence: Piece) -> bool:
    """Whether a product would have no need of these brackets."""
    content = fence.content
    is_single = len(content) == 1 and content[0].is_letter and not fence.scripts
    return is_single or has(content, (",", ";", r"\mid")) or spelled(content).isdecimal()


def letters(run: Pieces) -> str:
    return "".join(piece.text for piece in run)


class Habits:
    def __init__(self) -> None:
        self.counted: set[str] = set()  # a sum has limits for it, or it is shifted, as in `x_{b-1}`
        self.limits: set[str] = set()
        self.sizes: dict[str, str] = {}  # a second letter for a limit, and the first
        self.totals: set[tuple[str, str]] = set()  # as `S` and `N`, where no other `S_{N+1}` makes a sequence
        self.placed: set[str] = set()  # it stands where indices do
        self.steps: set[str] = set()  # of a recursion, as the `t` of `h_{t-1}`
        self.ranges: Counter[str] = Counter()  # summed over in any way
        self.alone: Counter[str] = Counter()  # written as a value, and touching no other letter
        self.means: dict[str, Pieces] = {}  # an index, and the `N` of the `1/N` before its sum
        self.subscripts: set[str] = set()
        self.called: set[str] = set()  # before brackets that a product would not need
        self.arrays: set[str] = set()  # bold, transposed or inverted
        self.bracketed: defaultdict[str, set[Piece]] = defaultdict(set)  # the letters in its `^{(a)}`
        self.powers: defaultdict[str, set[str]] = defaultdict(set)
        self.raised: set[str] = set()  # numbered by a superscript without brackets, as in `W^l`
        self.has_moments = False
        self._compares_class = False
        self._t_transposes = False  # as in `X^t X`
        self.layers: set[str] = set()  # as the `k` of `w^{k+1}_{ij}`
        self.heads: set[str] = set()  # alone on the left of an equation
        self.iterations: set[str] = set()  # as the `t` of `w^{t+1} = …`
        self.has_errors = False  # a `delta` with two subscripts is a gradient, and not Kronecker's
        self.has_differentials = False  # as in `d(XY)`
        # Subscripts of small letters: as the `h` of `v_{ih}`, and of `b_h`.
        self._paired: set[str] = set()
        self._single: set[str] = set()
        self._words = set(_USUAL_WORDS)  # and those that some formula sets as text
        self._with_minus: set[str] = set()  # as in `P^-`
        self.operands: set[str] = set()  # written as a value, and not only named, as in "the unit $h$"
        self.by_rows: Counter[str] = Counter()  # written as in `X^T X` and `X w`, less as in `X X^T`
        self.lowers: defaultdict[str, set[str]] = defaultdict(set)
        self.defined: set[str] = set()  # as the `H` of `H(x) = …`
        self.classes: set[str] = set()  # other than 0 and 1, as the `k` of `p(y = k | x)`
        self.macros = Macros()
        self.primes_transpose = False  # as in `X'X`

    def is_index(self, piece: Piece) -> bool:
        name, whole = stem(piece), index_name(piece)
        if not piece.is_letter or piece.font not in ("", "italic") or piece.accents:
            return False
        if name in _USUAL_INDICES or name in self.counted or name in self.limits or name in self.placed:
            return True
        if piece.scripts:  # like `s'_2`, beside a sum over `s_1`
            return any(each in self.ranges for each in (whole, whole.replace("_prime", ""), f"{name}_1"))
        if name in self._paired and name in self._single and name not in self.operands:
            return True
        return name in self.ranges and self.alone[name] <= self.ranges[name]

    @cached_property
    def depth(self) -> str:
        """The letter of the last layer: the `N` of `z^{[N]}`, beside `z^{[l]}`."""
        uppers = [{piece.symbol for piece in each} for each in self.bracketed.values()]
        last = {letter for each in uppers if "l" in each for letter in each if letter in ("L", "N", "K", "M")}
        return last.pop() if len(last) == 1 else "L"

    def is_macro_name(self, piece: Piece) -> bool:
        return self.macros.is_name(piece) and not is_builtin(stem(piece))

    def is_family(self, piece: Piece) -> bool:
        """A function that is only ever written `f_a` is none, even if `a` counts elsewhere."""
        lowers = self.lowers[stem(piece)]
        is_single = len(lowers) == 1 and all(re.fullmatch("[a-h]", each) for each in lowers)
        return not (is_single and stem(piece) in self.called)

    def is_like_labels(self, piece: Piece, lower: Pieces) -> bool:
        """Beside `W_f` and `W_o`, the `i` of `W_i` names a gate, as the `k` of `W_k` does the keys."""
        if not lower or lower[-1].symbol not in _SIBLINGS:
            return False
        start, own = spelled(lower[:-1]), lower[-1].symbol
        return {start + each for each in _SIBLINGS[own]} <= self.lowers[stem(piece)]

    def is_sample_size(self, piece: Piece) -> bool:
        r"""The `n` of `\bar x_n`, in notes that have that mean for no other count."""
        lowers = self.lowers[stem(piece)]
        is_mean = stem(piece).endswith("_bar") and len(lowers) == 1
        return is_mean and lowers <= self.limits.intersection("nN").difference(self.ranges)

    def transposed_mark(self, piece: Piece, upper: Pieces) -> Pieces:
        """The star of `w^{*T}`. The minus of `P^{-T}` is a mark only in notes that have a `P^-`."""
        mark = spelled(upper[:1])
        is_mark = mark in ("*", r"\star", "+") or mark == "-" and stem(piece) in self._with_minus
        return upper[:1] if is_mark and spelled(upper[1:]) in ("T", r"\top") else ()

    def is_raised(self, piece: Piece, upper: Pieces) -> bool:
        """Whether a superscript without brackets may number it."""
        is_iterate = piece.symbol not in _POWERS and not piece.symbol.isupper()
        is_iterate &= spelled(upper[:1]) in self.iterations
        is_iterate |= piece.symbol in _OF_LAYERS and spelled(upper[:1]) in self.layers
        is_target = spelled(upper).isalpha() and piece.symbol == "y" and "y_hat" in self.raised
        return stem(piece) in self.raised or is_iterate or is_target

    def is_class(self, piece: Piece, lower: Pieces) -> bool:
        """Beside `p_j`, the subscript of `p_y` or `p_{y_i}` is the index of the right class.

        Notes that never compare `y` with an index let any `k` stand for it, so there it stays a label.
        """
        is_label = len(lower) == 1 and lower[0].symbol == "y" and not (lower[0].font or lower[0].accents)
        is_label &= self._compares_class and stem(piece) in _SCORES
        return is_label and not self.lowers[stem(piece)].isdisjoint("ijkc")

    def is_transpose(self, upper: Pieces) -> bool:
        is_unused = not self.alone["t"] and "t" not in self.subscripts | self.counted | self.iterations
        if self._t_transposes and "t" not in self.iterations:  # `P^t P = P^{t+1}` has powers
            is_unused |= all(each.isdisjoint(("t+1", "t-1")) for each in self.powers.values())
        return spelled(upper) in _TRANSPOSES or spelled(upper) == "t" and is_unused

    def is_word(self, run: Pieces, stands_apart: bool) -> bool:
        """Whether touching letters are one name, like `RSS`, rather than a product, like `ABC`."""
        word = letters(run)
        if word.lower() in self._words:
            return True
        strangers = sum(not self.alone[letter] for letter in word)
        if (
            len(word) < 2
            or run[0].font == "bold"
            or any(set(word.lower()) <= set(each) for each in _ALPHABETS)
        ):
            return False
        if word.isupper() and any(spelled(each.content) in (*_TRANSPOSES, "-1") for each in run[-1].scripts):
            return False
        if len(word) == 2:
            return word[0] == "d" and not self.alone["d"] or stands_apart and strangers == 2
        is_spoken = word[1:].islower() and bool(re.search("[aeiou]", word[1:]))
        return 2 * strangers >= len(word) or is_spoken and (len(word) > 3 or stands_apart or strangers > 0)

    def take(self, row: Pieces) -> None:
        self.macros.take(row)
        self._words.update(stem(each).lower() for each in row if each.kind == "word" and stem(each)[2:])
        self.operands.update(stem(piece) for piece in row if row[1:] or piece.scripts)
        at = 0
        while at < len(row):
            run = run_at(row, at) or row[at : at + 1]
            self.operands.update([letters(run)] * bool(run[1:]))
            if len(run) == 1 and (run[0].symbol != "d" or not _is_differential(row, at)):
                self.alone[stem(run[0])] += 1
            after = row[at + len(run) : at + len(run) + 1]
            is_pair = len(run) == 2 and run[0].symbol != "d" and not is_builtin(letters(run))
            if is_pair and len(row) > 2 and not (after and after[0].is_fence("()")):
                self.alone.update(letters(run))
            if run[-1].is_letter or is_unknown(run[-1]):
                self._letter(run[-1], after)
            self._piece(run[-1])
            at += len(run)
        for fraction, operator in pairwise(row):
            is_mean = fraction.symbol == r"\frac" and operator.symbol == r"\sum" and not operator.script("^")
            if (
                is_mean
                and spelled(fraction.content) == "1"
                and spelled(fraction.parts[1]) in ("N", "n", "M", "m")
            ):
                self.limits.add(spelled(fraction.parts[1]))
                self.means.update(dict.fromkeys(map(index_name, summed(operator)), fraction.parts[1]))
        self._take_ends(row)
        for before, piece in pairwise(each for each in row if each.symbol != r"\cdot"):
            self.by_rows.update(_orientation(before, piece))
            is_repeated = before.is_letter and piece.symbol == before.symbol and not piece.script("'")
            is_marked = any(spelled(each.content) == "t" and each.text == "^" for each in before.scripts)
            self._t_transposes |= is_marked and is_repeated and piece.symbol.isupper() and not piece.scripts
            is_capital = before.symbol.isupper() and piece.is_letter and piece.font == before.font
            is_regression = (stem(before).lower(), stem(piece).lower()) in _REGRESSIONS
            self.primes_transpose |= bool(before.script("'")) and (
                is_repeated or is_regression or is_capital and before.font == "bold"
            )
            self.has_differentials |= is_differential(before, piece)
            self.has_moments |= stem(before) == "E" and piece.is_fence("[]") or stem(before) in ("Var", "Cov")

    def _take_ends(self, row: Pieces) -> None:
        r"""The `n` of `x_1, \dots, x_n`, and both sizes of a matrix that goes from `w_{11}` to `w_{mn}`."""
        for piece in everything_in(list(dropwhile(lambda piece: piece.symbol not in symbols.ALL_DOTS, row))):
            lower = piece.script("_") if piece.is_letter else None
            cells = [each for each in lower.content if each.symbol != ","] if lower else []
            is_plain = len(cells) < 3 and all(each.symbol.isalnum() and not each.scripts for each in cells)
            if cells and is_plain and any(each[:1].isdecimal() for each in self.lowers[stem(piece)]):
                letters = {each.symbol for each in cells if each.is_letter}
                self.limits.update(letters - _USUAL_INDICES.difference("mn") - self.ranges.keys())

    def take_head(self, row: Pieces) -> None:
        """The left side of an equation."""
        self.heads.update(map(stem, row) if len(row) == 1 else ())
        upper = row[0].script("^") if len(row) == 1 and row[0].is_letter else None
        if upper and _SHIFTED.fullmatch(spelled(upper.content)) and row[0].symbol not in _POWERS:
            self.raised.add(stem(row[0]))
            self.iterations.add(stem(upper.content[0]))
        if len(row) == 2 and row[0].is_letter and not row[0].scripts and row[1].is_fence("()"):
            self.defined.update([stem(row[0])] * is_argument(row[1]))

    def take_total(self, head: Pieces, body: Pieces) -> None:
        r"""The two sides of an equation, which may be `S_N = \sum_{i=1}^N …`."""
        is_slope = bool(body) and body[0].symbol == r"\frac" and has(body[0].content[:1], [r"\partial"])
        lower = head[0].script("_") if len(head) == 1 else None
        if is_slope and lower and stem(head[0]) == "delta" and not head[0].script("^"):
            self.has_errors |= sum(piece.is_letter for piece in lower.content) == 2
        upper = body[0].script("^") if body and body[0].symbol in REDUCTIONS else None
        limit = spelled(lower.content) if lower and upper and lower.content == upper.content else ""
        if limit.isupper() and [each for each in self.lowers[stem(head[0])] if limit in each] == [limit]:
            self.totals.add((stem(head[0]), limit))

    def take_count(self, formula: Sequence[Piece]) -> None:
        r"""In `\sum x_i = n \bar x`, the sum has `n` terms."""
        sums = [each for each in formula if each.symbol == r"\sum"]
        counts = {each.symbol: each for each in formula if each.symbol in ("n", "N") and not each.scripts}
        is_open = all(not each.script("^") and spelled(summed(each)) in ("", "i") for each in sums)
        has_ones = any(
            each.symbol == "1" and each.font and each.script("^") for each in everything_in(formula)
        )
        if has_ones:  # as in `\frac1n \mathbf 1 \mathbf 1^T`
            below = (each.parts[1] for each in everything_in(formula) if each.symbol == r"\frac")
            self.limits.update({*map(spelled, below)} & {"n", "N", "m"})
        if sums and is_open and len(counts) == 1 and not {*counts} & (self.arrays | self.subscripts):
            self.limits.update(counts)
            self.means.setdefault("i", tuple(counts.values()))

    def take_text(self, text: str) -> None:
        """The source of a formula."""
        self.macros.take_text(text)
        plain = re.sub(r"[\s{}]", "", text)
        self._compares_class |= bool(_CLASS_TEST.search(plain))
        self.classes.update(_OTHER_CLASS.findall(plain))

    def take_powers(self, row: Pieces) -> None:
        for piece in everything_in(row):
            upper = piece.script("^")
            self.powers[stem(piece)].add(spelled(upper.content) if upper else "1")

    def _letter(self, piece: Piece, after: Pieces) -> None:
        name, lower = stem(piece), piece.script("_")
        uppers = [script for script in piece.scripts if script.text == "^"]
        self._with_minus.update(name for each in uppers if spelled(each.content) == "-")
        self.subscripts.update(map(stem, lower.content) if lower else ())
        if lower and not piece.font and name.islower() and all(each.is_letter for each in lower.content):
            cells = list(map(stem, lower.content))
            self._single.update(cells if len(cells) == 1 else ())
            self._paired.update(cells if len(cells) == 2 and not set("ijk").isdisjoint(cells) else ())
        self.lowers[name].update([spelled(lower.content)] if lower else ())

        self.bracketed[name].update(one[0] for one in map(bracketed, uppers) if one and len(one) == 1)
        if piece.font == "bold" or any(spelled(each.content) in (*_TRANSPOSES, "t", "-1") for each in uppers):
            self.arrays.add(name)
        if piece.script("'") and after and after[0].symbol == piece.symbol:
            self.arrays.add(name)
        if after and after[0].is_fence("()") and is_argument(after[0]):
            self.called.add(name)

    def _piece(self, piece: Piece) -> None:
        if piece.symbol in REDUCTIONS:
            self._limits(piece)
            return
        for left, right in pairwise(piece.content if piece.is_fence(NORM) else ()):
            if left.symbol.isupper() and right.is_letter and not left.scripts:  # as in `\|X w - y\|`
                self.arrays.add(stem(left))
        for part in () if piece.kind == "word" else piece.parts:
            self.take(part)
        if piece.symbol in (r"\partial", r"\nabla") and (lower := piece.script("_")):
            for variable in lower.content:
                self._piece(variable)
        for script in piece.scripts if piece.is_letter or is_unknown(piece) else ():
            inner = bracketed(script)
            for cell in split_at(inner or script.content, ","):
                if (inner or script.text == "_") and _SHIFTED.fullmatch(spelled(cell)):
                    self.counted.add(stem(cell[0]))
                    self.steps.update({stem(cell[0])} & {"t", "k"})
            upper = spelled(inner or script.content) if script.text == "^" and piece.script("_") else ""
            if piece.symbol in _OF_LAYERS and _SHIFTED.fullmatch(upper) and upper[0] in "km":
                self.layers.add(upper[0])
            if script.text == "^" and not inner and _is_numbered(piece, spelled(script.content)):
                self.raised.add(stem(piece))
            elif script.text == "^" and piece.symbol == "e" and not piece.script("_"):
                self.take(script.content)
        if piece.symbol == r"\frac" and spelled(piece.content[:1]) == r"\partial":
            self.raised.update(self._differentiated(piece))

    def _differentiated(self, fraction: Piece) -> Iterator[str]:
        r"""The `E` of `\partial E^p`: a power would stand in brackets."""
        for part in fraction.parts:
            upper = part[1].script("^") if len(part) == 2 and part[1].symbol != "e" else None
            if upper and len(upper.content) == 1 and upper.content[0].symbol.islower():
                yield from [stem(part[1])] * (part[1].symbol != "x" or upper.content[0].symbol in "ij")
            elif upper and part[1].symbol in _OF_LAYERS and spelled(upper.content).isdecimal():
                # Nobody differentiates once by the square of a weight.
                yield from [stem(part[1])] * (part is fraction.parts[1] and not fraction.content[0].scripts)

    def _limits(self, operator: Piece) -> None:
        self.ranges.update(map(index_name, summed(operator)))
        if upper := operator.script("^"):
            self.counted.update(stem(piece) for piece in summed(operator))
            self.limits.update(
                stem(piece) for piece in upper.content if piece.is_letter and not piece.scripts
            )


def _orientation(left: Piece, right: Piece) -> dict[str, int]:
    first, second = (any(spelled(s.content) in _TRANSPOSES for s in each.scripts) for each in (left, right))
    if left.symbol == right.symbol:
        return {stem(left): first - second}
    if stem(right) in _WEIGHTS and not (first or second):
        return {stem(left): 1}
    if stem(left) in (*_WEIGHTS, "W") and (first or stem(left) == "W"):
        return {stem(right): 1 if second else -1}
    return {}


def _is_differential(row: Pieces, at: int) -> bool:
    after = row[at + 1] if at + 1 < len(row) else None
    is_marked = len(row) == 1 or after is not None and after.is_letter or is_differential(row[at], after)
    return is_marked and not row[at].script("_")


def _is_numbered(piece: Piece, upper: str) -> bool:
    if piece.symbol == "e" or upper in ("T", "-1"):
        return False
    is_first = upper in ("0", "1") and bool(piece.script("_") or piece.symbol.isupper())
    if _LAYER.fullmatch(upper) or is_first or upper == "1" and piece.symbol in _OF_LAYERS:
        return piece.symbol not in (r"\gamma", r"\lambda", "R")

    is_example = upper in ("i", "j", "n") and (
        piece.font == "bold" or upper == "i" and stem(piece) in ("y", "y_hat")
    )
    return bool(is_example or upper == "i" and piece.symbol == "x" and piece.script("_"))


def holds(pieces: Pieces, names: Collection[str]) -> bool:
    return any(stem(piece) in names or index_name(piece) in names for piece in everything_in(pieces))
