"""What the prose around a display says of it, as in `$$x^2 = 4$$ where $x = 2$` or `Hence $$x = 2$$`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

from derivcheck import lexicon
from derivcheck.sources.notes.marks import Display, Inline, Mark
from derivcheck.sources.notes.subjects import subjects
from derivcheck.text import Text

MAX_QUALIFIERS = 8


def _pattern(source: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """Compiled when first used, so that a YAML file does not wait for patterns of prose."""
    return cache(partial(re.compile, source, flags))


_OPENING = _pattern(rf"[\s>,.(*_]*(?:{lexicon.LEADS_TO_QUALIFIER}\s+)*{lexicon.QUALIFIES}")
_SENTENCE_END = _pattern(r"(?<!\.[a-z])[.;?!]\s|。|\n[ \t>]*\n[ \t>]*(?=\w)")
_OWN_WORDS = _pattern(r"(?:\s|&|\\q?quad|\\begin\{[^{}]*\})*\\(?:text\w*|mbox)\s*\{([^{}]*)")
_WORDS_IN = _pattern(r"(?:(\\?[a-zA-Z]+|\\\w+\{\\?\w+\})\s*)?\\(?:text\w*|mbox)\s*\{([^{}]{8,})\}")
_COMMENT = _pattern(r"<!--.*?-->|\{/\*.*?\*/\}|(?<!\\)%.*?$", re.M | re.S)
_SUPPOSING = _pattern(f"{lexicon.SUPPOSES_CASE}(?! we (?!have|assume))", re.I)  # not `for we know`
_OTHERWISE = _pattern(f"{lexicon.MAY_MEAN_OTHERWISE}", re.I)
_MUTUAL = ("orthogonal", "orthonormal", "independent", "uncorrelated", "commuting")
_MAX_PROSE = 400
_MAX_CONTEXT = 2000  # with its comments

# `So` is concluding, `so the loss is` inferring, `which gives` computing, `expanding` rewriting,
# and `let` naming.
Cue = Literal["concluding", "inferring", "computing", "rewriting", "naming"]
_CUES = _pattern(
    f"(?P<naming>{lexicon.DEFINES})|(?P<setting>{lexicon.SETS_IN_PROSE})|(?P<inferring>{lexicon.INFERS})"
    f"|(?P<reason>{lexicon.BECAUSE})|(?P<rewriting>{lexicon.REWRITES})|{lexicon.COMPUTES}",
    re.I,
)
_FILLER = _pattern(rf"(?:\W|\bx\b|{lexicon.FILLS_SENTENCE})*+", re.I)  # `x` stands for a formula
_AFRESH = _pattern(f"{lexicon.STARTS_AFRESH}", re.I)
_POSING = _pattern(f"{lexicon.POSES_EQUATION}", re.I)
_SETTING = _pattern(rf"{lexicon.SETS_IN_FORMULA}\W*$", re.I)
_DEMANDING = _pattern(f"{lexicon.DEMANDS}", re.I)
_SUMMATION = _pattern(f"{lexicon.SUMMATION_CONVENTION}", re.I)
_INLINE = _pattern(r"\$([^$]+)\$|\\\((.+?)\\\)", re.S)
_ARROW = _pattern(r"\$?(?:\\(?:implies|therefore|because|iff|(?:R|Longr|Leftr)ightarrow)\b|[⇒⟹∴]|=>)\$?")
_MARKUP = _pattern(r"\\(?:begin|end|label)\{[^{}]*\}|\\[a-zA-Z]+|[*_{}]")
_RESTRICTING = _pattern(f"{lexicon.RESTRICTS + lexicon.WHERE + lexicon.BECAUSE}", re.I)
_LOOKING_BACK = _pattern(rf"[\s>,.(*_]*(?:[a-z]|{lexicon.LOOKS_BACK})")
_STANDING = _pattern(rf"\W*({lexicon.LEADS_TO_SUPPOSING}\s+)*{lexicon.SUPPOSES_FROM_NOW}", re.I)
_DENIED = _pattern(f"{lexicon.WITHHOLDS}[^,;，；]*|{lexicon.NO_PROPERTY + lexicon.CONDITIONALLY}", re.I)
_DEPENDENT = _pattern(f"{lexicon.DEPENDENT}", re.I)
_IID = _pattern(r"\\(?:overset|stackrel)\s*\{\S{0,12}i\.?i\.?d\S{0,4}\s*\\sim")
_GENERAL = _pattern(f"{lexicon.GENERALISES}", re.I)
_AT_AN_END = _pattern(rf"{lexicon.AT_AN_END}\s*(?:(?P<step>{lexicon.STEP})|{lexicon.LAYER})", re.I)
_PROPERTY = _pattern("|".join(f"(?P<{name}>{words})" for name, words in lexicon.PROPERTIES.items()), re.I)
# What is said of a formula, in `$A$ is stochastic` or `for small $x$`. After `the` it is only named.
_PREDICATE = _pattern(
    rf"(?:\$|\b[A-Za-z]\b)\s+{lexicon.IS}\s+(?!the\b)([^,;:]*?)"
    r"(?=[,;:]|\b(?:and|then|we)\b|$)"
    r"|\b[Ff]or\s+(?!the\b)((?:[a-z-]{2,}\s+|a\s+){1,3})\$"
)
_NEUTRAL = _pattern(rf"(?:\W|\d|{lexicon.UNRESTRICTIVE}|\b\w\b)*+", re.I)
_BARE_NAME = _pattern(r"(?<![\w'.])(?!a \w|I )([^\W\d_])(?![\w'])")


class Lead(NamedTuple):
    """The text that leads up to a display. It `turns` if it may open a case, perhaps the `contrary` one."""

    supposed: tuple[Text, ...]
    turns: bool
    contrary: bool


def lead_in(display: Display, preceding: Sequence[Mark]) -> Lead:
    """As in `If $i = j$, then`. It starts after the display before."""
    text, end = display.whole.text, display.whole.start
    near = [
        (mark, mark.whole)
        for mark in preceding
        if isinstance(mark, Display | Inline) and mark.whole and mark.whole.text is text
    ]
    start = max(end - _MAX_PROSE, 0, *(span.end for mark, span in near if isinstance(mark, Display)))
    prose = _COMMENT().sub(lambda comment: " " * len(comment[0]), text.value[start:end])
    contrary = bool(_OTHERWISE().search(prose))
    if not (contrary or _SUPPOSING().search(prose)):
        return Lead((), turns=False, contrary=False)
    sentences = (
        (mark, _SENTENCE_END().split(prose[: span.start - start]))
        for mark, span in near
        if span.start >= start
    )
    return Lead(tuple(mark.text for mark, said in sentences if _SUPPOSING().search(said[-1])), True, contrary)


def qualifiers(display: Display, following: Iterable[Mark]) -> Iterator[Display | Inline]:
    """The inline formulas of a clause that opens right after it, or a display that has only that opening."""
    text, end, opened = display.whole.text, display.whole.end, False
    for mark in (each for each in following if isinstance(each, Display | Inline)):
        if mark.whole is None or mark.whole.text is not text or mark.whole.start - end > _MAX_PROSE:
            return
        prose = _COMMENT().sub("", text.value[end : mark.whole.start])
        if isinstance(mark, Display):
            own = _OWN_WORDS().match(mark.text.value)
            if not opened and _OPENING().fullmatch((prose + (own[1] if own else "")).rstrip(" \t\n>:")):
                yield mark
            return
        opening = None if opened else _OPENING().match(prose)
        if not (opened or opening) or _SENTENCE_END().search(prose, opening.end() if opening else 0):
            return
        yield mark
        end, opened = mark.whole.end, True


def prose_around(display: Display, neighbours: Iterable[Mark]) -> tuple[str, str]:
    """The text before it and after it, as far as the next displays, without comments."""
    text, start, end = display.whole.text, display.whole.start, display.whole.end
    others = [mark.whole for mark in neighbours if isinstance(mark, Display) and mark.whole.text is text]
    first = max([start - _MAX_CONTEXT, 0, *(span.end for span in others if span.end <= start)])
    last = min([end + _MAX_PROSE, *(span.start for span in others if span.start >= end)])
    before, after = (_COMMENT().sub("", part) for part in (text.value[first:start], text.value[end:last]))
    # A comment may reach past either end.
    return re.split(r"-->|\*/\}", before)[-1][-_MAX_PROSE:], re.split(r"<!--|\{/\*", after)[0]


def cue(before: str) -> Cue | None:
    """What the last telling word of the sentence that ends this text makes of the formula after it."""
    sentence = _last_sentence(before[-_MAX_PROSE:])
    found = [
        (each.lastgroup, _FILLER().fullmatch(sentence, each.end())) for each in _CUES().finditer(sentence)
    ]
    # These tell only where they lead straight to the formula.
    kinds = [kind for kind, is_direct in found if is_direct or kind not in ("setting", "reason")]
    if not kinds:
        return None
    if kinds[-1] in ("naming", "setting"):
        return "naming"
    if any(kind in ("inferring", "reason") and is_direct for kind, is_direct in found):
        return "concluding"
    return "rewriting" if "rewriting" in kinds else "inferring" if "inferring" in kinds else "computing"


def _last_sentence(text: str) -> str:
    words = _MARKUP().sub(" ", _INLINE().sub(" x ", _ARROW().sub(" hence ", text)))
    return _SENTENCE_END().split(words.rstrip(" \t\n>:.。"))[-1]


def starts_afresh(before: str) -> bool:
    """Whether the text may turn to another example, in which a name means something else."""
    return bool(_AFRESH().search(_INLINE().sub("", before)))


def poses_equation(before: str) -> bool:
    """Whether the sentence that ends this text makes what follows an equation to solve, and no identity."""
    return bool(_POSING().search(_last_sentence(before)))


def sets(before: str) -> bool:
    """Whether the text ends in words such as `we set`."""
    return bool(_SETTING().search(_last_sentence(before)))


def demands(before: str) -> bool:
    """Whether the sentence that ends this text makes what follows a requirement."""
    return bool(_DEMANDING().search(_last_sentence(before)))


def end_indices(before: str) -> tuple[str, ...]:
    """The letters that may number just one step, if this text ends in a sentence on the first or last."""
    found = _AT_AN_END().search(_last_sentence(before))
    return () if not found else ("n", "t", "m", "k") if found["step"] else ("l", "ell", "n")


def sentences(prose: str) -> list[str]:
    return _SENTENCE_END().split(prose)


def implies_sums(marks: Iterable[Mark]) -> bool:
    """Whether the text around the displays, anywhere, mentions the summation convention."""
    texts = {mark.whole.text.value for mark in marks if isinstance(mark, Display)}
    return any(_SUMMATION().search(_COMMENT().sub("", text)) for text in texts)


def has_words(prose: str) -> bool:
    return any(map(str.isalnum, _MARKUP().sub("", prose)))


class Remark(NamedTuple):
    """A sentence that may restrict a display, with the `formulas` and the `words` in it.

    It `is_vague` if it supposes a property that is not among the known `properties`, and `is_general` if
    those may be of things that it does not name. One that `stands` holds for later displays too.
    """

    formulas: tuple[str, ...]
    words: tuple[str, ...]
    properties: tuple[str, ...]
    supposes: bool
    is_vague: bool
    is_general: bool
    stands: bool
    said_of: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each property, with the formulas that have it


def remarks(before: str, after: str) -> list[Remark]:
    """From the text before a display, and the sentence after it if that speaks of it."""
    earlier = map(_remark, _SENTENCE_END().split(before))
    found = [each for each in earlier if each.supposes or each.properties or each.formulas]
    if _LOOKING_BACK().match(after):
        # A formula that only follows the display may be drawn from it.
        later = _remark(_SENTENCE_END().split(after.lstrip(" \t\n>,.(*_"))[0])
        found += [later] if later.supposes or later.properties else []
    return found


def withdraws(before: str, earlier: Remark) -> bool:
    """Whether this text denies what the remark said, or leaves its case for the general one."""
    if earlier.supposes and not earlier.stands and _GENERAL().search(_last_sentence(before)):
        return True
    for sentence in sentences(before):
        words = _INLINE().sub(" $ ", sentence)
        clauses = (each[0] for each in _DENIED().finditer(words) if "conditional" not in each[0].lower())
        denied = {found.lastgroup for clause in clauses for found in _PROPERTY().finditer(clause)}
        denied.update(("independent", "uncorrelated") if _DEPENDENT().search(words) else ())
        named = {found[1] or found[2] for found in _INLINE().finditer(sentence)}
        if denied.intersection(earlier.properties) and (not named or named.intersection(earlier.formulas)):
            return True
    return False


def ends_independence(sentence: str) -> bool:
    return withdraws(sentence, _remark("if independent"))


def remarks_in(display: str) -> list[Remark]:
    """From the words inside it, as in `\\text{since } A \\text{ is symmetric}`."""
    found = (f"${each[1]}$ {each[2]}" if each[1] else each[2] for each in _WORDS_IN().finditer(display))
    return [each for each in map(_remark, found) if each.properties]


def _remark(sentence: str) -> Remark:
    sentence = _INLINE().sub(lambda each: "independent " * bool(_IID().search(each[0])) + each[0], sentence)
    formulas = tuple(found[1] or found[2] for found in _INLINE().finditer(sentence))
    said = _DENIED().sub(" ", _MARKUP().sub(" ", _INLINE().sub(" $ ", sentence)))
    properties = tuple(dict.fromkeys(str(found.lastgroup) for found in _PROPERTY().finditer(said)))
    supposes = bool(_SUPPOSING().search(said) or _RESTRICTING().search(said))
    predicates = (found[1] or found[2] or "" for found in _PREDICATE().finditer(said))
    is_vague = supposes and not properties and not all(map(_NEUTRAL().fullmatch, predicates))
    words = tuple(_BARE_NAME().findall(said))
    stands = bool(_STANDING().match(said))
    said_of = tuple(_said_of(sentence)) if properties else ()
    is_general = supposes and bool(properties)
    return Remark(formulas, words, properties, supposes, is_vague, is_general, stands, said_of)


def _said_of(sentence: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    formulas: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        formulas.append(found[found.lastindex or 0])
        return f" ${len(formulas) - 1}$ "

    said = _DENIED().sub(" ", _MARKUP().sub(" ", _INLINE().sub(numbered, sentence.replace("$$", "$"))))
    said = re.sub(r"(?<=\s)([A-HJ-Zb-z])(?=\s)", numbered, f" {said} ")
    for found in _PROPERTY().finditer(said):
        places = subjects(said[: found.start()], said[found.end() :], found.lastgroup in _MUTUAL)
        yield str(found.lastgroup), tuple(formulas[at] for at in places if at < len(formulas))
