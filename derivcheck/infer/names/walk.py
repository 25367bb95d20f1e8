r"""Finds each place where a formula writes a name, and what that place shows about it.

In `\sum_{i=1}^N w^\top x_i`, `i` is an index, `N` a limit, `w` is transposed, and `x_i` follows a transpose.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derivcheck.elaborate.latex.rules import directions
from derivcheck.elaborate.latex.rules.derivatives import is_differential, starts
from derivcheck.elaborate.latex.rules.distributions import law_at
from derivcheck.infer.names.habits import (
    REDUCTIONS,
    Habits,
    holds,
    is_builtin,
    letters,
    run_at,
    summed,
    tested,
)
from derivcheck.infer.names.mentions import (
    FUNCTION_LETTERS,
    LIKELIHOODS,
    OF_MATRICES,
    USUAL_MATRICES,
    Cue,
    Mention,
    Range,
    Role,
)
from derivcheck.infer.names.neighbours import Factor, compare
from derivcheck.infer.names.scripts import Scripts, Sorter
from derivcheck.infer.probability.outcomes import is_usual_parameter
from derivcheck.syntax.latex import membership, symbols
from derivcheck.syntax.latex.cells import listed_conditions, unpaired
from derivcheck.syntax.latex.data_sums import with_data_indexed
from derivcheck.syntax.latex.letters import index_name, root_label, stem
from derivcheck.syntax.latex.nodes import Fence, Integral, Script, Symbol
from derivcheck.syntax.latex.optima import COMMANDS
from derivcheck.syntax.latex.parser import NORM
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, has, spelled, split, split_at
from derivcheck.syntax.variation import CONSTANTS
from derivcheck.terms.distributions import Law

_BRACKETS = ("()", "[]", r"\{\}")
_BREAKS = symbols.SIGNS | symbols.RELATIONS | {",", ";", "&", r"\\", r"\mid"}
_SEPARATORS = (",", ";", r"\mid", r"\|")


_MOMENTS = ("E", "Var", "var", "Cov", "cov")
_PROBABILITIES = ("p", "P", "Pr", "Prob", "prob")

_OPERATORS = ("arg", "argmin", "argmax", "sup", "inf", "lim", *CONSTANTS)
_WHOLE = {"binary": "binary", "integer": "natural", "count": "natural"}
_ONE = Symbol("1", 0, 0)
_MARKS = (r"\partial", "d", r"\delta", r"\vartheta")


@dataclass(frozen=True)
class _Around:
    bound: frozenset[str] = frozenset()
    roles: frozenset[Role] = frozenset()

    def adding(self, *roles: Role) -> _Around:
        return replace(self, roles=self.roles.union(roles))


class Mentions:
    """Those of one side of a relation, in the order of writing."""

    def __init__(self, habits: Habits, row: Pieces) -> None:
        self.habits = habits
        self.found: list[Mention] = []
        self.ranges: list[Range] = []
        self._side = row
        if only := self._single(row, _Around()):
            only.roles.add(Role.HEAD)
            if only.call and only.head[-1].script("'"):
                Factor([only, *only.inner]).show(Cue.NUMBER)

    def _single(self, row: Pieces, around: _Around) -> Mention | None:
        """Takes in the row. If it is one name, that is the result."""
        terms = self._terms(row, around)
        is_single = len(terms) == 1 and len(terms[0]) == 1 and len(terms[0][0].names) == 1
        return terms[0][0].names[0] if is_single and not row[0].is_fence(*_BRACKETS) else None

    def _lone(self, row: Pieces, around: _Around) -> Factor:
        terms = self._terms(row, around)
        return Factor([each for term in terms if len(term) == 1 for each in term[0].names])

    def _terms(self, row: Pieces, around: _Around) -> list[list[Factor]]:
        terms: list[list[Factor]] = [[]]
        row = with_data_indexed(row)
        at, reach = 0, around
        while at < len(row):
            piece = row[at]
            if piece.symbol in _BREAKS:
                terms.append([])
                reach, at = replace(around, bound=reach.bound), at + 1
            elif piece.symbol in REDUCTIONS or stem(piece) in ("max", "min") and piece.script("_"):
                reach, at = self._reduction(piece, reach), at + 1
            elif piece.symbol in COMMANDS:
                lower = piece.script("_")
                for cell in split_at(split_at(lower.content if lower else (), r"\in")[0], ","):
                    self._variable(cell, reach)
                at += 1
            elif piece.symbol in (r"\cdot", r"\times"):
                at += 1
            else:
                is_open = _is_moment(piece) and not (row[at + 1 :] and row[at + 1].is_fence(*_BRACKETS))
                is_operand = at > 0 and starts(row[at - 1])
                follows_odot = at > 0 and row[at - 1].symbol == r"\odot"
                follows_sum = at > 0 and row[at - 1].symbol == r"\sum" and not row[at - 1].scripts
                factor, at = self._factor(row, at, reach)
                for each in factor.names if follows_sum else ():
                    each.roles.add(Role.TOTALLED)
                is_last = at == len(row) or row[at].symbol in _BREAKS | {r"\odot"}
                if is_operand and piece.kind != "fence" and is_last:
                    for each in factor.names:
                        each.roles.add(Role.DIFFERENTIATED)
                for each in factor.names if is_operand else ():
                    each.cues -= {Cue.TRANSPOSED} if each.call else set()  # the gradient is transposed
                if piece.symbol == r"\odot" and terms[-1]:
                    Factor([n for n in terms[-1][-1].names if Role.DIFFERENTIATED not in n.roles]).show(
                        Cue.ENTRYWISE
                    )
                elif follows_odot:
                    factor.show(Cue.ENTRYWISE)
                terms[-1].append(factor)
                reach = reach.adding(Role.AVERAGED) if is_open else reach
        compare(terms)
        return terms

    def _reduction(self, operator: Piece, around: _Around) -> _Around:
        lower, upper = operator.script("_"), operator.script("^")
        indices = summed(operator)
        if operator.symbol not in REDUCTIONS and not all(map(self.habits.is_index, indices)):
            self._terms(lower.content if lower else (), around)
            return around
        inside = replace(around, bound=around.bound.union(filter(None, map(index_name, indices))))
        for index in indices:
            self._index(index, inside, Role.SUMMED)
        own, *conditions = split_at(lower.content if lower else (), ":", r"\mid")
        if lower and (tested(operator) or self._member_entry(own)):
            own, conditions = (), [lower.content]
        parts = split(own, lambda piece: piece.symbol in symbols.RELATIONS)
        for condition in conditions:
            self.take_condition(condition, inside)
        first = parts[1] if parts[1:] else ()
        last = upper.content if upper else ()
        if not upper and has(first, [symbols.DOTS]):
            first, last = split_at(first, ",", symbols.DOTS)[0], split_at(first, ",", symbols.DOTS)[-1]
        elif not upper and len(parts) == 3 and not has(own, ["<"]):
            first, last = parts[0], parts[2]
        elif not upper and has(own, [r"\in"]) and _is_set(first):
            first, last = (_ONE,), first
        for piece in (piece for part in parts for piece in part if piece.is_letter):
            if piece not in indices and piece not in last:
                self._index(piece, inside)
        if last:
            self._terms(last, _Around(around.bound, frozenset([Role.LIMIT])))
            last = tuple(piece.but(text=self.habits.sizes.get(piece.text)) for piece in last)
            self.ranges += [Range(index_name(index), first, last) for index in indices]
        return inside

    def take_condition(self, row: Pieces, around: _Around | None = None) -> None:
        r"""The set of `i \in U` and the end of `i = 1, \dots, n` are limits of the index."""
        around, row = around or _Around(), tuple(piece for piece in row if piece.symbol != r"\forall")
        indices: list[Piece] = []  # those that share the next range, as in `i, j = 1, \dots, n`
        for item in (each for listed in listed_conditions(row) for each in unpaired(listed)):
            index, ends = membership.index_of(item[:1]), _ends(item)
            indices += [index] if index and self.habits.is_index(index) else []
            if entry := self._member_entry(item):
                self._terms((entry,), around)
            elif ends and index in indices:
                self._terms(item[:1], around)
                for end in ends:
                    self._terms(end, _Around(around.bound, frozenset([Role.LIMIT])))
                self.ranges += [Range(index_name(each), *ends) for each in indices]
            else:
                self._terms(item, around)
            indices = [] if item[1:] else indices

    def _member_entry(self, row: Pieces) -> Piece | None:
        r"""The entry that stands for `i \in C_k`, where the subscript of the set is an index."""
        index = membership.index_of(row[:1]) if len(row) == 3 and row[1].symbol == r"\in" else None
        lower = row[2].script("_") if index and self.habits.is_index(index) else None
        is_family = lower and all(
            self.habits.is_index(piece) for piece in lower.content if piece.symbol != ","
        )
        return membership.entry(row[2:], index) if index and is_family else None

    def _index(self, piece: Piece, around: _Around, *roles: Role) -> None:
        sorter = Sorter(self.habits, around.bound)
        is_whole = index_name(piece) in around.bound or not any(map(sorter.is_index, _lettered(piece)))
        scripts = Scripts(labels=list(piece.scripts)) if is_whole else sorter.sorted(piece, False)
        self._add(Mention((piece,), stem(piece), scripts, sorter, {Role.INDEX, *roles}), around)

    def _sizes(self, row: Pieces, around: _Around) -> None:
        r"""Those of `0_p` or `I_{n \times n}`."""
        self._terms(row, _Around(around.bound, frozenset([Role.LIMIT])))

    def _indices(self, cells: Sequence[Pieces], around: _Around) -> None:
        for piece in (piece for cell in cells for piece in cell):
            if piece.is_letter:
                self._index(piece, around)
            elif piece.kind == "fence":
                self._indices([piece.content], around)

    def _add(self, mention: Mention, around: _Around) -> None:
        self.found.append(mention)
        self._indices([*mention.scripts.upper, *mention.scripts.held, *mention.scripts.lower], around)
        if any(root_label(script.content) for script in mention.scripts.labels):
            mention.cues.add(Cue.SQUARE)
        for power in mention.scripts.powers:
            if spelled(power) == "-1" and mention.is_capital:
                mention.cues.add(Cue.SQUARE)
            elif not Factor([mention]).is_matrix:
                mention.cues.add(Cue.NUMBER)
            self._lone(power, around).show(Cue.NUMBER)

    def _factor(self, row: Pieces, at: int, around: _Around) -> tuple[Factor, int]:
        piece, run = row[at], run_at(row, at)
        if row[at + 1 :] and is_differential(piece, row[at + 1]) and not self.habits.alone["d"]:
            return Factor([]), at + 1
        is_free = piece.symbol not in self.habits.arrays and piece.symbol not in self.habits.heads
        if directions.length_at(row, at) and stem(row[at + 1]) in self.habits.defined and is_free:
            return Factor([]), at + 1
        if (law := law_at(row, at)) and "".join(map(stem, row[at : at + law[1]])) not in self.habits.defined:
            self._distribution(law[0], row[at + law[1]], around)
            return Factor([]), at + law[1] + 1
        builtin = next((run[:end] for end in range(len(run), 1, -1) if _is_operator(letters(run[:end]))), ())
        after = row[at + len(run) : at + len(run) + 1]
        stands_apart = bool(after and after[0].is_fence("()")) or run == self._side
        if builtin and not (len(run) - len(builtin) > 1 and len(builtin) == 2):
            return self._named(row, at, builtin, around)
        if run and self.habits.is_word(run, stands_apart):
            return self._named(row, at, run, around)
        digit = (
            row[at + 1] if row[at + 1 :] and row[at + 1].is_digit and row[at + 1].gap == Gap.NONE else None
        )
        if digit and len(run) == 1 and not piece.scripts and piece.symbol not in ("e", "d"):
            return self._named(row, at, (piece, digit), around)
        if piece.symbol == r"\Delta" and not piece.scripts and row[at + 1 :] and row[at + 1].is_letter:
            return self._named(row, at, row[at : at + 2], around)
        is_word = piece.kind == "word" and stem(piece) or self.habits.is_macro_name(piece)
        if piece.is_letter or is_word or _is_operator(stem(piece)):
            return self._named(row, at, (piece,), around)
        return self._construct(piece, around), at + 1

    def _distribution(self, law: Law, fence: Piece, around: _Around) -> None:
        found = [self._single(cell, around) for cell in split_at(fence.content, *_SEPARATORS)]
        kinds = [law.domain, *law.parameters.values()]
        for mention, kind in zip(found, kinds, strict=True) if len(found) == len(kinds) else ():
            if mention:
                mention.support = _WHOLE.get(kind, "")
        self._scripts(fence, around)

    def _named(self, row: Pieces, at: int, head: Pieces, around: _Around) -> tuple[Factor, int]:
        word = ("_" if head[0].symbol == r"\Delta" else "").join(stem(piece) or piece.text for piece in head)
        end, last = at + len(head), head[-1]
        fence = row[end] if row[end:] and row[end].is_fence(*_BRACKETS) and row[end].gap < Gap.WIDE else None
        law = self._law(word, last, fence)
        is_pair = fence is not None and len(split_at(fence.content, ",")) == 2
        if fence and is_pair and spelled(head) == "B" and "B" not in self.habits.arrays | self.habits.defined:
            self._terms(fence.content, around)  # the beta function
            return Factor([]), end + 1
        is_usual = _is_operator(word) or _is_notation(word, last, fence) or self._is_kronecker(last)
        if is_usual and not (law or word == "delta" and self.habits.has_errors):
            return self._builtin(word, last, fence, around), end + bool(fence)
        if word in around.bound and not (last.script("_") or fence and law):
            self.found.append(Mention(head, word, Scripts(), Sorter(self.habits, around.bound), {Role.INDEX}))
            return Factor(self.found[-1:]), end
        is_listed = bool(fence and has(fence.content, _SEPARATORS)) or last.kind == "word" or len(head) > 2
        is_listed |= word in self.habits.defined and not last.scripts
        call = fence if fence and fence.content and (law or fence.is_fence("()") or is_listed) else None
        sorter = Sorter(self.habits, around.bound)
        scripts = sorter.sorted(last, bool(call))
        is_matrix = word.isupper() and word in self.habits.arrays and word not in self.habits.called
        is_matrix |= word in ("F", "G") and word in self.habits.heads and word not in self.habits.called
        is_known = word in FUNCTION_LETTERS and not is_matrix or bool(head[1:] or last.script("'"))
        is_known = is_known or word in self.habits.called and not scripts.lower
        is_sum = call and (
            has(call.content, symbols.SIGNS | {*REDUCTIONS}) or call.content[0].kind == "fence"
        )
        # The brackets of `c (x^{(i)})^T` are there for the transpose.
        is_sum = is_sum or call and call.script("^") and call.content[-1].script("^")
        if not (law or is_listed) and (scripts.is_transposed or is_sum and (scripts.powers or not is_known)):
            call = None
        mention = Mention(head, word, scripts, sorter, set(around.roles), call=call, law=law)
        mention.cues |= {Cue.TRANSPOSED} if scripts.is_transposed else set()
        if self.habits.has_differentials and word[0] == "d" and word[1:] in USUAL_MATRICES + ("Y", "Z"):
            mention.cues.add(Cue.SQUARE)
        self._add(mention, around)
        if not call:
            return Factor([mention], scripts.is_transposed), end
        self._arguments(mention, call, around)
        is_transposed = self._scripts(call, around)
        mention.cues |= {Cue.TRANSPOSED} if is_transposed else set()
        return Factor([mention], is_transposed), end + 1

    def _is_kronecker(self, piece: Piece) -> bool:
        r"""`\delta_{1i}`, in notes whose every delta has two subscripts."""
        lowers = [each.replace(",", "") for each in self.habits.lowers["delta"]]
        is_pair = all(len(each) == 2 and not each.isdecimal() for each in lowers)
        return stem(piece) == "delta" and [each.text for each in piece.scripts] == ["_"] and is_pair

    def _law(self, word: str, last: Piece, fence: Piece | None) -> str:
        if fence is None:
            return "mean" if _is_moment(last) else ""
        if word in LIKELIHOODS and fence.content and is_usual_parameter(fence.content[0]):
            return ""
        is_own = last.font != "blackboard" and fence.is_fence("()") and not self.habits.has_moments
        if _is_moment(last) or word in _MOMENTS and not (word == "E" and is_own):
            return "mean"
        if has(fence.content, [r"\|"]) and not _is_operator(word):
            return "divergence"
        is_conditional = has(fence.content, [r"\mid", "|", "="]) and not _is_notation(word, last, fence)
        is_density = word in _PROBABILITIES or word == "q" and not has(fence.content, [","])
        is_labelled = any(
            each.text == "_" and not any(map(self.habits.is_index, each.content)) for each in last.scripts
        )
        is_density &= is_labelled or not has(fence.content, symbols.SIGNS | {*REDUCTIONS})
        is_density &= not (last.script("'") or last.font == "bold" or fence.scripts and last.symbol == "P")
        return (
            "probability" if (is_conditional or is_density) and not _is_operator(word) or word == "Pr" else ""
        )

    def _arguments(self, mention: Mention, call: Piece, around: _Around) -> None:
        start, is_mean = len(self.found), mention.law == "mean"
        for cell in split_at(call.content, *_SEPARATORS):
            argument = self._single(cell, around.adding(Role.AVERAGED) if is_mean else around)
            mention.arguments.append(argument)
            if argument:
                argument.roles.add(Role.RANDOM if is_mean else Role.ARGUMENT)
        mention.inner = self.found[start:]

    def _builtin(self, word: str, last: Piece, fence: Piece | None, around: _Around) -> Factor:
        lower = last.script("_")
        if lower and word == "I" and (len(lower.content) == 1 or has(lower.content, [r"\times"])):
            self._sizes(lower.content, around)
        elif (
            lower
            and word in ("I", "delta", "softmax", "Softmax")
            and not has(lower.content, symbols.RELATIONS)
        ):
            self._indices([lower.content], around)
        elif lower and word != "log":
            self._terms(lower.content, around)
        if upper := last.script("^"):
            self._lone(() if self.habits.is_transpose(upper.content) else upper.content, around).show(
                Cue.NUMBER
            )
        if fence is None:
            return Factor([])
        inside = self._construct(fence, around)
        if word in OF_MATRICES:
            inside.show(Cue.SQUARE)
        elif word.lower() in ("softmax", "diag") and not (lower and holds(fence.content, _names(lower))):
            inside.show(Cue.IN_NORM)
        return Factor([], inside.is_transposed)

    def _construct(self, piece: Piece, around: _Around) -> Factor:
        is_marked = piece.symbol == r"\frac" and all(
            part and part[0].symbol in _MARKS and not part[0].script("_") for part in piece.parts
        )
        if is_marked and piece.parts[1][1:] and not piece.parts[1][0].scripts:
            return self._derivative(piece, around)
        if piece.symbol in (r"\nabla", r"\partial") and (lower := piece.script("_")):
            is_output = spelled(lower.content) == "a" and (
                "a" in self.habits.raised or self.habits.bracketed["a"]
            )
            self._variable((_in_last_layer(lower.content[0]),) if is_output else lower.content, around)
            return Factor([])
        if isinstance(piece, Integral):
            self._terms(piece.integrand, around)
            self._variable((piece.variable,), around)
        parts = () if piece.kind == "word" or isinstance(piece, Integral) else piece.parts
        inner = [self._lone(part, around) for part in parts]
        if piece.symbol in (r"\frac", r"\sqrt") and inner:
            inner[-1].show(Cue.NUMBER)
        elif piece.is_fence(NORM, r"\langle\rangle"):
            inner[0].show(Cue.IN_NORM)
        factor = Factor(inner[0].names if piece.is_fence(*_BRACKETS) else [], self._scripts(piece, around))
        if factor.is_transposed and not has(piece.content, [","]):
            factor.show(Cue.TRANSPOSED)
        upper = piece.script("^")
        if upper and spelled(upper.content) == "-1":
            Factor([each for each in factor.names if each.is_capital]).show(Cue.SQUARE)
        if upper and has(upper.content, ["/", r"\frac"]) and not factor.is_capital:
            factor.show(Cue.NUMBER)
            return Factor([])
        if piece.script("_") and piece.is_fence(*_BRACKETS):
            factor.show(Cue.IN_NORM)
            return Factor([])
        return factor

    def _scripts(self, piece: Piece, around: _Around) -> bool:
        """Takes in those of something that is no name, and says whether one transposes it."""
        for script in piece.scripts:
            is_index = script.text == "_" and not isinstance(piece, Integral) and piece.symbol != r"\lim"
            if is_index and piece.is_digit and not has(script.content, symbols.RELATIONS):
                self._sizes(script.content, around)
            elif is_index and not has(script.content, symbols.RELATIONS):
                self._indices([] if piece.is_fence(NORM) else [script.content], around)
            elif not self.habits.is_transpose(script.content):
                self._lone(script.content, around).show(Cue.NUMBER)
        is_primed = self.habits.primes_transpose and piece.script("'") is not None
        return is_primed or any(
            each.text == "^" and self.habits.is_transpose(each.content) for each in piece.scripts
        )

    def _derivative(self, fraction: Piece, around: _Around) -> Factor:
        above, below = fraction.parts
        if differentiated := self._single(above[1:], around):
            differentiated.roles.add(Role.DIFFERENTIATED)
        for cell in split(below, lambda piece: piece == below[0])[1:]:
            self._variable(cell, around)
        return Factor([], self._scripts(fraction, around))

    def _variable(self, row: Pieces, around: _Around) -> None:
        start = len(self.found)
        names = self._lone(row, around).names
        for each in names or [each for each in self.found[start:] if not each.is_integer][-1:]:
            each.roles.add(Role.VARIABLE)


def _in_last_layer(letter: Piece) -> Piece:
    r"""The `a` of `\nabla_a C` is `a^{(L)}`."""
    ends = letter.start, letter.end
    layer = Fence("()", *ends, "fence", ((Symbol("L", *ends),),))
    return letter.but(scripts=(Script("^", *ends, parts=((layer,),)),))


def _ends(item: Pieces) -> tuple[Pieces, Pieces] | None:
    r"""The least and the greatest value of `i = 1, \dots, n`, `i \in [n]` or `i \in U`."""
    sign, values = spelled(item[1:2]), item[2:]
    fence = values[0] if len(values) == 1 and values[0].is_fence(r"\{\}", "[]") else None
    cells = split_at(fence.content if fence else values, ",", symbols.DOTS)
    if sign == r"\in" and (_is_set(values) or fence and fence.text == "[]" and len(cells) == 1):
        return (_ONE,), cells[0]
    is_counted = cells[1:] and all(spelled(cell).isdecimal() for cell in cells) and spelled(cells[0]) == "1"
    is_listed = is_counted or has(fence.content if fence else values, [symbols.DOTS])
    if sign not in ("=", r"\in") or not (is_listed and cells[0] and cells[-1]):
        return None
    falls = spelled(cells[-1]).isdecimal() and not spelled(cells[0]).isdecimal()
    return (cells[-1], cells[0]) if falls else (cells[0], cells[-1])


def _is_set(pieces: Pieces) -> bool:
    """Whether it is the name of a set of the author's own."""
    is_name = len(pieces) == 1 and (pieces[0].is_letter or pieces[0].kind == "word" and stem(pieces[0]))
    return bool(is_name) and not (pieces[0].font == "blackboard" and pieces[0].symbol in "NZQRC")


