import pytest


@pytest.fixture(autouse=True, scope="session")
def _private_environment(tmp_path_factory):
    """No test reads the user's cache, or behaves differently in CI or in a coloured terminal."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DERIVCHECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "COLUMNS", "FORCE_COLOR", "NO_COLOR"):
            patch.delenv(name, raising=False)
        yield
