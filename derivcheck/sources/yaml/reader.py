"""Derivation files, comments and context files: YAML keys read into declarations and lines."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import TypeVar

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from derivcheck.diagnostics import FormatError, LimitError
from derivcheck.sources.document import Declarations, Derivation, Document, Errors, Line
from derivcheck.sources.files import Files
from derivcheck.sources.yaml import schema
from derivcheck.sources.yaml.nodes import YamlSource, is_empty, pairs
from derivcheck.sources.yaml.schema import Key
from derivcheck.text import InputError, Text

MAX_USE_DEPTH = 30

_Value = TypeVar("_Value")
_Layers = tuple[Declarations, ...]
_BLOCK_LINE = re.compile(
    r"^[^\S\n]*(?P<assume>assume: +)?(?P<formula>[^\s#](?:[^\s]|[^\S\n]+(?=[^\s#]))*)", re.M
)


@dataclass(frozen=True)
class Comment:
    """What a comment in notes, or a context file, says. `options` are a line's: `why`, `skip` and so on."""

    layers: _Layers = ()
    options: dict[str, str] = field(default_factory=dict)
    at: tuple[tuple[Text, Comment], ...] = ()
    derivations: tuple[Derivation, ...] = ()
    errors: tuple[InputError, ...] = ()
    skipped_steps: tuple[tuple[int, str], ...] = ()


def read_yaml(text: Text, files: Files) -> Document:
    """Raises InputError if nothing can be made of the file."""
    reader = _Reader(text, files, Errors())
    keys = reader.keys(reader.source.root, schema.CONTEXT)
    title, about = reader.word(keys, "title"), reader.word(keys, "about")
    layers = reader.layers(keys)
    derivations = reader.derivations(keys, layers)
    return Document(text.file, derivations, title, about, reader.sorted_errors(), layers)


def read_comment(text: Text, files: Files) -> Comment:
    try:
        reader = _Reader(text, files, Errors())
        comment = reader.comment(reader.source.root, schema.CONTEXT | schema.OF_DISPLAY)
    except InputError as error:
        return Comment(errors=(error,))
    return replace(comment, errors=reader.sorted_errors())


