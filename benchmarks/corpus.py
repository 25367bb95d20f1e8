"""The steps of the shipped and test derivations, read without derivcheck."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from benchmarks.oracle.problem import Context, Pairs, Problem
from benchmarks.oracle.syntax import RELATIONS, Node, Uncovered, head, parse, parse_list

ROOT = Path(__file__).parent.parent
FOLDERS = (ROOT / "derivations", ROOT / "tests" / "cases")
TRAPS = {"traps", "0-trust"}


def _extended(context: Context, keys: dict[str, Any]) -> Context:
    let = tuple(
        (key[name.start : name.end], kind)
        for key, kind in keys.get("let", {}).items()
        for name in parse_list(key)
    )
    define = tuple(keys.get("define", {}).items())
    replaced = {head(parse(key)) for key, _ in let + define}

    def kept(pairs: Pairs) -> Pairs:
        return tuple(pair for pair in pairs if head(parse(pair[0])) not in replaced)

    assume = keys.get("assume", [])
    return Context(
        kept(context.let) + let,
        kept(context.define) + define,
        (*context.assume, *([assume] if isinstance(assume, str) else assume)),
        keys.get("layout", context.layout),
    )


def _links(line: str, node: Node) -> list[str]:
    """Expressions and relation signs in turn."""
    if node.kind not in RELATIONS:
        return [line[node.start : node.end]]
    return [*_links(line, node.parts[0]), node.kind, *_links(line, node.parts[1])]


def _steps(context: Context, items: list[Any]) -> Iterator[Problem]:
    last = ""
    for item in items:
        if isinstance(item, dict) and "assume" in item:
            context = _extended(context, item)
            continue
        line = item if isinstance(item, str) else item["step"]
        line = f"{last} {line}" if line.startswith(RELATIONS) else line
        try:
            links = _links(line, parse(line))
        except Uncovered:
            last = ""
            continue
        last = links[-1]
        for at in range(0, len(links) - 2, 2):
            yield Problem(context, *links[at : at + 3]).trimmed()


def read_problems(path: Path) -> Iterator[Problem]:
    """Leaves out lines in LaTeX, and derivations that rest on Python, another file or unread types."""
    file = yaml.load(path.read_text("utf-8"), yaml.CBaseLoader)
    for derivation in file.get("derivations", [{"steps": file.get("steps", [])}]):
        if not {"python", "use"} & {*file, *derivation}:
            with suppress(Uncovered):
                yield from _steps(_extended(_extended(Context(), file), derivation), derivation["steps"])


def corpus(only: str = "") -> list[Problem]:
    """Without the cases that are built to defeat reading or sampling as plain as the oracle's."""
    paths = sorted(
        path for folder in FOLDERS for path in folder.rglob("*.yaml") if not TRAPS & {*path.parts[-3:]}
    )
    chosen = (path for path in paths if only in path.relative_to(ROOT).as_posix())
    return list(dict.fromkeys(problem for path in chosen for problem in read_problems(path)))
