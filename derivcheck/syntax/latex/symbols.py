"""What LaTeX's many commands come down to."""

from __future__ import annotations

from derivcheck import lexicon
from derivcheck.syntax import relations


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _table(**groups: str) -> dict[str, str]:
    return {command: key for key, names in groups.items() for command in commands(names)}


DOTS = r"\dots"
_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi omega varepsilon vartheta varphi varrho varsigma varpi varkappa"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
SYNONYMS = {
    command: meaning
    for meaning, names in {
        **{name: row.commands for name, row in relations.RELATIONS.items() if name not in ("in", "~")},
        "*": "ast *",
        "(": "lparen",
        ")": "rparen",
        r"\partial": "part",
        r"\nabla": "triangledown bigtriangledown",
        r"\infty": "infin",
        "'": "prime",
        r"\odot": "bigodot",
        **{f"\\{name}": f"up{name}" for name in _SMALL.split()},
        **{f"\\{name}": f"var{name} Up{name.lower()}" for name in _CAPITALS.split()},
        "i": "imath",
        "j": "jmath",
        r"\Delta": "varDelta triangle bigtriangleup vartriangle",
        "/": "div divisionsymbol",
        ":": "colon vcentcolon",
        "[": "lbrack",
        "]": "rbrack",
        "|": "vert",
        r"\|": "Vert parallel",
        r"\langle": "lang",
        r"\rangle": "rang",
        r"\{": "lbrace",
        r"\}": "rbrace",
        r"\\": "cr newline",
        r"\cdot": "cdotp centerdot bullet sdot",
        r"\top": "intercal",
        r"\to": "rightarrow longrightarrow",
        r"\implies": "Rightarrow Longrightarrow Downarrow Rarr rArr",
        r"\iff": "Leftrightarrow Longleftrightarrow Updownarrow Lrarr lrArr Harr hArr",
        r"\impliedby": "Leftarrow Longleftarrow Uparrow",
        r"\frac": "dfrac tfrac nicefrac sfrac",
        r"\binom": "dbinom tbinom",
        r"\land": "wedge",
        r"\lor": "vee",
        r"\lnot": "neg",
        r"\left": "mleft",
        r"\right": "mright",
        "_": "sb",
        "^": "sp ^",
        DOTS: "ldots cdots dotsb dotsc dotsm dotsi dotso hdots mathellipsis",
    }.items()
    for command in commands(names)
}
ALL_DOTS = frozenset((DOTS, r"\vdots", r"\ddots"))
COMPARISONS = frozenset(relations.COMPARISONS)
STEP_RELATIONS = COMPARISONS - {"!="} | {"~=", ":=", "propto", r"\in"}
RELATIONS = (
    STEP_RELATIONS
    | COMPARISONS
    | commands("to mapsto gets leftarrow sim ll gg succ succeq prec preceq subset subseteq notin")
    | commands("cong perp")
)
CONDITION_SIGNS = COMPARISONS | commands("in notin land lor lnot")
ARROWS = commands("implies iff impliedby")
SIGNS = frozenset("+-")
TIMES = frozenset(("*", ".", r"\cdot", r"\times"))
ENTRYWISE = commands("odot circ")
OPERATORS = SIGNS | TIMES | ENTRYWISE | {"/"} | commands("pm mp otimes oplus oslash")

GREEK = commands(f"{_SMALL} {_CAPITALS} ell hbar")
RECIPROCALS = {"sec": "cos", "csc": "sin", "cot": "tan", "sech": "cosh", "csch": "sinh", "coth": "tanh"}
FUNCTION_COMMANDS = commands("exp log ln sin cos tan sinh cosh tanh arctan det " + " ".join(RECIPROCALS))
# Functions, even where a blank follows them inside `\text`.
FUNCTION_WORDS = frozenset(command[1:] for command in FUNCTION_COMMANDS) | lexicon.FUNCTION_WORDS
BIG_OPERATORS = commands("sum prod int lim")

