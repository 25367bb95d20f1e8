"""Reads a whole document: its derivations, or the displays of its notes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from derivcheck.diagnostics import (
    NoClaimError,
)
from derivcheck.discourse.chaining import breaks
from derivcheck.discourse.chaining.builder import Chains, Origin
from derivcheck.discourse.chaining.implications import attach
from derivcheck.discourse.chaining.sides import KnownSide, display_chains, line_chains, passage_chains
from derivcheck.discourse.notes.definitions import (
    PrimedNames,
    WrittenDefinition,
    body_of,
    name_of,
    settle,
    with_ranges,
)
from derivcheck.discourse.notes.narrative import Narrative
from derivcheck.discourse.reading import Chain, PlainChain
from derivcheck.discourse.steps.setting import Setting
from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.scope import Scope
from derivcheck.results import Definition, Displays
from derivcheck.sources.document import Declarations, Derivation, Document, Errors, Line
from derivcheck.sources.files import Files
from derivcheck.sources.notes.marks import Inline
from derivcheck.sources.notes.passages import Notes, Passage, Unchecked
from derivcheck.syntax.notation import NO_MACROS, Macros, is_latex
from derivcheck.text import InputError

_PROSE = re.compile(r"\\(?:text|mbox)")
_NOTHING = Declarations()


@dataclass(frozen=True)
class Reading:
    """`errors` include the document's own. The rest is of notes only: `last` holds at their end."""

    steps: tuple[Step, ...]
    errors: tuple[InputError, ...] = ()
    definitions: tuple[Definition, ...] = ()
    displays: Displays | None = None
    last: Setting | None = None


def read_steps(document: Document, macros: Macros = NO_MACROS) -> Reading:
    """`macros` are in force from the start of notes, as when these are a part of longer ones."""
    reader, empty = _Reader(Files(Path(document.file))), Setting()
    try:
        reader.errors.add(*document.errors)
        if isinstance(document, Notes):
            return _NotesReader(reader, document, macros).read()
        steps = [step for each in document.derivations for step in reader.derivation(each, empty)]
    except InputError as error:
        return Reading((), (error,))
    return Reading(tuple(steps), tuple(reader.errors))


def setting_under(layers: Sequence[Declarations], file: str) -> Setting:
    return _Reader(Files(Path(file))).within(Setting(), layers)


@dataclass
class _Reader:
    files: Files
    errors: Errors = field(default_factory=Errors)
    # The values keep the keys' objects alive.
    _read: dict[tuple[int, object], tuple[Setting, Setting]] = field(default_factory=dict)

    def derivation(self, derivation: Derivation, outer: Setting) -> list[Step]:
        setting, chains = self.within(outer, derivation.layers), Chains()
        for item in breaks.marked(derivation.items):
            if isinstance(item, Declarations):
                setting = self.within(setting, [item])
                continue
            origin = Origin(item, derivation, "latex" if is_latex(item.text) else "plain")
            for chain, place in chains.placed(line_chains(item, setting.macros, setting.vocabulary)):
                place.add(chain, setting, origin)
        chains.close()
        return chains.steps

    def within(self, setting: Setting, layers: Sequence[Declarations]) -> Setting:
        """The layers' `python` blocks come last, as one program."""
        for layer in layers:
            if layer != _NOTHING:
                setting = self._once(setting, id(layer), partial(setting.extended, layer))
        if blocks := tuple(layer.python for layer in layers if layer.python):
            return self._once(setting, blocks, partial(setting.with_code, blocks, self.files))
        return setting

    def _once(self, setting: Setting, addition: object, read: Callable[[], Setting]) -> Setting:
        """Derivations share their outer layers, and the file's code too if they declare nothing."""
        key = (id(setting), addition)
        if key not in self._read:
            self._read[key] = setting, read()
            self.errors.add(*self._read[key][1].scope.errors)
        return self._read[key][1]


