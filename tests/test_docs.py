"""Every whole YAML file that the manual shows verifies."""

import re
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
