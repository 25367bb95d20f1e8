import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import derivcheck as package
from derivcheck.judge.claims import EnginesDisagree
from derivcheck.results import VERDICTS, Judgement
from derivcheck.run.settings import FORMATS

TRUE = "let: {x: real}\nsteps:\n  - diff(x^2, x) = 2*x\n"
FALSE = "let: {x: real}\nsteps:\n  - diff(x^2, x) = -2*x\n"
NOTES = "<!-- derivcheck\nlet: {x: real}\n-->\n\n$$x + x = 2x$$\n"
DOCS = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")


def checked(run):
    return sorted({Path(step["file"]).as_posix() for step in json.loads(run.out)["steps"]})


@pytest.mark.parametrize(
    ("text", "status"), [(TRUE, 0), (FALSE, 1), ("steps: [", 2), ("", 2), ("let: {x: real}", 2)]
)
def test_exit_status(project, derivcheck, text, status):
    assert derivcheck("verify", project("a.yaml", text)).status == status


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("nonsense",),
        ("verify",),
        ("verify", "--timeout", "0"),
        ("verify", "--timeout", "nan"),
        ("verify", "--jobs", "0"),
        ("verify", "--format", "pdf"),
        ("verify", "--nonsense"),
    ],
)
def test_bad_usage(project, derivcheck, arguments):
    run = derivcheck(*arguments)
    assert (run.status, run.out) == (2, "")
    assert "derivcheck" in run.err


def test_a_bad_file_does_not_stop_the_others(project, derivcheck):
    run = derivcheck(
        "verify", project("a.yaml", "steps: ["), "--format", "json", "no.yaml", project("b.yaml", TRUE)
    )
    assert (run.status, checked(run)) == (2, ["b.yaml"])
    assert [error["file"] for error in json.loads(run.out)["errors"]] == ["a.yaml", "no.yaml"]


def test_json_of_a_refuted_step(project, derivcheck):
    report = json.loads(derivcheck("verify", "--format", "json", project("a.yaml", FALSE)).out)
    [step] = report["steps"]
    assert (step["line"], step["column"], step["verdict"], step["passed"]) == (3, 18, "refuted", False)
    assert step["counterexample"]["left"] != step["counterexample"]["right"]
    assert step["hints"][0]["kind"] == "sign"
    assert report["summary"] == dict.fromkeys(VERDICTS, 0) | {"refuted": 1}
    assert all(f"`{key}`" in DOCS for key in [*report, *step])


@pytest.mark.parametrize(
    ("verdict", "option", "passes"),
    [
        ("tested", "why: w", False),
        ("tested", "trust: a known result", True),
        ("unknown", "why: w", False),
        ("unknown", "trust: a known result", True),
        ("refuted", "trust: a known result", False),
        ("invalid", "trust: a known result", False),
        ("refuted", "expect: refuted", True),
        ("invalid", "expect: refuted", False),
        ("proved", "expect: refuted", False),
        ("unknown", "expect: invalid\n    trust: me", False),
    ],
)
def test_what_passes(plant, verdict, option, passes):
    plant("x", lambda: Judgement(verdict))
    text = f"let: {{x: real}}\nsteps:\n  - step: x = x\n    {option}\n"
    assert package.verify_text(text, hints=False).passed == passes
    assert package.verify_text(text, hints=False, strict=True).passed == passes


@pytest.mark.parametrize("form", FORMATS)
def test_a_tested_step_fails_and_says_what_to_do(project, derivcheck, plant, form):
    plant("x", lambda: Judgement("tested", "held at 9 points"))
    run = derivcheck("verify", project("a.yaml", TRUE), "--format", form, "--no-cache")
    assert run.status == 1 and "held at 9 points" in run.out
    assert form == "json" or ("split the step" in " ".join(run.out.split()) and "trust: REASON" in run.out)


@pytest.mark.parametrize("fault", [EnginesDisagree("both"), KeyError("k")])
def test_a_fault_never_passes_and_the_rest_is_checked(project, derivcheck, plant, fault):
    def fail():
        raise fault

    plant("x + 0", fail)
    path = project("a.yaml", TRUE + "  - step: x + 0 = x\n    trust: me\n  - x * 1 = x\n")
    run = derivcheck("verify", "--format", "json", "--write-baseline", "old.json", path)
    assert run.status == 3
    assert [step["passed"] for step in json.loads(run.out)["steps"]] == [True, False, True]