class _Reader:
    """Reads one YAML text. What is wrong goes to `errors`, and the rest is still read."""

    def __init__(self, text: Text, files: Files, errors: Errors, users: tuple[str, ...] = ()) -> None:
        self.source = YamlSource(text)
        self.files = files
        self.errors = errors
        self.trail = (*users, text.file)

    def sorted_errors(self) -> tuple[InputError, ...]:
        return tuple(
            sorted(self.errors, key=lambda e: (e.position.file, e.position.line) if e.position else ())
        )

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors.add(error)

    def _complain(self, message: str, node: Node) -> None:
        self.errors.add(FormatError(message, self.source.written(node).span()))

    def _entries(self, node: Node | None, example: str) -> Iterator[tuple[Text, Node]]:
        if node is None or is_empty(node):
            return
        if not isinstance(node, MappingNode):
            self._complain(f"expected keys here, each with a colon and a space, as in `{example}`", node)
            return
        seen: dict[str, int] = {}
        for key, value in self.source.entries(node):
            with self._carrying_on():
                name = key if isinstance(key, Text) else self.source.formula(key)
                if name.value in seen:
                    message = (
                        f"`{name.value}` is already given on line {seen[name.value]}: keep one of the two"
                    )
                    raise FormatError(message, name.span())
                seen[name.value] = name.position().line
                yield name, value

    def keys(self, node: Node | None, known: dict[str, Key]) -> dict[str, Node]:
        found = {}
        for name, value in self._entries(node, "steps: …" if "steps" in known else "assume: x > 0"):
            if name.value in known:
                found[name.value] = value
            else:
                message = f"unknown key `{name.value}`: {_suggest(name.value, known)}"
                self.errors.add(FormatError(message, name.span()))
        return found

    def word(self, keys: dict[str, Node], name: str) -> str | None:
        """The text under a key, checked against the key's choices if it has any."""
        if name in keys:
            with self._carrying_on():
                value = self.source.prose(keys[name])
                choices = (schema.FILE | schema.DERIVATION | schema.OPTIONS)[name].choices
                if choices and value not in choices:
                    self._complain(f"`{name}` cannot be `{value}`: {_suggest(value, choices)}", keys[name])
                elif name in ("skip", "trust") and value.lower() in ("", "false", "no"):
                    self._complain(f"`{name}` takes a reason: give one, or remove the key", keys[name])
                else:
                    return value or None
        return None

    def _options(self, keys: dict[str, Node]) -> dict[str, str]:
        return {name: value for name in schema.OPTIONS if (value := self.word(keys, name))}

    def _formulas(self, node: Node | None) -> tuple[Text, ...]:
        """One formula, a list of them, or a block with one on each line."""
        found: list[Text] = []
        with self._carrying_on():
            for item in self.source.items(node) if node else ():
                with self._carrying_on():
                    text = item if isinstance(item, Text) else self.source.formula(item)
                    if item is node and getattr(node, "style", "") == "|":
                        found += (
                            text.slice(*line.span("formula")) for line in _BLOCK_LINE.finditer(text.value)
                        )
                    else:
                        found.append(text)
        return tuple(found)

    def _named(
        self, node: Node | None, example: str, read: Callable[[Node], _Value]
    ) -> tuple[tuple[Text, _Value], ...]:
        found = []
        for name, value in self._entries(node, example):
            with self._carrying_on():
                if is_empty(value):
                    mend = f"write one entry on each line, as in `{example}`"
                    raise FormatError(f"nothing follows `{name.value}`: {mend}", name.span())
                found.append((name, read(value)))
        return tuple(found)

    def _declarations(self, keys: dict[str, Node]) -> Declarations:
        python = None
        with self._carrying_on():
            python = self.source.scalar(keys["python"]) if "python" in keys else None
        return Declarations(
            let=self._named(keys.get("let"), "x: real[n]", self.source.formula),
            define=self._named(keys.get("define"), "y: W @ x", self.source.formula),
            assume=self._formulas(keys.get("assume")),
            layout=self.word(keys, "layout"),
            latex=self._named(keys.get("latex"), r"W: '\mathbf{W}'", self._formulas),
            python=python,
        )

    def layers(self, keys: dict[str, Node], used: set[str] | None = None) -> _Layers:
        """The declarations of the used files, each once, and then these keys' own."""
        used = set() if used is None else used
        layers: list[Declarations] = []
        for name in self._formulas(keys.get("use")):
            with self._carrying_on():
                layers += self._use(name, used)
        return (*layers, self._declarations(keys))

    def _use(self, name: Text, used: set[str]) -> _Layers:
        text = self.files.include(name, name.file)
        real = os.path.realpath(text.file)
        if real in map(os.path.realpath, self.trail):
            circle = " → ".join(map(os.path.basename, (*self.trail, text.file)))
            raise FormatError(f"files use each other in a circle ({circle}): remove one `use`", name.span())
        if len(self.trail) > MAX_USE_DEPTH:
            raise LimitError(
                f"`use` nests more than {MAX_USE_DEPTH} deep: list the files in one", name.span()
            )
        if real in used:
            return ()
        used.add(real)
        reader = _Reader(text, self.files, self.errors, self.trail)
        keys = reader.keys(reader.source.root, schema.CONTEXT)
        keys.pop("python", None)
        return reader.layers(keys, used)

    def derivations(self, keys: dict[str, Node], layers: _Layers) -> tuple[Derivation, ...]:
        found = [Derivation("", layers, self._steps(keys["steps"]))] if "steps" in keys else []
        listed = keys.get("derivations")
        if listed and not isinstance(listed, SequenceNode) and not is_empty(listed):
            self._complain("`derivations` is a list: start each one with `- name: …`", listed)
        for node in listed.value if isinstance(listed, SequenceNode) else ():
            own = self.keys(node, schema.DERIVATION)
            if "steps" in own:
                name, about = self.word(own, "name") or "", self.word(own, "about")
                found.append(Derivation(name, (*layers, *self.layers(own)), self._steps(own["steps"]), about))
            elif isinstance(node, MappingNode):
                self._complain("this derivation has no `steps`: add them, in line with its other keys", node)
        return tuple(found)

    def _steps(self, node: Node) -> tuple[Line | Declarations, ...]:
        with self._carrying_on():
            if isinstance(node, ScalarNode) and node.style == ">":
                raise FormatError(
                    "`>` joins all the lines into one: write `steps: |`", self.source.position(node)
                )
            if isinstance(node, ScalarNode) and node.style:
                return tuple(_block_items(self.source.formula(node)))
            return tuple(item for entry in self.source.items(node) for item in self._step(entry))
        return ()

    def _step(self, node: Node | Text) -> Iterator[Line | Declarations]:
        if isinstance(node, Text):
            yield Line(node)
        elif not _has_keys(node):
            yield self._line(node)
        else:
            keys = self.keys(node, schema.STEP | schema.ASSUME)
            if "step" in keys and "assume" in keys:
                self._complain("make `assume` a list item of its own, before the step", keys["assume"])
            if "assume" in keys:
                yield Declarations(assume=self._formulas(keys["assume"]))
            if "step" in keys:
                yield self._line(keys["step"]).with_options(self._options(keys))
            elif keys.keys() - {"assume"}:
                self._complain(
                    "this item has no formula: write `- step: …` with the other keys below it", node
                )

    def _line(self, node: Node) -> Line:
        try:
            return Line(self.source.formula(node))
        except InputError as error:
            return Line(self.source.written(node), error=error)

    def comment(self, node: Node | None, known: dict[str, Key]) -> Comment:
        keys = self.keys(node, known)
        layers = self.layers(keys)
        at = self._named(
            keys.get("at"), "12: {skip: a sketch}", lambda entry: self.comment(entry, schema.NEXT)
        )
        skipped = tuple(self._skipped_steps(keys.get("skip-steps")))
        return Comment(layers, self._options(keys), at, self.derivations(keys, layers), (), skipped)

    def _skipped_steps(self, node: Node | None) -> Iterator[tuple[int, str]]:
        for number, why in self._named(node, "2: a definition", self.source.prose):
            if re.fullmatch(r"[1-9][0-9]{0,5}", number.value):
                yield int(number.value), why
            else:
                self.errors.add(
                    FormatError("give the number of a step in its display, from 1", number.span())
                )


def _has_keys(node: Node) -> bool:
    """YAML also takes the formulas `{a}` and `$f: x$` for mappings."""
    if not isinstance(node, MappingNode) or (node.flow_style and all(is_empty(v) for _, v in node.value)):
        return False
    return any(isinstance(key, ScalarNode) and key.value.isidentifier() for key, _ in pairs(node))


def _block_items(block: Text) -> Iterator[Line | Declarations]:
    for line in _BLOCK_LINE.finditer(block.value):
        formula = block.slice(*line.span("formula"))
        yield Declarations(assume=(formula,)) if line["assume"] else Line(formula)


def _suggest(word: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(word.lower(), list(known), n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"use one of {', '.join(f'`{k}`' for k in known)}"
