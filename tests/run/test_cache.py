import os
import pickle
from pathlib import Path

import pytest

from derivcheck import verify_file
from derivcheck.cli.watching import check_again, rounds
from derivcheck.results import Judgement
from derivcheck.run import cache
from derivcheck.run.discover import find
from derivcheck.run.settings import Settings

FILE = "use: n.yaml\nsteps:\n  - x + x = c*x\n  - x * 1 = x\n"
NOTATION = "let: {x: real}\ndefine: {c: 2}\n"
CHAIN = """let: {x: real}
steps:
  - 2*x
  - = x + x
  - = 3*x - x
  - = x*2
  - = (x)*2
"""


@pytest.fixture
def folder(project, tmp_path, monkeypatch):
    monkeypatch.setenv("DERIVCHECK_CACHE_DIR", str(tmp_path / "cache"))
    project("a.yaml", FILE)
    project("n.yaml", NOTATION)
    return tmp_path / "cache"


@pytest.fixture
def judged_again(folder, plant):
    """After one honest run: which steps of a.yaml does the next run judge?"""
    assert verify_file("a.yaml").passed
    plant("x", lambda: Judgement("tested", "again"))
    return lambda **options: [step.message == "again" for step in verify_file("a.yaml", **options).steps]


def test_an_unchanged_file_is_not_judged_again(judged_again):
    assert judged_again() == judged_again(strict=True, jobs=1) == [False, False]
    assert judged_again(cache=False) == [True, True]
    assert judged_again() == [False, False]


def test_the_key_covers_the_settings(judged_again):
    assert judged_again(shapes=True) == judged_again(timeout=20) == [True, True]


def test_the_key_covers_our_code(judged_again, monkeypatch, project):
    monkeypatch.setattr(cache, "_PACKAGE", project("module.py", "one").parent)
    monkeypatch.setattr(cache, "_code", cache._code.__wrapped__)
    before = cache._code()
    project("module.py", "two")
    assert cache._code() != before and judged_again() == [True, True]


def test_the_key_covers_included_and_missing_files(folder, project):
    Path("n.yaml").unlink()
    assert verify_file("a.yaml").exit_code == 2
    project("n.yaml", NOTATION)
    assert verify_file("a.yaml").exit_code == 0
    project("n.yaml", NOTATION.replace("2", "3"))
    assert verify_file("a.yaml").exit_code == 1


def test_the_key_covers_imported_code(folder, project):
    project("a.yaml", "let: {x: real}\npython: |\n  from m import f\n  y = f(x)\nsteps: [y = 2*x]\n")
    project("m.py", "def f(x):\n    return 2 * x\n")
    assert verify_file("a.yaml").passed
    project("m.py", "def f(x):\n    return 3 * x\n")
    assert verify_file("a.yaml").exit_code == 1


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data.replace(b"proved", b"tested")]
)
def test_a_damaged_entry_is_ignored(judged_again, folder, damage):
    [entry] = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert judged_again() == [True, True]


def test_an_entry_can_hold_only_results(judged_again, folder):
    entry, key = cache._place(find([Path("a.yaml")])[0], Settings())
    data = pickle.dumps(print)
    entry.write_bytes(cache._checksum(key, data) + data)
    assert judged_again() == [True, True]


def test_unknown_is_never_stored(folder, plant):
    plant("x * 1", lambda: Judgement("unknown", "undecided"))
    assert verify_file("a.yaml").exit_code == 1
    assert all(b"undecided" not in entry.read_bytes() for entry in folder.iterdir())
    plant("x", lambda: Judgement("tested"))
    assert [step.verdict for step in verify_file("a.yaml").steps] == ["proved", "tested"]


