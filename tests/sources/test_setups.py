"""Files as other editors save them, MDX, and a PyYAML without libyaml."""

from pathlib import Path

import pytest
import yaml

from derivcheck.cli import authoring
from derivcheck.run.foreign import has_our_comment, is_other_yaml
from derivcheck.sources.files import Files
from derivcheck.sources.load import load, load_text
from derivcheck.sources.yaml import parsing

SAVED = [
    ("cp1252", "$$2×x = x+x$$"),
    ("cp1252", "$$x²·y = y·x²$$"),
    ("cp1252", "Größe, déjà vu, “vraie” – voilà\n$$x×y = y×x$$"),
    ("gbk", "# 求导\n由链式法则可得：\n$$x·x = x×x$$"),
    ("gbk", "$$α + α = 2α$$"),
    ("utf-16-le", "\ufeff平方 $$x² = x×x$$"),
    ("utf-16-be", "\ufeff平方 $$x² = x×x$$"),
    ("utf-16-le", "The square\n$$x² = x×x$$"),
]


@pytest.mark.parametrize(("encoding", "text"), SAVED)
def test_init_keeps_the_encoding_and_every_byte(project, derivcheck, encoding, text):
    path, text = project("notes.md", ""), text + "\n"
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert Files(path).read(path).value == text.removeprefix("\ufeff")
    draft, mark = derivcheck("init", path).out + "\n", "\ufeff" * text.startswith("\ufeff")
    derivcheck("init", path, "--write")
    assert path.read_bytes() == (mark + draft + text[len(mark) :]).replace("\n", "\r\n").encode(encoding)
    assert has_our_comment(path) and not load(path).errors


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_a_derivation_is_recognised_in_any_encoding(project, encoding):
    path = project("a.yaml", "")
    path.write_bytes("title: 平方的导数\nsteps:\n  - 1 ≤ 2\n".encode(encoding))
    assert not is_other_yaml(path) and load(path).title == "平方的导数"


def test_damaged_utf8_is_not_taken_for_another_encoding(project):
    path = project("a.yaml", "")
    path.write_bytes("steps:\n  - x² ≤ x²\n".encode() + b"# caf\xe9\n")
    [error] = load(path).errors
    assert error.position.line == 3 and "save it as UTF-8" in error.message


def test_init_writes_the_comment_of_mdx(project, derivcheck):
    path = project("a.mdx", "---\ntitle: A\n---\n$$x + x = 2x$$\n")
    derivcheck("init", path, "--write")
    assert path.read_text("utf-8").startswith("---\ntitle: A\n---\n{/* derivcheck\n")
    assert has_our_comment(path) and not load(path).errors


def test_yaml_reads_the_same_without_libyaml(monkeypatch):
    text = "let: {x: real}\nsteps:\n  - x + x\n  - >= 0 # masked\n  - step: '= 2*x'\n    why: so\n"
    expected = load_text(text)
    monkeypatch.setattr(parsing, "_LOADER", yaml.BaseLoader)
    assert load_text(text) == expected and not expected.errors


@pytest.mark.parametrize("key", ["why", "skip", "trust"])
@pytest.mark.parametrize(
    "rest", ["so\n      - = 3*x", "so\n      - x = 3*x", "so\n      <= x", ">\n      - = 3*x"]
)
def test_a_step_that_a_remark_swallows_is_an_error(key, rest):
    [error] = load_text(f"steps:\n  - step: x = x\n    {key}: {rest}\n").errors
    assert error.position.line == 4 and "line it up" in error.message


def test_a_remark_may_run_over_lines():
    assert not load_text("about: |\n  - a = b is used\ntitle: since\n  a = b\nsteps: x = x").errors


def test_a_failed_new_leaves_nothing(project):
    before = set(Path().iterdir())
    with pytest.raises(OSError):
        authoring.new("deep/er/" + "n" * 300)
    assert set(Path().iterdir()) == before


def test_init_writes_in_no_code_cell(project, derivcheck):
    text = '{"cells": [{"cell_type": "code", "source": "%%latex\\n$$x + x = 2x$$"}]}'
    path = project("a.ipynb", text)
    assert "no Markdown cell" in derivcheck("init", path, "--write").err
    assert path.read_text("utf-8") == text
