"""The conditions that the sentences around a display may put on a step. None of them is ever assumed.

`Assume $A$ is symmetric` gives `A = A.T`. A property that is not known gives each likely condition.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import combinations
from typing import NamedTuple

from derivcheck.discourse.reading import read_conditions
from derivcheck.discourse.steps.setting import Setting
from derivcheck.elaborate.declarations.declaration import Declaration, names_in
from derivcheck.elaborate.formulas import read_expression
from derivcheck.elaborate.scope import Scope
from derivcheck.sources.document import Declarations
from derivcheck.sources.notes.qualifiers import Remark
from derivcheck.syntax.plain import parse_expression
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.print.plain import is_condition
from derivcheck.syntax.tree import ZERO, Binary, For, Name, Node, Subscript, walk
from derivcheck.text import InputError, Text

_MAX_SUBJECTS = 4
_MAX_TOGETHER = 4
_ORTHOGONAL = {
    "matrix": ("{0}.T @ {0} = I and {0} @ {0}.T = I", "{0}.T @ {0} = I"),
    "pair": ("{0}.T @ {1} = 0",),
}
# What each property says of one thing or of two, by their form.
_CONDITIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "positive": {"any": ("{0} > 0",)},
    "nonnegative": {"any": ("{0} >= 0",)},
    "negative": {"any": ("{0} < 0",)},
    "nonzero": {"any": ("{0} != 0",)},
    "small": {"scalar": ("0 < {0} < 1", "abs({0}) < 1")},
    "large": {"scalar": ("{0} > 1",)},
    "binary": {"scalar": ("{0} = 0 or {0} = 1",)},
    "symmetric": {"matrix": ("{0} = {0}.T",)},
    "definite": {"matrix": ("{0} = {0}.T", "det({0}) > 0")},
    "defined": {},
    "invertible": {"matrix": ("det({0}) != 0", "det({0}.T @ {0}) != 0", "det({0} @ {0}.T) != 0")},
    "orthogonal": _ORTHOGONAL,
    "orthonormal": _ORTHOGONAL,
    "idempotent": {"matrix": ("{0} @ {0} = {0}", "{0} @ {0} = {0} and {0} = {0}.T")},
    "diagonal": {"matrix": ("{0} = diag(diag({0}))",)},
    "normalised": {"column": ("{0}.T @ {0} = 1", "sum({0}) = 1")},
    "unit": {"column": ("{0}.T @ {0} = 1",)},
    "stochastic": {"column": ("sum({0}) = 1",)},
    "centred": {"column": ("sum({0}) = 0",), "any": ("E({0}) = 0",)},
    "independent": {"any": ("independent({0})",), "pair": ("independent({0}, {1})",)},
    "uncorrelated": {"pair": ("Cov({0}, {1}) = 0",)},
    "commuting": {"pair": ("{0} @ {1} = {1} @ {0}",)},
    "equal": {"pair": ("{0} = {1}",)},
}


class Guess(NamedTuple):
    """`key` is as in a comment. It `is_named` if the prose has the very word for it."""

    key: str
    layer: Declarations
    is_named: bool


def guesses(remarks: Sequence[Remark], sides: Sequence[Node], setting: Setting) -> list[Guess]:
    """The conditions on the names that the sides read."""
    names, found = _variables(sides, setting), dict[Node, bool]()
    declared: list[Guess] = []
    for remark in remarks:
        stated, subjects = _formulas(remark, setting)
        found |= {each: False for each in stated if _variables([each], setting).keys() & names.keys()}
        if remark.is_general and not subjects:
            subjects = [Name(name) for name in names if setting.scope.kind(name) != "index"]
        subjects = [each for each in subjects if _variables([each], setting).keys() & names.keys()]
        if remark.is_vague:
            subjects = [each for each in subjects if not _counts(each, setting)]
        for name in _CONDITIONS if remark.is_vague else remark.properties:
            own = _subjects_of(name, remark, setting)
            having = [each for each in own if _variables([each], setting).keys() & names.keys()]
            had = _having(name, (having if own else subjects)[:_MAX_SUBJECTS], setting)
            found |= {each: is_single and not remark.is_vague for each, is_single in had}
        if "definite" in remark.properties:
            declared += _definite(subjects[:_MAX_SUBJECTS], setting)
    meant = {each: found[one] for one in found for each in _for_all(one, setting)}
    meant = {each: is_named for each, is_named in meant.items() if is_meaningful(setting.scope, each)}
    if 1 < len(meant) <= _MAX_TOGETHER:
        meant[reduce(partial(Binary, "and"), meant)] = False
    texts = {to_plain(each): is_named for each, is_named in meant.items()}
    assumed = [Guess(f"assume: {text}", Declarations(assume=(Text(text),)), texts[text]) for text in texts]
    return [*assumed, *declared]


def stated(remarks: Sequence[Remark], sides: Sequence[Node], setting: Setting) -> Iterator[tuple[Node, str]]:
    """The conditions that the remarks put on what the sides read, each with the name of its property."""
    names = _variables(sides, setting).keys()
    for remark in remarks:
        for name in remark.properties:
            subjects = _subjects_of(name, remark, setting)
            subjects = [each for each in subjects if _variables([each], setting).keys() & names]
            for condition, is_single in _having(name, subjects[:_MAX_SUBJECTS], setting):
                *_, general = _for_all(condition, setting)
                if is_single and is_meaningful(setting.scope, general):
                    yield general, name


def _counts(node: Node, setting: Setting) -> bool:
    """Whether it is a size, or the index of a layer. Where those are 0 or 1, no index can be wrong."""
    meanings = map(setting.vocabulary.meaning, names_in(node))
    return all(each and each.kind == "integer" for each in meanings)


def _subjects_of(name: str, remark: Remark, setting: Setting) -> list[Node]:
    """What the remark says the property of. Of `S = X^T X` that is only the `S`."""
    formulas = (each for said, formulas in remark.said_of if said == name for each in formulas)
    heads = tuple(re.split(r":?=(?![^{]*\})", each)[0] for each in formulas)
    return _formulas(remark._replace(formulas=heads, words=()), setting)[1] if heads else []


def is_meaningful(scope: Scope, condition: Node) -> bool:
    try:
        scope.assuming("", condition).claim("=", ZERO, ZERO, ZERO)
    except InputError:
        return False
    return True


def _for_all(condition: Node, setting: Setting) -> Iterator[Node]:
    """`a_i > 0` may be said of one entry or of each."""
    yield condition
    subscripts = (node for node in walk(condition) if isinstance(node, Subscript))
    indices = [index for node in subscripts for index in node.indices if isinstance(index, Name)]
    if free := [index for index in dict.fromkeys(indices) if setting.scope.kind(index.id) in (None, "index")]:
        yield For(condition, tuple(free))


def _definite(subjects: Sequence[Node], setting: Setting) -> Iterator[Guess]:
    """No condition says this, but a type does."""
    for name in (each.id for each in subjects if isinstance(each, Name)):
        match setting.scope.declaration(name):
            case Declaration(type=Subscript(Name("real"), (size, _)) | Subscript(Name("symmetric"), (size,))):
                kind = f"posdef[{to_plain(size)}]"
                yield Guess(f"let: {{{name}: '{kind}'}}", Declarations(let=((Text(name), Text(kind)),)), True)


def speaks_of(remarks: Sequence[Remark], sides: Sequence[Node], setting: Setting) -> bool:
    """Whether one of them gives a property to something that the sides read."""
    names = _variables(sides, setting).keys()
    return any(
        _variables(_formulas(remark, setting)[1], setting).keys() & names or remark.is_general
        for remark in remarks
        if remark.is_vague or remark.properties
    )


def _variables(trees: Sequence[Node], setting: Setting) -> dict[str, None]:
    vocabulary = setting.vocabulary
    read = (each for tree in trees for n in names_in(tree) for each in (n, *sorted(vocabulary.mentions(n))))
    return dict.fromkeys(name for name in read if setting.scope.kind(name) not in (None, "builtin", "size"))


def _formulas(remark: Remark, setting: Setting) -> tuple[list[Node], list[Node]]:
    """The conditions that it writes out, and the things that it names."""
    stated: list[Node] = []
    subjects: list[Node] = [Name(word) for word in remark.words if setting.scope.declaration(word)]
    for text in (Text(formula) for formula in remark.formulas):
        with suppress(InputError):
            stated += read_conditions(text, setting.vocabulary, setting.macros)
        # Of `A \in \mathbb{R}^{n \times n}` only the `A`, and of `x, y` each.
        for part in re.split(r"\\(?:in|sim)\b|\\(?:overset|stackrel)\b", text.value)[0].split(","):
            with suppress(InputError):
                tree = read_expression(Text(f"${part}$"), setting.vocabulary, setting.macros)
                subjects += [] if is_condition(tree) else [tree]
    return stated, list(dict.fromkeys(subjects))


def _having(name: str, subjects: Sequence[Node], setting: Setting) -> Iterator[tuple[Node, bool]]:
    """Each condition of all the subjects that it fits, and then of each single one."""
    forms = {f"({to_plain(each)})": setting.vocabulary.form(each) for each in subjects}
    for form, templates in _CONDITIONS[name].items():
        groups = [(each,) for each, own in forms.items() if own and form in ("any", own)]
        for template in templates:
            texts = [
                template.format(*group) for group in (combinations(forms, 2) if form == "pair" else groups)
            ]
            for text in [" and ".join(f"({each})" for each in texts)] * bool(texts[1:]) + texts:
                with suppress(InputError):
                    yield parse_expression(Text(text)), text in texts
