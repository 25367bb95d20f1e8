"""Every word of prose or of a remark that means something to derivcheck, by meaning, in English and Chinese.

    re.search(f"{BECAUSE}", "true because")    # a table stands in a pattern for any one of its words

The tables say which words there are. Where a word must stand to count is for their users to say:
`syntax.latex.words` and `discourse.displays.remarks` inside a formula, and `sources.notes` around one.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Words:
    """Two lists, divided by `, `. Each entry is a regular expression, and mostly just a word."""

    english: str
    chinese: str = ""

    def __add__(self, other: Words) -> Words:
        chinese = ", ".join(filter(None, (self.chinese, other.chinese)))
        return Words(f"{self.english}, {other.english}", chinese)

    def __str__(self) -> str:
        """An English word must not touch a letter or digit. Chinese has no spaces, so it may touch that."""
        english = rf"(?<![a-zA-Z0-9À-ÿ])(?:{self.english})(?![a-zA-Z0-9À-ÿ])"
        return (
            f"(?:{english}|{self.chinese})".replace(", ", "|") if self.chinese else english.replace(", ", "|")
        )

    @property
    def entries(self) -> list[str]:
        return [entry for words in (self.english, self.chinese) if words for entry in words.split(", ")]

    @property
    def in_english(self) -> Words:
        return Words(self.english)


# Conditions: `\text{if } x > 0`.

FOR_ALL = Words("for all, for each, for every, for any", "所有, 任意")
FOR = Words("for")
SUCH_THAT = Words("such that")
# After these, a formula is assumed. A longer entry comes before its own start.
IF = (
    Words("if, when, whenever, in the case, for the case", "当, 若, 如果, 对于?所有, 对于?任意")
    + FOR_ALL.in_english
    + Words("for, provided that, provided, assuming that, assuming, given that, given, as long as, in case")
    + SUCH_THAT
)
OPENS_CASE = Words("if, when, whenever, case, unless", "当, 若, 如果")
UNLESS = Words("unless, except")
OPENS_CONDITION = IF + UNLESS
LEADS_TO_CONDITION = Words("only, this, which, is, holds, valid, true")  # `this holds only if`
FILLS_CONDITION = Words("where, with, we, have, get, obtain, then", "时")  # these add nothing to one
THEN = Words("then", "则")  # answers an `if`
CONSTANT = Words("constant, independent of, does not depend on", "常数, 常量, 无关")
ONLY = Words("only", "仅, 只")
# These start like a condition, and are none.
NO_CONDITION = Words(
    "for brevity, for simplicity, for convenience, for clarity, for short, for now, for example, "
    "for instance, for later, for (both|either|each|every|all) cases?, (in|for) the case of"
)
# Before a condition, these leave its sense as it is: `the series converges for`.
HOLDS = Words(
    "the, this, which, it, is, series, sum, integral, converges, convergent, "
    "absolutely, defined, exists, holds"
)
# And these may change it: `fails for`.
DENIES = (
    Words(
        r"not, no, never, cannot, [a-z]*n't, fail\w*, false, wrong, invalid, "
        r"undefined, diverg\w*, even, also",
        "不",
    )
    + ONLY
    + UNLESS
)
# In a sentence, these may put a condition on a display near it.
SUPPOSES = Words(r"if, when\w*, for, suppos\w+, assum\w+, given, let", "当, 若, 设, 如果, 对于")
SUPPOSES_CASE = SUPPOSES + Words("cases?, consider, provided, as long as")
RESTRICTS = Words(r"here, as, unless, requir\w+, needs?")
SUPPOSES_FROM_NOW = Words("assume, suppose, let, letting, throughout, from now on", "假?设")
LEADS_TO_SUPPOSING = Words("we, now, also, will")
# A clause that goes on from the display before it. With a capital, most of these speak of the next one.
QUALIFIES = (
    Words(
        "[Ww]here, [Hh]ere, [Pp]rovided, for, with, when, whenever, if, at, assuming, given, as long as",
        "其中, 当",
    )
    + SUCH_THAT
)
LEADS_TO_QUALIFIER = LEADS_TO_CONDITION + Words("This, [Ii]t, that, but, hold, evaluated")
LOOKS_BACK = Words("This, That, It, Here, Where, Provided, Note, The last, The above", "其中, 当, 这")

# Cases.

CASE = Words(r"case\b\s*+(\d++|[a-z]\b|[ivx]+\b|\(\w+\))?")  # `Case 1`
ELSE = Words("otherwise, else, elsewhere", "否则")
OTHERWISE = ELSE + Words(
    r"everywhere else, anywhere else, if not, o[./]?w\.?, for the rest, "
    r"((in|for) )?((all|any|every|the) )*(other|remaining) (cases?|values?|points?|entries)",
    "其[他它余](情况)?",
)
WHEREAS = Words("whereas, while")
MAY_MEAN_OTHERWISE = ELSE + WHEREAS + Words("others?(?! words| hand), remaining, if not", "其[他它余]")
MAY_TAG_CASE = Words(r"another, other\w*, else\w*, cases?\d*, subcases?")  # in `\tag{…}`
NAMES_CASE = ELSE.in_english + Words(
    r"cases?, others, rest, remain\w*, outside, inside, beyond, (non-?)?(negative|positive|zero), "
    r"(off-?)?diagonal, if, when, unless, together, altogether, overall, combined"
)
EVERY_CASE = Words(
    r"(both|either|each|every|any|all|all the|two|three) cases?, combin\w+ (the |these )?cases, either way",
    "综上, 两种情况",
)
IN_GENERAL = Words(
    "in general, (more )?generally, (in the )?general (case|form), always, everywhere", "一般地"
)
EQUALS = Words("equals, (is )?equal to, is the same as", "等于")
DIFFERS = Words("(is )?not equal to, does not equal, differs from, (is )?different from", "不等于")
ON_DIAGONAL = Words("(the|on)[ -]diagonal(?! matri)", "对角线?(上|元)")
OFF_DIAGONAL = Words("(off|non)([ -]the)?[ -]?diagonal", "非对角")
IS_TRUE = Words("true, valid, holds")
WE_HAVE = Words("we have, we get, we obtain")
VALUES = Words("zero, one, vanishes")

# Joining statements.

AND = Words("and", "且")
OR = Words("or", "或")
NOT = Words("not")
BUT = Words("but")
THAT_IS = Words(r"i\.e\.", "即")
THEREFORE = Words("so, and so, hence, thus, therefore", "所以, 因此, 于是, 从而, 故")
# `or` stands for any joint that claims neither statement, and `quoted` for a formula inside a remark.
Joint = Literal["implies", "therefore", "iff", "or", "quoted"]
JOINTS: dict[Joint, Words] = {
    "implies": Words("implies, which implies, this implies, implies that"),
    "iff": Words("iff, if and only if", "当且仅当"),
    "therefore": THEREFORE,
    "or": OR,
}
GOES_ON = THEREFORE + THEN + AND.in_english
TURNS = (GOES_ON + BUT + WHEREAS).in_english + Words(
    "similarly, likewise, now, next, finally, conversely, in particular"
)
OPENS_SENTENCE = Words("we, note, recall, also")
OPENS_MAIN_CLAUSE = Words("we, then")

# Giving a reason.

BECAUSE = Words("because, since", "因为, 由于")
WHERE = Words("where, with", "其中")
BY = Words("by, as, using")
OPENS_ASIDE = WHERE + BECAUSE + BY
CITES = BECAUSE.in_english + BY + Words("from, via, per, see, cf", ".*由, .*根据, .*因为")
RESULTS = Words("rule, law, identity, theorem, lemma, inequality")
# A remark with one of these says how a step was made, and names no case.
METHODS = Words(
    r"\w{2,}(ing|ly), rules?, laws?, identit\w+, def\w*, theorem, lemma, eq\w*, formula, propert\w+, "
    r"algebra, linearity, symmetry, \w+ivity, simplif\w+, expan\w+, factor\w*, cancel\w*, "
    r"substitut\w+, rearrang\w+, "
    r"collect\w*, multipl\w+, divide, add, subtract, apply, use, rewrite, step, qed, swap, reorder, regroup, "
    r"group, split, distribute, differentiate, integrate, derivative, evaluate, insert, plug, take, pull, "
    r"move, transpose, inverses?, commute, log\w*, exp, squares?, roots?, sums?, products?, terms?, "
    r"constants?, trivial, obvious, assumption, hypothesis"
)

# Defining and setting.

DEFINES = Words(r"defin(?:es?|ing), defined(?= as| by|\W*$), denot\w+, call\w*, introduc\w+", "记, 定义")
# Between a name and its formula.
STANDS_FOR = Words(
    r"(is|be|can be) (defined|given|written) (as|by|to be)( follows)?, "
    r"(\(\w+\) )?((sign|symbol) )?(to )?(denotes?|represents?|stands? for|abbreviates?), is short(hand)? for",
    "定义为, 来?表示, 代表",
)
LET = WHERE + Words("let, letting, set, put, take, suppose", "令, 设")
SETS_IN_PROSE = LET + Words("consider, write")
SETS_IN_FORMULA = LET + Words(
    "at, setting, putting, taking, choose, choosing, substitute, substituting, supposing, assume"
)
# After these, a formula such as `$a = 0$` or "$A$ is the identity" gives a name its value.
PUTS_IN = (
    SETS_IN_FORMULA + IF + Words("assuming, plug(ging)? in, using, fix(ing)?, pick(ing)?, case", "取, 代入")
)
INITIALISES = Words(r"initial\w*, start\w*, begin\w*", "初始")
HAS_VALUE = Words(
    "(is|are|be|to be|equals?|as|to)( equal to)?( just| simply)?( the| an?)?", "为, 是, 等于, 取"
)
VALUE_WORDS = {
    "I": Words("identity, unit matrix", "单位矩?阵"),
    "0": Words(r"zero(?![ -]mean), 0(?![.\d]\d)", "[0零]"),
    "1": Words(r"one(?![ -](of|hot|dim)), unity, 1(?![.\d]\d)", "1"),
}
SUPPOSES_OR_SETS = (SUPPOSES + WHERE + SUCH_THAT).in_english + Words("at, define")
# After these, a name that is set to a formula has the meaning that it had.
RECALLS = Words(
    r"recall\w*, recap\w*, remember, summar\w+, to sum up, in short, in conclusion, "
    r"final(ly)?, results?, altogether, "
    r"putting (it|this|everything|these)( all)? together, we (have )?(showed|shown|derived|found|saw)",
    "总结, 综上, 小结, 回顾, 最终",
) + Words(
    r"(matrix|vector|compact) (form|notation), vectori[sz]\w+, simplif\w+, rewrit\w+, equivalent(ly)?",
    "矩阵形式, 向量形式, 向量化, 化简",
)
VARIES = Words(
    r"examples?, exercises?, another, instead, new, modif\w+, chang\w+, replac\w+, add\w*, cases?",
    "例, 改, 加",
)
STARTS_AFRESH = Words(
    "examples?, exercises?, problems?, now, next, another, instead, second, new, let, consider, suppose, "
    "take, (re)?define",
    "例, 令, 设, 再",
)

# Concluding and computing.

INFERS = Words(
    "so(?! far| called|-called), hence, thus, therefore, consequently, it follows, implies, means, conclude, "
    "deduce, solve, solving, rearranging, to zero, to 0",
    "所以, 因此, 于是, 从而, 故, 解得",
)
REWRITES = Words(
    r"simplif\w+, expan[ds]\w*, rewrit\w+, equivalent\w*, substitut\w+, plug\w*, factor(?:ing|i[sz]\w+), "
    r"multiply\w* out, reduces? to, equals, the same as, be written, in other words, that is, i\.e",
    "展开, 化简, 代入",
)
COMPUTES = Words(
    r"gives, giving, yield\w*, get, obtain\w*, find, leads? to, arrive at, becomes?, then(?=\W*$)", "得"
)
# These may stand between one of the above and its formula.
FILLS_SENTENCE = Words(
    "we, one, have, has, gets?, obtains?, finds?, see, that, which, this, it, "
    "finally, then, gives, yields, for",
    "我们, 可, 得, 到, 有",
)
POSES_EQUATION = Words(
    r"solve, solves, solving, (set|equat)(s|e|es|t?ing)?\b.{0,80}\bto (zero|0), subject to, "
    r"normal equations?, (first[ -]order|optimality|stationarity) conditions?, "
    r"at (the|an?) (\w+ )?((optim|minim|maxim)(um|i[sz]er)|(stationary|critical|fixed) point)",
    r"求解, 解方程, [令使让].{0,60}(为|等于)\s*[0零], 置[为于]?\s*[0零]",
)
# After these, the last `= 1` or `= I` of a chain is demanded, and not derived.
DEMANDS = Words(
    r"satisf(y|ies|ying), such that, so that, wants?, requir\w+, constrain\w+", "满足, 使得, 要求, 约束"
)
# Between a derivative and a later display, these say that the derivative is 0 there.
SEEKS_ZERO = (
    POSES_EQUATION
    + Words(
        r"(to|equals?|is|be|are|at) \$?(zero|0(?![.\d]\d)), vanish\w*, stationary, critical points?, zeroing",
        r"(为|等于)\s*\$?[0零], 解得, 极值, 驻点",
    )
    + Words(r"(set|let|put)\w* [^.]{1,80}=\s*0", r"令[^。]{1,80}=\s*0")
)
# Between an objective and a later display, these say that the display is about its optimum.
OPTIMISES = Words(
    r"differentiat\w+, derivatives?, (min|max|opt)imi[sz]\w+, (min|max|opt)im(um|al), "
    "mle, least, closed[ -]form",
    "求偏?导, 最[大小优], 极大似然",
)
LAGRANGE = Words(r"lagrang\w+", "拉格朗日")
CONSTRAINS = Words(r"subject to, s\.t, constrain\w+", "约束")
SUMMATION_CONVENTION = Words(
    r"einstein(?:'s)?[ -](?:summation|sum|convention|notation), summation convention, "
    r"repeated ind(?:ex|ices) (?:is|are) (?:\w+ )?summed, sum\w* over repeated indices",
    "爱因斯坦求和, 求和约定",
)

# Arithmetic in words.

OPERATIONS = Words("plus, minus, times, divided by, multiplied by")
ARITHMETIC = OPERATIONS + Words("twice, half, squared, cubed, to the power")

# Properties: `let $A$ be symmetric`. `discourse.notes.prose` has the condition that each may stand for.

PROPERTIES = {
    "definite": Words(r"(positive[ -])?(semi-?)?definite, psd, spd, covariance matri\w+", "正定"),
    "nonnegative": Words("non-?negative, not negative", "非负"),
    "nonzero": Words("non-?zero, not zero", "非零"),
    "positive": Words("positive", "正数, 为正"),
    "negative": Words("negative", "负数"),
    "binary": Words("binary"),
    "symmetric": Words("symmetric, hermitian", "对称"),
    "invertible": Words(
        r"invertible, non-?singular, not singular, full[ -](\w+ )?rank, linearly independent", "可逆, 满秩"
    ),
    "orthonormal": Words("orthonormal", "(标准|规范|单位)正交"),
    "orthogonal": Words("orthogonal, unitary, perpendicular", "正交"),
    "idempotent": Words("idempotent, projection", "幂等"),
    "diagonal": Words(r"diagonal matri\w+, (?<=is )diagonal, (?<=be )diagonal"),
    "normalised": Words("normali[sz]ed", "归一化"),
    "unit": Words("unit[ -](vector|norm|length)s?, (norm|length) (of )?(one|1)", r"单位向量, 模长?为\s*1"),
    "stochastic": Words(
        "(sums?|adds?)( up)? to (one|1), probability (vector|distribution), one[ -]?hot",
        r"和(为|等于)\s*1, 独热, 概率分布",
    ),
    "centred": Words("cent(er|r)ed, zero[ -]mean, mean[ -](of )?(zero|0)", r"零均值, 均值为\s*[0零], 中心化"),
    "independent": Words(r"independent( and identically distributed)?, i\.?i\.?d\.?", "独立"),
    "uncorrelated": Words("uncorrelated", "不相关"),
    "defined": Words(
        "(is|are) (well[ -])?defined(?! as| by), exists?, converges?, makes? sense", "存在, 收敛"
    ),
    "commuting": Words(r"commut\w+", "可交换"),
}
# Just before a formula, these make it a moment of the formula before that.
MEAN = Words("mean, expectation, expected value", "均值, 期望")
VARIANCE = Words("variance, covariance( matrix)?", "方差, 协方差(矩阵)?")
# What follows one of these in its clause is not supposed.
WITHHOLDS = Words(
    r"(not|cannot|never|no longer|neither|[a-z]*n't|whether|even (if|when|for))(?! (zero|singular|negative))",
    "不(是|再|一定|必|要求), 并非, 未必, 是否, 即使",
)
NO_PROPERTY = Words(
    "or not, (non-?|a|skew[ -]|anti-?)symmetric, non-(ortho(gon|norm)al|independent|invertible|diagonal)",
    "[不非反斜](相互)?(对称|正交|独立|可逆|正定|满秩|可交换)",
)
# Two things that are independent only in this way may well depend on each other.
CONDITIONALLY = Words(
    r"conditional(ly)? independen(t|ce), independent( [^ ]+){0,4}? +(given|conditional on|conditioned on)",
    "条件独立",
)
DEPENDENT = Words(r"(are|be)( \w+)? (dependent|correlated)(?! (on|variables?)), correlated", "不独立")
# These end what an earlier sentence supposed.
GENERALISES = Words("in general, in the general case, without this assumption", "一般情况下")
# A formula after these holds for one step or layer, even if its letter elsewhere stands for any.
AT_AN_END = Words("(at|for) the (very )?(last|final|terminal|first|initial)( time)?", "最后一[个]?")
STEP = Words("(time-?)?step, stage, period, iteration", "步, 时刻, 时间步")
LAYER = Words("layer", "层")
# After these, the last parameter of a distribution may not be its usual rate or variance.
OTHER_PARAMETER = {
    "normal": Words("precision, standard deviation", "精度, 标准差"),
    "gamma": Words("scale", "尺度"),
    "exponential": Words("scale, (with|the) mean", "尺度"),
}
MAY_BE_SQUARE = Words(r"square(?! (error|loss|root)), invertible, non-?singular", "方阵, 可逆")
# Of a matrix, these say nothing of the other product with its transpose.
ORTHOGONAL_LINES = Words(
    r"ortho(gon|norm)al (column|row)s?, (column|row)s?( \S+){1,5} ortho(gon|norm)al, semi-ortho(gon|norm)al",
    "[列行](向量)?[^，。]{0,8}正交",
)
IS = Words("is, are, be, has, have, lies?")
COPULA = Words("is, are, be, being, forms?", "是, 为")
HAS = Words("has, have, having, with, of, must, should", "有, 的, 满足")
AND_ALSO = Words("and", "和, 与, 及")
# These part a property from a formula after it: `the covariance matrix of $X$`.
ENDS_ATTRIBUTE = Words(
    "of, for, to, in, on, by, with, so, then, that, if, when, where, is, are, we, and, as, i\\.e",
    "则, 且, 那, 时, 即, 于, 所, 有",
)
# To say that something is one of these restricts nothing.
UNRESTRICTIVE = Words(
    r"an?, any, all, each, every, some, two, both, of, in, by, size, length, shape, dimensions?, real, "
    r"square, general, arbitrary, fixed, given, known, constants?, single, one, numbers?, scalars?, "
    r"vectors?, matri\w+, column, row, random, variables?, functions?, values?, points?, inputs?, "
    r"examples?, as, above, before, defined"
)
# Functions that LaTeX has no command for, and that are no prose even in `\text{relu }`.
FUNCTION_WORDS = frozenset(
    (
        "tr",
        "trace",
        "diag",
        "var",
        "cov",
        "sign",
        "sgn",
        "abs",
        "relu",
        "sigmoid",
        "softmax",
        "softplus",
        "erf",
    )
)

# Notes with one of these take their labels to sum to 1.
CLASSIFIES = Words("one[ -]?hot, cross[ -]?entropy, softmax", "独热, 交叉熵")

# These name a field, whose usual notation then holds.
KERNEL = Words("kernels?, kerneli[sz]ed", "核函数, 核技巧, 核方法")
MARKOV = Words(r"markov\w*, hmms?, kalman, state[ -]space, bayes(ian)? filter\w*", "马尔[可科]夫, 卡尔曼")
DIFFUSES = Words("diffusion, ddpms?, denoising, noise schedule, forward process", "扩散, 加噪, 去噪")
EIGENVECTOR = Words("eigen-?vectors?, principal (directions?|axes|axis)", "特征向量")
UNIT_LENGTH = Words("unit, normali[sz]ed, orthonormal", "单位, 标准正交")
HAS_EIGENBASIS = Words("symmetric, covariance, principal", "对称, 协方差, 主成分")
EIGENVALUE = Words("eigen-?values?", "特征值")
DECOMPOSES = Words(
    r"eigen\w*, spectral, diagonali[sz]\w+, svd, singular value, qr",
    "特征值, 特征向量, 特征分解, 奇异值, 对角化, 谱分解",
)
# After these, a factor of a decomposition may lack some of its columns.
TRUNCATED = Words(
    r"truncat\w+, reduced, compact, thin, economy, "
    r"low[ -]rank, rank[ -]\$?[a-z], keep(ing)?, retain(ing)?, "
    r"(?<!\\)(top|first|leading|largest)[ -]\$?[b-z], non-?zero (eigen|singular )values",
    r"截断, 紧, 前\s*\$?[a-zA-Z]",
)
