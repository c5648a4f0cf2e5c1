PYTHON ?= python3
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
DEV := .venv/$(BIN)
# The demo and the benchmarks get environments without the test tools: those bring in pandas,
# which sqlite-utils imports at every start when it finds it.
USER_ENV := .venv-demo
BENCH_ENV := .venv-bench

.PHONY: demo test lint bench lock

demo: $(USER_ENV)/installed
	$(USER_ENV)/$(BIN)/triage demo

test: .venv/installed
	$(DEV)/pytest -n auto

lint: .venv/installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy

bench: $(BENCH_ENV)/installed
	$(BENCH_ENV)/$(BIN)/python -m benchmarks.scale

lock:
	uv pip compile pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(USER_ENV)/installed: PACKAGES = -c requirements.lock
.venv/installed: PACKAGES = -r requirements.lock
$(BENCH_ENV)/installed: PACKAGES = -c requirements.lock bm25s psutil python-bugzilla
%/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $*
	$*/$(BIN)/python -m pip install --quiet $(PACKAGES) -e .
	@touch $@
