"""What Markdown and LaTeX share: displays, macro definitions and `%` comments, found in one pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from derivcheck.sources.marks import Display, Inline, Mark, Unclosed, directive, is_ours
from derivcheck.text import InputError, Text

Rule = Callable[[re.Match[str]], Iterator[Mark]]

MAX_UNCLOSED = 1_000

_ENVIRONMENTS = "equation align alignat flalign xalignat gather multline eqnarray displaymath dmath dgroup"
_ENVIRONMENTS += " IEEEeqnarray empheq numcases aligned alignedat gathered split"
_ENVIRONMENTS += " xxalignat multlined subeqnarray subnumcases darray dseries"
# The number of braced groups that follow each command's name.
DEFINERS = dict.fromkeys(("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"), 1)
DEFINERS |= dict.fromkeys(("def", "gdef", "edef", "xdef", "DeclareMathOperator"), 1) | {"let": 0}
DEFINERS |= dict.fromkeys(("NewDocumentCommand", "RenewDocumentCommand", "DeclareDocumentCommand"), 2)
DEFINERS |= dict.fromkeys(("newenvironment", "renewenvironment", "DeclarePairedDelimiter"), 2)
_DEFINED = re.compile(r"\*?\s*(?:\{\s*(\\?[\w@*]+|\\.)\s*\}|(\\[A-Za-z@]+|\\.))")
_LET = re.compile(r"\s*=?\s*(?:\\[A-Za-z@]+|\\?.)")
_BEFORE_GROUP = re.compile(r"(?:\s|%.*\n|\[[^\[\]]*\]|#\d|[^\s%\[{}\\#]){0,80}+(?=\{)")
_BRACE = re.compile(r"\\.|%.*|[{}]")
_BLANK_THEN_GROUP = re.compile(r"[^\S\n]*\n?[^\S\n]*(?=\{)")
_DELIMITER = re.compile(r"\\(begin|end)\s*\{([A-Za-z]+)\*?\}|\\[][]|\\.")
_RULE_START = r"[\\$%<`{]|^"  # every rule starts so, and looking for this first passes quickly over prose
_NEXT_COMMENT_LINE = re.compile(r"\n[^\S\n]*%+(.*)")


@dataclass
class Shorthands:
    """The author's own ways of setting a display, such as `\\be … \\ee`."""

    environments: set[str] = field(default_factory=lambda: set(_ENVIRONMENTS.split()))
    openers: set[str] = field(default_factory=set)
    closers: set[str] = field(default_factory=set)
    wrappers: set[str] = field(default_factory=set)

    def learn(self, name: str, body: str) -> None:
        kinds = {
            found[1] or found[0]
            for found in _DELIMITER.finditer(body)
            if found[2] in self.environments or found[0] in (r"\[", r"\]")
        }
        opens, closes = bool(kinds & {"begin", r"\["}), bool(kinds & {"end", r"\]"})
        if not name.startswith("\\"):
            self.environments |= {name.rstrip("*")} if opens else set()
        elif opens or closes:
            (self.wrappers if opens and closes else self.openers if opens else self.closers).add(name)


