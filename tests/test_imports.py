"""Imports point one way, counting those for type checking and those inside functions."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A part may import the parts of earlier rows, and no other part of its own row.
LAYERS = (
    "text",
    "diagnostics lexicon results",
    "terms",
    "sources syntax",
    "certify",
    "elaborate prove sample",
    "python",
    "discourse",
    "judge",
    "explain hints",
    "infer",
    "derive",
    "run",
    "api",
    "report",
    "cli",
    "__main__",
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


def modules(folder):
    paths = sorted((ROOT / folder).rglob("*.py"))
    return {".".join(p.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): p for p in paths}


@pytest.fixture(scope="module")
def uses():
    """Which of our modules each one imports. The top one only offers the API, lazily."""
    ours = modules("derivcheck")
    del ours["derivcheck"]
    named = {module: set(imports(path)) for module, path in ours.items()}
    return {
        module: {name if name in ours else name.rpartition(".")[0] for name in names} & ours.keys() - {module}
        for module, names in named.items()
    }


def test_a_part_imports_only_earlier_layers(uses):
    pairs = [(module, other) for module in uses for other in sorted(uses[module])]
    parts = [(pair, *(name.split(".")[1] for name in pair)) for pair in pairs]
    assert [pair for pair, user, used in parts if user != used and RANK[used] >= RANK[user]] == []


def test_no_files_import_each_other_in_a_circle(uses):
    order = list(TopologicalSorter(uses).static_order())
    assert order.index("derivcheck.api") < order.index("derivcheck.cli")


def test_the_oracle_shares_no_code_with_the_checker():
    used = {name for path in modules("benchmarks/oracle").values() for name in imports(path)}
    assert "mpmath" in used
    assert [name for name in used if name.startswith(("derivcheck", "sympy"))] == []
    assert all(name.startswith("benchmarks.oracle") for name in used if name.startswith("benchmarks"))
