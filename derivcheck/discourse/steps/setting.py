"""All that is in force where a formula stands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from hashlib import sha256

from derivcheck.elaborate.declarations.declaration import binder
from derivcheck.elaborate.scope import Scope
from derivcheck.elaborate.vocabulary import ScopeVocabulary
from derivcheck.sources.document import Declarations
from derivcheck.sources.files import Files
from derivcheck.syntax.notation import NO_MACROS, Macros
from derivcheck.syntax.print import to_plain
from derivcheck.syntax.tree import Binary, Name, Node, Range
from derivcheck.text import InputError, Text


@dataclass(frozen=True)
class Setting:
    """`digest` changes with the scope's text, but not its position. An `error` spoils every step here.

    `declared` is the scope before the conditions of a chain, where it has any.
    """

    scope: Scope = field(default_factory=Scope)
    macros: Macros = NO_MACROS
    digest: str = ""
    error: InputError | None = None
    declared: Scope | None = None

    @cached_property
    def vocabulary(self) -> ScopeVocabulary:
        return ScopeVocabulary(self.scope)

    def extended(self, layer: Declarations) -> Setting:
        written = [_unplaced(getattr(layer, part.name)) for part in fields(layer)]
        return self._with(self.scope.extended(layer, self.macros), written)

    def with_code(self, blocks: Sequence[Text], files: Files) -> Setting:
        from derivcheck import python

        try:
            return replace(self, scope=python.extend(self.scope, blocks, files))
        except InputError as error:
            return replace(self, error=error)

    def with_macros(self, text: Text) -> Setting:
        macros = self.macros.extended(text)
        return self if macros is self.macros else replace(self, macros=macros)

    def defining(self, key: Node, body: Node) -> Setting:
        return self._with(self.scope.defining(key, body), (key, body))

    def succeeding(self, earlier: Setting) -> Setting:
        """In notes, an assumption ends when one of its names gets a new meaning."""
        scope = self.scope.succeeding(earlier.scope)
        return self if scope is self.scope else self._with(scope, [item.text for item in scope.assumed])

    def spoiling(self, name: str, error: InputError) -> Setting:
        """With a name whose definition could not be read."""
        message = f"the definition of `{name}` could not be read: {error.message}"
        return self._with(self.scope.with_values({name: error.reworded(message)}), (name, message))

    def assuming(self, conditions: Sequence[Node]) -> Setting:
        """A range such as `k=1..n` narrows a declared index that has room for it, and else declares one."""
        setting = replace(self, declared=self.scope) if conditions else self
        for condition in conditions:
            name, span = binder(condition) or ("", None)
            if not isinstance(span, Range):
                setting = setting._assuming(condition)
            elif not setting._has_room(name, span):
                setting = setting._with(setting.scope.ranging(name, span), (name, to_plain(span)))
            elif (declared := setting.scope.declaration(name)) and declared.type != span:
                low, high = Binary("<=", span.start, Name(name)), Binary("<=", Name(name), span.stop)
                setting = setting._assuming(Binary("and", low, high))
        return setting

    def _assuming(self, condition: Node) -> Setting:
        return self._with(self.scope.assuming(to_plain(condition), condition), condition)

    def _has_room(self, name: str, span: Range) -> bool:
        declared = self.scope.declaration(name)
        if declared is None or declared.params or not isinstance(own := declared.type, Range):
            return False
        try:
            return self.scope.at_least(span.start, own.start) and self.scope.at_least(own.stop, span.stop)
        except InputError:
            return False

    def _with(self, scope: Scope, change: object) -> Setting:
        return replace(self, scope=scope, digest=sha256(ascii((self.digest, change)).encode()).hexdigest())


def _unplaced(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_unplaced, value))
    return value.value if isinstance(value, Text) else value
