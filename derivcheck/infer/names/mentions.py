r"""One place where a formula writes a name, with its roles and the cues to its shape.

The `w` of `\nabla_w w^\top x` is mentioned twice: as a variable, and transposed.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from derivcheck.infer.names import macros
from derivcheck.infer.names.scripts import Scripts, Sorter
from derivcheck.syntax.latex.pieces import Piece, Pieces

FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "J", "L", "ell", "sigma", "phi", "varphi", "psi", "Phi")
USUAL_MATRICES = (*"ABHMPQSUVWX", "Gamma", "Lambda", "Omega", "Phi", "Psi", "Sigma", "Theta")
LIKELIHOODS = ("L", "l", "ell")
OF_MATRICES = ("tr", "Tr", "trace", "det")


class Role(Enum):
    INDEX = auto()
    SUMMED = auto()  # in the subscript of its sum
    LIMIT = auto()
    TOTALLED = auto()  # after a sum that names no index
    VARIABLE = auto()  # something is differentiated or integrated by it
    DIFFERENTIATED = auto()  # it stands alone above the bar, or after the operator
    AVERAGED = auto()  # somewhere in an expectation
    RANDOM = auto()  # alone in one
    DRAWN = auto()  # alone before `\sim`
    COMBINED = auto()  # in a sum or product before it
    ARGUMENT = auto()
    HEAD = auto()  # it is a whole side


class Cue(Enum):
    """What shows the shape of a name as it is written here, with its subscripts."""

    TRANSPOSED = "it is transposed"
    AFTER_TRANSPOSE = "it follows a transpose"
    BESIDE_CAPITAL = "it stands in a product with a capital"
    LIKE_TERM = "it is added to a product with a matrix"
    IN_NORM = "it stands in a norm or an inner product"
    SQUARE = "it is inverted, or stands in a trace or determinant"
    NUMBER = "it stands where numbers do"
    ROW = "it stands before a matrix of weights, or is added to such a product"
    WEIGHTS = "it multiplies a row from the right"
    ENTRYWISE = "it is multiplied entry by entry"
    RESIDUAL = "it is compared with a matrix times a vector"


@dataclass(eq=False)
class Mention:
    """`head` spells its letters, with all their scripts. `call` is the brackets after it.

    A `law` is a probability, a mean or a divergence. `inner` are the mentions in its brackets.
    """

    head: Pieces
    word: str
    scripts: Scripts
    sorter: Sorter
    roles: set[Role]
    cues: set[Cue] = field(default_factory=set)
    call: Piece | None = None
    arguments: list[Mention | None] = field(default_factory=list)  # where one is a single name
    inner: list[Mention] = field(default_factory=list)
    law: str = ""
    support: str = ""  # its type, where a named distribution allows only some values
    name: str = ""  # `naming` gives these two
    spelling: str = ""

    @property
    def font(self) -> str:
        font = self.head[0].font or macros.font(self.head[0])
        return font if font in ("bold", "script", "blackboard", "fraktur") else ""

    @property
    def is_capital(self) -> bool:
        return self.word[0].isupper() and len(self.head) == 1 and self.head[0].kind != "word"

    @property
    def is_bare(self) -> bool:
        return not (self.scripts.lower or self.scripts.upper or self.scripts.held)

    @property
    def is_integer(self) -> bool:
        return not self.roles.isdisjoint((Role.INDEX, Role.LIMIT))


class Range(NamedTuple):
    name: str
    first: Pieces
    last: Pieces
