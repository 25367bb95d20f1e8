"""The author's macros that include a file, such as `\\newcommand{\\lecture}[1]{\\input{lectures/#1}}`."""

from __future__ import annotations

import re

from derivcheck.sources.notes.commands import COMMAND, INPUT


class Wrappers:
    """A body may use a macro that is defined later, and becomes a wrapper when that one does."""

    def __init__(self) -> None:
        self._bodies: dict[str, str] = {}
        self._users: dict[str, list[str]] = {}
        self._wrappers: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._wrappers

    def learn(self, name: str, body: str) -> None:
        self._bodies[name] = body
        used = set(COMMAND.findall(body))
        for command in used:
            self._users.setdefault(command, []).append(name)
        pending = [name] if INPUT.search(body) or used & self._wrappers else []
        while pending:
            self._wrappers.add(wrapper := pending.pop())
            pending += self._users.pop(wrapper, ())

    def expansion(self, name: str, arguments: list[str]) -> str:
        given = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        return re.sub(r"#\d", lambda found: given.get(found[0], ""), self._bodies[name])
