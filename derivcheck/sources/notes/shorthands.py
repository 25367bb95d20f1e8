"""The author's own ways of setting a display, such as `\\be … \\ee`: what each macro opens and closes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from derivcheck.diagnostics import LimitError
from derivcheck.sources.notes.commands import DISPLAYS, ENVIRONMENT_NAME
from derivcheck.text import Span

MAX_REVISIONS = 1_000_000

WORD = rf"\\(?:begin|end)\s*\{{{ENVIRONMENT_NAME}\}}|\\csname\s*[A-Za-z]+|\\[A-Za-z@]+|\\.|\$\$"
# Lengths and a command's plain arguments are layout. Any other letter, digit or sign is maths.
_ARGUMENTS = r"(?:(?<=[\w}])(?:\{[^{}\\$]*\}|\[[^\[\]\\$]*\])++)?"
_LENGTH = r"=?-?[\d.]{1,9}(?:pt|e[mx]|[cm]m|mu)"
_WORDS = re.compile(rf"({WORD}){_ARGUMENTS}|%.*|\$[^$]+\$|{_LENGTH}|([\w+=^<>/-]+)")
_MATHS = "+"  # stands for any of it among the words of a body
_SPELLING = re.compile(r"begin\s*(?=\{)|csname|[\s{}*]")


class Effect(NamedTuple):
    """`depth` is what is opened less what is closed. What `toggles`, as `$$` does, may do either.

    What `adds` puts maths of its own into the display that it opens or closes.
    """

    depth: int = 0
    opens: bool = False
    toggles: bool = False
    adds: bool = False


_NONE, _OPEN, _CLOSE = Effect(), Effect(1, opens=True), Effect(-1)
_DELIMITERS = {r"\[": _OPEN, r"\]": _CLOSE, "$$": Effect(opens=True, toggles=True)}
_COMMANDS = {rf"\{name}": _OPEN for name in DISPLAYS} | {rf"\end{name}": _CLOSE for name in DISPLAYS}


def _command(word: str) -> str:
    """As in LaTeX, `\\begin{name}` runs `\\name`, and `\\end{name}` runs `\\endname`."""
    return _SPELLING.sub("", word) if word.endswith("}") or word.startswith(r"\csname") else word


@dataclass
class Shorthands:
    """`own` has the macros with any effect, and `parameters` what stands between a name and its body."""

    own: dict[str, Effect] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)
    arguments: dict[str, str] = field(default_factory=dict)  # of each environment, a letter for each
    _bodies: dict[str, list[str]] = field(default_factory=dict)
    _users: dict[str, dict[str, None]] = field(default_factory=dict)
    _revisions: int = 0

    def effect(self, word: str) -> Effect:
        name = _command(word)
        if name in _COMMANDS and (name != word or name not in self._bodies):
            return _COMMANDS[name]
        return _DELIMITERS.get(name) or self.own.get(name, _NONE)

    def learn(self, name: str, body: str, where: Span, copied: bool = False) -> None:
        """A body may use macros that are defined later, unless it is `copied`, as by `\\let`."""
        words = [word or _MATHS for word, maths in _WORDS.findall(body) if word or maths]
        effect = self._total(words)
        self._bodies[name] = [] if copied else words
        for word in self._bodies[name]:
            self._users.setdefault(_command(word), {})[name] = None
        changed = [name] if self._update(name, effect) else []
        while changed:
            for user in self._users.get(changed.pop(), ()):
                self._revisions += 1 + len(self._bodies[user])
                if self._revisions > MAX_REVISIONS:
                    message = "the macros that open displays are too entangled: write some of them out"
                    raise LimitError(message, where)
                if self._update(user, self._total(self._bodies[user])):
                    changed.append(user)

    def _total(self, words: list[str]) -> Effect:
        depth, opens, toggles, adds = _NONE
        written: list[int] = []  # the depth at each piece of maths
        for word in words:
            effect = self.effect(word)
            depth, opens, toggles = depth + effect.depth, opens or effect.opens, toggles != effect.toggles
            adds |= effect.adds
            written += [depth] * (word == _MATHS)
        adds |= any(toggles or at > min(depth, 0) for at in written)
        # The bound keeps macros that double each other from making huge numbers.
        return Effect(max(-9, min(depth, 9)), opens, toggles, adds and bool(depth or toggles))

    def _update(self, name: str, effect: Effect) -> bool:
        """Whether the effect has changed. An opener is never forgotten: its redefinition may be local."""
        earlier = self.own.get(name, _NONE)
        if effect == earlier or effect == _NONE and earlier.opens:
            return False
        self.own[name] = effect
        return True
