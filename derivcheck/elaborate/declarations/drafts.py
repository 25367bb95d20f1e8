"""Finds the shapes of recursive families, which must be known before their own rules can be lowered.

With `a(0): x` and `a(l): W(l) @ a(l-1)`, the member `a(l-1)` is read with the form of `a(0)` and a size
variable for its length. That gives `a(l)` a draft shape, and drafting goes on until no shape changes.
Drafts are only guesses: `definitions` then lowers each rule against them, with no variable.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import islice, product

from derivcheck import terms as t
from derivcheck.diagnostics import DeclarationError
from derivcheck.elaborate.declarations import recursion
from derivcheck.elaborate.declarations.bindings import Binding, Faulty, Member, Unshaped, within
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.elaborate.shapes import sizes
from derivcheck.elaborate.shapes import values as v
from derivcheck.elaborate.shapes.values import Value
from derivcheck.syntax import tree
from derivcheck.terms import Axis, Term
from derivcheck.terms.linear import tidy
from derivcheck.terms.show import show
from derivcheck.text import InputError

MAX_REDRAFTS = 6
MAX_FORMS_TRIED = 64
# A scalar draft may come from a bare 0, so it is also tried as a column, a row and a matrix.
_FORMS = ((0, False), (1, False), (1, True), (2, False))
_Errors = dict[Member, InputError | None]


class _Attempt:
    """One lowering of one rule. Each member that it reads gets new size variables."""

    def __init__(self, forms: Mapping[t.Symbol, tuple[int, bool]]) -> None:
        self._forms = forms
        self._unifier = sizes.Unifier(local=True)
        self._drafted: dict[sizes.SizeVariable, Term] = {}
        self.scalars: dict[t.Symbol, None] = {}

    def loosened(self, symbol: t.Symbol, axes: tuple[Axis, ...], row: bool) -> tuple[tuple[Axis, ...], bool]:
        if not axes:
            self.scalars[symbol] = None
            rank, row = self._forms.get(symbol, _FORMS[0])
            axes = (v.counting(t.ONE),) * rank
        return tuple(Axis(axis.var, axis.low, self._variable(axis.high)) for axis in axes), row

    def _variable(self, drafted: Term) -> Term:
        if drafted is v.OPEN:  # `I` stays square, and takes its size by its own rule
            return drafted
        variable = self._unifier.variable(show(drafted))
        self._drafted[variable] = drafted
        return t.Ref(variable, (), ())

    def shape(self, value: Value) -> Value:
        """Only the shape is kept. A size that nothing settled stays as it was drafted."""
        for variable, drafted in self._drafted.items():
            if variable.value is None:
                self._unifier.assign(variable, drafted, "as drafted")
        axes = [Axis(a.var, tidy(sizes.resolved(a.low)), tidy(sizes.resolved(a.high))) for a in value.axes]
        return v.shaped(axes, t.ZERO, value.row)


class Drafter:
    """Gives each member of a group of bindings a value of its likely shape."""

    def __init__(self, bindings: Mapping[str, Binding], lower: Callable[[Member], Value]) -> None:
        self._bindings = list(bindings.values())
        self._lower = lower

    def draft(self, members: list[Member]) -> None:
        while unshaped := [member for member in members if member.value is None]:
            errors = self._first_drafts(unshaped)
            if all(errors.values()):
                _starting_member(errors).value = v.scalar(t.ZERO)
        for _ in range(MAX_REDRAFTS):
            before = [member.value and member.value.shape for member in members]
            for member in members:
                self._redraft(member)
            if before == [member.value and member.value.shape for member in members]:
                break

    def _first_drafts(self, members: list[Member]) -> _Errors:
        """Tries each member, after any that it turns out to wait for."""
        errors: _Errors = {}
        pending = members[::-1]
        while pending:
            member = pending.pop()
            error = errors[member] = None if member.value else self._redraft(member)
            if isinstance(error, Unshaped) and error.member not in errors:
                pending += [member, error.member]
        return errors

    def _redraft(self, member: Member) -> InputError | None:
        first = self._attempt(member, attempt := _Attempt({}))
        if first is None or isinstance(first, Unshaped):
            return first
        scalars = attempt.scalars
        for _ in self._bindings:  # getting further into the rule may show more scalars
            count = len(scalars)
            for forms in islice(product(_FORMS, repeat=count), 1, MAX_FORMS_TRIED):
                error = self._attempt(member, attempt := _Attempt(dict(zip(scalars, forms, strict=False))))
                if error is None or isinstance(error, Unshaped):
                    return error
                scalars |= attempt.scalars
            if len(scalars) == count:
                break
        return first

    def _attempt(self, member: Member, attempt: _Attempt) -> InputError | None:
        for binding in self._bindings:
            binding.loosen = attempt.loosened
        try:
            member.value = attempt.shape(self._lower(member))
        except InputError as error:
            return error
        finally:
            for binding in self._bindings:
                binding.loosen = None
        return None


def _starting_member(errors: _Errors) -> Member:
    """When no shape can be found: a member whose recursion may stop at an `if` or an empty sum."""
    for member, error in errors.items():
        if error and not isinstance(error, Unshaped):
            with within(member.name):
                raise error
    for member in errors:
        chooses = any(isinstance(node, tree.Conditional) for node in tree.walk(member.rule.body))
        if member.params and (chooses or {"sum", "prod"} & set(names_in(member.rule.body))):
            return member
    circle = recursion.circle(
        {m.name: error.member.name for m, error in errors.items() if isinstance(error, Unshaped)}
    )
    first = next(iter(errors))
    advice = f"; a recursive family needs a first member, such as `{first.name}(0)`" if first.params else ""
    raise Faulty(
        DeclarationError(f"these definitions go round in a circle: {circle}{advice}", first.rule.key.span)
    )