class Scanner:
    """Each rule is a pattern and what to do at a match. A rule may move `at` past what it takes."""

    # What no display runs across, so that a forgotten closer swallows neither a comment nor the next display.
    barrier = r"%+[^\S\n]*derivcheck"
    passed_over = r"\\.|%.*"  # where a closer does not count

    def __init__(self, text: Text, shorthands: Shorthands | None = None) -> None:
        self.text, self.value, self.at = text, text.value, 0
        self.shorthands = shorthands or Shorthands()
        self._absent: set[str] = set()
        self._unclosed = 0

    def rules(self) -> dict[str, Rule]:
        return {
            r"\$\$": lambda found: self.display(found, r"\$\$"),
            r"\\\[": lambda found: self.display(found, r"\\\]"),
            r"\\begin\s*\{[A-Za-z]+\*?\}": self.environment,
            r"\\\((?:[^\\\n]|\\[^()]|\n(?![^\S\n]*\n))*+\\\)": lambda found: self.inline(found, 2),
            r"\\(?:[A-Za-z]+|.)": self._command,
        }

    def scan(self) -> Iterator[Mark]:
        rules = self.rules()
        choices = "|".join(f"(?P<r{n}>{rule})" for n, rule in enumerate(rules))
        pattern = re.compile(f"(?={_RULE_START})(?:{choices})", re.M)
        actions = {f"r{n}": action for n, action in enumerate(rules.values())}
        matches = pattern.finditer(self.value)
        while found := next(matches, None):
            self.at = found.end()
            yield from actions[found.lastgroup or ""](found)
            if self.at != found.end():
                matches = pattern.finditer(self.value, self.at)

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
            raise InputError(message, self.text.span(*opener.span()))
        message = f"`{opener[0].strip()}` is not closed, so what follows it cannot be checked: close it"
        return InputError(message, self.text.span(*opener.span()))

    def inline(self, found: re.Match[str], delimiter: int = 1) -> Iterator[Mark]:
        start, end = found.span()
        yield Inline(self.text.slice(start + delimiter, end - delimiter), self.text.span(start, end))

    def environment(self, found: re.Match[str]) -> Iterator[Mark]:
        name = found[0].partition("{")[2][:-1]
        if name.rstrip("*") in self.shorthands.environments:
            closers = [rf"\\end\s*\{{{re.escape(name)}\}}", *self._own_closers()]
            yield from self.display(found, "|".join(closers), name.rstrip("*") in _ENVIRONMENTS.split())

    def display(self, opener: re.Match[str], closer: str, whole: bool = False) -> Iterator[Mark]:
        """With `whole`, the delimiters are part of the formula."""
        again = re.escape(opener[0]) + r"(?![A-Za-z])" * opener[0][-1].isalpha()
        ends = re.compile(rf"(?P<close>{closer})|(?P<stop>{self.barrier}|{again})|{self.passed_over}", re.M)
        end = next((found for found in ends.finditer(self.value, self.at) if found.lastgroup), None)
        if end is None or end.lastgroup == "stop":
            yield from self.left_open(opener, end)
            return
        self.at = end.end()
        inside = (opener.start(), end.end()) if whole else (opener.end(), end.start())
        yield from self.displayed(self.text.slice(*inside), opener.start())

    def left_open(self, opener: re.Match[str], stop: re.Match[str] | None) -> Iterator[Mark]:
        error = self.unclosed(opener)
        if stop and "derivcheck" in stop[0]:
            message = f"{error.message}, and keep `derivcheck` comments outside displays"
            error = InputError(message, error.span)
        yield Unclosed(error)

    def displayed(self, formula: Text, start: int) -> Iterator[Mark]:
        yield Display(formula, self.text.span(start, self.at))

    def percent_comment(self, found: re.Match[str]) -> Iterator[Mark]:
        body = found[0].lstrip().lstrip("%")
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

    def _own_closers(self) -> list[str]:
        return [re.escape(name) + "(?![A-Za-z])" for name in sorted(self.shorthands.closers)]

    def _command(self, found: re.Match[str]) -> Iterator[Mark]:
        if found[0][1:] in DEFINERS:
            yield from self._definition(found, DEFINERS[found[0][1:]])
        elif found[0] in self.shorthands.openers:
            ends = rf"\\end\s*\{{(?:{'|'.join(sorted(self.shorthands.environments))})\*?\}}"
            yield from self.display(found, "|".join([ends, r"\\\]", *self._own_closers()]))
        elif found[0] in self.shorthands.wrappers:
            while self.group():
                pass
            yield from self.displayed(self.text.slice(found.start(), self.at), found.start())

    def _definition(self, found: re.Match[str], groups: int) -> Iterator[Mark]:
        name = _DEFINED.match(self.value, self.at)
        if name is None:
            return
        self.at = name.end()
        if groups == 0 and (meaning := _LET.match(self.value, self.at)):
            self.at = meaning.end()
        for _ in range(groups):
            self.group(_BEFORE_GROUP)
        self.shorthands.learn(name[1] or name[2], self.value[name.end() : self.at])
        yield from self.defined(name[1] or name[2], found.start())

    def defined(self, name: str, start: int) -> Iterator[Mark]:
        yield Inline(self.text.slice(start, self.at))