def test_a_missing_name_is_looked_for_in_derivations_only(project, derivcheck):
    assert derivcheck("verify", "softmax.yaml").status == 2
    project("derivations/softmax.yaml", TRUE)
    assert derivcheck("verify", "softmax.yaml").status == derivcheck("verify").status == 0
    project("softmax.yaml", FALSE)
    assert derivcheck("verify", "softmax.yaml").status == 1


def test_a_folder_walk_passes_over_what_is_not_ours(project, derivcheck):
    for name in ("a.yaml", "deep/er/b.yml", "deep/keep.tmp.yaml"):
        project(name, TRUE)
    for name in ("build/c.yaml", "deep/c.tmp.yaml", ".hidden/c.yaml", "env/c.yaml", "drafts/c.yaml"):
        project(name, FALSE)
    project(".gitignore", "build/\n*.tmp.yaml\n")
    project("deep/.gitignore", "!keep.tmp.yaml\n")
    project("env/pyvenv.cfg", "")
    project("pyproject.toml", "[tool.derivcheck]\nexclude = ['drafts/']\n")
    project("notation.yaml", "let: {x: real}\n")
    project("mkdocs.yml", "site_name: !ENV [NAME, x]\n")
    project("pipeline.yml", "trigger: [main]\nsteps:\n  # build\n  - script: make a=b\n")
    project("chart.yaml", "{{- if .Values }}\n: [")
    project("training.yaml", "steps: [100, 200]\n")
    project("paper.tex", "% a paper\n\\input{gone}\n")
    project("README.md", "$$ 1 = 2 $$\n")
    project("broken.ipynb", "{")
    Path("latin.tex").write_bytes(b"caf\xe9")
    run = derivcheck("verify", "--format", "json", ".", "a.yaml")
    assert (run.status, checked(run)) == (0, ["a.yaml", "deep/er/b.yml", "deep/keep.tmp.yaml"])
    assert checked(derivcheck("verify", "--format", "json", "deep")) == [
        "deep/er/b.yml",
        "deep/keep.tmp.yaml",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "let: {x: real\nsteps: [",
        "derivation:\n  - steps: [1 = 2]",
        "steps:\n  - 1 = 2",
        "steps:\n- step: 1 = 2",
        "let: {x: real}\nstep:\n  - x = 2",
        '{"steps": ["1 = 2"]}',
        "  steps:\n    - 1 = 2",
        "Steps:\n  - 1 = 2",
    ],
)
def test_a_folder_walk_does_not_hide_a_faulty_derivation(project, derivcheck, text):
    project("good.yaml", TRUE)
    project("bad.yaml", text)
    run = derivcheck("verify", ".")
    assert run.status in (1, 2) and "bad.yaml" in run.out


@pytest.mark.parametrize(
    "files",
    [
        {"bad.md": "<!-- derivchek\nlet: {x: real}\n-->\n$$x = 2x$$\n"},
        {"bad.ipynb": '{"cells": [{"source": ["<!--\\n", "derivcheck\\n"'},
        {"bad.tex": "\\input{start.inc}\n\\input{gone}\n", "start.inc": "% derivcheck\n% let: {x: real}\n"},
    ],
)
def test_a_folder_walk_does_not_hide_faulty_notes(project, derivcheck, files):
    for name, text in (files | {"good.yaml": TRUE}).items():
        project(name, text)
    run = derivcheck("verify", ".")
    assert run.status == 2 and "bad." in run.out


def test_an_input_file_is_checked_once(project, derivcheck):
    project("main.tex", "% derivcheck\n% let: {x: real}\n\\input{part}\n")
    project("part.tex", "% derivcheck\n% let: {y: real}\n\\[ x + y = y + x \\]\n")
    run = derivcheck("verify", "--format", "json", ".")
    assert (run.status, len(json.loads(run.out)["steps"])) == (0, 1)


def test_settings_are_relative_to_their_file_and_options_win(project, derivcheck, monkeypatch):
    project("pyproject.toml", "[tool.derivcheck]\npaths = ['notes']\nformat = 'json'\ncontext = 'n.yaml'\n")
    project("n.yaml", "let: {x: real}\n")
    project("notes/a.md", "$$x + x = 2x$$\n")
    monkeypatch.chdir("notes")
    assert json.loads(derivcheck("verify").out)["summary"]["proved"] == 1
    assert "1 display: 1 checked" in derivcheck("verify", "--format", "text").out


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("strcit = true", "`strcit`"),
        ("strict = 'yes'", "true or false"),
        ("timeout = true", "positive number"),
        ("paths = ['../..']", "outside the project"),
        ("strict = ", "not a valid"),
    ],
)
def test_a_bad_setting_is_named(project, derivcheck, setting, said):
    project("pyproject.toml", f"[tool.derivcheck]\n{setting}\n")
    run = derivcheck("verify", project("a.yaml", TRUE))
    assert run.status == 2 and said in run.err


