"""The text of YAML nodes, with true positions, read as the author of a formula meant it.

YAML takes `[f(x, y) = 1, z > 0]` for three items; `items` gives the two formulas.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from derivcheck.diagnostics import FormatError
from derivcheck.sources.yaml.parsing import QUOTE, ParsedYaml
from derivcheck.text import Position, Text

_YAML_ESCAPE = re.compile(
    r"""\\(?:["\\/\ \n]|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|[tr](?![A-Za-z])
    |n(?!(?:abla|eq?|eg|u|ot|otin|orm|onumber|olimits)(?![A-Za-z])))""",
    re.VERBOSE,
)
_DEPTH = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
# A line that is plainly a step, and one that is a step unless the author marked where the text ends.
_STEP = re.compile(r"\n *(- +['\"]?(?:step:|assume:|[<>!]?=|[<>≤≥≠]))")
_LIKELY_STEP = re.compile(r"\n *(- .*[=<>≤≥≠]|[<>!]?=|[<>≤≥≠])")
_PLAIN_TAGS = {f"tag:yaml.org,2002:{kind}" for kind in ("str", "seq", "map")}


class YamlSource:
    """Reads the nodes of one YAML text."""

    def __init__(self, text: Text) -> None:
        self.text, self._parsed = text, ParsedYaml(text)
        self.root = self._parsed.root

    def position(self, node: Node) -> Position:
        return self._parsed.position(node)

    def written(self, node: Node) -> Text:
        """The node just as it stands in the file, or its first line if it is a block."""
        start, end = self._parsed.extent(node)
        if not getattr(node, "flow_style", True) or getattr(node, "style", "") in ("|", ">"):
            end = start + len(
                self._parsed.lines[node.start_mark.line][node.start_mark.column :].split(" #")[0].rstrip()
            )
        return self.text.slice(start, end)

    def scalar(self, node: Node) -> Text:
        """A scalar's value, each character anchored where it stands, through any quotes and folds."""
        if not isinstance(node, ScalarNode):
            raise FormatError("expected text here: put it in single quotes", self.position(node))
        start, end = self._parsed.extent(node)
        source, value = self.text.value, node.value
        if not node.style and end - start == len(value) and "\n" not in source[start:end]:
            return self.text.slice(start, end)
        if node.style in ("|", ">"):
            start = min(self._parsed.starts[node.start_mark.line + 1], end)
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
        text = self.text.slice(*self._parsed.extent(node))
        if isinstance(node, ScalarNode) and (
            step := (_STEP if node.style else _LIKELY_STEP).search(text.value)
        ):
            mend = "line it up with the other steps, or if it is none, join it to the line above"
            raise FormatError(
                f"YAML takes this step for part of the text above: {mend}", text.span(*step.span(1))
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
        if node.tag not in _PLAIN_TAGS or (
            written.value.startswith("&") and id(node) not in self._parsed.aliased
        ):
            sign = written.value[:1]
            raise FormatError(
                f"YAML gives a leading `{sign}` a meaning: remove it, or {QUOTE}", written.span()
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
            item, before = node.value[0], self._parsed.lines[node.start_mark.line][: node.start_mark.column]
            if before.strip() and not item.style:
                return self.text.slice(self._parsed.extent(node)[0], self._parsed.extent(item)[1])
        raise FormatError(f"YAML reads this as a list or a mapping: {QUOTE}", written.span())

    def items(self, node: Node) -> list[Node | Text]:
        """One value, or a list of them. In `[f(x, y) = 1, z > 0]` only the outer commas divide."""
        if isinstance(node, ScalarNode) and not node.style and _is_one_list(self.written(node).value):
            start, end = self._parsed.extent(node)
            pieces = re.compile(r"[^,\s](?:[^,]*[^,\s])?").finditer(self.text.value, start + 1, end - 1)
            return list(self._rejoined(piece.span() for piece in pieces))
        if not isinstance(node, SequenceNode):
            return [] if is_empty(node) else [node]
        plain = [item for item in node.value if isinstance(item, ScalarNode) and not item.style]
        if not node.flow_style or not any(_unclosed(item.value) for item in plain):
            return list(node.value)
        if len(plain) < len(node.value):
            raise FormatError("YAML splits this list at every comma: quote each formula", self.position(node))
        return list(self._rejoined(map(self._parsed.extent, plain)))

    def entries(self, node: MappingNode) -> Iterator[tuple[Node | Text, Node]]:
        """In `{i, j: 1..K}` the comma divides names, not entries."""
        found, first = pairs(node), None
        for place, (key, value) in enumerate(found, 1):
            start, end = self._parsed.extent(key)
            has_colon = ":" in self.text.value[end : self._parsed.extent(value)[1]]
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


def _unclosed(formula: str) -> int:
    return sum(change * formula.count(bracket) for bracket, change in _DEPTH.items())


def _is_one_list(formula: str) -> bool:
    depths = accumulate(_DEPTH.get(character, 0) for character in formula)
    return formula.startswith("[") and formula.endswith("]") and list(depths).count(0) == 1