@pytest.mark.parametrize("bound", ["MAX_ENTRIES", "MAX_BYTES"])
def test_the_entry_that_was_used_longest_ago_makes_room(folder, project, plant, monkeypatch, bound):
    paths = [project(f"{name}.yaml", FILE) for name in "abc"]
    for age, path in enumerate(paths[:2]):
        verify_file(path)
        entry, _ = cache._place(find([path])[0], Settings())
        os.utime(entry, (age, age))
    (stranger := folder / "notes.txt").touch()
    os.utime(stranger, (0, 0))
    monkeypatch.setattr(cache, bound, 2 if bound == "MAX_ENTRIES" else 2.5 * entry.stat().st_size)
    verify_file("a.yaml")
    verify_file("c.yaml")
    kept = [cache.recall(source, Settings()) is not None for source in find(paths)]
    assert kept == [True, False, True] and stranger.exists()


def test_no_cache_inside_the_checkout_or_where_it_cannot_be_written(folder, monkeypatch):
    Path(".git").mkdir()
    monkeypatch.setenv("DERIVCHECK_CACHE_DIR", "inside")
    assert verify_file("a.yaml").passed and not Path("inside").exists()
    folder.write_text("a file in the way")
    monkeypatch.setenv("DERIVCHECK_CACHE_DIR", str(folder))
    assert verify_file("a.yaml").passed


@pytest.fixture
def save(project):
    """Saves a.yaml under watch. The last report must be the one that a fresh run gives."""
    memory = {}

    def save(text):
        sources = find([project("a.yaml", text)])
        *_, (report, news) = check_again(sources, Settings(cache=False), memory)
        assert report == verify_file("a.yaml", cache=False)
        return news

    return save


def test_watch_checks_only_what_changed(save):
    assert save(CHAIN) == "Checked 4 steps."
    assert save("# moved down\n" + CHAIN) == "Checked 0 steps."
    wrong = CHAIN.replace("3*x - x", "-2*x")
    assert save(wrong) == "Checked 2 steps."
    save("# moved down\n" + wrong)
    last_wrong = CHAIN.replace("(x)*2", "-x*2")
    assert save(last_wrong) == "Checked 1 step."
    assert save("# moved down\n" + last_wrong) == "Checked 0 steps."
    assert save(CHAIN.replace("real", "positive")) == "Checked 4 steps."


NAMED = """
let: {n: size, k: 1..n, a: 'real[n]', x: real, z: real}
define: {u: 2 * x, v: u + 1, w: z^2}
assume: z > 0
steps:
  - v = 2*x + 1
  - sqrt(w) = z
  - sum(a[k], k) = sum(a)
  - log(e) = 1
"""


@pytest.mark.parametrize(
    ("old", "new", "news"),
    [
        ("u: 2 * x", "u: 3 * x", "Checked 1 step."),
        ("w: z^2", "w: z^2, q: 1", "Checked 0 steps."),
        ("k: 1..n", "k: 2..n", "Checked 1 step."),
        ("x: real", "x: real, e: positive", "Checked 1 step."),
        ("u: 2 * x", "u: 2 * (", "Checked 1 step."),
        ("z > 0", "z < 0", "Checked 4 steps."),
    ],
)
def test_watch_checks_only_the_steps_that_use_a_changed_declaration(save, old, new, news):
    save(NAMED)
    assert save(NAMED.replace(old, new)) == news


def test_watch_keeps_its_verdicts_through_a_half_written_file(save):
    save(CHAIN)
    save("")
    save(CHAIN[:8])
    assert save(CHAIN) == "Checked 0 steps."


def test_watch_follows_a_chain_across_a_broken_line(save):
    broken = "let: {x: real}\nsteps:\n  - x + x\n  - = 2*x\n  - = (\n  - = x*2\n"
    save(broken)
    save(broken.replace("2*x", "3*x"))


def test_watch_wakes_for_an_included_file_and_a_new_one(folder, project):
    paths = [Path(".")]
    watching = (report for report, _ in rounds(paths, lambda: find(paths), Settings(hints=False)))
    assert next(watching).exit_code == 0
    project("n.yaml", NOTATION.replace("2", "3"))
    assert next(watching).exit_code == 1
    project("sub/b.yaml", CHAIN)
    assert len(next(watching).steps) == 6
