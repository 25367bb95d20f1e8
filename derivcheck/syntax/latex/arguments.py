r"""Takes a command's arguments from the tokens after it, as TeX does.

A signature has a letter for each argument, so that `\smash[b]{x}` is `om`:

    m  one token or a group          o  optional, in [ ]             *  an optional star
    t  the same, without its dollars  g  optional, in { }             <  an optional overlay, in < >
    d  a length, as after `\kern`     p  optional, in ( )             z  an optional size, as `\big`
    f  optional, in any brackets: three arguments, which are the opening, the content and the closing
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from derivcheck.diagnostics import MalformedError
from derivcheck.syntax.latex import symbols
from derivcheck.syntax.latex.tokens import Token, source_of, tokenize
from derivcheck.text import InputError, Text

Argument = list[Token] | None

_MAX_LENGTH_TOKENS = 48
_PAIRS = {"{": "}", "[": "]", "(": ")", "|": "|", "<": ">"}
_OPTIONAL = {"o": "[", "g": "{", "p": "(", "<": "<"}
# In mu, of which a quad has 18.
_UNITS = {"mu": 1, "pt": 1.8, "bp": 1.8, "px": 1.8, "mm": 5, "ex": 8, "em": 18, "pc": 22, "cm": 51, "in": 130}
_NUMBER = r"(?:\d+[.,]?\d*|[.,]\d+)"
_PART = rf"[+-]*(?:{_NUMBER}(?:true)?(?:{'|'.join(_UNITS)}|fil+)|{_NUMBER}?\\[A-Za-z]+;)"
_LENGTH = re.compile(rf"{_PART}(?:plus{_PART})?(?:minus{_PART})?|\\dimexpr;.*\\relax;")


def _packed(tokens: Sequence[Token]) -> str:
    """Without blanks, and with `;` after each command. A Greek letter is no name of a length."""
    texts = ("?" if token.text in symbols.GREEK else token.text for token in tokens if token.text != " ")
    return "".join(text + ";" * text[1:].isalpha() for text in texts)


def is_length(tokens: Sequence[Token]) -> bool:
    return bool(_LENGTH.fullmatch(_packed(tokens)))


def width(length: Sequence[Token]) -> float:
    """In mu. A named length, such as `\\fill`, counts as a quad."""
    written = _packed(length)
    if found := re.match(rf"([+-]?{_NUMBER})({'|'.join(_UNITS)})", written):
        return float(found[1].replace(",", ".")) * _UNITS[found[2]]
    return -18 if written.startswith("-") else 18


class Tokens:
    """The tokens that are still to be read. `last` is the one that was read last."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.last = Token("", 0, 0)
        self._pending = list(reversed(tokenize(text.value)))

    def error(self, kind: type[InputError], message: str, token: Token) -> InputError:
        return kind(message, self.text.span(token.start, token.end))

    def push(self, tokens: Sequence[Token]) -> None:
        self._pending.extend(reversed(tokens))

    def raw(self) -> Token | None:
        if not self._pending:
            return None
        self.last = self._pending.pop()
        return self.last

    def ahead(self, count: int = _MAX_LENGTH_TOKENS) -> list[Token]:
        return self._pending[: -count - 1 : -1]

    def peek(self) -> str:
        """The next token that is not a blank, unexpanded."""
        for token in reversed(self._pending):
            if token.text != " ":
                return token.text
        return ""

    def accept(self, text: str) -> bool:
        if self.peek() != text:
            return False
        while (token := self.raw()) and token.text == " ":
            pass
        return True

    def argument(self, owner: Token) -> list[Token]:
        """One token, or what one pair of braces holds."""
        while (token := self.raw()) and token.text == " ":
            pass
        if token is None or token.text == "}":
            raise self.error(
                MalformedError, f"`{owner.text}` lacks an argument; give it one in braces", owner
            )
        return self.until("}", token) if token.text == "{" else [token]

    def optional(self, owner: Token, opening: str = "[") -> Argument:
        return self.until(_PAIRS[opening], owner) if self.accept(opening) else None

    def until(self, closing: str, owner: Token, nested: str = "") -> list[Token]:
        """Up to `closing`, outside all braces, and outside any pair that `nested` opens."""
        tokens: list[Token] = []
        braces = inner = 0
        while token := self.raw():
            if token.text == closing and not (braces or inner):
                return tokens
            inner += 0 if braces else (token.text == nested) - (token.text == closing)
            braces += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        raise self.error(MalformedError, f"this is never closed; add `{closing}`", owner)

    def arguments(self, signature: str, owner: Token) -> list[Argument]:
        found: list[Argument] = []
        for letter in signature:
            found += self._fenced(owner) if letter == "f" else [self._one(letter, owner)]
        return found

    def _one(self, letter: str, owner: Token) -> Argument:
        match letter:
            case "m":
                return self.argument(owner)
            case "t":
                tokens = self.argument(owner)
                marks = [token.text for token in tokens if token.text != " "]
                is_maths = marks.count("$") == 2 and marks[0] == marks[-1] == "$"
                return [token for token in tokens if not (is_maths and token.text == "$")]
            case "*":
                return [] if self.accept("*") else None
            case "d":
                return self._length(owner)
            case "z":
                return self._size()
            case "p":
                return self.until(")", owner, "(") if self.accept("(") else None
        return self.optional(owner, _OPTIONAL[letter])

    def _fenced(self, owner: Token) -> list[Argument]:
        opening = self.peek()
        if opening not in ("{", "[", "(", "|"):
            return [None] * 3
        self.accept(opening)
        first = self.last
        content = self.until(_PAIRS[opening], owner, opening if opening in "[(" else "")
        escape = "\\" * (opening == "{")
        left, right = (end._replace(text=escape + end.text) for end in (first, self.last))
        return [[left], content, [right]]

    def _length(self, owner: Token) -> list[Token]:
        if self.peek() == "{":
            return self.argument(owner)
        tokens = self.ahead()
        count = next((n for n in range(len(tokens), 0, -1) if is_length(tokens[:n])), 0)
        if not count:
            raise self.error(
                MalformedError, f"`{owner.text}` lacks a length; give it one, such as `2pt`", owner
            )
        return self.skip(count)

    def _size(self) -> Argument:
        tokens = self.ahead(3)
        if len(tokens) == 3 and source_of(tokens[::2]) == "[]" and tokens[1].text in symbols.SIZES:
            return self.skip(3)
        return [] if self.peek() in symbols.SIZES and self.accept(self.peek()) else None

    def skip(self, count: int) -> list[Token]:
        return [token for _ in range(count) if (token := self.raw())]