def test_an_unused_definition_fails_only_strictly(project, derivcheck):
    path = project("a.md", NOTES + "\n$$q = 3x$$\n")
    run = derivcheck("verify", path)
    assert run.status == 0 and "Taken as definitions: q (line 7)" in run.out and "no step uses it" in run.out
    assert "no step uses it" in derivcheck("verify", "--quiet", path).out
    assert "no step uses it" in derivcheck("verify", "--format", "github", path).out
    assert derivcheck("verify", "--strict", path).status == 1


def test_output_takes_its_format_from_its_name_and_spares_sources(project, derivcheck):
    path = project("a.yaml", FALSE)
    run = derivcheck("verify", path, "-o", "out/report.xml")
    assert run.status == 1 and "a.yaml:3:18" in run.out
    assert ElementTree.parse("out/report.xml").find(".//failure") is not None
    assert derivcheck("verify", "-o", path, project("b.yaml", TRUE)).status == 2
    assert path.read_text() == FALSE


def test_github_format_is_on_by_itself_unless_one_is_given(project, derivcheck, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    path = project("a.yaml", FALSE)
    assert "::error" not in derivcheck("verify", "--format", "text", path).out
    assert "::error file=a.yaml,line=3" in derivcheck("verify", path).out
    assert "refuted" in Path("summary").read_text("utf-8")


def test_a_baseline_lets_old_failures_stand(project, derivcheck):
    path = project("a.yaml", FALSE)
    assert derivcheck("verify", "--write-baseline", path).status == 2
    assert derivcheck("verify", "--baseline", "old.json", "--write-baseline", path).status == 0
    assert path.read_text() == FALSE
    run = derivcheck("verify", "--baseline", "old.json", path)
    assert run.status == 0 and "1 refuted (1 in the baseline)" in run.out
    project("a.yaml", FALSE + "  - x = 3*x\n")
    assert derivcheck("verify", "--baseline", "old.json", path).status == 1


def test_new_writes_a_file_that_verifies_and_overwrites_nothing(project, derivcheck):
    assert derivcheck("new", "mine").status == 0
    assert derivcheck("verify", "--strict", "mine.yaml").status == 0
    project("mine.yaml", "edited")
    assert derivcheck("new", "mine.yaml").status == 2
    assert Path("mine.yaml").read_text() == "edited"


def test_examples_overwrite_nothing(project, derivcheck):
    mine = project("derivations/softmax.yaml", "mine")
    assert derivcheck("examples").status == 0
    assert mine.read_text() == "mine" and Path("derivations/layers.py").exists()


def test_init_prints_unless_asked_to_write(project, derivcheck):
    path = project("a.md", "$$x + x = 2x$$\n")
    assert "<!-- derivcheck" in derivcheck("init", path).out
    assert derivcheck("verify", path).status == 2
    assert derivcheck("init", "--write", path).status == derivcheck("verify", path).status == 0


def test_schema_and_version(derivcheck):
    assert "derivations" in json.loads(derivcheck("schema").out)["properties"]
    assert derivcheck("--version").out == f"derivcheck {package.__version__}\n"


def test_every_option_of_verify_is_documented(derivcheck):
    options = set(re.findall(r"--(?:no-)?([a-z-]+)", derivcheck("verify", "--help").out)) - {"help"}
    assert {option for option in options if not re.search(f"--(no-)?{option}", DOCS)} == set()


def test_the_documented_python_runs():
    exec(re.search(r"```python\n(.*?)```", DOCS, re.S)[1], {})


def test_the_api_reports_bad_files_and_refuses_bad_options(project):
    assert package.verify_file("missing.yaml").exit_code == 2
    report = package.verify_text(NOTES, "notes.md")
    assert report.passed and type(report) is package.Report and type(report.steps[0]) is package.StepResult
    with pytest.raises(ValueError, match="timeout"):
        package.verify_text(TRUE, timeout=0)


def test_help_and_a_cached_folder_load_no_engine(project):
    def loads_an_engine(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "derivcheck", *arguments]
        imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        return bool(re.search(r"\b(sympy|mpmath|lark|yaml)\b", imported))

    project("a.yaml", TRUE)
    project("mkdocs.yml", "site_name: notes")
    assert loads_an_engine("verify", "a.yaml")
    assert not loads_an_engine("verify", ".") and not loads_an_engine("--help")
