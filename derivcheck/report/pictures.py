"""A computation graph as Mermaid, DOT or SVG. Values run down the page, and gradients back up it."""

from __future__ import annotations

import shutil
import subprocess
from typing import TYPE_CHECKING

from derivcheck.diagnostics import GraphvizError
from derivcheck.report.wording import visible

if TYPE_CHECKING:
    from derivcheck.derive.graph import Edge, Graph

LAYOUT_SECONDS = 60
_GRADIENT_COLOUR = "#b3261e"


def _caption(graph: Graph) -> str:
    if not any(edge.gradient for edge in graph.edges):
        advice = "" if graph.loss else ": define a scalar to see its gradient"
        return f"No derivative was found for any edge{advice}"
    flowing = f"the gradient of {graph.loss} that flows back along it"
    return f"On each edge: {flowing if graph.loss else 'its local derivative'}"


def _ids(graph: Graph) -> dict[str, str]:
    return {name: f"n{place}" for place, name in enumerate(graph.values)}


def _label(graph: Graph, edge: Edge) -> str:
    return f"↑ {edge.gradient}" if graph.loss else edge.gradient


def _for_mermaid(*lines: str) -> str:
    """Mermaid reads HTML and Markdown even within quotes, so punctuation is written by its number."""
    spelled = (
        "".join(f"#{ord(c)};" if c in '"#$%&*<>\\_`|[]~:;' else c for c in visible(line)) for line in lines
    )
    return '"' + "<br>".join(spelled) + '"'


def mermaid(graph: Graph) -> str:
    ids = _ids(graph)
    lines = ["flowchart TD"]
    for name, value in graph.values.items():
        box = f"[{_for_mermaid(*value)}]" if value else f"([{_for_mermaid(graph.labels[name])}])"
        lines.append(f"    {ids[name]}{box}")
    for edge in graph.edges:
        label = f"|{_for_mermaid(_label(graph, edge))}|" if edge.gradient else ""
        lines.append(f"    {ids[edge.source]} -->{label} {ids[edge.target]}")
    return "\n".join([*lines, f"    %% {visible(_caption(graph))}", ""])


def _for_dot(*lines: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(visible(line).translate(escapes) for line in lines) + '"'


def dot(graph: Graph) -> str:
    ids = _ids(graph)
    lines = [
        f'graph [label={_for_dot(_caption(graph))}, fontcolor="{_GRADIENT_COLOUR}", pad=0.2, nodesep=0.5]',
        'node [shape=box, style="rounded,filled", fillcolor="#eef3fb", margin="0.2,0.08"]',
        f'edge [fontcolor="{_GRADIENT_COLOUR}"]',
    ]
    lines = [line.replace("[", '[fontname="DejaVu Sans", ', 1) for line in lines]
    for name, value in graph.values.items():
        look = "" if value else ", shape=ellipse, fillcolor=white"
        lines.append(f"{ids[name]} [label={_for_dot(*value or [graph.labels[name]])}{look}]")
    for edge in graph.edges:
        label = f" [label={_for_dot(f' {_label(graph, edge)} ')}]" if edge.gradient else ""
        lines.append(f"{ids[edge.source]} -> {ids[edge.target]}{label}")
    return "digraph {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def svg(graph: Graph) -> str:
    if (program := shutil.which("dot")) is None:
        raise GraphvizError(
            "SVG needs Graphviz, whose `dot` was not found: install it, or use --format mermaid"
        )
    try:
        drawn = subprocess.run(
            [program, "-Tsvg"],
            input=dot(graph),
            capture_output=True,
            encoding="utf-8",
            timeout=LAYOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GraphvizError(f"Graphviz took more than {LAYOUT_SECONDS} s: draw a part with --loss") from None
    if drawn.returncode:
        raise GraphvizError(f"Graphviz failed: {drawn.stderr.strip()}")
    return drawn.stdout
