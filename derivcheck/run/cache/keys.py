"""Keys under which a verdict can be used again after an edit. They hold no line number.

A key must change whenever the verdict might, and is made before any LaTeX is parsed, so it errs towards
covering too much. A baseline's digest has the opposite aim: see `baseline.dependencies`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import sha256

from derivcheck.discourse.reading import PlainSide
from derivcheck.discourse.steps.entry import Entry
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import names_in
from derivcheck.run.reach import reachable
from derivcheck.run.tasks import Keys
from derivcheck.syntax.tree import Node


def stands_on_its_neighbours(step: Step) -> bool:
    """Whether it is judged on the chain's head and the line before it, with no broken line to pass over."""
    chain = step.entry.chain
    return chain[0].is_value and chain[step.entry.index - 1].is_value


def keys_of(steps: Sequence[Step]) -> tuple[Keys, ...]:
    shared: dict[int, str] = {}
    chains: dict[int, tuple[list[str], str]] = {}

    def once(value: object) -> str:
        if id(value) not in shared:
            shared[id(value)] = _hash(value)
        return shared[id(value)]

    def own(entry: Entry) -> str:
        setting, span = entry.setting, entry.side.span
        context = _declarations_used(entry, once) or setting.digest, str(setting.error), once(setting.macros)
        return _hash((context, once(span.text.value), span.start, span.end, entry.relation))

    def of_chain(step: Step) -> tuple[list[str], str]:
        chain = step.entry.chain
        if id(chain) not in chains:
            entries = [own(entry) for entry in chain]
            # A hint may bring in any name, so a failure rests on every declaration.
            chains[id(chain)] = entries, _hash((entries, [entry.setting.digest for entry in chain]))
        return chains[id(chain)]

    def of_role(step: Step) -> object:
        role, line = step.role, step.line
        linked = [
            [(of_chain(other)[1], other.entry.index, other.role.flags, other.line.skip) for other in group]
            for group in role.links
        ]
        beside = [[text.value for text in group] for group in (line.qualifiers, line.excluded)]
        return linked, role.flags, line.expect, line.is_qualifier, line.may_go_on, beside

    def keys(step: Step) -> Keys:
        (entries, whole), index = of_chain(step), step.entry.index
        near = _hash(
            (entries[0], entries[index - 1], entries[index], index == 1, step.line.skip, of_role(step))
        )
        at = step.position
        return Keys(near, _hash((near, whole, index, at.file, at.cell, at.column)))

    return tuple(map(keys, steps))


def _declarations_used(entry: Entry, digest: Callable[[object], str]) -> str | None:
    """A key for only those declarations that the entry and the assumptions mention, directly or not.

    None where that cannot be told: LaTeX is read by all the names, `P` is of all the outcomes, and code
    hides what it read.
    """
    scope, side = entry.setting.scope, entry.side
    conditions = [condition for _, condition in scope.assumed if isinstance(condition, Node)]
    if not isinstance(side, PlainSide) or len(conditions) < len(scope.assumed):
        return None
    names = [name for tree in (side.link.expression, *conditions) for name in names_in(tree)]
    used = reachable(names, lambda name: found.mentions if (found := scope.declaration(name)) else ())
    declared = {name: scope.declaration(name) for name in used}
    if any((found.value or found.error) if found else name == "P" for name, found in declared.items()):
        return None
    digests = sorted((name, digest(found)) for name, found in declared.items())
    spellings = {name: [text.value for text in texts] for name, texts in scope.latex.items()}
    return _hash((digests, scope.assumed, scope.layout, spellings))


def _hash(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]
