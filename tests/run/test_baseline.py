"""A baseline entry lets a step stand only while all that the step uses is as it was."""

import json
import shutil
from pathlib import Path

import pytest

from derivcheck import verify_file

YAML = """\
let: {n: size, x: real, w: real, u: "real[n]", v: "real[n]"}
define:
  h: 3*x
  y: h + sum(u)
  other: 2*w
assume: [x > 1, w > 5, sum(v) = 1]
steps:
  - diff(y, x) = 4
"""
NOTES = r"""<!-- derivcheck
let: {x: real, w: real}
-->
$\newcommand{\slope}{3} \newcommand{\other}{2} \newcommand{\odd}{\oops 1}$

$$y = \slope x$$

$$q = \other w$$

$$\frac{dy}{dx} = 4$$

$$w = \odd$$
"""
CODE = """\
let: {x: real}
python: |
  from model import forward, other, unread
  y = forward(x)
  z = other(x)
  q = unread(x)
steps:
  - diff(y, x) = 4
  - q = 0
"""
MODEL = """\
import scipy

RATE = 5

def scale(x):
    return 3 * x

def other(x):
    h = 2 * x
    return h

def unread(x):
    return scipy.special.gamma(6 * x)

def forward(x):
    h = scale(x)
    return h + RATE
"""
FILES = {"a.yaml": YAML, "a.md": NOTES, "code.yaml": CODE, "model.py": MODEL}


@pytest.mark.parametrize(
    ("name", "old", "new", "stands"),
    [
        ("a.yaml", "3*x", "-7*x", False),
        ("a.yaml", "x: real", "x: positive", False),
        ("a.yaml", "x > 1", "x > 2", False),
        ("a.yaml", "w > 5", "w > x", False),
        ("a.yaml", "w > 5", "w > 5, n > 1", False),
        ("a.yaml", "  h: 3*x\n  y: h + sum(u)\n", "  y: (h+sum(u))\n\n  h: 3 * x  # the slope\n", True),
        ("a.yaml", "2*w", "9*w + x", True),
        ("a.yaml", "w: real", "w: positive, k: size", True),
        ("a.yaml", "x > 1, w > 5, sum(v) = 1", "w > 6, sum(v) = 2, x>1", True),
        ("a.md", r"{\slope}{3}", r"{\slope}{7}", False),
        ("a.md", r"\slope x$$", r"\slope x + 1$$", False),
        ("a.md", r"\oops 1", r"\oops 2", False),
        ("a.md", r"{\other}{2}", r"{\other}{8}", True),
        ("a.md", r"$$y = \slope x$$", "Text.\n\n$$\ny = \\slope \\, x .\n$$", True),
        ("code.yaml", "forward(x)", "forward(-x)", False),
        ("code.yaml", "z = other(x)", "h = other(x) + 1", True),
        ("model.py", "3 * x", "-7 * x", False),
        ("model.py", "RATE = 5", "RATE = 6", False),
        ("model.py", "6 * x", "7 * x", False),
        ("code.yaml", "unread(x)", "unread(-x)", False),
        ("model.py", "gamma(6 * x)", "gamma(\n        6*x  # six\n    )", True),
        ("model.py", "2 * x", "9 * x", True),
        ("model.py", "import scipy\n", '"""A model."""\n\nimport scipy\n\n# Tuned.\n', True),
        ("model.py", "h = scale(x)\n    return h +", "out = scale( x )\n    return out+", True),
    ],
)
def test_a_failure_stands_until_something_that_it_uses_changes(project, derivcheck, name, old, new, stands):
    for each, text in FILES.items():
        project(each, text)
    path = "code.yaml" if name == "model.py" else name
    assert derivcheck("verify", path, "--no-hints", "--write-baseline", "known.json").status == 0
    assert old in FILES[name]
    project(name, FILES[name].replace(old, new))
    assert verify_file(path, baseline="known.json", hints=False).exit_code == (0 if stands else 1)


def test_a_baseline_of_version_1_works_as_it_did_and_is_upgraded(project, derivcheck):
    shutil.copytree(Path(__file__).parents[1] / "last_release", ".", dirs_exist_ok=True)
    book, known = Path("book.md"), Path("baseline.json")
    arguments = "verify", book, "--strict", "--no-hints", "--baseline", known
    original = book.read_text()
    assert json.loads(known.read_text())["version"] == 1
    book.write_text(original.replace("3x", "7x"))
    assert derivcheck(*arguments).status == derivcheck(*arguments, "--write-baseline").status == 0
    assert json.loads(known.read_text())["version"] == 2 and derivcheck(*arguments).status == 0
    book.write_text(original)
    assert derivcheck(*arguments).status == 1
