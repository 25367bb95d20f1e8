"""The tables of LaTeX's environments and commands that bear on where a display starts and ends.

To have `\\begin{name}` taken as a display, add `name` to DISPLAYS.
"""

from __future__ import annotations

import re

COMMAND = re.compile(r"\\[A-Za-z@]+")
ENVIRONMENT_NAME = r"[\w@*:.+ -]+"

DISPLAYS = frozenset(
    """
    equation displaymath align alignat flalign xalignat xxalignat gather multline eqnarray subeqnarray
    aligned alignedat gathered lgathered rgathered multlined split
    dmath dgroup darray dseries IEEEeqnarray IEEEeqnarraybox empheq numcases subnumcases
    """.split()  # noqa: SIM905
)
# Environments whose content is laid out as a table, a picture or a program.
LAYOUT = re.compile(
    r"tabu|table$|tblr|tabbing|tikz|pgf|axis|picture|forest|circuit|^cd$|asy|algo|code|listing|verb|python|matlab",
    re.I,
)
# Environments whose content TeX does not interpret, and the commands that make more of them.
VERBATIM = r"[BL]?[Vv]erbatim|lstlisting|minted|comment|alltt|filecontents|pycode|sagesilent"
NEW_VERBATIM = "lstnewenvironment|DefineVerbatimEnvironment|newtcblisting|NewTCBListing|excludecomment"

# Commands that define a macro or an environment, with the number of braced groups after the new name.
DEFINERS = {
    command: groups
    for groups, commands in (
        (0, "let"),
        (1, "def gdef edef xdef newcommand renewcommand providecommand DeclareMathOperator"),
        (1, "DeclareRobustCommand newrobustcmd renewrobustcmd NewEnviron RenewEnviron"),
        (2, "newenvironment renewenvironment DeclarePairedDelimiter"),
        (2, "NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand"),
        (3, "NewDocumentEnvironment RenewDocumentEnvironment"),
        (3, "ProvideDocumentEnvironment DeclareDocumentEnvironment"),
    )
    for command in commands.split()
}
DEFINER = re.compile(rf"\\(?:{'|'.join(DEFINERS)})(?![A-Za-z])")

# Commands that include a file.
INPUT = re.compile(
    r"\\(?:input|include|InputIfFileExists|subfile(?:include)?|includestandalone"
    r"|(?:sub)?(?:import|inputfrom|includefrom))(?![A-Za-z])"
)


def environment_name(opener: str) -> str:
    """`align*` for `\\begin{align*}`."""
    return opener.partition("{")[2][:-1]
