"""The plain notation, read into the core tree.

    parse_expression(Text("2x"))    # Binary("*", Number("2"), Name("x"))

A node's span leaves out the brackets around it, and takes in those around its operands.
"""

from __future__ import annotations

from functools import cache, reduce
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from derivcheck.diagnostics import LimitError, MalformedError, UnsupportedError
from derivcheck.syntax import tree
from derivcheck.syntax.plain.tokens import OPERAND_ENDS, Lexeme, tokenize
from derivcheck.syntax.tree import Link, Node
from derivcheck.text import InputError, Span, Text

MAX_DEPTH = 500

# `if … else` binds tighter than a comparison, so `y = a if c else b` compares y with the choice.
_GRAMMAR = """
line: value | sign side | line sign side
?sign: RELATION | ABOUT | IN | PROPTO | DRAWN
?side: value | value WRT value -> binary
?whole: test | test FOR sequence -> for_all | RANDOM value -> random | sequence ARROW value -> arrow
    | test WRT value -> binary
    | OUTCOME ranged -> outcome | DISTRIBUTION sequence -> distribution
sequence: item | sequence COMMA item
?item: test | COLON -> colon | atom DRAWN atom -> binary | value WITHIN ranged -> binary

?test: both | test OR both -> binary
?both: negation | both AND negation -> binary
?negation: ranged | comparisons -> conjunction | NOT negation -> unary
comparisons: ranged comparator ranged | comparisons comparator ranged
?comparator: RELATION | UNEQUAL | IN
?ranged: value | value DOTS value -> range
?value: sum | sum IF test ELSE value -> conditional
?sum: product | sum ADD product -> binary
?product: signed | product MULTIPLY signed -> binary
?signed: atom | atom POWER signed -> binary | ADD signed -> unary
?atom: NUMBER -> number | NAME -> name | HOLE -> hole
    | OPEN test CLOSE -> bracketed
    | OPEN_SQUARE sequence CLOSE_SQUARE -> items
    | OPEN_SQUARE test FOR sequence CLOSE_SQUARE -> comprehension
    | atom OPEN sequence CLOSE -> call
    | atom OPEN sequence BAR sequence CLOSE -> call_given
    | atom OPEN_SQUARE sequence CLOSE_SQUARE -> subscript
    | atom TRANSPOSE -> transpose
    | atom PRIME -> prime
    | atom RAISED -> raised

%declare RELATION UNEQUAL ABOUT IN FOR RANDOM ARROW COMMA COLON OR AND NOT DOTS IF ELSE ADD MULTIPLY POWER
%declare PROPTO WRT WITHIN
%declare NUMBER NAME HOLE OPEN CLOSE OPEN_SQUARE CLOSE_SQUARE BAR TRANSPOSE PRIME RAISED
%declare OUTCOME DISTRIBUTION DRAWN
"""

_MISPLACED = {
    "UNEQUAL": "a step claims `=`, `<`, `<=`, `>` or `>=`; `!=` belongs in a condition or under `assume`",
    "ABOUT": "an approximation can only be a step, outside all brackets",
    "BAR": "write `abs(x)`, `norm(x)` or `det(A)`; a bar belongs only in `P(x | y)`",
    "FOR": "write `sum(e, k=1..n)` or `[e for k=1..n]`; a step already holds for every declared index",
    "COLON": "a colon stands alone for a whole axis, as in `W[i, :]`; a range is `1..n`",
    "COMMA": "write one formula at a time, a vector as `[a, b]` and a decimal as `0.5`",
    "DOTS": "a range belongs in a sum, a product or a type, as in `sum(e, k=1..n)`",
    "DRAWN": "`~` is a step, or belongs in a mean, as in `E(f(z), z ~ q(z))`; an approximation is `~=`",
    "AND": "write each claim on a line of its own",
    "ARROW": "an arrow belongs in a function's type; a limit is `limit(e, x=a)`",
}


class _Part(NamedTuple):
    """A node, its extent with any brackets around it, and the depth of its tree."""

    node: Node
    span: Span
    depth: int


# The comparisons of `a < b < c` so far, and the last operand.
_Chained = tuple[list[_Part], _Part]


