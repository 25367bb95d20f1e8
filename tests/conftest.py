from pathlib import Path
from types import SimpleNamespace

import pytest

from derivcheck.cli import main
from derivcheck.run import workers


@pytest.fixture(autouse=True, scope="session")
def _private_environment(tmp_path_factory):
    """No test reads the user's cache, or behaves differently in CI or in a coloured terminal."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DERIVCHECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "COLUMNS", "FORCE_COLOR", "NO_COLOR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working directory, and a function that writes a file into it."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def write(name, text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write


@pytest.fixture
def derivcheck(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.fixture
def plant(monkeypatch):
    """Has the workers call `action` in place of the judge, on each step whose line holds `word`."""
    if workers.START_METHOD != "fork":
        pytest.skip("only a forked worker inherits a patch")
    from derivcheck.judge import steps

    def plant(word, action):
        judge = steps.judge_step
        monkeypatch.setattr(
            steps, "judge_step", lambda step: action() if word in step.line.text.value else judge(step)
        )

    return plant
