"""Imports point one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A part may import the parts of earlier rows, and no other part of its own row.
LAYERS = (
    "text",
    "results",
    "sources notation",
    "model",
    "code prove sample",
    "judge",
    "steps",
    "hints",
    "derive",
)
RANK = {part: rank for rank, row in enumerate(LAYERS) for part in row.split()}


def imports(path):
    """Every dotted name that a file imports, inside functions too."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else ()
            yield from (".".join(filter(None, (*base, node.module, alias.name))) for alias in node.names)


def files(folder):
    return sorted((ROOT / folder).rglob("*.py"))


@pytest.fixture(scope="module")
def uses():
    """Which parts of the package each part imports."""
    found = {}
    for path in files("derivcheck"):
        part = path.relative_to(ROOT).parts[1].removesuffix(".py")
        names = (name.split(".") for name in imports(path))
        found.setdefault(part, set()).update(
            name[1] for name in names if name[0] == "derivcheck" and name[1:]
        )
    return {part: used & found.keys() - {part} for part, used in found.items()}


def test_the_core_imports_only_earlier_layers(uses):
    upward = [
        (part, other) for part in RANK for other in uses[part] if RANK.get(other, len(LAYERS)) >= RANK[part]
    ]
    assert upward == []


def test_no_parts_import_each_other_in_a_circle(uses):
    order = list(TopologicalSorter(uses).static_order())
    assert order.index("api") < order.index("cli")


def test_the_oracle_shares_no_code_with_the_checker():
    used = {name for path in files("benchmarks/oracle") for name in imports(path)}
    assert "mpmath" in used
    assert [name for name in used if name.startswith(("derivcheck", "sympy"))] == []
    assert all(name.startswith("benchmarks.oracle") for name in used if name.startswith("benchmarks"))
