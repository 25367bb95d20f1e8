"""Tokens to pieces: commands take their arguments, and what only decorates is set aside."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, groupby, permutations

from derivcheck import lexicon
from derivcheck.diagnostics import AmbiguityError, LimitError, MalformedError, UnsupportedError
from derivcheck.syntax.latex import bars, environments, informal, optima, overlays, symbols
from derivcheck.syntax.latex.arguments import is_length, width
from derivcheck.syntax.latex.commands import RAISED
from derivcheck.syntax.latex.macros import Stream
from derivcheck.syntax.latex.pieces import Gap, Piece, Pieces, depths, has, outermost, spelled
from derivcheck.syntax.latex.tokens import Token, source_of
from derivcheck.syntax.macro import Macro
from derivcheck.text import Text

MAX_LENGTH = 50_000
MAX_SYMBOLS = 5000
MAX_NESTING = 60
_ARGUMENTS = {r"\frac": 2, r"\binom": 2, "^": 1, "_": 1}
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_CASE_WORDS = re.compile(f"{lexicon.MAY_TAG_CASE}", re.I)
_DIGRAPHS = {":=": ":=", "<=": "<=", ">=": ">=", "==": "=", r"\not=": "!=", "..": "..", "...": symbols.DOTS}
_DIGRAPHS |= {
    "=:": "=",  # what it names is new, or else has to be equal
    "=>": r"\implies",
    "<=>": r"\iff",
    "->": r"\to",
    ".*": r"\odot",
    r"\cdot\cdot": r"\cdot\cdot",
    r"\cdot\cdot\cdot": symbols.DOTS,
    symbols.DOTS + ".": symbols.DOTS,
}
_ACTIVE = "{}^_~"  # any other character stands for itself
_DOLLARS = ("$", r"\(", r"\)")
_DIVIDERS = symbols.RELATIONS | {"&", r"\\", ","}
_BARS = {"|": "vert", r"\|": "Vert"}
# These take the first token that a macro expands to. Any other command takes the whole macro.
_PRIMITIVES = ("^", "_", r"\sqrt", r"\overline")
# Here `\\` looks past blanks for its `[2pt]`. amsmath does not, so that a row may start with a bracket.
_KERNEL_ROWS = ("array", "eqnarray", "subeqnarray")
_GAPS = ((10, Gap.WIDE), (5, Gap.WORD), (0.1, Gap.NARROW))
_SPACES, _QUAD = {Gap.NARROW: 1, Gap.WORD: 2}, 8
_MAY_BE_POWER = re.compile(r"\s*\[([\w +/-]{1,7}\]\s*\(|\d\]\s*\w)")
_CALL = re.compile(r"[A-Za-z]{2,}\([A-Za-z](, ?[A-Za-z])*\)")
_TAG = re.compile(r"\d+(\.\d+)?\)")
_STRUCK = ("IE", "IN", "IP", "IR", "11")
_PUNCTUATION = (",", ".", ";")
_DEFINES = ("def", "def.", "df", r"\Delta", r"\triangle")


@dataclass
class Annotations:
    """What stands beside a formula: `labels` on its relation signs and in its tags, and `claims`.

    A claim is a part of the formula, followed by a label such as `= 0` from the brace under it.
    """

    labels: list[Pieces] = field(default_factory=list)
    claims: list[Pieces] = field(default_factory=list)
    braced: list[tuple[Pieces, Pieces]] = field(default_factory=list)  # each part with its label


def typeset(text: Text, macros: Mapping[str, Macro], annotations: Annotations | None = None) -> Pieces:
    if len(text.value) > MAX_LENGTH:
        raise LimitError(f"a formula may have {MAX_LENGTH:,} characters; split this one", text.span(0, 1))
    slides: list[tuple[overlays.Slide, Pieces]] = []
    while len(slides) < max((slide.last for slide, _ in slides), default=1):
        slide = overlays.Slide(len(slides) + 1)
        typesetter = _Typesetter(Stream(text, macros), annotations or Annotations(), slide)
        slides.append((slide, typesetter.row(None, "")))
    return _as_rows(overlays.fullest(slides), text) if slides[1:] else slides[0][1]


def _as_rows(slides: Sequence[tuple[overlays.Slide, Pieces]], text: Text) -> Pieces:
    """One slide below another, so that each is checked."""
    if any(one.shown < other.shown for (one, _), (other, _) in permutations(slides, 2)):
        message = "a side of this formula grows between slides; reveal it with `\\uncover`, or write it twice"
        raise UnsupportedError(message, text.span())
    row_end = Piece(r"\\", 0, 0)
    return tuple(piece for _, pieces in slides for piece in (row_end, *pieces))[1:]


class _Typesetter:
    def __init__(self, stream: Stream, annotations: Annotations, slide: overlays.Slide) -> None:
        self.stream = stream
        self.annotations = annotations
        self.slide = slide
        self.depth = 0
        self.environment = ""
        self.in_font = 0

    def row(self, opening: Token | None, closing: str) -> Pieces:
        pieces: list[Piece] = []
        gap, font = Gap.NONE, ""
        spaces = 0  # in a row; that of a word counts twice
        while (token := self.stream.next()) and token.text != closing:
            if token.text == " ":
                gap = gap or Gap.BLANK
                continue
            if token.text in ("I", "1") and (struck := self._struck(token, gap)):
                pieces.append(struck)
                gap, spaces = Gap.NONE, 0
                continue
            if len(token.text) == 1 and token.text not in _ACTIVE:
                is_tag = spaces >= 4 and token.text == "(" and _TAG.match(source_of(self.stream.ahead(8)))
                gap = Gap.WIDE if spaces >= _QUAD or is_tag else gap
                _append(pieces, Piece(token.text, token.start, token.end, font=font, gap=gap))
                gap, spaces = Gap.NONE, 0
                continue
            if token.text == "}" and self.environment and spelled(pieces[-1:]) == r"\\":
                continue  # an overlay may open before an alignment, and close after one of its rows
            if token.text == "}" or token.text.startswith(r"\end{"):
                advice = f"`{closing}` must come first" if opening else "nothing opened it"
                raise self.stream.error(MalformedError, f"`{token.text}` cannot stand here: {advice}", token)
            font = symbols.FONT_SWITCHES.get(token.text, font)
            if token.text == r"\_" and pieces and not (font or self.in_font) and self._is_escaped_subscript():
                token = token._replace(text="_")
            for piece in self.item(token):
                if piece.symbol == " ":
                    gap, spaces = max(gap, piece.gap), spaces + _SPACES.get(piece.gap, 0)
                elif pieces and _labels_relation(pieces[-1], piece):
                    self.annotations.labels.append(piece.content)
                else:
                    gap = Gap.WIDE if spaces >= (4 if piece.kind == "word" else _QUAD) else gap
                    _append(pieces, piece.but(gap=max(gap, piece.gap), font=piece.font or font))
                    gap, spaces = Gap.NONE, 0
        if len(pieces) > MAX_SYMBOLS:
            raise self.stream.error(
                LimitError, f"a formula may have {MAX_SYMBOLS:,} symbols; split this one", self.stream.last
            )
        if token is None and opening:
            raise self.stream.error(MalformedError, f"this is never closed; add `{closing}`", opening)
        pieces = bars.settled(_unmarked(optima.fused(pieces)))
        pieces = pieces if font or self.in_font else informal.tidied(pieces)
        return _with_infix(_upright(pieces, font) if font else tuple(pieces))

    def _struck(self, stroke: Token, gap: Gap) -> Piece | None:
        r"""A blackboard letter that is made by hand, as in `{\rm I\!E}` and `1\!\!1`."""
        if source_of(self.stream.ahead(1)) != r"\!":
            return None
        count, letter = next(
            ((at, each) for at, each in enumerate(self.stream.ahead(8), 1) if each.text not in (r"\!", " ")),
            (0, stroke),
        )
        if not count or stroke.text + letter.text not in _STRUCK:
            return None
        self.stream.skip(count)
        return Piece(letter.text, stroke.start, letter.end, font="blackboard", gap=gap)

    def _is_escaped_subscript(self) -> bool:
        r"""Markdown makes `_` of the `\_` in `x\_i` and `x\_{ij}`. That in `n\_in` is part of a name."""
        first, second, *_ = (*(token.text for token in self.stream.ahead(2)), "", "")
        return first == "{" or first[1:].isalpha() or first.isalnum() and not second.isalnum()

    def item(self, token: Token) -> Pieces:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.stream.error(
                LimitError, f"this nests over {MAX_NESTING} deep; name a part of it", token
            )
        if token.text in symbols.SYNONYMS:
            token = token._replace(text=symbols.SYNONYMS[token.text])
        pieces = self._spacing(token)
        if pieces is None:
            pieces = self._decoration(token)
        if pieces is None:
            overlays.take_written(token, self.stream, "{")  # as in `\textbf<2>{x}`, where it hides nothing
            is_font = token.text in symbols.FONTS or token.text in symbols.TEXT_FONTS
            self.in_font += is_font
            pieces = self._lettering(token)
            self.in_font -= is_font
        if pieces is None:
            pieces = self._structure(token)
        self.depth -= 1
        return pieces

    def argument(self, owner: Token) -> Pieces:
        stream = self.stream
        if stream.peek() == "{" or owner.text not in _PRIMITIVES and self._takes_nothing(stream.peek()):
            return self._read(stream.argument(owner), owner)
        while (token := stream.next()) and token.text == " ":
            pass
        if token and token.text == "{":
            return self.row(token, "}")
        if token is None or token.text in ("}", "&", r"\\", "^", "_"):
            raise stream.error(
                MalformedError, f"`{owner.text}` lacks an argument; give it one in braces", owner
            )
        return self.item(token)

    def _takes_nothing(self, command: str) -> bool:
        macro = self.stream.macros.get(command[1:]) if self.stream.is_macro(command) else None
        return macro is not None and not macro.signature and macro.body.strip() not in symbols.FONTS

    def _read(self, tokens: Sequence[Token], owner: Token) -> Pieces:
        self.stream.push([*tokens, Token("}", self.stream.last.start, self.stream.last.end)])
        return self.row(owner, "}")

    def _piece(self, token: Token, *parts: Pieces) -> Piece:
        return Piece(token.text, token.start, max(token.end, self.stream.last.end), parts=parts)

    def _spacing(self, token: Token) -> Pieces | None:
        if token.text in symbols.KERNS:
            size = width(self.stream.arguments(symbols.KERNS[token.text], token)[-1] or [])
        elif token.text in symbols.SPACES:
            size = symbols.SPACES[token.text]
        elif token.text == r"\rule":
            size, height = (width(each or []) for each in self.stream.arguments("omm", token)[1:])
            if size and height:
                return (self._piece(token._replace(text=r"\blacksquare")),)
        else:
            return (Piece(" ", token.start, token.end, gap=Gap.BLANK),) if token.text == " " else None
        gap = next((gap for least, gap in _GAPS if size >= least), Gap.NONE)
        return (Piece(" ", token.start, token.end, gap=gap),)

    def _decoration(self, token: Token) -> Pieces | None:
        stream = self.stream
        if token.text in symbols.IGNORED or token.text in symbols.FONT_SWITCHES:
            return ()
        if token.text == r"\tag":
            return self._tag(token)
        if token.text == symbols.CANCEL_TO:
            return self._cancelled(token, self.argument(token), self.argument(token))
        if token.text in overlays.COMMANDS:
            return self._group(token, self._read(self.slide.choose(token, stream), token))
        if token.text in symbols.BRACES:
            stream.arguments("oo" if "bracket" in token.text else "", token)
            content = self.argument(token)
            if stream.accept("_" if "under" in token.text else "^"):
                self._note_claim(content, self.argument(token))
            return self._group(token, content)
        if token.text in (r"\overset", r"\stackrel", r"\underset"):
            return self._stacked(token, self.argument(token), self.argument(token))
        return self._sized(token) if token.text in symbols.SIZES else None

    def _note_claim(self, part: Pieces, label: Pieces) -> None:
        self.annotations.braced.append((part, label))
        if part and label[1:] and label[0].symbol in symbols.COMPARISONS and not has(part, _DIVIDERS):
            self.annotations.claims.append((*part[part[0].symbol == "+" :], *label))

    def _tag(self, token: Token) -> Pieces:
        self.stream.accept("*")
        written = self.stream.argument(token)
        if _CASE_WORDS.search(source_of(written)) or any(
            symbols.SYNONYMS.get(part.text, part.text) in (*symbols.COMPARISONS, *_DOLLARS)
            for part in written
        ):
            self.stream.push([token._replace(text="{"), *written, self.stream.last._replace(text="}")])
            self.annotations.labels.append(self._text(token._replace(text=r"\text")))
        return ()

    def _cancelled(self, token: Token, value: Pieces, content: Pieces) -> Pieces:
        """A group whose second part is what the first is said to come to."""
        shown = self._group(token, content)
        if not (value and content) or depths(content) is None or has(content, _DIVIDERS):
            return shown
        start, end = token.start, self.stream.last.end
        sign = [Piece("+", start, start)] if content[0].symbol in symbols.SIGNS else []
        value = (*sign, Piece("(", start, start), *value[spelled(value[:1]) == "~=" :], Piece(")", end, end))
        return (self._piece(token, shown, value).but(kind="group"),)

    def _stacked(self, token: Token, label: Pieces, base: Pieces) -> Pieces:
        if len(base) != 1 or base[0].symbol not in symbols.RELATIONS | symbols.ARROWS:
            is_note = label and (label[0].symbol in symbols.RELATIONS or all(p.kind == "word" for p in label))
            if is_note and any(
                part.kind == "group" or part.symbol in (r"\frac", *symbols.OPERATORS) for part in base
            ):
                self._note_claim(base, label)
                return self._group(token, base)
            mark = "_" if token.text == r"\underset" else "^"
            return (*self._covering(token, base), self._piece(token._replace(text=mark), label))
        self.annotations.labels.append(label)
        sign, remark = base[0].text, spelled(label).strip()
        if sign == "=":
            sign = ":=" if remark in _DEFINES else sign
        return (self._piece(token._replace(text=sign)),)

    def _sized(self, token: Token) -> Pieces:
        if self.stream.accept("."):
            return (Piece(bars.UNSEEN, token.start, token.end),) if token.text == r"\left" else ()
        side = "l" if token.text == r"\left" or token.text.endswith("l") else ""
        side = "r" if token.text == r"\right" or token.text.endswith("r") else side
        pieces = self.argument(token)
        if side and len(pieces) == 1:
            bracket = pieces[0].text
            sided = {"<": "angle", ">": "angle", **_BARS}
            pieces = (pieces[0].but(text=f"\\{side}{sided[bracket]}"),) if bracket in sided else pieces
        return self._covering(token, pieces)

    def _lettering(self, token: Token) -> Pieces | None:
        if token.text in symbols.ACCENTS:
            content = self.argument(token)
            # The estimate of a variance is written both ways.
            is_estimate = "hat" in token.text and spelled(content[:1]) == r"\sigma"
            fits = all(_is_index(each) or is_estimate and each.text == "^" for each in content[1:])
            if not content or content[0].parts[1:] or not fits:
                return (self._piece(token, content),)
            marked = content[0].but(accents=(*content[0].accents, symbols.ACCENTS[token.text]))
            return self._covering(token, (marked, *content[1:]))
        if token.text in symbols.FONTS:
            if token.text == r"\operatorname":
                self.stream.accept("*")
            font = symbols.FONTS[token.text]
            content = tuple(piece.but(font=piece.font or font) for piece in self.argument(token))
            return self._covering(token, _upright(content, font))
        return self._text(token) if token.text in symbols.TEXT_FONTS else None

    def _text(self, token: Token) -> Pieces:
        font = symbols.TEXT_FONTS[token.text]
        written = self.stream.argument(token)
        tokens = [part for part in written if part.text not in _DOLLARS]
        # In text these two are characters, and need no argument.
        while tokens and tokens[-1].text in ("^", "_"):
            tokens.pop()
        content = _upright(self._read(tokens, token), "upright")
        if font == "upright" and _CALL.fullmatch(source_of(tokens)):
            return self._covering(token, content)
        if len(content) == 1 and content[0].kind == "symbol" or all(piece.is_digit for piece in content):
            return self._covering(token, tuple(piece.but(font=font) for piece in content))
        words = re.sub(r"\\[ ,;:]|~", " ", source_of(tokens)).replace(r"\_", "_")
        words = words.strip() if words.strip().lower() in symbols.FUNCTION_WORDS else words
        word = self._piece(token, content).but(text=words, kind="word", font=font)
        dollars = [at for at, part in enumerate(written) if part.text in _DOLLARS]
        formulas = (written[start + 1 : end] for start, end in zip(dollars[::2], dollars[1::2], strict=False))
        word = word.but(parts=(content, *filter(None, (self._read(each, token) for each in formulas))))
        if font == "prose":
            row_end = Piece(r"\\", word.start, word.end)
            return (row_end, word.but(text=f"({words})"), row_end)
        return (word,)

    def _structure(self, token: Token) -> Pieces:
        if token.text == "{":
            return self._group(token, self.row(token, "}"))
        if token.text.startswith(r"\begin{"):
            return self._environment(token)
        if token.text == r"\sqrt":
            degree = self.stream.optional(token)
            if degree is None:
                return (self._piece(token, self.argument(token)),)
            radicand = self.argument(token._replace(text=r"\sqrt[…]"))
            return (self._piece(token, radicand, self._read(degree, token)),)
        if token.text[1:] in RAISED and _MAY_BE_POWER.match(source_of(self.stream.ahead(12))):
            message = "this is a power with the physics package, and else a product; write `^{…}` or `\\cdot`"
            raise self.stream.error(AmbiguityError, message, token)
        if token.text in symbols.FUNCTION_COMMANDS and self.stream.peek() == "{":
            return (Piece(token.text, token.start, token.end), *self._braced_argument(token))
        if token.text == r"\\":
            self._skip_row_spacing()
        parts = [self.argument(token) for _ in range(_ARGUMENTS.get(token.text, 0))]
        if token.text in ("^", "_") and not parts[0]:
            return ()  # an editor's empty slot, as in `\sum_i^{}`
        if token.text in ("^", "_") and [piece.symbol for piece in parts[0]] == [token.text]:
            parts = list(parts[0][0].parts)  # `x^{^T}` only sets the T higher
        if token.text in ("^", "_") and parts[0][1:] and depths(parts[0]) is None:
            return self._crossed(token, parts[0])
        if token.text == "^" and spelled(parts[0][:1]) == "'":  # `f^{\prime 2}` is `f'^2`
            rest = tuple(dropwhile(lambda piece: piece.symbol == "'", parts[0]))
            primes = [self._piece(token._replace(text="'"))] * (len(parts[0]) - len(rest))
            return (*primes, self._piece(token, rest)) if rest else tuple(primes)
        return (self._piece(token, *parts) if parts else Piece(token.text, token.start, token.end),)

    def _crossed(self, mark: Token, script: Pieces) -> Pieces:
        """A bracket and a brace that close in the wrong order: `x^{(i})`, or `f(x_{i)}`."""
        last = self.stream.last
        closed = (*script, Piece(")", last.start, last.end))
        if depths(closed) is not None and self.stream.accept(")"):
            return (self._piece(mark, closed),)
        if script[-1].symbol == ")" and depths(script[:-1]) is not None:
            return (self._piece(mark, script[:-1]), script[-1].but(end=last.end))
        return (self._piece(mark, script),)

    def _braced_argument(self, function: Token) -> Pieces:
        """In `\\exp{2x}` the braces settle how far the function reaches."""
        content = self._group(function._replace(start=function.end), self.argument(function))
        factors = [piece for piece in content if piece.text not in ("^", "_", "'")]
        closed = depths(content) is not None and self.stream.peek() not in ("^", "_")
        if (
            not closed
            or len(factors) < 2
            or len(outermost(factors)) == 2
            and factors[0].text in symbols.BRACKETS
        ):
            return content
        start, end = content[0].start, content[-1].end
        return (Piece("(", start, start), *content, Piece(")", end, end))

    def _skip_row_spacing(self) -> None:
        if source_of(self.stream.ahead(1)) == "*":
            self.stream.raw()
        tokens = self.stream.ahead()
        texts = [token.text for token in tokens]
        start = int(texts[:1] == [" "] and self.environment in _KERNEL_ROWS)
        end = texts.index("]") if "]" in texts else 0
        if texts[start : start + 1] == ["["] and is_length(tokens[start + 1 : end]):
            self.stream.skip(end + 1)

    def _environment(self, token: Token) -> Pieces:
        kind, before, after = environments.opened(token, self.stream)
        outer, self.environment = self.environment, kind
        content = self.row(token, token.text.replace("begin", "end", 1))
        self.environment = outer
        piece = self._piece(token, content).but(text=kind, kind="environment")
        if before or after:
            return (*self._read(before, token), piece, *self._read(after, token))
        written = [part for part in content if part.symbol not in ("&", r"\\")]
        if kind in symbols.MATRICES and written and all(part.is_prose for part in written):
            return (piece.but(text=f"({' '.join(part.text for part in written)})", kind="word"),)
        return (piece,)

    def _group(self, token: Token, content: Pieces) -> Pieces:
        """Braces do not show, so they matter only around a sum, or around a product under a power."""
        matter = has(content[1:-1], symbols.SIGNS) or self.stream.peek() == "^" and _is_product(content)
        if not matter or has(content, _DIVIDERS) or depths(content) is None:
            return self._covering(token, content)
        return (self._piece(token, content).but(text="{", kind="group"),)

    def _covering(self, token: Token, pieces: Pieces) -> Pieces:
        """Stretch the pieces over the command and braces around them."""
        if not pieces:
            return ()
        pieces = (pieces[0].but(start=min(token.start, pieces[0].start)), *pieces[1:])
        return (*pieces[:-1], pieces[-1].but(end=max(pieces[-1].end, self.stream.last.end)))


def _unmarked(pieces: list[Piece]) -> list[Piece]:
    """Without the marks that close a row and stand apart from it. A tick is no operand, however close."""
    if not any(piece.symbol in symbols.END_MARKS for piece in pieces):
        return pieces
    # In a matrix, a cell is no place for a closing mark.
    states = any(piece.symbol in symbols.RELATIONS or piece.kind == "environment" for piece in pieces)
    kept: list[Piece] = []
    closes = True
    for before, piece in reversed(list(zip([None, *pieces], pieces, strict=False))):
        if (
            before
            and closes
            and piece.symbol in symbols.END_MARKS
            and before.symbol not in symbols.OPERATORS - {"."}
        ):
            apart = piece.gap >= Gap.WORD or before.is_prose or before.symbol in _PUNCTUATION
            if states and (apart or before.symbol in ("&", r"\\") or piece.symbol == r"\checkmark"):
                continue
        kept.append(piece)
        closes = piece.symbol == r"\\" or piece.is_prose or closes and piece.symbol in (*_PUNCTUATION, "&")
    return kept[::-1]


def _labels_relation(sign: Piece, script: Piece) -> bool:
    r"""As in `\mathop{=}_{iid}`. The script of `= {}^t A` or `= {}_n C_k` is for what follows."""
    return sign.symbol in symbols.COMPARISONS and script.symbol in ("_", "^") and len(script.content) > 2


def _is_product(pieces: Pieces) -> bool:
    """Like `xy`, `2x_i` or `-x`, but not the differential `dx`."""
    factors = [piece for piece in pieces if piece.symbol != "_"]
    plain = all(piece.is_letter or piece.is_digit or piece.symbol == "-" for piece in factors)
    return plain and len(factors) > 1 and factors[0].symbol != "d" and factors[-1].is_letter


def _is_index(script: Piece) -> bool:
    """An accent over an index belongs to the letter. One over a power, as in a mean square, does not."""
    return script.text == "_" or script.text == "^" and spelled(script.content[:1]) in ("(", "[")


def _append(pieces: list[Piece], piece: Piece) -> None:
    joined = pieces[-1].symbol + piece.symbol if pieces and piece.symbol else ""
    if joined in _DIGRAPHS and pieces[-1].symbol:
        pieces[-1] = pieces[-1].but(text=_DIGRAPHS[joined], end=piece.end)
    elif (
        joined == "!=" and piece.gap == Gap.NONE and (pieces[-1].gap or spelled(pieces[-2:-1]) in ("i", "j"))
    ):
        pieces[-1] = pieces[-1].but(text=joined, end=piece.end)  # as a programmer writes it, and no factorial
    else:
        pieces.append(piece)


def _upright(pieces: Sequence[Piece], font: str) -> Pieces:
    """In an upright or text font, letters that touch make a word."""
    if font not in ("upright", "italic"):
        return tuple(pieces)
    result: list[Piece] = []
    run = 0
    runs = [run := run + (piece.gap > Gap.NONE) for piece in pieces]
    for (_, lettered), group in groupby(zip(runs, pieces, strict=True), lambda x: (x[0], _in_word(x[1]))):
        letters = [piece for _, piece in group]
        word = spelled(letters).replace(r"\_", "_")
        if lettered and len(letters) > 1 and not re.fullmatch("d[a-z]", word) and word[0].isalpha():
            result.append(letters[0].but(text=word, kind="word", end=letters[-1].end))
        else:
            result += letters
    return tuple(result)


def _in_word(piece: Piece) -> bool:
    is_plain = not piece.accents and piece.font != "blackboard"
    return is_plain and (piece.symbol.isalnum() or piece.symbol == r"\_")


def _with_infix(pieces: Pieces) -> Pieces:
    for at, piece in enumerate(pieces):
        if piece.symbol in _INFIX:
            parts = (pieces[:at], pieces[at + 1 :])
            return (Piece(_INFIX[piece.text], pieces[0].start, pieces[-1].end, parts=parts),)
    return pieces
