"""New left sides that may be meant as claims, and so do not define without `:=`.

After `z = x^2 y`, the display `z_x = 3xy` is more likely a wrong derivative than a new name.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from difflib import get_close_matches

from derivcheck.elaborate.declarations.declaration import names_in, rule_of
from derivcheck.elaborate.expressions.builtins import BUILTINS
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.vocabulary import ScopeVocabulary
from derivcheck.syntax.names import GREEK
from derivcheck.syntax.tree import Call, Name, Node

_DIFFERENTIAL = re.compile(r"(?:[Dd]elta_|grad_?|[dD])(.+)")
_LETTER = re.compile("|".join([*sorted(GREEK, key=len, reverse=True), r"[^\W_]"]))
_PART = re.compile(r"\d+|[^_\d]+")
_ALIKE = 0.85  # `sigmod` is like `sigmoid`, but `gelu` is not like `relu`
_ONE_LETTER_OPERATORS = ("D", "H", "V")
_COMPUTED = ("defined", "random", "function")
_VARIABLE = ("variable", "random", "defined", "family")


def as_derivative(name: str, scope: Scope) -> str | None:
    """The derivative that it may stand for, as `z_x`, `f_{xy}` and `\\mathrm{dz}` may."""
    vocabulary = ScopeVocabulary(scope)
    base, _, label = name.replace("_prime", "").rpartition("_")
    variables = [label] if vocabulary.declares(label) else _LETTER.findall(label)
    if (meaning := vocabulary.meaning(base)) and variables and name not in vocabulary.mentions(base):
        reads = {*vocabulary.mentions(base), *meaning.arguments}
        # The arguments of a function that is only declared have no names.
        is_open = meaning.kind == "function" and not meaning.arguments
        if all(
            (each in reads or is_open) and (each in meaning.arguments or scope.kind(each) in _VARIABLE)
            for each in variables
        ):
            return f"a derivative of `{base}`"
    if (found := _DIFFERENTIAL.fullmatch(name)) and (kind := scope.kind(found[1])):
        # `\Delta w` is a step that a variable takes, and `\mathrm{dW}` a gradient by it.
        kinds = _COMPUTED if name.startswith("Delta") else (*_COMPUTED, *_VARIABLE)
        if kind in kinds and name not in vocabulary.mentions(found[1]):
            return f"a derivative or differential of `{found[1]}`"
    return None


def as_operator(key: Node, body: Node, scope: Scope, is_used: bool) -> str | None:
    """`H(p) = \\ln 2` states a value for the known `p`, and defines no function of every `p`."""
    name, rule = rule_of(key, body)
    vocabulary = ScopeVocabulary(scope)
    arguments = [param.id for param in rule.params if isinstance(param, Name)]
    if scope.kind(name) != "function" or not all(map(vocabulary.declares, arguments)):
        return None
    computed = any(scope.kind(each) in _COMPUTED for each in arguments)
    arrays = any(vocabulary.form(Name(each)) != "scalar" for each in arguments)
    reads = {other for each in names_in(body) for other in (each, *vocabulary.mentions(each))}
    is_word = not _LETTER.fullmatch(_parts(name)[0]) or name in _ONE_LETTER_OPERATORS
    is_constant = reads.isdisjoint(arguments)
    is_operator = computed or arrays and is_word or get_close_matches(name.lower(), BUILTINS, 1, _ALIKE)
    on_matrix = any(vocabulary.form(Name(each)) == "matrix" for each in arguments)
    if is_constant and on_matrix or is_operator and (is_constant or not is_used):
        return f"an operator applied to `{'`, `'.join(arguments)}`"
    return None


def as_twin(name: str, scope: Scope, doubted: Collection[str]) -> str | None:
    """A known name that differs from it only by case, spelling, or one accent, prime, star or label."""
    (letter, *marks), vocabulary = _parts(name), ScopeVocabulary(scope)
    for other in reversed(scope.names):
        own, *theirs = _parts(other)
        if (
            other == name
            or other in doubted
            or not _is_alike(own.lower(), letter.lower())
            or scope.kind(other) in ("index", "size")
        ):
            continue
        if (declared := scope.declaration(other)) and declared.error:
            continue
        extra = (Counter(marks) - Counter(theirs)).total(), (Counter(theirs) - Counter(marks)).total()
        # A vector `x` is no slip for a matrix `X`.
        fits = own == letter or vocabulary.form(Name(name)) == vocabulary.form(Name(other))
        if fits and max(extra) + (own != letter) <= 1:
            return f"a slip for `{other}`, or a claim about it"
    return None


def _is_alike(one: str, other: str) -> bool:
    """`los` is like `loss` and `mes` like `mse`, but `rmse` is not."""
    is_close = one == other or one[0] == other[0] and bool(get_close_matches(one, [other], 1, _ALIKE))
    return is_close or _is_transposition(one, other)


def _is_transposition(one: str, other: str) -> bool:
    """Whether two neighbouring letters are swapped. Names as short as `TP` and `PT` differ on purpose."""
    swaps = (one[:at] + one[at + 1] + one[at] + one[at + 2 :] for at in range(len(one) - 1))
    return len(one) == len(other) > 2 and other in swaps


def may_solve(name: str, scope: Scope) -> bool:
    """Whether it marks a variable, as `w^*` does."""
    letter, *marks = _parts(name)
    return bool(marks) and scope.kind(letter) == "variable"


def _parts(name: str) -> list[str]:
    letter, *marks = _PART.findall(name) or [name]
    return ["l" if letter == "ell" else letter, *marks]


def repeats(key: Node, old: Node, scope: Scope) -> bool:
    """Whether two left sides are the same, but for the variables that a function takes."""
    if isinstance(key, Call) and isinstance(old, Call) and key != old:
        return all(scope.kind(name) in (None, "variable") for arg in key.args for name in names_in(arg))
    return key == old
