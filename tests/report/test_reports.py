import html
import io
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.console import Console

from derivcheck import verify_text
from derivcheck.cli import output
from derivcheck.report import terminal
from derivcheck.results import (
    Counterexample,
    Excerpt,
    FileResult,
    Formula,
    Hint,
    Problem,
    Report,
    StepResult,
)
from derivcheck.text import Position

SLOPE = Formula("diff(x^2, x)", "∂x²/∂x", r"\frac{\partial x^2}{\partial x}")
TWICE, WRONG = Formula("2*x", "2·x", "2 x"), Formula("-x - x", "−x − x", "-x - x")
GOOD = StepResult(
    Position("a.yaml", 4, 5), "slope", "= 2*x", SLOPE, "=", "=", TWICE, "proved", True,
    why="power rule", assumed=("x > 0",), provided=("x ≠ 1",),
)  # fmt: skip
BAD = StepResult(
    Position("a.yaml", 5, 5), "slope", "= -x - x", TWICE, "=", "=", WRONG, "refuted", False,
    "the sides differ", counterexample=Counterexample({"x": "1"}, "2", "-2"),
    hints=(Hint("sign", "flip the sign", "x + x"),),
    excerpt=Excerpt(Position("a.yaml", 5, 7), "  - = -x - x", 6),
)  # fmt: skip
HOSTILE = "::error ##[error] [bold]a[i][/] :smile: \x1b[2J \x9b \u202eevil </p><script>x</script>"


def report_of(*steps, title="Slopes", errors=()):
    return Report((FileResult("a.yaml", title, steps, errors),))


def hostile_report():
    step = replace(
        BAD, derivation=HOSTILE, why=HOSTILE, message=HOSTILE, hints=(Hint("sign", HOSTILE, HOSTILE),),
        right=Formula(HOSTILE, HOSTILE, r"\href{https://example.com}{x} \text{<script>}"),
        excerpt=Excerpt(Position(HOSTILE, 5, 3), HOSTILE, 4),
    )  # fmt: skip
    return report_of(step, title=HOSTILE, errors=(Problem(Position(HOSTILE), HOSTILE, "file"),))


def shown(report, encoding="utf-8", quiet=False):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    terminal.show(report, Console(file=stream, width=80), quiet)
    return stream.buffer.getvalue().decode(encoding).replace(os.linesep, "\n")


def test_the_terminal_report():
    assert shown(report_of(GOOD, BAD)).splitlines() == [
        "Slopes  a.yaml",
        "─" * 80,
        "slope",
        "                   ∂x²/∂x",
        "   4  ✓ proved   = 2·x                                                power rule",
        "                   assuming x > 0",
        "                   provided x ≠ 1",
        "   5  ✗ refuted  = −x − x",
        "",
        "      a.yaml:5:5: the sides differ",
        "          5 │ - = -x - x",
        "            │     ^^^^^^",
        "      at      x = 1",
        "      left    2",
        "      right   -2",
        "      hint    flip the sign",
        "      mended  = x + x",
        "",
        "2 steps: 1 proved, 1 refuted",
        "Failed: 1 step did not pass.",
    ]


def test_quiet_shows_failures_only_with_both_sides():
    text = shown(report_of(GOOD, BAD), quiet=True)
    assert "power rule" not in text and "2·x" in text and "a.yaml:5:5" in text
    assert shown(report_of(GOOD), quiet=True) == "1 step: 1 proved\nPassed.\n"


def test_an_ascii_terminal_gets_the_plain_notation():
    text = shown(report_of(GOOD, BAD, title="δ 反"), "ascii")
    assert "diff(x^2, x)" in text and "x != 1" in text and r"delta \u53cd" in text


def test_wide_characters_fit_and_keep_the_underline_in_place():
    line = "反向传播" * 30 + " oops " + "反向传播" * 30
    step = replace(BAD, why="链式法则" * 20, excerpt=Excerpt(Position("a.yaml", 5, 122), line, 4))
    lines = shown(report_of(step, title="反向传播" * 15)).splitlines()
    assert max(map(cell_len, lines)) <= 80 and all(line == line.rstrip() for line in lines)
    [(source, underline)] = [pair for pair in zip(lines, lines[1:], strict=False) if "oops" in pair[0]]
    assert cell_len(source[: source.index("oops")]) == underline.index("^^^^")


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_users_text_stays_text(form):
    text = output.render(hostile_report(), form, False)
    assert "[bold]a[i][/] :smile:" in text and not re.search(r"(?m)[\x1b\x9b\u202e]|^ *::|##\[", text)
    assert form != "html" or not re.search("<script|example.com", text)


def test_shapes():
    text = "let: {m: size, n: size, A: 'real[m, n]', x: 'real[n]'}\nsteps: [(A @ x).T = x.T @ A.T]"
    assert re.search("1×n.*n×m", shown(verify_text(text, shapes=True)))
    assert "×" not in shown(verify_text(text))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("environment", "coloured", "unicode"),
    [({}, True, True), ({"NO_COLOR": "1"}, False, True), ({"LC_ALL": "C"}, True, False)],
)
def test_in_a_real_terminal(project, derivcheck, environment, coloured, unicode):
    derivcheck("verify", project("a.yaml", "steps: [1 + 1 = 2]"))
    near, far = os.openpty()
    environment = os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8"} | environment
    subprocess.run([sys.executable, "-m", "derivcheck", "verify", "a.yaml"], stdout=far, env=environment)
    os.write(far, b".")  # so that the read cannot block
    seen = os.read(near, 1 << 16)
    os.close(near), os.close(far)
    assert (b"proved" in seen, b"\x1b[" in seen, not seen.isascii()) == (True, coloured, unicode)


def test_a_long_run_shows_progress_on_a_terminal(project, derivcheck, monkeypatch):
    monkeypatch.setattr(output, "_LONG_RUN", 0)
    monkeypatch.setenv("TERM", "xterm")
    path = project("a.yaml", "steps: [1 + 1 = 2]")
    assert derivcheck("verify", "--no-cache", path).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "steps checked" in derivcheck("verify", "--no-cache", path).err


PROBE = """<iframe src="report.html" onload="const page = contentDocument, box = q => page.querySelector(q).getBoundingClientRect();
const stacked = box('mfrac > :first-child').bottom <= box('mfrac > :last-child').top;
page.querySelector('#only').click();
document.body.textContent = ['RESULT', stacked, box('.proved').height, box('.refuted').height > 0, page.scripts.length,
  contentWindow.performance.getEntriesByType('resource').length].join(' ')"></iframe>"""  # noqa: E501


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_chromium(project):
    report = Report(report_of(GOOD, BAD).files + hostile_report().files)
    project("report.html", output.render(report, "html", False))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files user-data-dir=profile dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    page = Path(project("probe.html", PROBE)).resolve().as_uri()
    command = ["chromium", *(f"--{flag}" for flag in flags.split()), page]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "RESULT true 0 true 0 0" in html.unescape(dom)


def test_provisos_are_short_and_stay_whole():
    text = """
let: {n: size, x: 'real[n]', 'A, B, C, D': 'real[n, n]'}
steps: |
  inv(A + B @ inv(D) @ C) = inv(A) - inv(A) @ B @ inv(D + C @ inv(A) @ B) @ C @ inv(A)
  x.T @ x / (x.T @ x) = 1
"""
    report = verify_text(text)
    page = shown(report)
    assert report.steps[1].provided == ("dot(x, x) != 0",)
    assert len(report.steps[0].provided) == 4 and all(part in page for part in report.steps[0].provided)
