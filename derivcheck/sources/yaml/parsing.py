"""Parses YAML that holds formulas, and says how to mend it when that fails.

A formula may start with a character that YAML reserves (`>= 0`, `[a, b] @ x`, `- x`). Where YAML
rejects such a line, the character is masked and the file is read again; values come from the unmasked text.
"""

from __future__ import annotations

import re
from typing import Any

import yaml
from yaml import Node, ScalarNode, SequenceNode

from derivcheck.diagnostics import FormatError, LimitError
from derivcheck.text import InputError, Position, Text, line_starts

MAX_CHARACTERS = 2_000_000
MAX_NESTING = 100
MAX_REREAD = 10_000_000  # characters that masking may send through the parser again

# YAML does not indent with these spaces, and it would count the last three as line ends.
_SPACES = str.maketrans(dict.fromkeys("\u00a0\u2002\u2003\u2009\u202f\u3000\x85\u2028\u2029", " "))
_RESERVED_START = re.compile(
    r"""\ *(?:-\ +)?(?:(?!(?:let|define|latex|derivations|at):)[^\s:#'"\[{>|*&!-][^:#]*:\ +|(?<=\ )(?<!^))
    (?P<sign>[\[*&!@`%?]|\{(?!\s*\w+:)|-(?=\ )|[>|](?![-+]?\s*(?:\#|$)))""",
    re.VERBOSE,
)
# PyYAML may be built without libyaml, which is faster.
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
QUOTE = "put the formula in single quotes"
_TOO_DEEP = f"the nesting is more than {MAX_NESTING} deep, or an alias holds itself: write it out flat"


class ParsedYaml:
    """`lines` are as YAML saw them, masked. `aliased` has the `id` of each node that an alias repeats."""

    def __init__(self, text: Text) -> None:
        if len(text.value) > MAX_CHARACTERS:
            message = f"this YAML has more than {MAX_CHARACTERS:,} characters: split it into several files"
            raise LimitError(message, text.position())
        self.text = text
        self.lines = text.value.translate(_SPACES).split("\n")
        self.starts = line_starts(text.value)
        self.aliased: set[int] = set()
        self.root = self._compose()
        if self.root is not None:
            self._weigh(self.root, {}, 0)

    def _compose(self) -> Node | None:
        reread = 0
        while True:
            source = "\n".join(self.lines)
            try:
                if reread and hasattr(_LOADER, "raw_parse"):  # finds the next stumble and builds no nodes
                    _LOADER(source).raw_parse()
                root: Node | None = yaml.compose(source, _LOADER)
                return root
            except yaml.MarkedYAMLError as error:
                reread += len(self.text.value)
                if reread > MAX_REREAD or not self._mask(error):
                    raise self._explain(error) from None
            except RecursionError:
                raise LimitError(_TOO_DEEP, self.text.position()) from None
            except (yaml.reader.ReaderError, UnicodeEncodeError):
                found = yaml.reader.Reader.NON_PRINTABLE.search(self.text.value)
                where = self.text.position(found.start() if found else 0)
                raise FormatError("YAML cannot hold this control character: remove it", where) from None

    def _mask(self, error: yaml.MarkedYAMLError) -> bool:
        """Hide from YAML the character that it stumbled on, if that is part of a formula."""
        marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
        for number in (mark.line for mark in marks if mark.line < len(self.lines)):
            line = self.lines[number]
            if "double-quoted" in str(error.context) or "quoted scalar" in str(error.context):
                self.lines[number] = re.sub(r'\\[^"]', "//", line)
            elif (match := _RESERVED_START.match(line)) and match.start("sign") > _indent(line):
                self.lines[number] = f"{line[: match.start('sign')]}x{line[match.end() :]}"
            if self.lines[number] != line:
                return True
        return False

    def _explain(self, error: yaml.MarkedYAMLError) -> InputError:
        context, problem = error.context or "", error.problem or ""
        unfinished = "simple key" in context or "end of stream" in problem
        mark = error.context_mark if unfinished else error.problem_mark
        offset = self._offset(mark) if mark else 0
        number = min(mark.line, len(self.lines) - 1) if mark else 0
        line = self.lines[number]
        mends = (
            ("\t" in line, "indent with spaces, not tabs"),
            (
                "：" in self.lines[max(number - 1, 0)] + line,
                "a key ends with the ASCII `:` and a space, not `：`",
            ),
            (line.startswith("```"), "remove the Markdown fence around the file's text"),
            ("single document" in context, "a file holds one document: remove this `---`"),
            ("flow" in context, "inside `[…]` or `{…}`, quote each formula, or write one on each line"),
            ("quoted" in context, "close the quotes; inside single quotes a prime is written twice, `''`"),
            (
                "mapping values" in problem,
                "quote a text that holds `: `, and line each key up with the others",
            ),
            (unfinished, "a key needs `: ` after it, and a list item `- ` before it"),
            (True, f"check the indentation, or {QUOTE}"),
        )
        mend = next(mend for applies, mend in mends if applies)
        return FormatError(f"this is not valid YAML ({problem}): {mend}", self.text.position(offset))

    def _weigh(self, node: Node, weights: dict[int, int], depth: int) -> int:
        """The size of a node with its aliases written out, which is what reading it will cost."""
        if id(node) in weights:
            self.aliased.add(id(node))
            return weights[id(node)]
        if depth > MAX_NESTING:
            raise LimitError(_TOO_DEEP, self.position(node))
        if isinstance(node, ScalarNode):
            weight = 1 + len(node.value)
        else:
            parts = node.value if isinstance(node, SequenceNode) else [n for pair in node.value for n in pair]
            weight = 1 + sum(self._weigh(part, weights, depth + 1) for part in parts)
        if weight > min(2 * MAX_CHARACTERS, 100_000 + 20 * len(self.text.value)):
            raise LimitError("aliases repeat too much text: share it with `use` instead", self.position(node))
        weights[id(node)] = weight
        return weight

    def _offset(self, mark: yaml.Mark) -> int:
        return min(self.starts[mark.line] + mark.column, len(self.text.value))

    def extent(self, node: Node) -> tuple[int, int]:
        return self._offset(node.start_mark), self._offset(node.end_mark)

    def position(self, node: Node) -> Position:
        return self.text.position(self._offset(node.start_mark))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
