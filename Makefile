PYTHON ?= python3
# Three even on two cores, since many tests wait for a server or a timer.
WORKERS ?= 3
BIN := .venv/bin
READY := .venv/.ready
READY_TO_TEST := .venv/.ready-to-test
# The requirements files are complete, so pip has nothing to resolve.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --no-compile
# On every core, unlike pip, and without the largest package, which only a Chroma cluster imports.
PRECOMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/(kubernetes|tests)/'

.PHONY: demo serve doctor test test-servers lint benchmark setup pins

demo serve doctor: $(READY)
	@$(BIN)/dejahunt $@

test: $(READY_TO_TEST)
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile

test-servers: $(READY_TO_TEST)
	.ci/with-servers $(BIN)/pytest --servers

lint: $(READY_TO_TEST)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(READY_TO_TEST)
	for name in retrieval conversations seen sigma_conversion query_checking hunting alerts triage speech marking speed feeds faults; do \
		$(BIN)/python -m benchmarks.$$name || exit; \
	done

setup: $(READY_TO_TEST)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "dejahunt needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12"; exit 1; }
	@echo "Installing into .venv; this takes a few minutes, once."
	$(PYTHON) -m venv .venv
	$(INSTALL) -r requirements.txt
	$(INSTALL) --editable .
	@$(PRECOMPILE) .venv/lib dejahunt || true
	@touch $@

$(READY_TO_TEST): $(READY) requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	@$(PRECOMPILE) .venv/lib || true
	@touch $@

# Needs uv. Resolves for the oldest supported Python, on every platform.
# A buildpack host installs only requirements.txt, and needs PostgreSQL because its disk does not last.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
pins:
	$(COMPILE) --extra postgres --output-file requirements.txt
	$(COMPILE) --extra dev --constraint requirements.txt --output-file requirements-dev.txt
