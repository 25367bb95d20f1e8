"""A file that is named, and in which nothing is checked, is an error."""

import pytest

from derivcheck import verify_file, verify_text

TRUE = "let: {x: real}\nsteps:\n  - x + x = 2*x\n"
TOP = "<!-- derivcheck let: {x: real} -->\n\n"
IDLE = [
    ("b.md", "$$1 = 2$$\n", "derivcheck init"),
    ("b.md", "", "no display"),
    ("b.md", TOP + "So $x = 2x$.\n", "no display"),
    ("b.md", TOP + "$$y = 2x$$\n", "only defines"),
    ("b.md", TOP + "<!-- derivcheck-off -->\n\n$$x = 2x$$\n", "switches"),
    ("b.tex", "\\[ 1 = 2 \\]\n", "derivcheck init"),
    ("b.yaml", "let: {x: real}\n", "no `steps`"),
    ("b.yaml", "let: {x: real}\nsteps:\n  - step: x = 2*x\n    skip: later\n", "skipped"),
]


@pytest.mark.parametrize(("name", "text", "why"), IDLE)
def test_it_fails_beside_a_file_that_passes_unless_a_folder_is_named(project, derivcheck, name, text, why):
    project("a.yaml", TRUE), project(name, text)
    run = derivcheck("verify", "a.yaml", name)
    assert run.status == 2 and why in " ".join(run.out.split())
    for report in (verify_file(name), verify_text(text, name)):
        assert [error.message.split(":")[0] for error in report.errors] == [
            "nothing was checked in this file"
        ]
    assert derivcheck("verify", ".").status == 0
    project("pyproject.toml", f"[tool.derivcheck]\npaths = ['.', '{name}']\n")
    assert derivcheck("verify").status == 2


def test_a_file_may_only_serve_another(project, derivcheck):
    project("names.yaml", "let: {x: real}\n")
    project("a.yaml", "use: names.yaml\nsteps:\n  - x + x = 2*x\n")
    project("notes.md", "$$x + x = 2x$$\n")
    project("macros.tex", "\\newcommand{\\two}{2}\n")
    project("one.tex", "\\[ x + x = \\two x \\]\n")
    project("main.tex", "\\input{macros}\n% derivcheck let: {x: real}\n\n\\input{one}\n")
    assert derivcheck("verify", "names.yaml", "a.yaml").status == 0
    assert derivcheck("verify", "names.yaml", "notes.md", "--context", "names.yaml").status == 0
    assert derivcheck("verify", "macros.tex", "main.tex", "one.tex").status == 0


def test_it_is_no_excuse_to_be_part_of_a_file_in_which_nothing_is_checked(project, derivcheck):
    project("a.yaml", TRUE), project("main.tex", "\\input{one}\n"), project("one.tex", "\\[ 1 = 2 \\]\n")
    assert derivcheck("verify", ".").status == 0
    assert derivcheck("verify", ".", "one.tex").status == 2
