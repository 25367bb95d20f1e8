PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench mutants

demo: .venv/installed
	$(BIN)/derivcheck verify softmax.yaml

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --dist worksteal

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

mutants: .venv/installed-dev
	$(BIN)/python -m benchmarks.mutation

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	$(BIN)/python -m compileall -q derivcheck
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BIN)/python -m compileall -q derivcheck
	touch $@ .venv/installed
