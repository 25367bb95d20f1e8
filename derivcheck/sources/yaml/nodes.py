"""YAML as text with true positions, read as the author of a formula meant it.

A formula may start with a character that YAML reserves (`>= 0`, `[a, b] @ x`, `- x`). Where YAML
rejects such a line, the character is masked and the file is read again; values come from the unmasked text.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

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
_YAML_ESCAPE = re.compile(
    r"""\\(?:["\\/\ \n]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|[tr](?![A-Za-z])
    |n(?!(?:abla|eq?|eg|u|ot|otin|orm|onumber|olimits)(?![A-Za-z])))""",
    re.VERBOSE,
)
_DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
# PyYAML may be built without libyaml, which is faster.
_LOADER: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# A line that is plainly a step, and one that is a step unless the author marked where the text ends.
_STEP = re.compile(r"\n *(- +['\"]?(?:step:|assume:|[<>!]?=|[<>≤≥≠]))")
_LIKELY_STEP = re.compile(r"\n *(- .*[=<>≤≥≠]|[<>!]?=|[<>≤≥≠])")
_QUOTE = "put the formula in single quotes"
_TOO_DEEP = f"the nesting is more than {MAX_NESTING} deep, or an alias holds itself: write it out flat"
_PLAIN_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map")}


class YamlSource:
    def __init__(self, text: Text) -> None:
        if len(text.value) > MAX_CHARACTERS:
            message = f"this YAML has more than {MAX_CHARACTERS:,} characters: split it into several files"
            raise LimitError(message, text.position())
        self.text = text
        self._lines = text.value.translate(_SPACES).split("\n")
        self._starts = line_starts(text.value)
        self._aliased: set[int] = set()
        self.root = self._compose()
        if self.root is not None:
            self._weigh(self.root, {}, 0)

    def _compose(self) -> Node | None:
        reread = 0
        while True:
            source = "\n".join(self._lines)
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
        for number in (mark.line for mark in marks if mark.line < len(self._lines)):
            line = self._lines[number]
            if "double-quoted" in str(error.context) or "quoted scalar" in str(error.context):
                self._lines[number] = re.sub(r'\\[^"]', "//", line)
            elif (match := _RESERVED_START.match(line)) and match.start("sign") > _indent(line):
                self._lines[number] = f"{line[: match.start('sign')]}x{line[match.end() :]}"
            if self._lines[number] != line:
                return True
        return False

    def _explain(self, error: yaml.MarkedYAMLError) -> InputError:
        context, problem = error.context or "", error.problem or ""
        unfinished = "simple key" in context or "end of stream" in problem
        mark = error.context_mark if unfinished else error.problem_mark
        offset = self._offset(mark) if mark else 0
        number = min(mark.line, len(self._lines) - 1) if mark else 0
        line = self._lines[number]
        mends = (
            ("\t" in line, "indent with spaces, not tabs"),
            (
                "：" in self._lines[max(number - 1, 0)] + line,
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
            (True, f"check the indentation, or {_QUOTE}"),
        )
        mend = next(mend for applies, mend in mends if applies)
        return FormatError(f"this is not valid YAML ({problem}): {mend}", self.text.position(offset))

    def _weigh(self, node: Node, weights: dict[int, int], depth: int) -> int:
        """The size of a node with its aliases written out, which is what reading it will cost."""
        if id(node) in weights:
            self._aliased.add(id(node))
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
        return min(self._starts[mark.line] + mark.column, len(self.text.value))

    def _extent(self, node: Node) -> tuple[int, int]:
        return self._offset(node.start_mark), self._offset(node.end_mark)

    def position(self, node: Node) -> Position:
        return self.text.position(self._offset(node.start_mark))

    def written(self, node: Node) -> Text:
        """The node just as it stands in the file, or its first line if it is a block."""
        start, end = self._extent(node)
        if not getattr(node, "flow_style", True) or getattr(node, "style", "") in ("|", ">"):
            end = start + len(
                self._lines[node.start_mark.line][node.start_mark.column :].split(" #")[0].rstrip()
            )
        return self.text.slice(start, end)

    def scalar(self, node: Node) -> Text:
        """A scalar's value, each character anchored where it stands, through any quotes and folds."""
        if not isinstance(node, ScalarNode):
            raise FormatError("expected text here: put it in single quotes", self.position(node))
        start, end = self._extent(node)
        source, value = self.text.value, node.value
        if not node.style and end - start == len(value) and "\n" not in source[start:end]:
            return self.text.slice(start, end)
        if node.style in ("|", ">"):
            start = min(self._starts[node.start_mark.line + 1], end)
        elif node.style:
            start += 1
        elif value and source[start] not in "&!":
            value = source[start] + value[1:]
        first = self.text.position(start)
        anchors = [(0, first.line, first.column)]
        for offset, found in _aligned(value, source, start, end):
            place = self.text.position(found)
            line_start = max(value.rfind("\n", anchors[-1][0], offset) + 1, anchors[-1][0])
            if (place.line, place.column - offset) != (anchors[-1][1], anchors[-1][2] - anchors[-1][0]):
                # The anchor goes before a line's indentation, which matters to Python code.
                at = line_start if value[line_start:offset].isspace() else offset
                anchors.append((at, place.line, place.column - (offset - at)))
        return Text(value, self.text.file, tuple(anchors), self.text.cell)

    def _loses_backslashes(self, node: Node) -> bool:
        return getattr(node, "style", "") == '"' and "\\" in _YAML_ESCAPE.sub("", self.written(node).value)

    def prose(self, node: Node) -> str:
        whole = self.text.slice(*self._extent(node))
        if isinstance(node, ScalarNode) and (
            step := (_STEP if node.style else _LIKELY_STEP).search(whole.value)
        ):
            mend = "line it up with the other steps, or if it is none, join it to the line above"
            raise FormatError(
                f"YAML takes this step for part of the text above: {mend}", whole.span(*step.span(1))
            )
        if self._loses_backslashes(node):
            return self.written(node).value[1:-1]
        if getattr(node, "flow_style", False) or node.tag not in _PLAIN_TAGS:
            return self.written(node).value
        return self.scalar(node).value.strip()

    def formula(self, node: Node) -> Text:
        """A formula, even where YAML took `[a, b]` or `- x` for a list, or `>1` for an empty block."""
        written = self.written(node)
        if self._loses_backslashes(node):
            message = "in double quotes YAML takes `\\f` or `\\b` for a control character: use single quotes"
            raise FormatError(message, written.span())
        if node.tag not in _PLAIN_TAGS or (written.value.startswith("&") and id(node) not in self._aliased):
            sign = written.value[:1]
            raise FormatError(
                f"YAML gives a leading `{sign}` a meaning: remove it, or {_QUOTE}", written.span()
            )
        if isinstance(node, ScalarNode):
            for dash in re.finditer(r"\n( *)- ", "" if node.style else written.value):
                if len(dash[1]) < node.start_mark.column:
                    message = "YAML joins this to the line above: line its `-` up with the other items"
                    raise FormatError(message, written.span(dash.end(1)))
            return self.scalar(node) if node.value or node.style != ">" else written
        if getattr(node, "flow_style", False):
            return written
        if isinstance(node, SequenceNode) and len(node.value) == 1 and isinstance(node.value[0], ScalarNode):
            item, before = node.value[0], self._lines[node.start_mark.line][: node.start_mark.column]
            if before.strip() and not item.style:
                return self.text.slice(self._extent(node)[0], self._extent(item)[1])
        raise FormatError(f"YAML reads this as a list or a mapping: {_QUOTE}", written.span())

    def items(self, node: Node) -> list[Node | Text]:
        """One value, or a list of them. In `[f(x, y) = 1, z > 0]` only the outer commas divide."""
        if isinstance(node, ScalarNode) and not node.style and _is_one_list(self.written(node).value):
            start, end = self._extent(node)
            pieces = re.compile(r"[^,\s](?:[^,]*[^,\s])?").finditer(self.text.value, start + 1, end - 1)
            return list(self._rejoined(piece.span() for piece in pieces))
        if not isinstance(node, SequenceNode):
            return [] if is_empty(node) else [node]
        plain = [item for item in node.value if isinstance(item, ScalarNode) and not item.style]
        if not node.flow_style or not any(_unclosed(item.value) for item in plain):
            return list(node.value)
        if len(plain) < len(node.value):
            raise FormatError("YAML splits this list at every comma: quote each formula", self.position(node))
        return list(self._rejoined(map(self._extent, plain)))

    def entries(self, node: MappingNode) -> Iterator[tuple[Node | Text, Node]]:
        """In `{i, j: 1..K}` the comma divides names, not entries."""
        found, first = pairs(node), None
        for place, (key, value) in enumerate(found, 1):
            start, end = self._extent(key)
            has_colon = ":" in self.text.value[end : self._extent(value)[1]]
            if node.flow_style and is_empty(value) and not has_colon and place < len(found):
                first = start if first is None else first
            else:
                yield (key if first is None else self.text.slice(first, end)), value
                first = None

    def _rejoined(self, pieces: Iterable[tuple[int, int]]) -> Iterator[Text]:
        first, end, depth = None, 0, 0
        for start, end in pieces:
            first = start if first is None else first
            depth += _unclosed(self.text.value[start:end])
            if depth <= 0:
                yield self.text.slice(first, end)
                first, depth = None, 0
        if first is not None:
            yield self.text.slice(first, end)


def is_empty(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.value and node.tag in _PLAIN_TAGS


def pairs(node: MappingNode) -> list[tuple[Node, Node]]:
    """A mapping's entries, with those that `<<: *alias` brings in."""
    own = [(key, value) for key, value in node.value if key.value != "<<"]
    for key, value in node.value:
        if key.value == "<<":
            for other in value.value if isinstance(value, SequenceNode) else [value]:
                names = {k.value for k, _ in own if isinstance(k, ScalarNode)}
                merged = pairs(other) if isinstance(other, MappingNode) else [(key, other)]
                own += [(k, v) for k, v in merged if not isinstance(k, ScalarNode) or k.value not in names]
    return own


def _aligned(value: str, source: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Offsets in a value and in its source: of each line that is there verbatim, else of its characters."""
    for line in re.finditer(r"\S.*", value):
        verbatim = source.startswith(line[0], source.find(line[0][0], start, end), end)
        for offset, piece in enumerate([line[0]] if verbatim else line[0], line.start()):
            if not piece.isspace() and (found := source.find(piece, start, end)) >= 0:
                yield offset, found
                start = found + len(piece)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _unclosed(formula: str) -> int:
    return sum(change * formula.count(bracket) for bracket, change in _DEPTH.items())


def _is_one_list(formula: str) -> bool:
    depths = accumulate(_DEPTH.get(character, 0) for character in formula)
    return formula.startswith("[") and formula.endswith("]") and list(depths).count(0) == 1
