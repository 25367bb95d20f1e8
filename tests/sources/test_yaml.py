from pathlib import Path
from textwrap import dedent

import pytest
import yaml

from derivcheck.sources import files
from derivcheck.sources.document import Declarations
from derivcheck.sources.files import Files, lined
from derivcheck.sources.load import load, load_text
from derivcheck.sources.yaml import schema
from derivcheck.sources.yaml.reader import read_comment


def read(source):
    return load_text(dedent(source), "<text>")


def lines(source):
    document = read(source)
    assert not document.errors
    return document.derivations[0].items


def declared(document):
    return [name.value for layer in document.derivations[0].layers for name, _ in layer.let]


@pytest.mark.parametrize(
    "formula",
    ["no", "0.10", "1e-3", "- x + 1", ">= 0", "> 0", ">1", "[a, b]", "[a, b] @ x = c", "[x[1], 2]", "|x| = 1"]
    + ["* x", "{a}", "{a} = b", "W[i, :] = W[:, j]", "= ?", r"\frac{a}{b}"],
)
def test_a_formula_is_read_as_typed(formula):
    [before, line, after] = lines(f"steps:\n  - a\n  - {formula}\n  - step: {formula}\n")
    assert [(x.text.value, x.error) for x in (line, after)] == [(formula, None)] * 2
    assert (line.text.position().line, line.text.position().column) == (3, 5)


@pytest.mark.parametrize(
    ("item", "mend"),
    [
        (r'"\frac{a}{b}"', "single quotes"),
        (r'"\nabla_x f"', "single quotes"),
        (r'"\sum_i a_i"', "single quotes"),
        ("&a = b", "leading `&`"),
        ("&= b", "leading `&`"),
        ("!x = y", "leading `!`"),
        ("$f: x$", "single quotes"),
        ("a = b\n   - c = d", "line its `-` up"),
    ],
)
def test_a_line_that_yaml_would_change_is_refused_alone(item, mend):
    [bad, good] = lines(f"steps:\n  - {item}\n  - x = x\n")
    assert mend in bad.error.message
    assert good.error is None


@pytest.mark.parametrize(
    "item",
    ["σ + a\n      + Z", "'f''(x) + Z'", r'"\\beta + Z"', ">\n    a +\n    Z", "|\n\n     Z", '"a\n   + Z"'],
)
def test_positions_are_true_through_quotes_and_folds(item):
    source = f"steps:\n  - {item}\n"
    [line] = lines(source)
    place = line.text.position(line.text.value.index("Z"))
    assert source.split("\n")[place.line - 1][place.column - 1] == "Z"


def test_a_block_holds_a_step_on_each_line():
    first, assumed, last = lines("steps: |\n  [a] = b  # note\n\n  # c\n  assume: i = j\n    >= c\n")
    assert (first.text.value, last.text.value, str(last.text.position())) == ("[a] = b", ">= c", "<text>:6:5")
    assert assumed.assume[0].value == "i = j"


@pytest.mark.parametrize("first", ["f(x, y) = 1", "A[i, j] > 0"])
def test_a_flow_list_divides_at_outer_commas_only(first):
    [item] = lines(f"steps:\n  - assume: [{first}, z > 0]\n")
    assert isinstance(item, Declarations)
    assert [text.value for text in item.assume] == [first, "z > 0"]


@pytest.mark.parametrize(
    ("source", "line", "mend"),
    [
        ("asume: x > 0", 1, "did you mean `assume`?"),
        ("let:\n  x: real\n  x: size", 3, "already given on line 2"),
        ("let:\n  x:", 2, "nothing follows `x`"),
        ("let:\n  - x: real", 2, "expected keys"),
        ("layout: numerater", 1, "did you mean `numerator`?"),
        ("derivations:\n  - name: a", 2, "no `steps`"),
        ("derivations:\n  - steps: >\n      a", 2, "steps: |"),
        ("derivations:\n  - steps:\n    - why: b", 3, "no formula"),
        ("derivations:\n  - steps:\n    - {step: a, skip: false}", 3, "takes a reason"),
        ("derivations:\n  - steps:\n    - {step: a, expect: wrong}", 3, "`refuted`"),
        ("use: missing.yaml", 1, "cannot read"),
    ],
)
def test_a_bad_item_does_not_stop_the_rest(source, line, mend):
    document = read(f"{source}\nsteps:\n  - x = x\n")
    [error] = document.errors
    assert (error.position.line, mend in error.message) == (line, True)
    assert document.derivations[0].items[0].text.value == "x = x"


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("source", "mend"),
    [
        ("let:\n\tx: real", "not tabs"),
        ("let: {x: real[n]}", "quote each formula"),
        ("```yaml\ntitle: a\n```", "Markdown fence"),
        ("title: a: b", "quote a text"),
        ("let:\n  K：size\n  x: real", "ASCII `:`"),
        ("title: a\n---\ntitle: b", "one document"),
        ("title: \x01", "control character"),
        ("steps: &a [*a]", "holds itself"),
        pytest.param(BOMB, "aliases", id="bomb"),
        pytest.param("let: " + "{a: " * 100_000, "nesting", id="deep"),
        pytest.param("#" * 3_000_000, "characters", id="long"),
    ],
)
def test_a_file_that_cannot_be_loaded_says_why(source, mend):
    [error] = read(source).errors
    assert mend in error.message


