"""Tries small edits and likely assumptions on a failed step.

An edit is screened by its values at a few points, written into the author's text, read back, and judged.
The work is counted, so the hints do not depend on the machine.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, product, takewhile

from derivcheck.discourse.steps.entry import Entry
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.hints import rules
from derivcheck.hints.assumptions import ZERO, likely_assumptions, unlikely_assumptions
from derivcheck.hints.building import replaced, transposed
from derivcheck.hints.edits import Edit, Rule
from derivcheck.hints.entries import wrong_entries
from derivcheck.hints.parameters import ParameterSource, ParameterTrials, wrong_parameter
from derivcheck.hints.remarks import remarks
from derivcheck.hints.sites import MAX_NODES, Inventory, Site, built_in, sites, size
from derivcheck.hints.splicing import Source, mark
from derivcheck.hints.trials import SideName, Statement, Trials, with_divisors
from derivcheck.judge.arguments import is_equation
from derivcheck.judge.evidence import Repair
from derivcheck.results import Hint, Judgement
from derivcheck.sample import Sampler
from derivcheck.sources.document import Declarations
from derivcheck.syntax.tree import Binary, Call, Hole, Name, Node, Subscript, walk

MAX_HINTS = 3
MAX_REPAIRS = 2
MAX_ASSUMPTIONS = 12
MAX_REWRITINGS = 6
WORK_AFTER_A_REPAIR = 400
SMALLEST_COPY = 5  # nodes

_OTHER_RELATIONS = {
    "=": (),
    "propto": (),
    "~": (),
    "<": ("<=", ">", ">="),
    "<=": (">=",),
    ">": (">=", "<", "<="),
    ">=": ("<=",),
}
_JUMPS = frozenset(("ind", "sign"))
_PLAIN = ("sign", "factor", "exponent", "index", "transpose", "order", "inverse")
_LAYOUTS = ("numerator", "denominator", "gradient")


def hints_for(step: Step, judgement: Judgement) -> tuple[Hint, ...]:
    """For a refuted or invalid step: the repairs that check, and then what else looks wrong."""
    if (search := _search_of(step)) is None:
        return ()
    if judgement.counterexample:
        return tuple(islice(search.for_refuted(judgement), MAX_HINTS))
    return tuple(search.for_invalid()) if step.error else ()


def first_repair(step: Step) -> Repair | None:
    """For a step that fails: one edit that mends it, or a proof that its chain holds without its right side.

    This is evidence and no advice, so a plain edit need only hold at all the points that are tried.
    """
    if (search := _search_of(step)) is None:
        return None
    # A formula that jumps may agree with another at a few points by luck.
    may_jump = any(not _JUMPS.isdisjoint(names_in(side)) for side in step.sides)
    search.may_be_tested = () if step.error or may_jump else _PLAIN
    hint = next(iter(search.for_invalid() if step.error else search.proofs_of_a_slip()), None)
    if hint and search.made:
        edit = search.made[0]
        side = edit.site.in_root(edit.new)
        return Repair(hint, edit.changed_names, edit.changes_summands, edit.moved_names, side)
    return Repair(hint) if hint else None


def _search_of(step: Step) -> _Search | None:
    left, right, earlier = step.left, step.right, step.entry.chain[: step.entry.index]
    start = next((entry for entry in reversed(earlier) if entry.is_value), earlier[-1] if earlier else None)
    if not (start and left and right) or step.relation not in _OTHER_RELATIONS or step.entry.setting.error:
        return None
    if max(size(left), size(right)) > MAX_NODES or any(
        isinstance(node, Hole) for node in chain(walk(left), walk(right))
    ):
        return None
    first = None if step.first is left else step.first
    return _Search(step, start, Statement(step.scope.sharing(), step.relation, left, right, first))


class _Search:
    def __init__(self, step: Step, start: Entry, statement: Statement) -> None:
        latex, parameter = step.notation == "latex", wrong_parameter(statement)
        statement = parameter.equation if parameter else statement
        self.step, self.start, self.statement = step, start, statement
        self.is_varied = step.is_varied and not parameter
        self.sources = {
            "left": Source(start, statement.left, latex),
            "right": ParameterSource(step.entry, parameter, latex)
            if parameter
            else Source(step.entry, statement.right, latex),
        }
        is_solved = any(map(is_equation, statement.scope.assumed))
        self.inventory = Inventory(statement.scope, (statement.left, statement.right), is_solved)
        self.trials = ParameterTrials(parameter) if parameter else Trials(statement)
        self.made: list[Edit] = []
        self.may_be_tested: Collection[str] = ()  # the kinds of edit that need no proof
        # Now, since the search for edits may use up the work.
        self.entries = list(wrong_entries(self.trials, self.sources["left"], self.sources["right"]))
        self.tried: set[tuple[SideName, Node]] = {("left", statement.left), ("right", statement.right)}

    def for_refuted(self, judgement: Judgement) -> Iterator[Hint]:
        if hint := self._after_a_wrong_line():
            yield hint
            return
        found = list(islice(self._directions(), 1))
        if not found and self.trials.passes_screen(self.statement):
            # It fails only at rare points, so the screen cannot tell good edits from bad.
            found += self._assumption(likely_assumptions(self.inventory))
        if not found:
            broken = judgement.counterexample is not None and judgement.counterexample.left == "undefined"
            found = self._suggestions(self._plan(), "left" if broken else "right")
        yield from found or self.entries or self._assumption(unlikely_assumptions(self.inventory))
        yield from self._between_two_that_agree()
        yield from remarks(self.sources["left"], self.sources["right"], self.step.claim, self.statement.scope)

    def proofs_of_a_slip(self) -> Iterator[Hint]:
        if self._after_a_wrong_line():
            return
        yield from self._directions()
        yield from self.entries
        if not self.trials.passes_screen(self.statement):
            yield from self._repairs(self._candidates(self._plan(), "right"))
        yield from self._between_two_that_agree()

    def for_invalid(self) -> list[Hint]:
        return self._suggestions(rules.for_equality(), "right" if self.start.is_value else "left")

    def _suggestions(self, plan: rules.Plan, side: SideName) -> list[Hint]:
        """The first repair, and another way out: a layout, an assumption or a second repair."""
        repairs = self._repairs(self._candidates(plan, side))
        found = list(islice(repairs, 1))
        if self.step.error or not found or found[0].kind == "transpose":
            found += islice(self._layouts(), 1)
        if len(found) < MAX_REPAIRS and not self.step.error:
            found += self._assumption(likely_assumptions(self.inventory, *self.made))
        found += islice(repairs, len(found) < MAX_REPAIRS)
        return found[::-1] if len(self.made) > 1 and self.made[1].is_minimal else found

    def _plan(self, side: SideName = "right") -> rules.Plan:
        if self.is_varied:
            return rules.FOR_VARIED
        if self.statement.relation != "=":
            return rules.FOR_INEQUALITY
        sides = self.statement.other(side), self.statement.side(side)
        return rules.for_equality(rules.Solver(*sides, self.inventory, self.trials.measure))

    def _candidates(self, plan: rules.Plan, side: SideName) -> Iterator[tuple[SideName, Edit]]:
        own, copied = self._sites(side)
        yield from self._edits(side, plan.likely, own)
        if side == "right" and self._is_rearranged():
            edits = self._edits("left", self._plan("left").likely, [*chain(*self._sites("left"))])
            yield from takewhile(lambda _: not self.made, edits)
        resorts = chain(self._edits(side, plan.likely, copied), self._edits(side, plan.unlikely, own))
        if side == "right" and self.start.index == 0 and self.step.entry.is_value:
            resorts = chain(resorts, self._edits("left", rules.FOR_SUBJECT, [*chain(*self._sites("left"))]))
        yield from takewhile(lambda _: not self.made, resorts)

    def _is_rearranged(self) -> bool:
        """Whether it may restate an assumed equation, so that its left side is no subject."""
        is_compound = isinstance(self.statement.left, Binary) and self.start.index == 0
        return is_compound and any(map(is_equation, self.statement.scope.assumed))

    def _edits(
        self, side: SideName, proposers: Iterable[Rule], at: list[Site]
    ) -> Iterator[tuple[SideName, Edit]]:
        for rule, site in product(proposers, at):
            if self.trials.spent:
                return
            yield from ((side, edit) for edit in rule(site, self.inventory))

    def _sites(self, side: SideName) -> tuple[list[Site], list[Site]]:
        """Its own, and those in a part that the other side has too: a copy is the last place for a slip."""
        copied = {node for node in walk(self.statement.other(side)) if size(node) >= SMALLEST_COPY}
        found, late = sites(self.statement.side(side), self.statement.scope), set[Site]()
        for site in found:
            if site.parent and (site.parent in late or site.parent.node in copied):
                late.add(site)
        return [site for site in found if site not in late], [site for site in found if site in late]

    def _repairs(self, candidates: Iterable[tuple[SideName, Edit]]) -> Iterator[Hint]:
        """At most one of each kind. No other would improve on a minimal one."""
        for side, edit in candidates:
            is_new = all(edit.kind != made.kind for made in self.made)
            if is_new and not self.trials.spent and (hint := self._repair(side, edit)):
                self.made.append(edit)
                self.trials.allow(WORK_AFTER_A_REPAIR)
                yield hint
                if edit.is_minimal:
                    return

    def _repair(self, side: SideName, edit: Edit) -> Hint | None:
        source, root = self.sources[side], edit.site.in_root(edit.new)
        old, other = self.statement.side(side), self.statement.other(side)
        if (side, root) in self.tried:
            return None
        self.tried.add((side, root))
        if root == other and edit.kind in ("transpose", "reading"):
            return Hint(edit.kind, source.describe(edit), None, mark(edit.site.node.span))
        restated = (other, transposed(other)) if edit.kind == "term" else (other,)
        if root == other or any(_is_contrived(root, old, form) for form in restated):
            return None
        statement = self.statement.with_side(side, root)
        if edit.kind == "inverse" and any(map(is_equation, statement.scope.assumed)):
            statement = with_divisors(statement)  # as in solving, where it is a proviso
        if not self.trials.passes_screen(statement):
            return None
        for text, read, changed in islice(source.rewritings(edit), MAX_REWRITINGS):
            repaired = statement.with_side(side, read)
            if read == root or (source.is_latex and self.trials.passes_screen(repaired)):
                is_tested = edit.kind in self.may_be_tested and self.trials.holds_at_points(repaired)
                if not (is_tested or self.trials.proves(repaired)):
                    return None
                if side == "left":
                    return Hint(edit.kind, f"on the left, {source.describe(edit)}", None, mark(changed))
                return Hint(edit.kind, source.describe(edit), text, mark(changed))
        return None

    def _proves(self, statement: Statement) -> bool:
        return self.trials.passes_screen(statement) and self.trials.proves(statement)

    def _directions(self) -> Iterator[Hint]:
        for relation in _OTHER_RELATIONS[self.statement.relation]:
            if self._proves(replace(self.statement, relation=relation)):
                text = f"the step holds with `{relation}` in place of `{self.statement.relation}`"
                yield Hint("direction", text, None, mark(self.step.entry.sign))

    def _layouts(self) -> Iterator[Hint]:
        scope = self.statement.scope
        if not any(built_in(part, scope) in ("diff", "partial") for part in self.inventory.parts):
            return
        for layout in _LAYOUTS:
            if layout != scope.layout:
                other = replace(self.statement, scope=scope.extended(Declarations(layout=layout)))
                if self.trials.proves(other):
                    yield Hint(
                        "layout",
                        f"the step holds with `layout: {layout}`, but the layout is `{scope.layout}`",
                    )

    def _assumption(self, conditions: Iterable[Node]) -> list[Hint]:
        """The first of these under which the step holds and still says something."""
        for condition in islice(conditions, MAX_ASSUMPTIONS):
            shown = self.sources["right"].quote(condition)
            assumed = replace(self.statement, scope=self.statement.scope.assuming(shown, condition))
            if self._restates(condition) or not self.trials.passes_screen(assumed):
                continue
            if self._is_not_vacuous(assumed) and self.trials.proves(assumed):
                return [Hint("assumption", f"the step holds if {shown}: add that under `assume`")]
        return []

    def _is_not_vacuous(self, statement: Statement) -> bool:
        """Whether its assumptions can hold, and do not bring it down to 0 = 0 unless a side says so."""
        if ZERO in (statement.left, statement.right):
            claim = statement.claim()
            return claim is not None and Sampler(claim).glance().held > 0
        vanishing = replace(statement, relation="=", right=ZERO)
        if (claim := vanishing.claim()) is None:
            return False
        return not self.trials.passes_screen(vanishing) or Sampler(claim).glance().counterexample is not None

    def _restates(self, condition: Node) -> bool:
        """Whether the step would only repeat the condition, as `a[i] = a[j]` does `i = j`."""
        if not isinstance(condition, Binary):
            return False
        left, right = self.statement.left, self.statement.right
        same = {condition.left: condition.right} if condition.op == "=" else {}
        return {left, right} == {condition.left, condition.right} or replaced(left, same) == replaced(
            right, same
        )

    def _after_a_wrong_line(self) -> Hint | None:
        """Editing a right line to fit a wrong one would be no repair."""
        before = self._neighbour(self.start.index - 1, self.start)
        if not (before and self._proves(replace(self.statement, left=before))):
            return None
        text = "this agrees with the expression two before it, so the slip is in the one between them"
        return Hint("line", text, None, mark(self.start.side.span))

    def _between_two_that_agree(self) -> Iterator[Hint]:
        following = self.step.following
        after = following and self._neighbour(following.index, following)
        if after and self._proves(replace(self.statement, right=after)):
            text = "the expressions before and after this one agree, so the slip is in this one alone"
            yield Hint("line", text, None, mark(self.step.entry.side.span))

    def _neighbour(self, index: int, joint: Entry) -> Node | None:
        """Another expression of the chain, if `joint` and this step are both equalities."""
        if index < 0 or not joint.relation == self.statement.relation == "=":
            return None
        return entry.tree if (entry := self.start.chain[index]).is_value else None


def _is_contrived(new: Node, old: Node, other: Node) -> bool:
    """Whether an edit brings in the other side, or a part that cancels itself, such as `x - x`."""
    before = set(walk(old))
    for node in (node for node in walk(new) if node not in before):
        match node:
            case Binary("-" | "/", first, second) | Call(Name("diff"), (first, second)) if first == second:
                return True
            case Call(Name("diff"), (Subscript(first, _), Subscript(second, _))) if first == second:
                return True
            case Binary("-", Binary("+", _, first), second) | Binary("/", Binary("*", _, first), second) if (
                first == second
            ):
                return True
        if node == other or (isinstance(node, Binary) and node.op in "+-*" and node.left == ZERO):
            return True
    return False
