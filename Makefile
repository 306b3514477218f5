PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# Only the modules that are used get compiled, and only once.
unexport PYTHONDONTWRITEBYTECODE

ifneq ($(wildcard ../shared/data),)
export CATALODE_DATA ?= $(abspath ../shared/data)
endif

.PHONY: demo test lint pytest bench docs

demo: .venv/core
	$(BIN)/catalode demo

test: lint pytest

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/test .venv/duckdb-1.4
	@command -v chromium >/dev/null || \
		echo "The browser tests need Chromium (apt-get install chromium), and will skip."
	CATALODE_OLD_DUCKDB=$(abspath .venv/duckdb-1.4) $(BIN)/pytest -q -rs -n auto --dist loadfile

bench: .venv/test
	$(BIN)/python -m benchmarks
	$(BIN)/python -m docs.generate

docs: .venv/test
	$(BIN)/python -m docs.generate
	$(BIN)/python -m docs.examples

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[test]"
	@touch $@ .venv/core

# An older DuckDB, to prove that a store's views work in it.
.venv/duckdb-1.4: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target $@ duckdb==1.4.5
