"""Plain notation cut into tokens, with the characters that people type or paste for its signs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from lark import Token

from derivcheck.diagnostics import AmbiguityError, LimitError, MalformedError, UnsupportedError
from derivcheck.syntax.names import canonical
from derivcheck.syntax.relations import COMPARISONS, RELATIONS
from derivcheck.syntax.variation import DECLARED, OPTIMA
from derivcheck.text import InputError, Span, Text

MAX_LENGTH = 20_000
MAX_BRACKETS = 50
MAX_DIGITS = 1_000

# One character for one, so that offsets stay true.
_LOOKALIKES = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", " ")
    | dict.fromkeys("−‐‑‒–—﹣", "-")
    | dict.fromkeys("′’‘´ʹʼ", "'")
    | dict.fromkeys("·⋅∙•✕", "×")
    | dict.fromkeys("∗⊙", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | {"ˆ": "^", "∣": "|", "【": "[", "】": "]", "∆": "Δ"}
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
# Raised and lowered letters and fractions count as letters in Unicode, but are no part of a name.
_SCRIPTS = "ª²³¹º¼-¾\u02b0-\u02ff\u1d2c-\u1d6a\u1d9b-\u1dbf\u2070-\u209f\u2150-\u218f\u2c7c\u2c7d"

_SIGNS = {
    spelling: (kind, spellings.split()[0])
    for kind, meanings in {
        "ADD": ("+", "-"),
        "MULTIPLY": ("*", "/", "@", "×"),
        "POWER": ("^", "**"),
        "TRANSPOSE": (".T ᵀ",),
        "DOTS": ("..", "downto"),
        "ARROW": ("-> →",),
        "IN": (RELATIONS["in"].characters,),
        "NAME": ("inf ∞",),
        **{word.upper(): (word,) for word in ("if", "else", "and", "or", "not", "for")},
        "OPEN": ("(",),
        "CLOSE": (")",),
        "OPEN_SQUARE": ("[",),
        "CLOSE_SQUARE": ("]",),
        "COMMA": (",",),
        "COLON": (":",),
        "BAR": ("|",),
        "HOLE": ("?",),
        "DRAWN": ("~ ∼",),
    }.items()
    for spellings in meanings
    for spelling in spellings.split()
}
_RELATION_TOKENS = dict.fromkeys(COMPARISONS, "RELATION") | {
    "!=": "UNEQUAL",
    "~=": "ABOUT",
    "propto": "PROPTO",
}
_SIGNS |= {
    spelling: (kind, name)
    for name, kind in _RELATION_TOKENS.items()
    for spelling in RELATIONS[name].spellings
}
_MENDS = {
    spelling: mend
    for spellings, mend in {
        "... …": "write a range as `1..n`, and a long sum as `sum(a[k], k=1..n)`",
        "{ }": "group with round brackets, or put LaTeX between `$` signs",
        "=> ⇒ ⟹ <=> ⇔": "write `>=` for an inequality; to reason from an equation, put it under `assume`",
        "=<": "write `<=`",
        "<> /=": "write `!=`",
        " ".join(RELATIONS[":="].spellings): "put the definition under `define`",
        "!": "write `factorial(n)`",
        "& &&": "write `and`",
        "|| ‖ ∥": "write `norm(x)`, or `or` between conditions",
        "√": "write `sqrt(x)`",
        "∂": "write `diff(f, x)`",
        "∇": "write `grad(f, x)`",
        "∑": "write `sum(a[k], k=1..n)`",
        "∏": "write `prod(a[k], k=1..n)`",
        "∫": "write `integrate(f, x=a..b)`",
        "⊤": "write a transpose as `A.T`",
        ".* ./ .^": "`*`, `/` and `**` already work entry by entry",
        ". 。": "remove it; a transpose is `A.T`, and a function is called by its bare name, as in `exp(x)`",
        ";": "write each chain on a line of its own, and a matrix as `[[a, b], [c, d]]`",
        "#": "put a remark under `why`",
        "\\ $": "LaTeX goes between two `$` signs",
        '" “ ” `': "remove the quotation marks",
    }.items()
    for spelling in spellings.split()
}
_SYMBOLS = sorted((s for s in (*_SIGNS, *_MENDS) if len(s) > 1 and not s[-1].isalpha()), key=len)[::-1]
_TOKEN = re.compile(
    rf"""(?P<NUMBER>(?:[0-9]+(?:\.(?![.T])[0-9]*)?|\.[0-9]+)(?:[eE](?P<exponent>[+-]?[0-9]+))?)
    |(?P<NAME>[^\W\d{_SCRIPTS}](?:[^\W{_SCRIPTS}]|[\u0300-\u036f])*)
    |(?P<RAISED>⁻?[⁰¹²³⁴-⁹]+)
    |(?P<PRIME>['″‴]+)
    |\.T(?![^\W{_SCRIPTS}])|{"|".join(map(re.escape, _SYMBOLS))}|\S""",
    re.VERBOSE,
)
_TYPES = frozenset(("real", "positive", "nonnegative", "probability", "simplex", DECLARED.id))
_CLOSER = {"(": ")", "[": "]"}
OPERAND_ENDS = {"NAME", "NUMBER", "CLOSE", "CLOSE_SQUARE", "TRANSPOSE", "PRIME", "RAISED", "HOLE"}


class Lexeme(Token):
    """A token whose value is its usual spelling, and whose span is what was typed."""

    span: Span


def _lexeme(kind: str, value: str, span: Span) -> Lexeme:
    token = Lexeme(kind, value)
    token.span = span
    return token


def tokenize(text: Text) -> list[Lexeme]:
    if len(text.value) > MAX_LENGTH:
        message = f"this formula has more than {MAX_LENGTH:,} characters: name its parts under `define`"
        raise LimitError(message, text.position())
    tokens: list[Lexeme] = []
    for token in _scan(text):
        if len(tokens) == 1 and (tokens[0].value, token.value) == ("distribution", "wrt"):
            tokens[0].type = "DISTRIBUTION"
            continue
        if len(tokens) == 1 and tokens[0].value == "outcome" and token.type in ("NAME", "NUMBER"):
            tokens[0].type = "OUTCOME"
        if tokens and token.type in ("NAME", "OPEN"):
            previous = tokens[-1]
            if previous.type in OPERAND_ENDS and token.value == "in":
                token.type = "IN"
            elif previous.type in OPERAND_ENDS and token.value == "wrt":
                token.type = "WRT"
            elif previous.value == "random" and token.type == "NAME":
                previous.type = "RANDOM"
            elif previous.type == "NUMBER":
                tokens.append(_unwritten_product(tokens, token))
        tokens.append(token)
    _check_brackets(tokens)
    if any(token.type == "IN" for token in tokens):
        _mark_domains(tokens)
    return tokens


def _mark_domains(tokens: list[Lexeme]) -> None:
    """The `in` of `argmax(f, w in real[n])` is no comparison."""
    callers: list[str] = []
    for at, (before, token) in enumerate(pairwise(tokens), 2):
        if token.value in _CLOSER:
            callers.append(before.value)
        elif token.value in _CLOSER.values():
            del callers[-1:]
        elif token.type == "IN" and callers:
            is_typed = not _TYPES.isdisjoint(tokens[at : at + 1])
            if (is_typed and callers[-1] in ("max", "min", "integrate")) or callers[-1] in OPTIMA:
                token.type, token.value = "WITHIN", "in"


def _scan(text: Text) -> Iterator[Lexeme]:
    for match in _TOKEN.finditer(text.value.translate(_LOOKALIKES)):
        typed, span = match[0], Span(text, *match.span())
        if typed in _SIGNS:
            yield _lexeme(*_SIGNS[typed], span)
        elif match["NUMBER"]:
            if len(typed) > MAX_DIGITS or abs(int(match["exponent"] or 0)) > MAX_DIGITS:
                raise LimitError(f"this number has more than {MAX_DIGITS:,} digits: give it a name", span)
            yield _lexeme("NUMBER", typed, span)
        elif match["NAME"]:
            yield _lexeme("NAME", canonical(typed), span)
        elif match["RAISED"]:
            yield _lexeme("RAISED", typed.translate(_SUPERSCRIPTS), span)
        elif match["PRIME"]:
            yield _lexeme("PRIME", unicodedata.normalize("NFKC", typed), span)
        else:
            raise _stray(typed, span)


def _stray(typed: str, span: Span) -> InputError:
    if typed in _MENDS:
        return UnsupportedError(f"cannot read `{span.source}`: {_MENDS[typed]}", span)
    style = unicodedata.decomposition(typed).partition(" ")[0]
    mend = {
        "<sub>": "write an entry as `x[i]`, and a name as `x_1`",
        "<super>": "write a power as `x^n`, and a family's member as `W(l)`",
        "<fraction>": "write a fraction as `1/2`",
    }.get(style, "it is no part of the notation")
    shown = f"`{typed}`" if typed.isprintable() else "the character"
    return UnsupportedError(f"cannot read {shown} (U+{ord(typed):04X}): {mend}", span)


def _unwritten_product(before: list[Lexeme], factor: Lexeme) -> Lexeme:
    """`2x` is `2*x`, but readers differ on `1/2x` and `e^2x`."""
    index = len(before) - 2
    while index >= 0 and before[index].type == "ADD":
        index -= 1
    if (index >= 0 and before[index] in ("/", "@", "^", "**")) or factor.startswith("_"):
        number = before[-1].span
        both = number.text.span(number.start, factor.span.end)
        raise AmbiguityError(
            f"`{both.source}` can be read in two ways here: write the `*`, with brackets", both
        )
    return _lexeme("MULTIPLY", "*", factor.span)


def _check_brackets(tokens: list[Lexeme]) -> None:
    opened: list[Lexeme] = []
    for token in tokens:
        if token.value in _CLOSER:
            opened.append(token)
            if len(opened) > MAX_BRACKETS:
                message = f"brackets nest more than {MAX_BRACKETS} deep: name the inner parts under `define`"
                raise LimitError(message, token.span)
        elif token.value in (")", "]"):
            if not opened:
                raise MalformedError(f"this `{token}` closes nothing: remove it, or open it", token.span)
            if (wanted := _CLOSER[opened.pop().value]) != token.value:
                raise MalformedError(f"expected `{wanted}` before this `{token}`", token.span)
    if opened:
        last = opened[-1]
        raise MalformedError(f"this `{last}` is never closed: add `{_CLOSER[last]}`", last.span)