def _part(kind: type[Node], first: _Part | Lexeme, last: _Part | Lexeme, *fields: Any) -> _Part:
    """Build a node that runs from `first` to `last`. A field is a part, a list of parts, or plain data."""
    span = Span(first.span.text, first.span.start, last.span.end)
    depth, values = 0, []
    for field in fields:
        if isinstance(field, _Part):
            depth, field = max(depth, field.depth), field.node
        elif isinstance(field, list):
            depth, field = max(depth, *(p.depth for p in field)), tuple(p.node for p in field)
        values.append(field)
    if depth >= MAX_DEPTH:
        message = f"more than {MAX_DEPTH} operations follow one another: use `sum`, or name parts in `define`"
        raise LimitError(message, last.span)
    return _Part(kind(*values, span=span), span, depth + 1)


@v_args(inline=True)
class _Build(Transformer[Lexeme, Any]):
    """One method for each rule of the grammar. They run as the parser reduces, so nothing recurses."""

    def line(self, *parts: Any) -> list[Link]:
        links: list[Link] = parts[0] if len(parts) == 3 else []
        if len(parts) == 1:
            return [Link(None, parts[0].node)]
        sign, side = parts[-2:]
        links.append(Link("in" if sign.type == "IN" else sign.value, side.node, sign.span))
        return links

    def comparisons(self, before: _Part | _Chained, sign: Lexeme, right: _Part) -> _Chained:
        pairs, left = (list[_Part](), before) if isinstance(before, _Part) else before
        if sign.type == "IN" and not isinstance(right.node, tree.Range):
            raise UnsupportedError(f"expected a range such as `1..n` after `{sign}`", right.span)
        pairs.append(_part(tree.Binary, left, right, "=" if sign.type == "IN" else sign.value, left, right))
        return pairs, right

    def conjunction(self, comparisons: _Chained) -> _Part:
        return reduce(lambda a, b: _part(tree.Binary, a, b, "and", a, b), comparisons[0])

    def for_all(self, body: _Part, _: Lexeme, binders: list[_Part]) -> _Part:
        return _part(tree.For, body, binders[-1], body, binders)

    def random(self, word: Lexeme, kind: _Part) -> _Part:
        return _part(tree.Random, word, kind, kind)

    def outcome(self, word: Lexeme, values: _Part) -> _Part:
        return _part(tree.Outcome, word, values, values)

    def distribution(self, word: Lexeme, parameters: list[_Part]) -> _Part:
        return _part(tree.Distribution, word, parameters[-1], parameters)

    def arrow(self, inputs: list[_Part], _: Lexeme, output: _Part) -> _Part:
        return _part(tree.Arrow, inputs[0], output, inputs, output)

    def colon(self, token: Lexeme) -> _Part:
        return _part(tree.Colon, token, token)

    def binary(self, left: _Part, sign: Lexeme, right: _Part) -> _Part:
        return _part(tree.Binary, left, right, sign.value, left, right)

    def unary(self, sign: Lexeme, operand: _Part) -> _Part:
        if sign == "+":
            return operand._replace(span=Span(sign.span.text, sign.span.start, operand.span.end))
        return _part(tree.Unary, sign, operand, sign.value, operand)

    def range(self, start: _Part, dots: Lexeme, stop: _Part) -> _Part:
        return _part(tree.Range, start, stop, start, stop, dots == "downto")

    def conditional(self, then: _Part, _: Lexeme, condition: _Part, __: Lexeme, otherwise: _Part) -> _Part:
        return _part(tree.Conditional, then, otherwise, then, condition, otherwise)

    def number(self, token: Lexeme) -> _Part:
        return _Part(tree.Number(token.value, span=token.span), token.span, 1)

    def name(self, token: Lexeme) -> _Part:
        return _Part(tree.Name(token.value, span=token.span), token.span, 1)

    def hole(self, token: Lexeme) -> _Part:
        return _part(tree.Hole, token, token)

    def bracketed(self, opener: Lexeme, inner: _Part, closer: Lexeme) -> _Part:
        return _Part(inner.node, Span(opener.span.text, opener.span.start, closer.span.end), inner.depth)

    def items(self, opener: Lexeme, items: list[_Part], closer: Lexeme) -> _Part:
        return _part(tree.Items, opener, closer, items)

    def comprehension(
        self, opener: Lexeme, body: _Part, _: Lexeme, binders: list[_Part], closer: Lexeme
    ) -> _Part:
        return _part(tree.For, opener, closer, body, binders)

    def call(self, function: _Part, opener: Lexeme, args: list[_Part], closer: Lexeme) -> _Part:
        if not isinstance(function.node, tree.Name | tree.Prime | tree.Call | tree.Subscript):
            raise MalformedError("an operator is missing: write `*` or `@` before this bracket", opener.span)
        return _part(tree.Call, function, closer, function, args)

    def call_given(
        self, function: _Part, _: Lexeme, args: list[_Part], __: Lexeme, given: list[_Part], closer: Lexeme
    ) -> _Part:
        return _part(tree.Call, function, closer, function, args, given)

    def subscript(self, base: _Part, _: Lexeme, indices: list[_Part], closer: Lexeme) -> _Part:
        return _part(tree.Subscript, base, closer, base, indices)

    def transpose(self, operand: _Part, sign: Lexeme) -> _Part:
        if isinstance(operand.node, tree.Number) and operand.span == operand.node.span:
            message = "this transposes only the number: bracket what it applies to, as in `(A^-1).T`"
            raise UnsupportedError(message, sign.span)
        return _part(tree.Transpose, operand, sign, operand)

    def prime(self, function: _Part, primes: Lexeme) -> _Part:
        return _part(tree.Prime, function, primes, function, len(primes))

    def raised(self, base: _Part, token: Lexeme) -> _Part:
        exponent = _part(tree.Number, token, token, token.value.lstrip("-"))
        if token.startswith("-"):
            exponent = _part(tree.Unary, token, token, "-", exponent)
        return _part(tree.Binary, base, token, "^", base, exponent)

    def sequence(self, *parts: Any) -> list[_Part]:
        items: list[_Part] = parts[0] if len(parts) == 3 else []
        items.append(parts[-1])
        return items


