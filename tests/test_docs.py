"""Every whole YAML file that the manual shows verifies, and its commands print what it says."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from derivcheck import verify_text

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WHOLE_FILE = re.compile(r"^(steps|derivations):", re.MULTILINE)
EXAMPLES = {
    f"{page.name}:{token.map[0] + 1}": token.content
    for page in PAGES
    for token in MarkdownIt().parse(page.read_text("utf-8"))
    if token.type == "fence" and token.info == "yaml" and WHOLE_FILE.search(token.content)
}


def test_the_manual_has_examples():
    assert EXAMPLES


@pytest.mark.parametrize("where", EXAMPLES)
def test_example_verifies(where):
    # It is read as if it lay among the shipped derivations, so it may import their Python module.
    report = verify_text(EXAMPLES[where], str(ROOT / "derivations" / "example.yaml"), hints=False, jobs=1)
    assert [error.message for error in report.errors] == []
    assert [(step.written, step.verdict, step.message) for step in report.steps if not step.passed] == []
    assert report.passed


@pytest.mark.parametrize("page", ["tutorial.md", "commands.md", "scan.md", "../README.md"])
def test_a_reader_can_follow_the_page(page, project, derivcheck):
    """A YAML block's first line names the file to write, or to end anew. `…` stands for lines left out."""
    derivcheck("examples")
    written, commands = {}, 0
    for token in MarkdownIt().parse((ROOT / "docs" / page).read_text("utf-8")):
        if token.info == "yaml" and (named := re.match(r"# (the end of )?(\S+)\n", token.content)):
            before = written[named[2]] if named[1] else ""
            written[named[2]] = before or token.content
            project(named[2], before + token.content)
        for example in token.content.split("$ derivcheck ")[1:] if token.info == "console" else ():
            command, *shown = example.splitlines()
            run = derivcheck(*shlex.split(command))
            printed = iter(line.rstrip() for line in (run.out + run.err).splitlines())
            assert [line for line in shown if line != "…" and line not in printed] == [], run.out + run.err
            commands += 1
    assert commands