def test_aliases_and_merges_are_followed():
    document = read(
        "derivations:\n- {let: &a {x: real, y: real}, steps: a}\n- {let: {<<: *a, x: size}, steps: a}"
    )
    assert [(k.value, v.value) for k, v in document.derivations[1].layers[-1].let] == [
        ("x", "size"),
        ("y", "real"),
    ]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    path, source = tmp_path / "a.yaml", "let:\n  i, j: 1..n\nsteps: |\n  a = b\n  = c\n"
    path.write_text(source)
    clean = load(path)
    path.write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load(path) == clean
    assert declared(clean) == ["i, j"]


def test_each_used_file_applies_once_and_is_recorded(tmp_path):
    for name, uses in {"a": "[b.yaml, c.yaml, gone.yaml]", "b": "d.yaml", "c": "d.yaml", "d": "[]"}.items():
        (tmp_path / f"{name}.yaml").write_text(f"use: {uses}\nlet: {{{name}: real}}\nsteps: a = a")
    with files.recording() as record:
        assert declared(load(tmp_path / "a.yaml")) == ["d", "b", "c", "a"]
    assert {path.stem for path in record} == {"a", "b", "c", "d", "gone"}
    assert all(files.digest(path) == digest for path, digest in record.items())
    (tmp_path / "d.yaml").write_text("")
    assert files.digest(tmp_path / "d.yaml") != record[tmp_path / "d.yaml"]


def test_a_circle_of_uses_is_shown(tmp_path):
    (tmp_path / "a.yaml").write_text("use: b.yaml")
    (tmp_path / "b.yaml").write_text("use: ./a.yaml")
    assert "a.yaml → b.yaml → a.yaml" in load(tmp_path / "a.yaml").errors[0].message


@pytest.mark.parametrize(
    ("name", "allowed"),
    [("../shared.yaml", True), ("../../outer.yaml", False), ("link.yaml", False), ("../.git/x.yaml", False)],
)
def test_use_stays_in_the_repository(tmp_path, name, allowed):
    for path in ("repo/.git/x.yaml", "repo/shared.yaml", "outer.yaml", "repo/notes/a.yaml"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text("let: {x: real}")
    (tmp_path / "repo/notes/link.yaml").symlink_to(tmp_path / "outer.yaml")
    (tmp_path / "repo/notes/a.yaml").write_text(f"use: {name}\nsteps: x = x")
    document = load(tmp_path / "repo/notes/a.yaml")
    assert declared(document) == ["x"] * allowed
    assert ["outside the project" in error.message for error in document.errors] == [True] * (not allowed)


def test_without_a_repository_the_root_is_the_working_directory_or_the_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert files.project_root(Path("notes/a.yaml")) == Path.cwd()
    assert files.project_root(Path("../other/a.yaml")) == Path.cwd().parent / "other"


def test_a_context_file_holds_what_comments_would():
    comment = read_comment(
        lined("let: {x: real}\nat:\n  12: {skip: a sketch}\n  eq:a: {assume: x > 0}"), Files()
    )
    (line, skipped), (label, assumed) = comment.at
    assert (line.value, skipped.options) == ("12", {"skip": "a sketch"})
    assert (label.value, assumed.layers[0].assume[0].value) == ("eq:a", "x > 0")


def test_the_reader_takes_every_key_that_the_schema_offers():
    offered = schema.schema()["properties"]
    document = read(
        yaml.safe_dump({key: shape.get("enum", [None])[0] for key, shape in offered.items()}).replace(
            "null", ""
        )
    )
    assert not document.errors
    assert {"use", "let", "define", "assume", "layout", "latex", "python", "steps", "derivations"} <= set(
        offered
    )


def test_names_that_share_a_type_may_stand_in_braces():
    document = read("let: {n: size, i, j: 1..n}\nsteps: [i = i]")
    assert not document.errors
    assert declared(document) == ["n", "i, j"]
