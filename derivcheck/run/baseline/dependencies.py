"""A digest of all that a step uses, directly or not, by which a baseline knows its failure again.

For `diff(y, x) = 4` it changes when `y: 3*x` becomes `y: -7*x`, when `x` gets another type or assumption, or
when a macro or code gives `y` another value. It stays when lines move, or unrelated ones are edited.

Users commit these digests, so a change to what is hashed needs a new baseline version.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from derivcheck.discourse.steps.step import Step
from derivcheck.elaborate.declarations.declaration import Declaration, is_index, names_in, type_word
from derivcheck.elaborate.scope import Scope
from derivcheck.run.baseline.slicing import Slicer
from derivcheck.run.reach import reachable
from derivcheck.sources.document import Document
from derivcheck.syntax.names import canonical
from derivcheck.syntax.notation import Macros
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Node
from derivcheck.terms import Array, Symbol, Term, Var, parts_of, subterms, symbols_of
from derivcheck.text import InputError

_COMMAND = re.compile(r"\\([A-Za-z]+)")
_WORD = re.compile(r"[^\W\d]\w*")


class _Meaning(NamedTuple):
    """What is written, free of its place and spacing, and the names in it."""

    text: str
    names: frozenset[str]


class Dependencies:
    """Serves the steps of one file, and looks at each of its declarations once."""

    def __init__(self, document: Document, inputs: Iterable[Path]) -> None:
        self._document, self._inputs = document, list(inputs)
        self._known: dict[int, tuple[object, _Meaning]] = {}  # each value keeps its key's object alive

    @cached_property
    def _slicer(self) -> Slicer:
        return Slicer(self._document, self._inputs)

    def digest(self, step: Step) -> str:
        scope, macros = step.scope, step.entry.setting.macros
        trees = [tree for tree in (step.left, step.right) if tree]
        names, texts = {name for tree in trees for name in names_in(tree)}, []
        if len(trees) < 2:
            unread = _unread(step.line.text.value, macros)
            names |= unread.names
            texts.append(unread.text)
        if error := step.entry.setting.error:
            texts.append(self._meaning(error, macros).text)
        used = self._reach(names, scope, macros)
        texts += self._assumptions(used, scope, macros)
        texts += (self._meaning(found, macros).text for found in map(scope.declaration, used) if found)
        if used & {"diff", "partial"}:
            texts.append(scope.layout)
        return sha256(ascii(sorted(set(texts))).encode()).hexdigest()[:16]

    def _reach(self, names: Iterable[str], scope: Scope, macros: Macros) -> set[str]:
        def mentions(name: str) -> Iterable[str]:
            if declared := scope.declaration(name):
                return self._meaning(declared, macros).names
            if name == "P":  # a probability ranges over every outcome
                return [each for each in scope.names if type_word(scope.declaration(each)) == "outcome"]
            return ()

        return set(reachable(names, mentions))

    def _assumptions(self, used: set[str], scope: Scope, macros: Macros) -> Iterator[str]:
        """Those about a name in `used`, to which they add their other names."""
        about: dict[str, list[tuple[str, set[str]]]] = {}
        for assumed in scope.assumed:
            meaning = self._meaning(assumed.condition, macros)
            names = self._reach(meaning.names, scope, macros)
            declared = [found for found in map(scope.declaration, names) if found]
            # That two arrays have the same length does not make an assumption on one bear on the other.
            subjects = [found for found in declared if type_word(found) != "size" and not is_index(found)]
            for subject in subjects or declared:
                about.setdefault(subject.name, []).append((meaning.text, names))
        pending = list(used)
        while pending:
            for text, names in about.pop(pending.pop(), ()):
                pending += names - used
                used |= names
                yield text

    def _meaning(self, written: Declaration | Node | InputError, macros: Macros) -> _Meaning:
        if id(written) not in self._known:
            meaning = _read(written, macros)
            # Code that cannot be read leaves an error with no place of its own.
            if isinstance(written, Declaration) and written.error and not written.error.span:
                code = self._slicer.behind(written.name)
                meaning = _Meaning(ascii(sorted(code.items())), frozenset(code))
            self._known[id(written)] = written, meaning
        return self._known[id(written)][1]


def _read(written: Declaration | Node | InputError, macros: Macros) -> _Meaning:
    if isinstance(written, Node):
        return _Meaning(to_plain(written), frozenset(names_in(written)))
    if isinstance(written, InputError):
        return _unread(written.span.text.value if written.span else "", macros)
    if written.value:
        array = written.value.array
        names = frozenset(symbol.name for symbol in symbols_of(array) if not symbol.hidden)
        return _Meaning(ascii((written.name, written.value.row, _structure(array))), names)
    rules = [part for rule in written.rules for part in (rule.key, rule.body)]
    parts = [_read(part, macros) for part in (written.type, *written.params, *rules, written.error) if part]
    names = written.mentions.union(*(part.names for part in parts if written.error))
    return _Meaning(ascii((written.name, [part.text for part in parts])), names)


def _unread(source: str, macros: Macros) -> _Meaning:
    """Text that has no tree, with the macros that it calls. Any word in it, or any letter, may be a name."""
    texts, called = [source], set()
    for text in texts:
        for name in _COMMAND.findall(text):
            if name not in called and (macro := macros.table.get(name)):
                called.add(name)
                texts.append(f"{macro.body} {macro.default or ''}")
    words = _WORD.findall(joined := " ".join(texts))
    letters = filter(str.isalpha, _COMMAND.sub(" ", joined)) if "\\" in joined else ()
    return _Meaning("".join(joined.split()), frozenset(map(canonical, (*words, *letters))))


def _structure(array: Array) -> str:
    """What code computed, with its terms numbered, so that the names of its own variables do not count."""
    terms, symbols = subterms(array), symbols_of(array)
    numbers: dict[object, int] = {item: number for number, item in enumerate((*terms, *symbols))}

    def shown(item: object) -> object:
        if isinstance(item, tuple):
            return list(map(shown, item))
        return numbers[item] if isinstance(item, Term | Symbol) else str(item)

    rows = [(type(term).__name__, shown(() if isinstance(term, Var) else term.fields)) for term in terms]
    rows += (("" if symbol.clauses else symbol.name, shown(parts_of(symbol))) for symbol in symbols)
    return sha256(ascii(rows).encode()).hexdigest()
