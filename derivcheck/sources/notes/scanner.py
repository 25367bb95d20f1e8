"""What Markdown and LaTeX share: displays, macro definitions and `%` comments, found in one pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from heapq import merge

from derivcheck.diagnostics import LimitError, UnseenError
from derivcheck.sources.notes import lone, unseen
from derivcheck.sources.notes.commands import (
    DEFINER,
    DEFINERS,
    DISPLAYS,
    ENVIRONMENT_NAME,
    LAYOUT,
    environment_name,
)
from derivcheck.sources.notes.marks import Display, HiddenMaths, Inline, Mark, directive, is_ours
from derivcheck.sources.notes.shorthands import WORD, Shorthands
from derivcheck.sources.notes.unseen import Stretch
from derivcheck.text import InputError, Span, Text

Rule = Callable[[re.Match[str]], Iterator[Mark]]

MAX_UNCLOSED = 1_000

_DEFINED = re.compile(rf"\*?\s*(?:\{{\s*(\\[\w@]+|\\.|{ENVIRONMENT_NAME})\s*\}}|(\\[A-Za-z@]+|\\.))")
_LET = re.compile(r"\s*=?\s*(?:\\[A-Za-z@]+|\\?.)")
_BEFORE_GROUP = re.compile(r"(?:\s|%.*\n|\[[^\[\]]*\]|#\d(?:\s*\\[A-Za-z]++)?|[^\s%\[{}\\#]){0,80}+(?=\{)")
_BRACE = re.compile(r"\\.|%.*|[{}]")
_BLANK_THEN_GROUP = re.compile(r"[^\S\n]*\n?[^\S\n]*(?=\{)")
_OPTIONS = re.compile(r"\*?(?:\[[^\[\]]{0,200}\])*")
# By xparse's letters: required, optional and a star.
_ARGUMENT = {
    "m": re.compile(r"\s*(?:\\[A-Za-z]+|\S)"),
    "o": re.compile(r"\s*\[[^\[\]]{0,200}\]"),
    "s": re.compile(r"\s*\*"),
}
_COUNT = re.compile(r"\s*\[\s*(\d)\s*\]\s*(\[)?")
_DELIMITED = re.compile(r"\s*#1\s*(\\[A-Za-z]+)\s*")
# What stands between inline delimiters, with blanks and environments too, up to the end of its paragraph.
_LOOSE = r"(?:\\text\w*\{[^{}]*\}|[^$\\\n]|\\[^()]|\n(?![ \t>]*\n))++"
_SPAN = re.compile(
    rf"\$`(?P<github>[^`]++)`\$|\{{math\}}`(?P<myst>[^`]++)`|\$(?P<dollars>{_LOOSE})\$(?!\$)"
    rf"|\\\((?P<brackets>{_LOOSE})\\\)|\\\\\((?P<escaped>.{{1,400}}?)\\\\\)"
)
_MAX_LOOSE = 400
_PROSE = re.compile(r"^\d[\d.,]*+\s++[^\W\d]{2}|^[^\\]*?[^\W\d_]{2}\s+[^\W\d_]{3}|\n|<!--|^\W*$")
_RULE_START = r"[\\$%<`{]|^"  # every rule starts so, and looking for this first passes quickly over prose
_NEXT_COMMENT_LINE = re.compile(r"\n[^\S\n]*%+(.*)")


class Scanner:
    """Each rule is a pattern and what to do at a match. A rule may move `at` past what it takes."""

    # What no display runs across, so that a forgotten closer swallows neither a comment nor the next display.
    barrier = r"%+[^\S\n]*derivcheck"
    passed_over = r"\\.|%.*"  # where a closer does not count
    is_tex = False

    def __init__(self, text: Text, shorthands: Shorthands | None = None) -> None:
        self.text, self.value, self.at = text, text.value, 0
        self.shorthands = shorthands or Shorthands()
        self._absent: set[str] = set()  # closers that the rest lacks, so that none is searched for twice
        self._unclosed = self._loose_end = 0
        self._layout_end = 0  # of the table, picture or program that was last entered
        # For `unseen`: what it need not search, and what it must search although the rules passed over it.
        self.taken: list[Stretch] = []
        self.inlines: list[Stretch] = []
        self.doubtful: list[Stretch] = []

    def rules(self) -> dict[str, Rule]:
        return {
            r"\$\$": lambda found: self.display(found, r"\$\$"),
            r"\\\[": lambda found: self.display(found, r"\\\]"),
            rf"\\begin\s*\{{{ENVIRONMENT_NAME}\}}": self.environment,
            r"\\\((?:[^\\\n]|\\[^()]|\n(?![^\S\n]*\n))*+\\\)": lambda found: self.inline(found, 2),
            r"\\\\\(": self._loose_inline,
            r"\\(?:[A-Za-z]+|.)": self._command,
            r"\$|\{math\}": self._loose_inline,  # these may open a lone formula too
        }

    def scan(self) -> Iterator[Mark]:
        """The marks, and among them the displays that only `unseen` finds."""
        marks = [(self.at, mark) for mark in self.marks()]
        missed = unseen.displays(self.value, self.taken, self.inlines, self.doubtful, self.is_tex)
        faults = [(stretch.start, self._unseen(stretch)) for stretch in missed]
        return (mark for _, mark in merge(marks, faults, key=lambda placed: placed[0]))

    def _unseen(self, stretch: Stretch) -> Mark:
        span = self.text.span(stretch.start, stretch.end)
        message = f"this looks like a display, but cannot be checked as it stands: {stretch.mend}"
        return Display(self.text.slice(stretch.start, stretch.end), span, fault=UnseenError(message, span))

    def marks(self) -> Iterator[Mark]:
        rules = self.rules()
        choices = "|".join(f"(?P<r{n}>{rule})" for n, rule in enumerate(rules))
        pattern = re.compile(f"(?={_RULE_START})(?:{choices})", re.M)
        actions = {f"r{n}": action for n, action in enumerate(rules.values())}
        matches = pattern.finditer(self.value)
        while found := next(matches, None):
            self.at = found.end()
            yield from self._lone(found) or actions[found.lastgroup or ""](found)
            if self.at != found.end():
                self.taken.append(Stretch(found.start(), self.at))
                matches = pattern.finditer(self.value, self.at)

    def _lone(self, found: re.Match[str]) -> list[Mark]:
        """Inline maths that is set as a display."""
        span = _SPAN.match(self.value, found.start()) if found[0] else None
        if span is None or span.start() < self._layout_end:
            return []
        inside = span.span(span.lastgroup or 0)
        if not lone.is_display(self.value, *span.span(), self.value[slice(*inside)], self.is_tex):
            return []
        self.at = span.end()
        self.taken.append(Stretch(*span.span()))
        return list(self.displayed(self.text.slice(*inside), span.start()))

    def skip_to(self, closer: str) -> re.Match[str] | None:
        """Moves past the next match, if there is one."""
        found = None if closer in self._absent else re.compile(closer, re.M).search(self.value, self.at)
        if found:
            self.at = found.end()
        else:
            self._absent.add(closer)
        return found

    def unclosed(self, opener: re.Match[str]) -> InputError:
        self._unclosed += 1
        if self._unclosed > MAX_UNCLOSED:
            message = f"more than {MAX_UNCLOSED:,} displays or comments are not closed: close them"
            raise LimitError(message, self.text.span(*opener.span()))
        message = f"`{opener[0].strip()}` is not closed, so what follows it cannot be checked: close it"
        return UnseenError(message, self.text.span(*opener.span()))

    def inline(self, found: re.Match[str], delimiter: int = 1) -> Iterator[Mark]:
        start, end = found.span()
        self.inlines.append(Stretch(start, end))
        yield Inline(self.text.slice(start + delimiter, end - delimiter), self.text.span(start, end))

    def _loose_inline(self, found: re.Match[str]) -> Iterator[Mark]:
        """Such as `$ x $`. It may lie between two prices, so it hides nothing from the other rules."""
        span = _SPAN.match(self.value, found.start(), found.start() + _MAX_LOOSE)
        if span and span.start() >= self._loose_end and not _PROSE.search(span[span.lastgroup or 0]):
            self._loose_end = span.end()
            yield Inline(self.text.slice(*span.span(span.lastgroup or 0)), self.text.span(*span.span()))

    def environment(self, found: re.Match[str]) -> Iterator[Mark]:
        name = environment_name(found[0])
        closer = rf"\end{{{name}}}"
        if self.shorthands.effect(found[0]).opens or self.shorthands.effect(closer).opens:
            self._pass_arguments(self.shorthands.arguments.get(name, ""))
            yield from self.display(found, rf"\\end\s*{re.escape(closer[4:])}", name.rstrip("*") in DISPLAYS)
        elif self.at > self._layout_end and LAYOUT.search(name):
            start = self.at
            self.skip_to(re.escape(closer))
            self._layout_end, self.at = self.at, start

    def _pass_arguments(self, kinds: str) -> None:
        """An environment's arguments are labels or layout, or else it adds maths and is refused."""
        for kind in kinds:
            taken = self.group() if kind == "m" else None
            if taken is None and (found := _ARGUMENT[kind].match(self.value, self.at)):
                self.at = found.end()

    def display(self, opener: re.Match[str], closer: str | None, whole: bool = False) -> Iterator[Mark]:
        """With `whole`, the delimiters are part of the formula."""
        start = self.at
        end = self._end_of(opener, closer)
        if end is None or end.lastgroup == "stop":
            yield from self.left_open(opener, end)
            return
        self.at = end.end()
        for half in (opener, end) if self.shorthands.own and not whole else ():
            if self.shorthands.effect(half[0]).adds:
                message = f"`{half[0]}` adds maths of its own to this display: write that in the formula"
                yield HiddenMaths(UnseenError(message, self.text.span(*half.span())))
                return
        inside = (opener.start(), end.end()) if whole else (start, end.start())
        yield from self.displayed(self.text.slice(*inside), opener.start())

    def _end_of(self, opener: re.Match[str], closer: str | None) -> re.Match[str] | None:
        """The closer, a barrier, or whatever else closes all that is open."""
        again = re.escape(opener[0]) + r"(?![A-Za-z])" * opener[0][-1].isalpha()
        counting = closer is None or self.shorthands.own
        words = f"(?P<word>{WORD})|" if counting else ""
        effect = self.shorthands.effect(opener[0])
        stop = self.barrier if effect.toggles else f"{self.barrier}|{again}"
        ends = re.compile(rf"(?P<close>{closer or '(?!)'})|(?P<stop>{stop})|{words}{self.passed_over}", re.M)
        depth = max(effect.depth + effect.toggles, 1)
        for found in ends.finditer(self.value, self.at):
            if found.lastgroup == "word":
                inner = self.shorthands.effect(found[0])
                depth += inner.depth - (inner.toggles and effect.toggles)
                # A stray `\]` must not cut short a display that has a closer of its own.
                if depth <= 0 and (closer is None or found[0] in self.shorthands.own):
                    return found
            elif found.lastgroup:
                return found
        return None

    def left_open(self, opener: re.Match[str], stop: re.Match[str] | None) -> Iterator[Mark]:
        error = self.unclosed(opener)
        self.taken.append(Stretch(opener.start(), stop.start() if stop else len(self.value)))
        if stop and "derivcheck" in stop[0]:
            message = f"{error.message}, and keep `derivcheck` comments outside displays"
            error = error.reworded(message)
        yield HiddenMaths(error)

    def displayed(self, formula: Text, start: int) -> Iterator[Mark]:
        yield Display(formula, self.text.span(start, self.at))

    def percent_comment(self, found: re.Match[str]) -> Iterator[Mark]:
        body = found[0].lstrip().lstrip("%")
        self.taken.append(Stretch(*found.span()))
        if not is_ours(body):
            return
        lines = [self.text.slice(found.end() - len(body), found.end())]
        while (line := _NEXT_COMMENT_LINE.match(self.value, self.at)) and not is_ours(line[1]):
            lines.append(self.text.slice(*line.span(1)))
            self.at = line.end()
        yield from directive(lines)

    def group(self, before: re.Pattern[str] = _BLANK_THEN_GROUP) -> Text | None:
        """Takes the braced group that comes next, if one does."""
        found = before.match(self.value, self.at)
        if found is None or found.end() not in self._braces:
            return None
        self.at = self._braces[found.end()] + 1
        return self.text.slice(found.end() + 1, self.at - 1)

    @cached_property
    def _braces(self) -> dict[int, int]:
        closing, opened = {}, []
        for found in _BRACE.finditer(self.value):
            if found[0] == "{":
                opened.append(found.start())
            elif found[0] == "}" and opened:
                closing[opened.pop()] = found.start()
        return closing

    def opens_bare(self, command: str) -> bool:
        """Whether `\\align` stands for `\\begin{align}` here, and is not just mentioned."""
        return command[1:] in self._bare_ends

    @cached_property
    def _bare_ends(self) -> set[str]:
        return set(re.findall(r"\\end([A-Za-z]+)", self.value))

    def _command(self, found: re.Match[str]) -> Iterator[Mark]:
        name = found[0]
        if name[1:] in DEFINERS:
            yield from self._definition(found)
        elif name in self.shorthands.own or name[1:] in DISPLAYS and self.opens_bare(name):
            yield from self._shorthand(found)

    def _shorthand(self, found: re.Match[str]) -> Iterator[Mark]:
        """A macro with arguments stays in the formula, since only its expansion says where they go."""
        effect, parameters = self.shorthands.effect(found[0]), self.shorthands.parameters.get(found[0], "")
        if not effect.opens:
            return
        if delimited := _DELIMITED.fullmatch(parameters):
            yield from self.display(found, re.escape(delimited[1]) + "(?![A-Za-z])")
        elif effect.depth > 0 or effect.toggles:
            yield from self.display(found, None, whole=bool(parameters.strip()) or found[0][1:] in DISPLAYS)
        else:
            if parameters.strip() and (options := _OPTIONS.match(self.value, self.at)):
                self.at = options.end()
            while self.group():
                pass
            if "#" in parameters and self.value[self.at - 1] != "}":  # refused below, with what it was given
                self.taken.append(Stretch(self.at, self.value.find("\n", self.at) + 1 or len(self.value)))
            yield from self.displayed(self.text.slice(found.start(), self.at), found.start())

    def learn_from(self, start: int, end: int) -> None:
        """Takes note of the shorthands that a formula defines."""
        if DEFINER.search(self.value, start, end):
            inner = Scanner(self.text.slice(start, end), self.shorthands)
            while found := DEFINER.search(inner.value, inner.at):
                inner.at = found.end()
                list(inner._definition(found))

    def _definition(self, found: re.Match[str]) -> Iterator[Mark]:
        defined = _DEFINED.match(self.value, self.at)
        if defined is None:
            return
        self.at, name, groups = defined.end(), defined[1] or defined[2], DEFINERS[found[0][1:]]
        where, learn = self.text.span(found.start(), self.at), self.learn
        bodies = [group.value for _ in range(groups) if (group := self.group(_BEFORE_GROUP))]
        if groups == 0 and (meaning := _LET.match(self.value, self.at)):
            self.at, other = meaning.end(), meaning[0].lstrip("= \t\n")
            self.shorthands.parameters[name] = self.shorthands.parameters.get(other, "")
            learn(name, other, where, copied=True)
        elif not name.startswith("\\"):
            self.shorthands.arguments[name] = self._kinds(defined.end(), bodies[0] if bodies[2:] else "")
            for command, body in zip(("\\", r"\end"), bodies[-2:], strict=False):
                learn(command + name.rstrip("*"), body, where)
        elif bodies and not ("provide" in found[0].lower() and name in self.shorthands.parameters):
            self.shorthands.parameters[name] = self.value[defined.end() : self.at - len(bodies[-1]) - 2]
            learn(name, " ".join(bodies), where)
        yield from self.defined(name, found.start())

    def learn(self, name: str, body: str, where: Span, copied: bool = False) -> None:
        self.shorthands.learn(name, body, where, copied)

    def _kinds(self, at: int, specification: str) -> str:
        """Of an environment's arguments, from `[2][default]` or from xparse's letters."""
        if count := _COUNT.match(self.value, at):
            return "o" * bool(count[2]) + "m" * (int(count[1]) - bool(count[2]))
        return re.sub(r"\{[^{}]*\}|[^mos]", "", specification.replace("O", "o"))

    def defined(self, name: str, start: int) -> Iterator[Mark]:
        yield Inline(self.text.slice(start, self.at))
