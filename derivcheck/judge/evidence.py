"""Whether a step that fails under inferred declarations is the author's slip, and if not, why not.

`(a+b)^2 = a^2 - 2ab + b^2` is a mistake, because one edit repairs it. `E = m c^2` fails too, but no edit
makes up for the names that one side lacks.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from derivcheck import terms
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import is_zero, names_in
from derivcheck.judge.models import may_state_a_model
from derivcheck.judge.scanning import differentiates, is_self_contained, names_read, seems_true, variables_in
from derivcheck.results import Hint
from derivcheck.sources.notes.qualifiers import cue
from derivcheck.syntax.tree import (
    ONE,
    ZERO,
    Binary,
    Call,
    For,
    Name,
    Node,
    Number,
    Range,
    Subscript,
    Transpose,
    walk,
)

# The kinds of hint that say what else the author may have meant, and so are no evidence of a slip.
_WAYS_OUT = ("assumption", "layout", "reading")
_OF_MATRICES = ("inverse", "transpose", "order")
_DIFFERENTIALS = ("d", "delta", "Delta", "vartheta")
_DIFFERENTIAL = re.compile(r"d\s*(\\left)?\(")
_NUMBER_OF_EQUATION = re.compile(r"(?:\\[ ,;:]|~|\s\s)\s*(\(\d+\.\d+\))$")
_MOMENTS = frozenset(("E", "Var", "Cov"))
_OF_DENSITIES = frozenset(("pdf", "gaussian", "factorial", "binomial", "pi"))
_RESTS = "it may rest on a definition or an assumption that was not found"


@dataclass(frozen=True)
class Repair:
    """What shows a slip. `changed` are the names that its edit adds or removes, and `moved` those
    that it transposes or puts in another order."""

    hint: Hint
    changed: frozenset[str] = frozenset()
    changes_summands: bool = False
    moved: frozenset[str] = frozenset()
    side: Node | None = None  # as it is after the edit


@dataclass(frozen=True)
class Failure:
    """A step that fails, with what inference knows of the weak points of its reading."""

    step: Step
    repair: Callable[[], Repair | None]  # looks for the one edit that makes it proved
    unopened: Collection[str]  # names whose definitions were not used
    borrowed: Collection[str]  # names that are defined as a later part of the notes does
    guessed: Collection[str]  # arbitrary functions that stand in for a definition
    firm: Collection[str]  # names whose shapes the notes show
    namesakes: Collection[str]  # names that may be another spelling of one beside them
    is_distant: Callable[[str], bool]  # whether a name has its definition in an earlier section or example
    equations: Sequence[Node]  # the earlier ones that it is judged under

    @cached_property
    def names(self) -> set[str]:
        return {name for side in self.step.sides for name in names_in(side)}

    @cached_property
    def variables(self) -> tuple[set[str], set[str]]:
        left, right = self.step.sides
        return variables_in(left, self.step), variables_in(right, self.step)

    @property
    def loses_all(self) -> bool:
        """Whether only its left side has anything that varies."""
        kinds = map(self.step.scope.kind, names_in(self.step.sides[1]))
        return bool(self.variables[0]) and not self.variables[1] and "outcome" not in kinds

    @property
    def follows(self) -> bool:
        return bool(self.equations)

    @property
    def has_derivative(self) -> bool:
        return any(map(differentiates, self.step.sides))


def doubt(failure: Failure) -> str:
    """Why a refuted step is not accused. Nothing if it is."""
    if not any(map(failure.step.scope.declaration, failure.names)):
        return ""  # it is arithmetic
    reason = next(filter(None, (each(failure) for each in _DOUBTS)), "")
    return reason and f"this fails as it was read, but {reason}"


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names))


def _head(node: Node) -> str:
    """The name of a variable, an entry or a call."""
    head = node.function if isinstance(node, Call) else node.base if isinstance(node, Subscript) else node
    return head.id if isinstance(head, Name) else ""


def _new_meaning(failure: Failure) -> str:
    """`y = x^2 + 2` after `y = x^2 + 1` may open another example."""
    step, name = failure.step, _head(failure.step.sides[0])
    if not (step.entry.index == 1 and step.scope.declaration(name)):
        return ""
    if step.scope.kind(name) == "distribution":
        return ""
    before = step.line.prose[0]
    may_name = step.following or cue(before) in (None, "naming")
    is_anew = may_name and failure.is_distant(name) and not _is_miscopied(failure)
    return f"it may give `{name}` a new meaning" if is_anew else ""


def _is_miscopied(failure: Failure) -> bool:
    """Whether it is the known formula but for an inverse, a transpose or a logarithm."""
    left, right = failure.variables
    repair = failure.repair() if right and right <= left else None
    if repair is None or repair.hint.kind == "order" and not _multiplies_matrices(failure.step):
        return False
    return repair.hint.kind in _OF_MATRICES or repair.changed == {"log"}


def _multiplies_matrices(step: Step) -> bool:
    return any(isinstance(node, Binary) and node.op == "@" for side in step.sides for node in walk(side))


def _unread_link(failure: Failure) -> str:
    start, entry = failure.step.start, failure.step.entry
    is_gap = (
        start is not None and start.index == 0 < entry.index - 1 and not differentiates(failure.step.left)
    )
    return "the expression before it could not be read, and may be what defines the first" if is_gap else ""


def _differentials(failure: Failure) -> str:
    """`d * b / (d * a)` is a derivative, and `d(…)` a differential, that was read as a product."""
    for node in (node for side in failure.step.sides for node in walk(side)):
        match node:
            case Binary("/", Binary("*") as above, Binary("*") as below):
                first = _first_factor(above)
                if isinstance(first, Name) and first.id in _DIFFERENTIALS and first == _first_factor(below):
                    return f"`{first.id}` may be the sign of a derivative"
            case Binary("*", Name("d")) if node.span and _DIFFERENTIAL.match(node.span.source):
                return "`d` may be the sign of a differential"
    return ""


def _numbered(failure: Failure) -> str:
    found = _NUMBER_OF_EQUATION.search(failure.step.entry.side.span.source)
    return f"`{found[1]}` may be the number of the equation" if found else ""


def _first_factor(node: Node) -> Node:
    return _first_factor(node.left) if isinstance(node, Binary) and node.op == "*" else node


def _later_definition(failure: Failure) -> str:
    names = names_read(failure.step).intersection(failure.borrowed)
    if (
        names
        and not _lopsided(failure)
        and (repair := failure.repair())
        and repair.hint.kind in ("range", "index")
    ):
        return ""  # no other meaning would shift an index
    return f"{_listed(names)} may mean something else here than later in the notes" if names else ""


def _lopsided(failure: Failure) -> str:
    """One edit cannot make up for several names that a side lacks. `x + y = 1` may be a constraint."""
    step, (left, right) = failure.step, failure.variables
    before, after = ([name for name in names_in(side) if step.scope.declaration(name)] for side in step.sides)
    if step.is_varied:  # what does not vary may come and go
        return ""
    is_evaluated = failure.loses_all or bool(before) and not after
    loses = (len(left - right) > 2 or is_evaluated) and not differentiates(step.left)
    return _RESTS if (len(right - left) > 1 or loses) and not failure.follows else ""


def _no_dependence(failure: Failure) -> str:
    for term in failure.step.claim.subterms:
        if isinstance(term, terms.Diff) and term.target.symbol not in terms.symbols_of(term.body):
            return f"no formula was found through which `{term.target.symbol.name}` has an effect"
    return ""


def _second_formula(failure: Failure) -> str:
    """An equation between two formulas for a name holds at some points, and says nothing of its slope."""
    step = failure.step
    stated = (_head(each.left) for each in failure.equations if isinstance(each, Binary))
    defined = {name for name in stated if (declared := step.scope.declaration(name)) and declared.rules}
    names = defined & failure.names if failure.has_derivative else ()
    return f"the notes give {_listed(names)} another formula too" if names else ""


def _model(failure: Failure) -> str:
    reason = "it may rest on an independence, or on how its distributions are related: assume that"
    return reason if may_state_a_model(failure.step) else ""


def _no_repair(failure: Failure) -> str:
    (left, right), repair = failure.variables, failure.repair()
    if repair is None:
        return "no one edit repairs it: it is wrong in several ways, or rests on something not found"
    if twins := repair.changed.intersection(failure.namesakes):
        return f"{_listed(twins)} may be another spelling of a name beside it"
    if repair.changed & _OF_DENSITIES - failure.names:
        return "a constant of a density may have been left out"
    if repair.changed.intersection(failure.guessed):
        return _RESTS
    if brought := repair.moved & _brought_in(failure.step):
        return f"{_listed(brought)} may stand for something with a property that was not found"
    if _is_empty(repair, failure.step):
        return "its repair leaves 0 on both sides, so a name may be meant otherwise"
    match repair.hint.kind:
        case "order" if _may_commute(failure, repair):
            return "its factors may be numbers"
        case "index" if _lists_its_entries(failure.step):
            return "it may only say how the entries are numbered"
        case "index" if _reverses_an_index(repair, failure.step):
            return "its repair holds only because it leaves an index almost no values"
        case "index" if tables := _index_tables(failure.step) & repair.changed:
            return f"{_listed(tables)} may be a permutation"
        case "line" | "symbol" | "term" if failure.step.is_varied:
            return _RESTS
        case "line" if left != right or failure.has_derivative or _has_own_function(failure.step):
            # With no edit to show, the order of a chain rule or a second name is the likelier cause.
            return _RESTS
        case "range" if any(map(_is_recursive, failure.step.claim.symbols)) and _moves_start(
            repair, failure.step
        ):
            return "where its recursion starts is only a guess"
        case "symbol" if not _MOMENTS.isdisjoint(failure.names) and not _has_randomness(failure.step):
            return "nothing that is averaged here was found to be random"
        case "term" | "symbol":
            return _other_meaning(failure, repair)
    return repair.hint.text if repair.hint.kind in _WAYS_OUT else ""


def _index_tables(step: Step) -> set[str]:
    return {each.name for each in step.claim.symbols if each.domain == "integer" and each.params + each.axes}


def _lists_its_entries(step: Step) -> bool:
    """As `s = (s_0, …, s_{K-1})` does."""
    left, right = step.sides
    return isinstance(right, For) and isinstance(right.body, Subscript) and right.body.base == left


def _reverses_an_index(repair: Repair, step: Step) -> bool:
    """Whether it writes `1 - t` for `t - 1`."""
    written = {node for side in step.sides for node in walk(side)}
    new = (node for node in walk(repair.side) if node not in written) if repair.side else ()
    return any(
        isinstance(node, Binary)
        and (node.op, node.left) == ("-", ONE)
        and Binary("-", node.right, ONE) in written
        for node in new
    )


def _has_randomness(step: Step) -> bool:
    kinds = set(map(step.scope.kind, names_read(step)))
    return bool(kinds & {"random", "outcome"}) or any(each.distribution for each in step.claim.symbols)


def _moves_start(repair: Repair, step: Step) -> bool:
    """Whether it changes an end of a range that is a number."""

    def ends(side: Node) -> list[Node]:
        spans = (node for node in walk(side) if isinstance(node, Range))
        return [end for span in spans for end in (span.start, span.stop) if isinstance(end, Number)]

    return repair.side is None or all(ends(repair.side) != ends(side) for side in step.sides[1:])


def _is_empty(repair: Repair, step: Step) -> bool:
    is_null = any(is_zero(side) or _head(side) == "zeros" for side in step.sides)
    if repair.side is None or step.relation != "=" or step.is_varied or is_null:
        return False
    return any(seems_true(Binary("=", side, ZERO), step.scope) for side in (repair.side, step.sides[0]))


def _may_commute(failure: Failure, repair: Repair) -> bool:
    """Whether only a guess makes arrays of them."""
    nodes = [node for side in failure.step.sides for node in walk(side)]
    if failure.has_derivative or "inv" in failure.names or any(isinstance(n, Transpose) for n in nodes):
        return False
    guessed = (repair.moved & failure.variables[1]).difference(failure.firm)
    return bool(guessed) and _multiplies_matrices(failure.step)


def _new_functions(step: Step) -> set[str]:
    """The arbitrary ones that only its right side has, such as a remainder."""
    before, after = ({*names_in(side)} for side in step.sides)
    before = before.union(*map(step.entry.setting.vocabulary.mentions, before))
    return {name for name in after - before if step.scope.kind(name) in ("function", "function family")}


def _has_own_function(step: Step) -> bool:
    """Whether one side alone has an arbitrary function, which may be a known one."""
    left, right = (terms.symbols_of(side) for side in (step.claim.left, step.claim.right))
    return any(step.scope.kind(each.name) == "function" and not each.clauses for each in {*left} ^ {*right})


def _bracketed(step: Step) -> set[str]:
    """The factors that stand alone in brackets, as an argument would."""
    products = (n for side in step.sides for n in walk(side) if isinstance(n, Binary) and n.op in ("*", "@"))
    closed = (each.right for each in products if each.span and each.span.source.endswith(")"))
    return {_head(factor) for factor in closed if isinstance(factor, Name | Subscript)}


def _brought_in(step: Step) -> set[str]:
    """Undefined names that its chain takes up on the way, as an abbreviation would be."""
    before = [entry.tree for entry in step.entry.chain[: step.entry.index] if entry.tree]
    if not before[2:]:
        return set()
    return variables_in(before[-1], step).difference(*(variables_in(each, step) for each in before[:2]))


def _other_meaning(failure: Failure, repair: Repair) -> str:
    """A repair that changes names may only stand in for what the text says of them."""
    step, (left, right) = failure.step, failure.variables
    is_whole = step.entry.index == 1 and not step.following
    has_function = failure.has_derivative or "builtin" in map(step.scope.kind, repair.changed)
    if failure.follows and is_whole and not (has_function and repair.hint.kind == "term"):
        return ""  # the sides of a solved equation differ in their names by nature
    if repair.hint.kind == "term":
        if arguments := repair.changed & _bracketed(step):
            return f"{_listed(arguments)} may be an argument, and no factor"
        if news := right - left | _new_functions(step):
            return f"the text may give {_listed(news)} a value"
        if left - right and is_whole and isinstance(step.left, Name) and not _varied(step):
            return f"the text may give {_listed(left - right)} a value"
        if any(isinstance(node, Subscript) and ZERO in node.indices for node in walk(step.sides[1])):
            return "an entry 0 may be the constant input of a bias"
        may_vary = any(
            step.scope.kind(name) != "variable" or name.startswith("mu") for name in repair.changed
        )
        if repair.changes_summands and may_vary and not _MOMENTS.isdisjoint(failure.names):
            return "a term may have the mean 0"
        if any(_is_square(name, step) for name in repair.changed) and repair.changed <= left & right:
            return f"{_listed(repair.changed)} may be a projection, or orthogonal"
        if failure.loses_all:
            return "a term may be 0 here"
        adds_a_path = failure.has_derivative and repair.changes_summands and not _restores(repair, step)
        if adds_a_path and not is_self_contained(step):
            return "a derivative may have a path that was not found"
    # The definition of any of its names may hold a missing summand.
    names = failure.names if repair.changes_summands else repair.changed
    reached = {other for name in names for other in step.entry.setting.vocabulary.mentions(name)}
    closed = (names | reached & (left ^ right)).intersection(failure.unopened)
    closed -= set() if "diff" in repair.changed else _varied(step)
    return f"the definition of {_listed(closed)} could not be used" if closed else ""


def _restores(repair: Repair, step: Step) -> bool:
    """Whether the sums that it writes are copies of those on the left."""
    left, right = ({*walk(side)} for side in step.sides)
    written = [node for node in walk(repair.side) if node not in right] if repair.side else []
    return any(isinstance(node, Binary) and node.op in "+-" and node in left for node in written)


def _is_square(name: str, step: Step) -> bool:
    """A matrix of data is so only by the slip."""
    shapes = (symbol.axes for symbol in step.claim.symbols if symbol.name == name)
    return name not in ("X", "Phi") and any(
        len(shape) == 2 and shape[0].high == shape[1].high for shape in shapes
    )


def _varied(step: Step) -> set[str]:
    """A derivative takes these as free, whatever defines them."""
    return {term.target.symbol.name for term in step.claim.subterms if isinstance(term, terms.Diff)}


def _is_recursive(symbol: terms.Symbol) -> bool:
    return bool(symbol.clauses[1:] and symbol.clauses[0].params)


# The cheapest first.
_DOUBTS = (
    _new_meaning,
    _unread_link,
    _differentials,
    _numbered,
    _later_definition,
    _lopsided,
    _second_formula,
    _no_dependence,
    _model,
    _no_repair,
)


def is_misshapen(failure: Failure) -> bool:
    """Whether the notes show all the shapes that do not fit, and a transpose or another order repairs it.

    The shape of a derivative is a convention, and beside a dot product `u v` may be another.
    """
    kind = failure.step.scope.kind
    values = {name for name in failure.names if kind(name) in ("variable", "family", "random")}
    if not values and "zeros" in failure.names:
        return True  # a line of shapes, as in `(1 \times n)(m \times 1)`
    if failure.has_derivative:
        return _lacks_a_transpose(failure)
    if not values or "dot" in failure.names:
        return False
    if not values.issubset(failure.firm):
        # The author's own transpose of that name, on the other side, shows that it is no dot product.
        marked = {_head(node.operand) for node in walk(failure.step.sides[0]) if isinstance(node, Transpose)}
        repair = failure.repair() if marked & values else None
        return repair is not None and repair.hint.kind == "transpose" and bool(repair.moved & marked)
    return (repair := failure.repair()) is not None and repair.hint.kind in ("transpose", "order")


def _lacks_a_transpose(failure: Failure) -> bool:
    """Whether it is proved by transposing a name that has its shape from the forward pass."""
    scope, mentions = failure.step.scope, failure.step.entry.setting.vocabulary.mentions
    forward = {name for each in failure.names for name in mentions(each)} & failure.names
    if not (repair := failure.repair() if forward else None):
        return False
    rules = (rule for name in repair.moved if (own := scope.declaration(name)) for rule in own.rules)
    is_forward = repair.moved and repair.moved <= forward and not any(differentiates(r.body) for r in rules)
    return repair.hint.kind == "transpose" and bool(is_forward)
