"""The computation graph, and its three formats."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from derivcheck.derive.graph import Edge, Graph, graph_of
from derivcheck.report import pictures

ROOT = Path(__file__).parents[2]
BRANCH = "let: {x, y: real}\ndefine: {u: x * y, v: exp(x), L: u + v, aside: 2 * y}\n"
MARKUP = '"] --> <b>x</b> \\N &amp; `a` | #35;'
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def edges(graph):
    return {(edge.source, edge.target): edge.gradient for edge in graph.edges}


def texts(svg):
    return [node.text.strip() for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_each_edge_carries_its_own_share(project):
    graph = graph_of(project("a.yaml", BRANCH), None, None)
    assert edges(graph) == {
        ("x", "u"): "y",
        ("y", "u"): "x",
        ("x", "v"): "v",
        ("u", "L"): "1",
        ("v", "L"): "1",
    }
    assert graph.values["v"] == ("v = exp(x)",) and graph.values["x"] == ()
    assert edges(graph_of(Path("a.yaml"), None, "aside")) == {("y", "aside"): "2"}


def test_without_a_scalar_the_edges_carry_local_derivatives(project):
    path = project("a.yaml", "let: {n: size, x: 'real[n]', A: 'real[n, n]'}\ndefine: {z: A @ x}\n")
    assert edges(graph_of(path, None, None)) == {("A", "z"): "", ("x", "z"): "A"}


def test_a_family_is_one_node():
    found = edges(graph_of(ROOT / "derivations" / "delta-recursion.yaml", None, None))
    assert found["b", "z"] == "b⁽ˡ⁾: δ⁽ˡ⁾ᵀ" and ("z", "a") in found and ("a", "z") in found


@pytest.mark.parametrize("arguments", [("a.yaml", "--loss", "x"), ("none.yaml",), ("a.yaml", "-o", "a.yaml")])
def test_what_cannot_be_drawn(project, derivcheck, arguments):
    project("none.yaml", "let: {x: real}")
    path = project("a.yaml", BRANCH)
    run = derivcheck("graph", "--format", "dot", *arguments)
    assert (run.status, run.out, path.read_text()) == (2, "", BRANCH)


def test_svg_says_that_it_needs_graphviz(project, derivcheck, monkeypatch):
    monkeypatch.setenv("PATH", "")
    run = derivcheck("graph", project("a.yaml", BRANCH), "-o", "a.svg")
    assert run.status == 2 and "Graphviz" in run.err and not Path("a.svg").exists()


def test_the_picture_says_what_it_shows(project, derivcheck):
    text = """
let: {n: size, x: 'real[n]', A: 'real[n, n]'}
derivations:
  - {name: column, define: {z: A @ x}, steps: [z = z]}
  - {name: square, define: {B: A @ A}, steps: [B = B]}
"""
    run = derivcheck("graph", project("a.yaml", text))
    assert "`column`" in run.err and "local derivative" in run.out and "↑" not in run.out
    run = derivcheck("graph", "a.yaml", "--in", "square")
    assert not run.err and "No derivative" in run.out and "On each edge" not in run.out


def marked_up():
    return Graph("L", {"a": (), "b": (MARKUP,)}, {"a": MARKUP}, (Edge("a", "b", MARKUP),))


def test_text_stays_text_in_mermaid():
    labels = re.findall(r'"(.*?)"', pictures.mermaid(marked_up()))
    assert not any(set(re.sub(r"#\d+;", "", label)) & set('<>"`|&#\\') for label in labels)
    read = [re.sub(r"#(\d+);", lambda found: chr(int(found[1])), label) for label in labels]
    assert read == [MARKUP, MARKUP, f"↑ {MARKUP}"]


@needs_graphviz
def test_text_stays_text_in_svg():
    assert sorted(text for text in texts(pictures.svg(marked_up())) if "edge" not in text) == [
        MARKUP,
        MARKUP,
        f"↑ {MARKUP}",
    ]


@needs_graphviz
def test_the_picture_in_the_manual_is_current(derivcheck):
    drawn = derivcheck("graph", ROOT / "derivations" / "softmax-with-loss.yaml", "--format", "svg").out
    assert "↑ y − t" in texts(drawn)
    assert sorted(texts(drawn)) == sorted(texts((ROOT / "docs" / "softmax-with-loss.svg").read_text("utf-8")))
