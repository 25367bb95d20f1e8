import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from derivcheck import hints, verify_file, verify_text
from derivcheck.results import Judgement
from derivcheck.run import check as checking
from derivcheck.run import workers
from derivcheck.run.settings import Settings
from derivcheck.run.tasks import Source

THREE = "let: {x: real}\nsteps:\n  - x + x = 2*x\n  - x + 0 = x\n  - x * x = x^2\n"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and /proc")


def forever(*_):
    return 9**9**9  # one call into C, which no signal handler can interrupt


def stuck(*_):
    time.sleep(3600)


def bottomless():
    return sum(map(lambda _: bottomless(), [0]))  # noqa: C417  (recursion through C uses the real stack)


@pytest.mark.parametrize(
    ("action", "said"),
    [
        (forever, "out of time"),
        (bottomless, "nests too deeply"),
        pytest.param(lambda: bytearray(2 * workers.MAX_MEMORY), "out of memory", marks=linux),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "out of memory"),
    ],
)
def test_a_step_past_a_limit_is_unknown_and_the_rest_goes_on(plant, action, said):
    plant("x + 0", action)
    report = verify_text(THREE, timeout=2 if action is forever else 60, jobs=1)
    assert [step.verdict for step in report.steps] == ["proved", "unknown", "proved"]
    assert said in report.steps[1].message and report.exit_code == 1
    assert not multiprocessing.active_children()


def test_a_worker_that_dies_is_a_fault(plant):
    plant("x + 0", lambda: os._exit(7))
    report = verify_text(THREE, jobs=1)
    assert [step.passed for step in report.steps] == [True, False, True] and report.exit_code == 3


def test_a_verdict_survives_a_hint_search_that_runs_out_of_time(plant, monkeypatch):
    monkeypatch.setattr(hints, "hints_for", stuck)
    [step] = verify_text("let: {x: real}\nsteps: [x = -x]", timeout=3).steps
    assert step.verdict == "refuted" and step.counterexample and not step.hints


def test_reading_has_a_time_limit_too(project, plant, monkeypatch):
    load = checking.load
    monkeypatch.setattr(checking, "READING_SECONDS", 1)
    monkeypatch.setattr(
        checking, "load", lambda path, *rest: stuck() if path.stem == "a" else load(path, *rest)
    )
    project("a.yaml", THREE)
    project("b.yaml", THREE)
    report = verify_file(".", timeout=3, jobs=1)
    assert "out of time" in report.errors[0].message and report.summary["proved"] == 3


def test_the_time_for_reading_grows_with_what_a_file_includes(project):
    main = project("main.tex", "\\input{chapter}")
    project("chapter.tex", "%" * 1_000_000)
    heard = checking.Checker(Settings())(Source(main))
    assert [round(message.seconds) for message in heard if isinstance(message, workers.Allow)] == [10, 110]


def test_any_number_of_workers_prints_the_same_bytes(project, derivcheck):
    project("a.yaml", THREE + "  - = x^3\n  - = q\n")
    project("b.yaml", THREE)
    runs = {derivcheck("verify", "--no-cache", "--jobs", jobs, ".").out for jobs in (1, 2, 5)}
    assert len(runs) == 1 and "8 steps in 2 files" in runs.pop()


def test_one_file_is_shared_among_the_workers(plant):
    barrier = multiprocessing.get_context("fork").Barrier(3)

    def meet():
        barrier.wait()
        return Judgement("proved")

    plant("x", meet)
    assert verify_text(THREE, jobs=3).passed


def test_no_step_waits_for_a_worker_that_is_still_reading(project, plant, monkeypatch):
    first, load = multiprocessing.get_context("fork").Lock(), checking.load
    monkeypatch.setattr(checking, "load", lambda *given: load(*given) if first.acquire(False) else stuck())
    assert verify_file(project("a.yaml", THREE), jobs=3).summary["proved"] == 3
    assert not multiprocessing.active_children()


@linux
def test_the_api_works_inside_a_pool():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(verify_text, [THREE]).passed


def test_it_works_without_fork(monkeypatch):
    monkeypatch.setattr(workers, "START_METHOD", "spawn")
    assert verify_text(THREE, jobs=1).summary["proved"] == 3


STUCK = """
import os
from derivcheck.cli import main
from derivcheck.judge import steps
steps.judge_step = lambda step: (print(os.getpid(), flush=True), 9**9**9)
main(["verify", "--timeout", "600", "--jobs", "1", "a.yaml"])
"""


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@linux
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_no_worker_outlives_the_parent(project, sent, status):
    project("a.yaml", THREE)
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + STUCK
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = int(parent.stdout.readline())
        parent.send_signal(getattr(signal, sent))
        assert parent.wait() == status
    patience = time.monotonic() + 20
    while alive(worker) and time.monotonic() < patience:
        time.sleep(0.01)
    assert not alive(worker)