def _names(script: Piece) -> list[str]:
    return list(filter(None, map(index_name, script.content)))


def _lettered(piece: Piece) -> Iterator[Pieces]:
    return (script.content for script in piece.scripts if any(part.is_letter for part in script.content))


def _is_moment(piece: Piece) -> bool:
    return piece.font == "blackboard" and piece.symbol in ("E", "V")


def _is_operator(word: str) -> bool:
    return is_builtin(word) or word in _OPERATORS


def _is_notation(word: str, last: Piece, fence: Piece | None) -> bool:
    """Whether a letter has its built-in meaning here."""
    lower, upper = last.script("_"), last.script("^")
    match word:
        case "e":
            return (
                not lower
                and last.font != "bold"
                and bool(upper and spelled(upper.content) not in ("T", r"\top", "-", "+", "*"))
            )
        case "pi":
            return not (lower or last.font == "bold" or last.script("'") or fence and fence.is_fence("()"))
        case "I":
            return not upper and not (
                lower and any(part.scripts or part.kind == "word" for part in lower.content[1:])
            )
        case "delta":
            cells = [part for part in lower.content if part.symbol != ","] if lower else []
            is_pair = len(cells) == 2 and all(part.is_letter for part in cells)
            return not upper and (is_pair or has(cells, symbols.COMPARISONS))
        case "N":
            return last.font == "script" and bool(fence and has(fence.content, _SEPARATORS))
        case "Gamma":
            return bool(fence) and not last.scripts
    return word == "R" and last.font == "blackboard"
