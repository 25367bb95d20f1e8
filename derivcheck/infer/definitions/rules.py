r"""Reads an equation as a line of `define`, under declarations that leave every name closed.

p_i = e^{z_i} / S          p[i=1..K]: exp(z[i]) / S
z^{(l+1)} = W^{(l)} a      z(l): W(l - 1) @ a
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derivcheck.discourse.notes.definitions import with_ranges
from derivcheck.elaborate.declarations.declaration import binder, free_names, names_in
from derivcheck.elaborate.latex import defining
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.vocabulary import ScopeVocabulary
from derivcheck.infer.definitions.densities import Implication
from derivcheck.infer.definitions.pool import Equation
from derivcheck.infer.definitions.sides import is_probability
from derivcheck.syntax import tree
from derivcheck.syntax.tree import Binary, Call, Name, Node, Number, Subscript
from derivcheck.syntax.variation import is_optimum
from derivcheck.text import InputError

_READINGS = 4
_DEFINABLE = ("variable", "family", "random", "defined")  # the survey defines what it cannot open


@dataclass(frozen=True)
class Rule:
    """`params` are a family's or a function's. With no `equation` the body is an arbitrary function."""

    name: str
    params: tuple[Node, ...]
    indices: tuple[Node, ...]
    body: Node
    equation: Equation | None = None
    other: Node | None = None  # a less likely reading of the body

    @property
    def key(self) -> Node:
        whole = Call(Name(self.name), self.params) if self.params else Name(self.name)
        return Subscript(whole, self.indices) if self.indices else whole

    def reads(self, scope: Scope) -> list[str]:
        own = self.params if scope.kind(self.name) == "function" else ()
        bound = frozenset(
            name for node in (*own, *self.indices) if (found := binder(node)) for name in found[:1]
        )
        return list(free_names(self.body, bound, scope.declaration))

    def loose_indices(self, scope: Scope) -> set[str]:
        """Those that only its body has, as `s_j = w_j x_i` has the index of the sample."""
        own = set(names_in(self.key))
        is_entry = bool(self.indices or self.params) and scope.kind(self.name) != "function"
        return {name for name in self.reads(scope) if is_entry and scope.kind(name) == "index"} - own


def offset(node: Node) -> tuple[Node | None, int]:
    """`l + 1` is `l` and 1, and `2` is nothing and 2."""
    match node:
        case Number(digits) if digits.isdecimal():
            return None, int(digits)
        case tree.Unary("-", Number(digits)) if digits.isdecimal():
            return None, -int(digits)
        case Binary("+" | "-" as sign, left, Number(digits)) if digits.isdecimal():
            base, count = offset(left)
            return base, count + int(sign + digits)
    return node, 0


def shifted(node: Node, by: int) -> Node:
    base, count = offset(node)
    size = Number(str(abs(count := count + by)))
    if base is None:
        return size if count >= 0 else tree.Unary("-", size)
    return Binary("+" if count > 0 else "-", base, size) if count else base


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    return change(node) or tree.map_children(node, lambda child: rewritten(child, change))


def substituted(node: Node, old: Node, new: Node) -> Node:
    def change(part: Node) -> Node | None:
        base, count = offset(part)
        return new if part == old else shifted(new, count) if base == old and offset(new)[1] else None

    return rewritten(node, change)


def read(
    equation: Equation, scope: Scope, vocabulary: ScopeVocabulary, reshaping: bool = False
) -> Rule | None:
    """None if it cannot be read, holds only in some case, or, unless `reshaping`, has another shape."""
    if equation.written_as:
        return _renamed(equation, scope, vocabulary)
    with suppress(InputError):
        conditions = equation.chain.conditions(vocabulary)
        if scope.kind(equation.name) == "function":
            return _function(equation, scope, vocabulary) if not conditions else None
        for head in _heads(equation, vocabulary):
            found = [
                rule
                for body in _bodies(equation, equation.body.read(vocabulary))
                if (rule := _rule(equation, head, body, scope))
                and fits(body if is_optimum(body) or reshaping and not rule.indices else head, body, scope)
            ]
            if found:
                with_ranges(found[0].key, conditions)
                return replace(found[0], other=found[1].body if found[1:] else None)
    return None


def _bodies(equation: Equation, readings: Sequence[Node]) -> list[Node]:
    return [Call(Name("exp"), (each,)) if equation.logarithm else each for each in readings[:_READINGS]]


def _renamed(equation: Equation, scope: Scope, vocabulary: ScopeVocabulary) -> Rule | None:
    """A loss is a number, whatever shape was guessed for its other name."""
    with suppress(InputError):
        params = tuple(map(Name, equation.arguments)) * ((kind := scope.kind(equation.name)) == "function")
        is_open = params or kind == "variable"
        for body in _bodies(equation, equation.body.read(vocabulary)) if is_open else ():
            if fits(tree.ONE, body, scope) and not scope.lower(body).rank:
                return Rule(equation.name, params, (), body, equation)
    return None


def _heads(equation: Equation, vocabulary: ScopeVocabulary) -> Iterator[Node]:
    """The arguments of `J(w)` may only say what the value `J` depends on."""
    for pieces in dict.fromkeys((equation.head.pieces, equation.named)):
        with suppress(InputError):
            yield from replace(equation.head, pieces=pieces).read(vocabulary)


def fits(head: Node, body: Node, scope: Scope) -> bool:
    try:
        scope.claim("=", head, body, head)
    except InputError:
        return False
    return True


def _rule(equation: Equation, head: Node, body: Node, scope: Scope) -> Rule | None:
    match head:
        case tree.Transpose(inner):
            head, body = inner, tree.Transpose(body)
        case Binary("^", inner, Number("2")) if not scope.lower(inner).rank:
            head, body = inner, Call(Name("sqrt"), (body,))
    whole, indices = (head.base, head.indices) if isinstance(head, Subscript) else (head, ())
    name, params = (whole.function, whole.args) if isinstance(whole, Call) else (whole, ())
    if name != Name(equation.name) or scope.kind(equation.name) not in _DEFINABLE:
        return None
    is_opaque = is_probability(equation.head) or isinstance(equation, Implication)
    # The body of `p(z_i = k) = \pi_k` need not have each index.
    is_general = all(is_index(each, scope) and (is_opaque or each in tree.walk(body)) for each in indices)
    if not (
        is_general
        and len({*indices, *params}) == len(indices + params)
        or (are_numbers(indices) or is_opaque and are_partial(indices))
        and not params
    ):
        return None
    places = []
    for param in params:
        index, count = offset(param)
        if index and is_index(index, scope):
            param, body = index, substituted(body, index, shifted(index, -count)) if count else body
        places.append(param)
    return Rule(equation.name, tuple(places), indices, body, equation)


def relayered(rule: Rule, names: Collection[str], scope: Scope) -> Rule:
    r"""With `\sigma` for `\sigma_l`, or the reverse, if those `names` have only one of the two."""
    families = [name for name in names if scope.kind(name) == "function family"]

    def change(node: Node) -> Node | None:
        match node:
            case Call(Name(family)) if scope.kind(family) == "function family" and family not in names:
                plain = family.partition("_")[0]
                return Name(plain) if plain in names and scope.kind(plain) == "function" else None
            case Name(plain) if scope.kind(plain) == "function" and plain not in names:
                own = [Name(family) for family in families if family.partition("_")[0] == plain]
                places = rule.params or rule.indices
                return Call(own[0], places) if len(own) == len(places) == 1 else None
        return None

    return replace(rule, body=rewritten(rule.body, change))


def as_entries(rule: Rule, others: Sequence[Rule]) -> Rule:
    """`p_i = softmax(h)_i` beside `P = softmax(h)` says that the `p_i` are the entries of `P`."""
    wholes = (each for each in others if each.name == rule.name.capitalize() and each.key == Name(each.name))
    for whole in wholes:
        if rule.body == Subscript(whole.body, rule.indices):
            return replace(rule, body=Subscript(whole.key, rule.indices))
    return rule


def are_numbers(indices: Sequence[Node]) -> bool:
    return bool(indices) and all(isinstance(each, Number) for each in indices)


def are_partial(indices: Sequence[Node]) -> bool:
    """Whether they leave entries out, as those of `x_0` do. The name of `p(y_i | x_i)` has `i, i`."""
    return len(set(indices)) < len(indices) or any(isinstance(each, Number) for each in indices)


def is_index(node: Node | None, scope: Scope) -> bool:
    return isinstance(node, Name) and scope.kind(node.id) == "index"


def _function(equation: Equation, scope: Scope, vocabulary: ScopeVocabulary) -> Rule | None:
    """In `h(x_i) = w x_i` the argument stands for any, if its name is used in no other way."""
    found = (
        defining.definition(equation.head, equation.body, vocabulary, anew=True)
        if equation.has_plain_arguments
        else None
    )
    head = found.target if found else equation.head.read(vocabulary)[0]
    call, indices = (head.base, head.indices) if isinstance(head, Subscript) else (head, ())
    if not isinstance(call, Call) or call.function != Name(equation.name):
        return None
    if not (bodies := _bodies(equation, found.readings if found else equation.body.read(vocabulary))):
        return None
    body, *others = [each for each in bodies if fits(head, each, scope)] or bodies
    params, replaced = list(call.args), set()
    for at, argument in enumerate(call.args):
        if isinstance(argument, Binary) and argument == Binary("^", Name("sigma"), Number("2")):
            # The variance of `l(mu, sigma^2)`, whose root is the standard deviation.
            params[at] = Name("sigma_squared")
            body = substituted(body, argument, params[at])
            body = substituted(body, argument.left, Call(Name("sqrt"), (params[at],)))
        elif not isinstance(argument, Name):
            if not isinstance(argument, Subscript | Call) or argument not in tree.walk(body):
                return None
            name = next(names_in(argument))
            params[at] = Name(f"{name}_any" + str(at) * (name in replaced))
            body = substituted(body, argument, params[at])
            replaced.add(name)
    # `h(x_1) = y_1 - x_1` says nothing of another argument, whose `y` would be another too.
    places = {each.indices for each in call.args if isinstance(each, Subscript)}
    is_tied = any(isinstance(each, Subscript) and each.indices in places for each in tree.walk(body))
    if is_tied or not replaced.isdisjoint(names_in(body)):
        return None
    is_sound = len(set(params)) == len(params) and all(is_index(each, scope) for each in indices)
    if not is_sound or equation.name in names_in(body) or all(is_index(each, scope) for each in params):
        return None
    other = others[0] if others and tuple(params) == call.args else None
    return Rule(equation.name, tuple(params), indices, body, equation, other)
