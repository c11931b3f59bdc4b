PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve kernels test lint snapshot benchmark

# Options go in ARGS: make serve ARGS="--port 9000"
serve: .venv/installed
	$(BIN)/roids serve $(ARGS)

kernels: .venv/installed-dev
	$(BIN)/python -c 'from roids.warmup import warm_engine; warm_engine()'

# The kernels are compiled first, or every test process would do it for itself.
# Tests often wait for their servers, so it takes three processes to keep two cores busy.
test: kernels
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 3 $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

snapshot: .venv/installed-dev
	$(BIN)/python -m tests.contract.sdk_settings
	$(BIN)/python -m tests.contract.snapshot $(ARGS)
	$(BIN)/python -m tests.contract.python_reference

benchmark: .venv/installed-dev .venv/installed-benchmark
	$(BIN)/python -m benchmarks $(or $(ARGS),performance)

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit("ROIDS needs Python 3.11 or newer: set PYTHON." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable '.[$*]'
	touch $@ .venv/installed
