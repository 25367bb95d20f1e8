"""The keys of a derivation file: one table, for the reader and for editors' JSON Schema."""

from __future__ import annotations

from typing import Any, NamedTuple

Json = dict[str, Any]


class Key(NamedTuple):
    about: str
    shape: Json

    @property
    def choices(self) -> list[str]:
        return list(self.shape.get("enum", ()))


def _list_of(item: Json) -> Json:
    return {"type": "array", "items": item}


def _one_or_more(item: Json) -> Json:
    return {"anyOf": [item, _list_of(item)]}


def _names_to(value: Json) -> Json:
    return {"type": ["object", "null"], "additionalProperties": value}


def _mapping(keys: dict[str, Key], *required: str) -> Json:
    properties = {name: {"description": key.about, **key.shape} for name, key in keys.items()}
    return {
        "type": "object",
        "properties": properties,
        "required": [*required],
        "additionalProperties": False,
    }


# Every scalar is text to the reader, but an editor sees `0.5` as a number and `[a, b]` as a list.
_TEXT: Json = {"type": ["string", "number", "boolean"]}
_FORMULA: Json = {"type": ["string", "number", "boolean", "array"]}

ASSUME = {"assume": Key("Conditions that the steps may rely on.", _FORMULA)}
DECLARATIONS = {
    "use": Key("YAML files whose declarations apply here too.", _one_or_more(_TEXT)),
    "let": Key("What is given: names, each with its type, such as `W: real[m, n]`.", _names_to(_TEXT)),
    "define": Key("Names for expressions, in any order, such as `y[i]: exp(a[i]) / S`.", _names_to(_FORMULA)),
    **ASSUME,
    "layout": Key(
        "How `diff` arranges a derivative.", {"enum": ["gradient", "numerator", "denominator", "schematic"]}
    ),
    "latex": Key("LaTeX spellings of names; the first is printed.", _names_to(_one_or_more(_TEXT))),
    "python": Key("NumPy code that is read, never run. What it assigns becomes defined.", {"type": "string"}),
}
OPTIONS = {
    "why": Key("A remark to print beside the step.", _TEXT),
    "expect": Key("A deliberate mistake passes with this verdict alone.", {"enum": ["refuted", "invalid"]}),
    "skip": Key("A reason to leave the step unchecked.", _TEXT),
    "trust": Key("A reason to let the step pass when it cannot be decided.", _TEXT),
}
STEP = {"step": Key("The formula. One that starts with a relation continues the chain.", _FORMULA), **OPTIONS}
_LINE = {"anyOf": [_FORMULA, _mapping(STEP, "step"), _mapping(ASSUME, "assume")]}
_SHARED = {
    "about": Key("A description, in any language.", _TEXT),
    **DECLARATIONS,
    "steps": Key(
        "A list of lines, or a block (`|`) with one on each line.", {"anyOf": [_TEXT, _list_of(_LINE)]}
    ),
}
DERIVATION = {"name": Key("What the report calls this derivation.", _TEXT), **_SHARED}
FILE = {
    "title": Key("The heading of the report.", _TEXT),
    **_SHARED,
    "derivations": Key("Derivations, each with its own steps.", _list_of(_mapping(DERIVATION, "steps"))),
}
OF_DISPLAY = OPTIONS | {
    "skip-steps": Key(
        "Reasons to leave some steps of a display unchecked, by their number.", _names_to(_TEXT)
    )
}
NEXT = DECLARATIONS | OF_DISPLAY
CONTEXT = FILE | {
    "at": Key("In a context file: what holds for the display at a line or label.", _names_to(_mapping(NEXT)))
}


def schema() -> Json:
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "derivcheck", **_mapping(CONTEXT)}