@cache
def _parser() -> Lark:
    return Lark(
        _GRAMMAR, parser="lalr", lexer="basic", start=["line", "whole", "sequence"], transformer=_Build()
    )


def _parse(text: Text, start: str) -> Any:
    tokens = tokenize(text)
    if not tokens:
        raise MalformedError("a formula is missing here", text.span())
    parser = _parser().parse_interactive("", start)
    for index, token in enumerate(tokens):
        try:
            parser.feed_token(token)
        except UnexpectedToken:
            raise _unexpected(tokens[:index], token) from None
    try:
        return parser.feed_token(Token("$END", ""))
    except UnexpectedToken:
        raise _unexpected(tokens, None) from None


def _unexpected(before: list[Lexeme], token: Lexeme | None) -> InputError:
    """Say what is wrong with `token`, or with the end of the text, given the tokens before it."""
    after_operand = bool(before) and before[-1].type in OPERAND_ENDS
    closing = token is None or token.type in ("CLOSE", "CLOSE_SQUARE", "COMMA")
    if closing and before and not after_operand and before[-1] != ":":
        return MalformedError(f"an expression is missing after `{before[-1].span.source}`", before[-1].span)
    if closing and sum((t == "if") - (t == "else") for t in before) > 0:
        span = next(t.span for t in reversed(before) if t == "if")
        return MalformedError("this `if` has no `else`: write `a if condition else b`", span)
    if token is None:
        comma = next((t for t in reversed(before) if t == ","), before[-1])
        return UnsupportedError(f"cannot read `{comma}` here: {_MISPLACED['COMMA']}", comma.span)
    typed = token.span.source
    if token.type in _MISPLACED:
        return UnsupportedError(f"cannot read `{typed}` here: {_MISPLACED[token.type]}", token.span)
    if not after_operand:
        return MalformedError(f"an expression is missing before `{typed}`", token.span)
    if token.type in ("NAME", "NUMBER"):
        mend = "write `*` or `@` for a product, and brackets for a function, as in `log(x)`"
        return MalformedError(f"an operator is missing before `{typed}`: {mend}", token.span)
    return UnsupportedError(f"cannot read `{typed}` here", token.span)


def parse_line(text: Text) -> list[Link]:
    """A line of a chain. Comparisons inside brackets or between `if` and `else` are conditions, not steps."""
    links: list[Link] = _parse(text, "line")
    return links


def parse_expression(text: Text) -> Node:
    """An expression, a condition (also with `for`), a type, or a key of `define`."""
    part: _Part = _parse(text, "whole")
    return part.node


def parse_list(text: Text) -> list[Node]:
    """Expressions between commas, such as the key `i, j` of `let`."""
    return [part.node for part in _parse(text, "sequence")]