FONTS = _table(
    bold="mathbf boldsymbol bm pmb bold mathbfit mathbold symbf symbfit vec overrightarrow",
    script="mathcal mathscr",
    blackboard="mathbb mathbbm mathds Bbb",
    upright="mathrm mathsf mathtt operatorname",
    italic="mathit mathnormal",
    fraktur="mathfrak",
)
FONT_SWITCHES = _table(bold="bf", script="cal", upright="rm sf tt", italic="it")
TEXT_FONTS = _table(upright="text textrm textsf texttt textnormal textup textsc mbox hbox", bold="textbf")
TEXT_FONTS |= _table(italic="textit emph", prose="intertext shortintertext")
ACCENTS = _table(
    hat="hat widehat", bar="bar overline widebar", tilde="tilde widetilde", check="check widecheck"
)
ACCENTS |= _table(dot="dot", ddot="ddot", breve="breve", ring="mathring", acute="acute", grave="grave")

# Widths in mu, of which a quad has 18.
SPACES = {
    command: width
    for width, names in {3: ", thinspace", 4: ": > medspace", 5: "; thickspace", 9: "enspace enskip"}.items()
    for command in commands(names)
}
SPACES |= dict.fromkeys(("\\ ", "~", r"\space"), 6) | dict.fromkeys(commands("quad qquad hfill hfil"), 18)
# Spaces that are given a length, with their signatures.
KERNS = dict.fromkeys(commands("kern mkern hskip mskip"), "d") | {r"\hspace": "*m", r"\mspace": "m"}
# They may close a proof, and may as well be an operator or a blank to fill in.
END_MARKS = commands("square blacksquare Box checkmark")
IGNORED = commands(
    "! displaystyle textstyle scriptstyle limits nolimits nonumber notag allowbreak nobreak strut "
    "mathstrut hline tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge relax "
    "xspace negthinspace boldmath qed qedhere protect middle scriptscriptstyle "
    "negmedspace negthickspace smallskip medskip bigskip"
)
SIZES = commands(" ".join(size + end for size in ("big", "Big", "bigg", "Bigg") for end in ("", *"lrm")))
SIZES |= {r"\left", r"\right"}
CANCEL_TO = r"\cancelto"
BRACES = commands("underbrace overbrace underbracket overbracket")
BRACKETS = {
    "(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lvert": r"\rvert", r"\lVert": r"\rVert",
    r"\llbracket": r"\rrbracket", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil",
}  # fmt: skip
CLOSING = frozenset(BRACKETS.values())

ALIGNMENTS = frozenset(
    ("align", "aligned", "alignat", "alignedat", "flalign", "eqnarray", "gather", "gathered", "split")
) | {
    "equation",
    "multline",
    "multlined",
    "displaymath",
    "subequations",
    "dmath",
    "subeqnarray",
    "xalignat",
    "xxalignat",
    "lgathered",
    "rgathered",
    "dgroup",
    "empheq",
    "IEEEeqnarray",
    "IEEEeqnarraybox",
}
CASES = frozenset(("cases", "dcases", "rcases", "drcases"))
GRIDS = frozenset(("array", "matrix", "smallmatrix"))
MATRICES = frozenset(("bmatrix", "pmatrix", "Bmatrix", "vmatrix", "bsmallmatrix", "psmallmatrix"))

ADVICE = {
    r"\partial": "a derivative needs `\\partial` both above and below the bar",
    r"\pm": "write the two signs as two statements",
    r"\mp": "write the two signs as two statements",
    r"\unreadablemacro": "this macro's kind of definition is not expanded; use `\\newcommand`",
    r"\repeatedminus": "the minus sign ends one row and starts the next; keep one of them",
    r"\swallowed": "the physics package drops brackets right after `\\dv{f}{x}`; put `\\,` before them",
    r"\divergence": "write a divergence as a sum of derivatives",
    **dict.fromkeys(END_MARKS, "set a closing mark off with `\\quad` at the end of the row"),
    r"\mid": "a bar needs a partner, or a probability around it",
    r"\|": "this double bar has no partner",
    "!=": "a step claims `=`, `<`, `>`, `\\le` or `\\ge`",
    ":": "to define, put the name first and write `:=`",
    r"\overline": "an accent belongs on one letter; write the mean out as a sum",
    r"\top": "a transpose stands alone in its superscript; write `(A^{-1})^\\top`",
    r"\arg": "it is read only in `\\arg\\max` and `\\arg\\min`",
    r"\_": "write a subscript with `_` alone, and a name with an underscore in `\\mathrm`",
    "&": "`&` belongs in an alignment, a matrix or `cases`",
    "$": "a dollar sign cannot stand inside a formula",
    ",": "a list needs brackets, and a decimal needs a point",
    DOTS: "dots need terms on both sides that fix the pattern",
}
