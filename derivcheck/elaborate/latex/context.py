r"""The context of one reading of a formula: the declarations, the names bound so far, and the choices made.

Where types do not settle the notation, a rule asks `Context.otherwise`. `readings` then elaborates the same
tree under the other answer too, so that `\ln x y` gives both `ln(x) * y` and `ln(x * y)`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from derivcheck import lexicon
from derivcheck.diagnostics import AmbiguityError, DeclarationError, LimitError, UnsupportedError
from derivcheck.elaborate.latex.linear import combined, difference, written
from derivcheck.syntax import tree
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.parser import Formula, parse
from derivcheck.syntax.latex.pieces import Piece, Pieces, span_of
from derivcheck.syntax.stand_ins import stand_in, with_stand_ins
from derivcheck.syntax.tree import Node
from derivcheck.syntax.vocabulary import Form, Meaning, Vocabulary
from derivcheck.text import InputError, Span, Text

MAX_READINGS = 32
MAX_WORK = 20_000
Result = TypeVar("Result")
INDEX = Meaning("integer")
# A function's parameter, or a name inside its own definition.
SHAPELESS = Meaning("value", None)


class Context:
    def __init__(self, text: Text, vocabulary: Vocabulary) -> None:
        self.text = text
        self.vocabulary = vocabulary
        self.choices: dict[Hashable, bool] = {}
        self._prose: dict[Hashable, Formula] = {}
        self.bound: dict[str, Meaning] = {}
        self._ranges: list[tuple[Node, tree.Range]] = []
        self._like: dict[str, Node] = {}
        self._work = 0
        # The formula, if it is a whole side. Around any other, names may be bound that are unknown here.
        self.side: Pieces = ()

    def chosen(self, formula: Formula) -> Pieces:
        """The tree with this reading's alternative in place of each Choice."""
        return formula.chosen(lambda group: self.otherwise("braces", group))

    def as_maths(self, prose: Pieces) -> Pieces:
        """The tree of what stands in a Word, as in `\\text{if x > 0}`. Only a condition opens its words."""
        key = (prose, *(piece.start for piece in prose))
        if key not in self._prose:
            self._prose[key] = parse(self.text, prose)
        return self.chosen(self._prose[key])

    def retry(self, choices: dict[Hashable, bool]) -> Context:
        """A fresh context for another reading of the same formula."""
        context = Context(self.text, self.vocabulary)
        context.choices, context._prose = choices, self._prose
        return context

    def otherwise(self, *question: Hashable) -> bool:
        """Whether this reading takes the less likely of two ways. Equal questions get one answer."""
        return self.choices.setdefault(question, False)

    def spend(self, piece: Piece) -> None:
        self._work += 1
        if self._work > MAX_WORK:
            raise LimitError("this is too involved to read; name a part of it", self.span(piece))

    @contextmanager
    def binding(self, names: Iterable[str], meaning: Meaning = INDEX) -> Iterator[None]:
        outer = self.bound
        self.bound = outer | dict.fromkeys(names, meaning)
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def drawing(self, binder: Node) -> Iterator[None]:
        """Binds the real variable of `z ~ normal(m, S)` or `z in real[n]`."""
        outer, like = (self.bound, self._like), stand_in(binder, self.form)
        self.bound = self.bound | {name: Meaning("value", self.form(node)) for name, node in like.items()}
        self._like = self._like | {name: with_stand_ins(node, self._like) for name, node in like.items()}
        try:
            yield
        finally:
            self.bound, self._like = outer

    @contextmanager
    def ranging(self, ranges: Mapping[str, tree.Range | None]) -> Iterator[None]:
        outer = self._ranges
        self._ranges = [*outer, *((tree.Name(name), span) for name, span in ranges.items() if span)]
        try:
            yield
        finally:
            self._ranges = outer

    def knows(self, name: str) -> bool:
        return name in self.bound or self.vocabulary.declares(name)

    def meaning(self, name: str) -> Meaning | None:
        return self.bound.get(name) or self.vocabulary.meaning(name)

    def is_kind(self, name: str, *kinds: str) -> bool:
        meaning = self.meaning(name)
        return meaning is not None and meaning.kind in kinds

    def is_integer(self, node: Node) -> bool:
        """Whether it is made of integers, sizes and indices. An undeclared name may be an index."""
        match node:
            case tree.Number(digits):
                return digits.isdecimal()
            case tree.Name(name) | tree.Call(tree.Name(name)) if self.knows(name):
                return self.is_kind(name, "integer")
            case tree.Name(name):
                return name not in ("e", "pi", "inf", "I")
            case tree.Unary("-") | tree.Binary("+" | "-" | "*"):
                return all(map(self.is_integer, tree.children(node)))
        return False

    def form(self, node: Node) -> Form | None:
        """None if it cannot be told yet."""
        if isinstance(node, tree.Number):
            return "scalar"
        shapeless = {name for name, own in self.bound.items() if own.form is None}
        if shapeless and shapeless & name_set(node):
            return None
        scalars = [name for name, own in self.bound.items() if own.form == "scalar"]
        arrays = {name: like for name, like in self._like.items() if name not in scalars}
        return self.vocabulary.form(with_stand_ins(node, arrays), scalars)

    def fits(self, node: Node) -> bool:
        """Whether the sizes in it agree. `form` looks no further than the forms of a product's parts."""
        return self.form(tree.Binary("**", node, tree.Unary("-", tree.ONE))) is not None

    def open_indices(self, node: Node) -> set[str]:
        """The names in its subscripts that no operator around it binds."""
        subscripts = (part for part in tree.walk(node) if isinstance(part, tree.Subscript))
        found = {name for part in subscripts for index in part.indices for name in name_set(index)}
        return found - self.bound.keys()

    def at_most(self, left: Node, right: Node) -> bool:
        """Each bound index is taken at the end of its range that is worst for the claim."""
        excess = difference(left, right)
        for index, span in reversed(self._ranges):
            weight = excess.get(index, 0)
            excess = combined(
                (1, excess), (weight, difference(span.stop if weight > 0 else span.start, index))
            )
        return self.vocabulary.at_most(written(excess), tree.ZERO)

    def span(self, *pieces: Piece) -> Span:
        return span_of(self.text, pieces)

    def unsupported(self, message: str, *pieces: Piece) -> InputError:
        return UnsupportedError(message, self.span(*pieces))

    def ambiguous(self, message: str, *pieces: Piece) -> InputError:
        return AmbiguityError(message, self.span(*pieces))

    def unreadable(self, piece: Piece) -> InputError:
        if piece.kind == "word" and piece.text.strip() in lexicon.IF.entries:
            advice = "a condition belongs beside its claim, in the same display"
        elif piece.kind == "word":
            advice = "declare it as a name, or set a remark off with `\\quad` at the end of the row"
        elif piece.kind == "environment":
            advice = "write the formula in a matrix, `cases` or an alignment"
        elif piece.symbol in symbols.RELATIONS:
            advice = symbols.ADVICE.get(piece.text, "this relation cannot be checked here")
        elif piece.symbol[1:].isalpha():
            advice = symbols.ADVICE.get(piece.text, "define it with `\\newcommand`, or skip this formula")
        else:
            advice = symbols.ADVICE.get(piece.text, "a number, a name or a bracket should stand here")
        return self.unsupported(f"`{' '.join(piece.text.split())[:60]}` cannot be read: {advice}", piece)

    def call(self, builtin: str, *args: Node, span: Span | None) -> Node:
        if self.knows(builtin):
            message = f"this needs the built-in `{builtin}`, which your own `{builtin}` hides; rename yours"
            raise DeclarationError(message, span)
        return tree.Call(tree.Name(builtin), args, span=span)


def readings(span: Span, vocabulary: Vocabulary, read: Callable[[Context], Result]) -> tuple[Result, ...]:
    """Read under every set of choices, the likeliest first. A set that cannot be read is no reading."""
    found: list[Result] = []
    errors: list[InputError] = []
    pending: list[dict[Hashable, bool]] = [{}]
    first = Context(span.text, vocabulary)
    for done in range(1, MAX_READINGS + 1):
        choices = pending.pop(0)
        settled = len(choices)
        try:
            if (result := read(first.retry(choices))) not in found:
                found.append(result)
        except InputError as error:
            errors.append(error)
        except RecursionError:
            raise LimitError("this is too long or too deep to read; name a part of it", span) from None
        made = list(choices.items())
        if done + len(pending) + len(made) - settled > MAX_READINGS:
            break
        pending += [dict(made[:at]) | {made[at][0]: True} for at in range(settled, len(made))]
        if not pending:
            if not found:
                raise errors[0]
            return tuple(found)
    raise LimitError("this can be read in too many ways; add brackets after each function", span)


def name_set(node: Node) -> set[str]:
    return {part.id for part in tree.walk(node) if isinstance(part, tree.Name)}