class _NotesReader:
    def __init__(self, reader: _Reader, notes: Notes, macros: Macros) -> None:
        self.notes = notes
        self.reader = reader
        self.setting = Setting(macros=macros)
        self.chains = Chains()
        self.made: list[WrittenDefinition] = []
        self.primed = PrimedNames(self.made)
        self.scopes: list[Scope] = []
        self.displays: list[Line] = []
        self.unchecked = 0
        self.narrative = Narrative(notes.implies_sums)
        self.last_statement: Chain | None = None

    def read(self) -> Reading:
        for part in breaks.marked(self.notes.parts):
            match part:
                case Declarations():
                    earlier, self.setting = self.setting.scope, self._within([part])
                    self.narrative.redeclare(earlier, self.setting.scope)
                    self.scopes.append(self.setting.scope)
                case Derivation():
                    self.chains.break_off()
                    self.chains.steps += self.reader.derivation(part, self.setting)
                case Inline(text):
                    self.setting = self.setting.with_macros(text)
                case Unchecked(text):
                    self.chains.break_off()
                    self.unchecked += bool(display_chains(text, self.setting.macros))
                    self.setting = self.setting.with_macros(text)
                case Passage():
                    self._display(part)
        self.chains.close()
        steps, definitions = settle(self.made, self.chains.steps, [*self.scopes, self.setting.scope])
        stepped = {id(step.line.text) for step in steps}
        for line in self.displays:
            if line.expect and id(line.text) not in stepped:
                message = f"this was expected to be {line.expect}, but it is taken as a definition"
                self.reader.errors.add(NoClaimError(f"{message}: declare its left side", line.text.span()))
        return Reading(steps, tuple(self.reader.errors), definitions, self._counts(steps), self.setting)

    def _display(self, passage: Passage) -> None:
        line = passage.line
        before, self.setting = self.setting, self.setting.with_macros(line.text)
        local = self._within(passage.layers)
        chains = passage_chains(line, before.macros, local.vocabulary)
        stated = any(chain.sides for chain in chains)
        if not stated and self.setting is before and _PROSE.search(line.text.value):
            line = replace(line, skip=line.skip or "text, with no formula")
            text = KnownSide(None, None, line.text.span(), NoClaimError("this is only text"))
            chains = [PlainChain([text]), *chains]
        if any(chain.sides for chain in chains):
            self.displays.append(line)
        origin = Origin(line, Derivation(passage.heading, passage.layers, ()), "latex")
        self.narrative.open(passage, chains)
        stated_here: list[Step] = []
        asides: list[Step] = []
        for chain, place in self.chains.placed(chains):
            count = len(place.steps)
            self._follow(chain)
            local = self._chain(chain, place, local, origin)
            self.narrative.inform(place.steps[count:], chain, local)
            (asides if chain.is_aside else stated_here).extend(place.steps[count:])
        attach(asides, stated_here)

    def _follow(self, chain: Chain) -> None:
        """Both sides of `\\iff` are conclusions."""
        self.narrative.follow(chain)
        if chain.joint == "iff" and self.made and self.made[-1].chain is self.last_statement:
            self.made[-1] = replace(self.made[-1], cue="concluding")
        self.last_statement = self.last_statement if chain.is_aside else chain

    def _chain(self, chain: Chain, place: Chains, local: Setting, origin: Origin) -> Setting:
        """Takes in a chain, which may open with a definition. Returns the display's setting after it."""
        definition = None
        try:
            if origin.line.skip is not None or (definition := chain.definition(local.vocabulary)) is None:
                place.add(chain, local, origin)
                return local
            key = with_ranges(definition.target, chain.conditions(local.vocabulary))
            body = body_of(key, definition.readings, chain, local)
        except InputError as error:
            head, second, *rest = chain.sides
            place.start_from(KnownSide(None, None, head.span, error), local)
            place.extend(chain, [KnownSide("=", second.sign, second.span, error), *rest], local, origin)
            if definition is None or local.scope.declaration(name := name_of(definition.target)):
                return local
            # Left undeclared, the name would let the next claim about it pass for its definition.
            return self._lasting(local, name, partial(Setting.spoiling, name=name, error=error))
        local = self._lasting(local, name_of(key), partial(Setting.defining, key=key, body=body))
        place.close()
        cue = self.narrative.cue(chain, origin.line)
        self.primed.add(made := WrittenDefinition(key, body, chain, local, origin, len(place.steps), cue))
        self.narrative.define(key)
        place.start_from(KnownSide(None, None, chain.sides[1].span, (body,)), local, made.indices())
        place.extend(chain, chain.sides[2:], local, origin)
        return local

    def _within(self, layers: Sequence[Declarations]) -> Setting:
        after = self.reader.within(self.setting, layers).succeeding(self.setting)
        return self.primed.overtaken(self.setting, after)

    def _lasting(self, local: Setting, name: str, change: Callable[[Setting], Setting]) -> Setting:
        """Makes a change that outlasts the display, and returns the display's own setting with it."""
        before = self.setting

        def changed(setting: Setting) -> Setting:
            return self.primed.overtaken(setting, change(setting).succeeding(setting), name)

        self.setting = changed(before)
        return self.setting if local is before else changed(local)

    def _counts(self, steps: Sequence[Step]) -> Displays:
        """A display counts once: as checked if it holds any step that is, else as a definition or skipped."""
        kinds = {id(step.line.text): "skipped" for step in steps}
        kinds |= {id(made.origin.line.text): "defining" for made in self.made}
        kinds |= {id(step.line.text): "checked" for step in steps if step.skip is None}
        found = [kinds.get(id(line.text), "checked") for line in self.displays]
        return Displays(
            found.count("checked"), found.count("defining"), found.count("skipped"), self.unchecked
        )
