"""Keys under which a verdict can be used again after an edit. They take no parsing, and no line number."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256

from derivcheck.steps import Step
from derivcheck.steps.entry import Entry
from derivcheck.tasks import Keys


def stands_on_its_neighbours(step: Step) -> bool:
    """Whether it is judged on the chain's head and the line before it, with no broken line to pass over."""
    chain = step.entry.chain
    return chain[0].is_value and chain[step.entry.index - 1].is_value


def fingerprints(steps: Sequence[Step]) -> tuple[Keys, ...]:
    shared: dict[int, str] = {}
    chains: dict[int, tuple[list[str], str]] = {}

    def once(value: object) -> str:
        if id(value) not in shared:
            shared[id(value)] = _hash(value)
        return shared[id(value)]

    def own(entry: Entry) -> str:
        setting, span = entry.setting, entry.side.span
        context = setting.digest, str(setting.error), once(setting.macros)
        return _hash((context, once(span.text.value), span.start, span.end, entry.relation))

    def keys(step: Step) -> Keys:
        chain, index = step.entry.chain, step.entry.index
        if id(chain) not in chains:
            entries = [own(entry) for entry in chain]
            chains[id(chain)] = entries, _hash(entries)
        entries, whole = chains[id(chain)]
        near = _hash((entries[0], entries[index - 1], entries[index], index == 1, step.line.skip))
        at = step.position
        return Keys(near, _hash((near, whole, index, at.file, at.cell, at.column)))

    return tuple(map(keys, steps))


def _hash(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]
