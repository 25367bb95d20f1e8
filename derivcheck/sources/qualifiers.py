"""What the prose around a display says of it, as in `$$x^2 = 4$$ where $x = 2$` or `Hence $$x = 2$$`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from derivcheck.sources.notes.marks import Display, Inline, Mark
from derivcheck.text import Text

MAX_QUALIFIERS = 8

_LEADS = "[Tt]his|[Ii]t|which|that|but|is|holds?|valid|true|only|evaluated"
# With a capital, most of these open a sentence about the next display.
_WORDS = "[Ww]here|[Hh]ere|[Pp]rovided|for|with|when|whenever|if|at|assuming|given|as long as|such that"
_OPENING = re.compile(rf"[\s>,.(*_]*(?:(?:{_LEADS})\s+)*(?:(?:{_WORDS})\b|其中|当)")
_SENTENCE_END = re.compile(r"[.;?!]\s|。|\n[ \t>]*\n[ \t>]*(?=\w)")
_OWN_WORDS = re.compile(r"(?:\s|&|\\q?quad|\\begin\{[^{}]*\})*\\(?:text\w*|mbox)\s*\{([^{}]*)")
_COMMENT = re.compile(r"<!--.*?-->|\{/\*.*?\*/\}|(?<!\\)%.*?$", re.M | re.S)
_SUPPOSING = re.compile(
    r"\b(if|when\w*|for|suppos\w+|assum\w+|cases?|given|consider|provided|let|as long as)\b"
    r"(?! we (?!have|assume))|[当若设]|如果|对于",
    re.I,
)
_OTHERWISE = re.compile(
    r"\b(otherwise|else\w*|others?|remaining|if not|whereas|while)\b|否则|其[他它余]", re.I
)
_MAX_PROSE = 400
_MAX_CONTEXT = 2000  # with its comments

# `So` is concluding, `so the loss is` inferring, `which gives` computing, `expanding` rewriting,
# and `let` naming.
Cue = Literal["concluding", "inferring", "computing", "rewriting", "naming"]
_CUES = re.compile(
    r"(?P<naming>\b(?:defin(?:es?|ing)|defined(?= as| by|\W*$)|denot\w+|call\w*|introduc\w+)\b|记|定义)"
    r"|(?P<setting>\b(?:let(?:ting)?|where|with|consider|suppose|write|set|put|take)\b|令|设|其中)"
    r"|(?P<inferring>\b(?:so(?! far| called|-called)|hence|thus|therefore|consequently|it follows|implies|"
    r"means|conclude|deduce|solv(?:e|ing)|rearranging|to (?:zero|0))\b|所以|因此|于是|从而|故|解得)"
    r"|(?P<reason>\b(?:because|since)\b|因为|由于)"
    r"|(?P<rewriting>\b(?:simplif\w+|expan[ds]\w*|rewrit\w+|equivalent\w*|substitut\w+|plug\w*|factor(?:ing|i[sz]\w+)|"
    r"multiply\w* out|reduces? to|equals|the same as|be written|in other words|"
    r"that is|i\.e)\b|展开|化简|代入)"
    r"|\b(?:giv(?:es|ing)|yield\w*|get|obtain\w*|find|leads? to|arrive at|becomes?|then(?=\W*$))\b|得",
    re.I,
)
_FILLER = re.compile(
    r"(?:\W|\b(?:we|one|have|has|gets?|obtains?|finds?|see|that|which|this|it|finally|then|gives|yields|for|x)\b"
    r"|我们|可|得|到|有)*+",
    re.I,
)
_AFRESH = re.compile(
    r"\b(examples?|exercises?|problems?|now|next|another|instead|second|new|let|consider|suppose|take|"
    r"(re)?define)\b|例|令|设|再",
    re.I,
)
_POSING = re.compile(
    r"\b(solv(e|es|ing)|(set|equat)(s|e|es|t?ing)?\b.{0,80}\bto (zero|0)|subject to|normal equations?|"
    r"(first-order|optimality|stationarity) conditions?|"
    r"at (the|an?) (\w+ )?((optim|minim|maxim)(um|i[sz]er)|(stationary|critical|fixed) point))\b|求解|解方程",
    re.I,
)
_INLINE = re.compile(r"\$([^$]+)\$|\\\((.+?)\\\)", re.S)
_ARROW = re.compile(r"\$?(?:\\(?:implies|therefore|because|iff|(?:R|Longr|Leftr)ightarrow)\b|[⇒⟹∴]|=>)\$?")
_MARKUP = re.compile(r"\\(?:begin|end|label)\{[^{}]*\}|\\[a-zA-Z]+|[*_{}]")
_RESTRICTING = re.compile(
    r"\b(where|here|with|since|because|as|unless|requir\w+|needs?)\b|其中|因为|由于", re.I
)
_LOOKING_BACK = re.compile(
    r"[\s>,.(*_]*(?:[a-z]|(?:This|That|It|Here|Where|Provided|Note|The (?:last|above))\b|其中|当|这)"
)
_STANDING = re.compile(r"\W*((we|now|also|will)\s+)*(assume|suppose|let|throughout|from now on|假?设)", re.I)
_DENIED = re.compile(
    r"(\bnot|n't|\bwhether|\beven (if|when|for))\b(?! (zero|singular|negative))[^,;]*|\bor not\b|"
    r"\b(non-?|a|skew-|anti-?)symmetric",
    re.I,
)
_PROPERTIES = {
    "definite": r"(positive[ -])?(semi-?)?definite|psd|spd|covariance matri\w+|正定",
    "nonnegative": r"(non-?|not )negative|非负",
    "nonzero": r"(non-?|not )zero|非零",
    "positive": r"positive|正数|为正",
    "negative": r"negative|负数",
    "binary": r"binary",
    "symmetric": r"symmetric|hermitian|对称",
    "invertible": r"invertible|(non-?|not )singular|full[ -](\w+ )?rank|linearly independent|"
    r"可逆|满秩",
    "orthogonal": r"orthogonal|orthonormal|unitary|perpendicular|正交",
    "idempotent": r"idempotent|projection|幂等",
    "diagonal": r"diagonal matri\w+|(?<=is )diagonal|(?<=be )diagonal",
    "normalised": r"normali[sz]ed|unit (vector|norm|length)s?|sums? to (one|1)|"
    r"probability vector|one-hot|单位向量",
    "centred": r"cent(er|r)ed|zero[ -]mean|mean[ -]zero|零均值",
    "independent": r"independent|uncorrelated|i\.?i\.?d|独立",
    "defined": r"(is|are) (well[ -])?defined(?! as| by)|exists?|converges?|makes? sense|存在|收敛",
    "commuting": r"commut\w+|可交换",
}
_PROPERTY = re.compile(
    "|".join(rf"(?P<{name}>(?<![a-z])(?:{words})(?![a-z]))" for name, words in _PROPERTIES.items()), re.I
)
# What is said of a formula, in `$A$ is stochastic` or `for small $x$`. After `the` it is only named.
_PREDICATE = re.compile(
    r"(?:\$|\b[A-Za-z]\b)\s+(?:is|are|be|has|have|lies?)\s+(?!the\b)([^,;:]*?)"
    r"(?=[,;:]|\b(?:and|then|we)\b|$)"
    r"|\b[Ff]or\s+(?!the\b)((?:[a-z-]{2,}\s+|a\s+){1,3})\$"
)
_NEUTRAL = re.compile(
    r"(?:\W|\d|\b(?:an?|any|all|each|every|some|two|both|of|in|by|size|length|shape|dimensions?|real|"
    r"square|general|arbitrary|fixed|given|known|constants?|single|one|numbers?|scalars?|vectors?|matri\w+|column|row|"
    r"random|variables?|functions?|values?|points?|inputs?|examples?|as|above|before|defined|\w)\b)*+",
    re.I,
)
_BARE_NAME = re.compile(r"(?<![\w'.])(?!a \w|I )([^\W\d_])(?![\w'])")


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
    prose = _COMMENT.sub(lambda comment: " " * len(comment[0]), text.value[start:end])
    contrary = bool(_OTHERWISE.search(prose))
    if not (contrary or _SUPPOSING.search(prose)):
        return Lead((), turns=False, contrary=False)
    sentences = (
        (mark, _SENTENCE_END.split(prose[: span.start - start])) for mark, span in near if span.start >= start
    )
    return Lead(tuple(mark.text for mark, said in sentences if _SUPPOSING.search(said[-1])), True, contrary)


def qualifiers(display: Display, following: Iterable[Mark]) -> Iterator[Display | Inline]:
    """The inline formulas of a clause that opens right after it, or a display that has only that opening."""
    text, end, opened = display.whole.text, display.whole.end, False
    for mark in (each for each in following if isinstance(each, Display | Inline)):
        if mark.whole is None or mark.whole.text is not text or mark.whole.start - end > _MAX_PROSE:
            return
        prose = _COMMENT.sub("", text.value[end : mark.whole.start])
        if isinstance(mark, Display):
            own = _OWN_WORDS.match(mark.text.value)
            if not opened and _OPENING.fullmatch((prose + (own[1] if own else "")).rstrip(" \t\n>:")):
                yield mark
            return
        opening = None if opened else _OPENING.match(prose)
        if not (opened or opening) or _SENTENCE_END.search(prose, opening.end() if opening else 0):
            return
        yield mark
        end, opened = mark.whole.end, True


def prose_around(display: Display, neighbours: Iterable[Mark]) -> tuple[str, str]:
    """The text before it and after it, as far as the next displays, without comments."""
    text, start, end = display.whole.text, display.whole.start, display.whole.end
    others = [mark.whole for mark in neighbours if isinstance(mark, Display) and mark.whole.text is text]
    first = max([start - _MAX_CONTEXT, 0, *(span.end for span in others if span.end <= start)])
    last = min([end + _MAX_PROSE, *(span.start for span in others if span.start >= end)])
    before, after = (_COMMENT.sub("", part) for part in (text.value[first:start], text.value[end:last]))
    # A comment may reach past either end.
    return re.split(r"-->|\*/\}", before)[-1][-_MAX_PROSE:], re.split(r"<!--|\{/\*", after)[0]


def cue(before: str) -> Cue | None:
    """What the last telling word of the sentence that ends this text makes of the formula after it."""
    sentence = _last_sentence(before[-_MAX_PROSE:])
    found = [(each.lastgroup, _FILLER.fullmatch(sentence, each.end())) for each in _CUES.finditer(sentence)]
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
    words = _MARKUP.sub(" ", _INLINE.sub(" x ", _ARROW.sub(" hence ", text)))
    return _SENTENCE_END.split(words.rstrip(" \t\n>:.。"))[-1]


def starts_afresh(before: str) -> bool:
    """Whether the text may turn to another example, in which a name means something else."""
    return bool(_AFRESH.search(_INLINE.sub("", before)))


def poses_equation(before: str) -> bool:
    """Whether the sentence that ends this text makes what follows an equation to solve, and no identity."""
    return bool(_POSING.search(_last_sentence(before)))


def has_words(prose: str) -> bool:
    return any(map(str.isalnum, _MARKUP.sub("", prose)))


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


def remarks(before: str, after: str) -> list[Remark]:
    """From the text before a display, and the sentence after it if that speaks of it."""
    earlier = map(_remark, _SENTENCE_END.split(before))
    found = [each for each in earlier if each.supposes or each.properties or each.formulas]
    if _LOOKING_BACK.match(after):
        # A formula that only follows the display may be drawn from it.
        later = _remark(_SENTENCE_END.split(after.lstrip(" \t\n>,.(*_"))[0])
        found += [later] if later.supposes or later.properties else []
    return found


def _remark(sentence: str) -> Remark:
    formulas = tuple(found[1] or found[2] for found in _INLINE.finditer(sentence))
    said = _DENIED.sub(" ", _MARKUP.sub(" ", _INLINE.sub(" $ ", sentence)))
    properties = tuple(dict.fromkeys(str(found.lastgroup) for found in _PROPERTY.finditer(said)))
    supposes = bool(_SUPPOSING.search(said) or _RESTRICTING.search(said))
    predicates = (found[1] or found[2] or "" for found in _PREDICATE.finditer(said))
    is_vague = supposes and not properties and not all(map(_NEUTRAL.fullmatch, predicates))
    words = tuple(_BARE_NAME.findall(said))
    stands = bool(_STANDING.match(said))
    return Remark(formulas, words, properties, supposes, is_vague, supposes and bool(properties), stands)
