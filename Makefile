# Every target does its own set-up, in $(VENV). Only Python 3.11 or newer and make are needed.
PYTHON ?= python3
VENV ?= .venv
HISTORY ?= examples/history.jsonl
PORT ?= 8765
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-all bench lint fake-github requirements examples

demo: $(VENV)/.product
	@$(BIN)/python examples/demo.py $(REPO)

test: $(VENV)/.dev
	$(BIN)/python -m pytest -m "not slow"

# Tests of programs that are missing are skipped. .ci/run installs them all.
test-all: $(VENV)/.encoders
	$(BIN)/python -m pytest -rs

CORPUS ?= ../shared/corpora/rust.jsonl.gz
bench: $(VENV)/.encoders
	$(BIN)/python -m benchmarks.speed "$(CORPUS)"

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

fake-github: $(VENV)/.dev
	@$(BIN)/python -m tests.fake_github "$(HISTORY)" --port "$(PORT)"

requirements: $(VENV)/.dev
	$(BIN)/python requirements/update.py

examples: $(VENV)/.product
	$(BIN)/python examples/make_history.py
	$(BIN)/python examples/make_workflows.py

$(VENV)/.product: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.product
	$(INSTALL) --editable ".[dev]"
	@touch $@

$(VENV)/.encoders: $(VENV)/.dev requirements/encoders.txt
	$(INSTALL) $$(grep -o '^torch==[0-9.]*' requirements/encoders.txt) --editable ".[encoders,compare]"
	@touch $@
