"""A short, seeded run of benchmarks/fuzz.py."""

import pytest

from benchmarks import fuzz


@pytest.mark.parametrize("reader", fuzz.READERS)
def test_no_reader_fails_or_hangs(reader):
    assert fuzz.fuzz(reader, examples=40, seed=0) is None


def test_a_planted_failure_is_found(monkeypatch):
    monkeypatch.setattr(fuzz, "read", lambda text, path: {}[text] if "(" in text else None)
    assert fuzz.fuzz("python", examples=40, seed=0).cause.startswith("KeyError")
