r"""Gives a random variable the distribution that the notes have just named for it.

After `T \sim \text{Exp}(r)`, `T: random real` becomes `T: exponential(r)`, with a positive `r`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derivcheck.elaborate.solve import Evidence
from derivcheck.infer.definitions.densities.statements import Statement
from derivcheck.infer.facts import Fact
from derivcheck.syntax.latex.letters import stem
from derivcheck.syntax.latex.pieces import Pieces, spelled
from derivcheck.terms.distributions import LAWS

_TYPES = {"real": "real", "positive": "positive", "chance": "probability", "count": "natural"}


def with_law(facts: Sequence[Fact], stated: Statement) -> list[Fact]:
    """They stay as they are unless it is a number, and each parameter is a number or a free letter."""
    named = {fact.name: fact for fact in facts if fact.section in ("let", "define")}
    own = named.get(stem(stated.event.subject))
    if not (own and stated.law and own.value == "random real") or (own.key == own.name) == bool(
        stated.event.sample
    ):
        return list(facts)
    evidence = Evidence("the notes name its distribution", stated.formula.text.span())
    arguments, types = [], {}
    for cell, kind in zip(stated.law.parameters, LAWS[stated.law.name].parameters.values(), strict=True):
        name, power = _parameter(cell, named)
        old = named.get(name)
        if not name or kind not in _TYPES or old and old.value not in ("real", "random real", "size"):
            return list(facts)
        arguments.append(name + power)
        if name.isidentifier() and not (old and old.value == "size"):
            types[name] = _TYPES[kind]
    kept = [fact for fact in facts if not (fact.section == "let" and fact.key in types) and fact is not own]
    parameters = [Fact("let", name, kind, evidence) for name, kind in types.items()]
    return [
        *kept,
        *parameters,
        replace(own, value=f"{stated.law.name}({', '.join(arguments)})", evidence=evidence),
    ]


def _parameter(cell: Pieces, named: dict[str, Fact]) -> tuple[str, str]:
    """Its digits or its name, and its power."""
    if (digits := spelled(cell)).replace(".", "", 1).isdecimal():
        return digits, ""
    scripts = [each.text + spelled(each.content) for each in cell[0].scripts]
    label, power = ("".join(each for each in scripts if each[0] == sign) for sign in "_^")
    if (
        cell[1:]
        or not cell[0].is_letter
        or power not in ("", "^2")
        or len(label + power) < len("".join(scripts))
    ):
        return "", ""
    name = stem(cell[0]) + label
    if power and f"{name}_2" in named:
        return f"{name}_2", ""
    # One with a label may be an entry, unless the unit has it as a name.
    return ("", "") if label and name not in named else (name, power)
