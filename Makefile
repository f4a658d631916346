PYTHON ?= python3
REPO ?= .
WORKERS ?= 2
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: install dev demo test lint

install: .venv/installed
dev: .venv/installed-dev

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable ".[dev]"
	touch $@ .venv/installed

# Ahead of the tests, so that none of them finds a model that another has half fetched.
.venv/downloaded: .venv/installed-dev
	$(BIN)/patchhound download
	touch $@

demo: install
	$(BIN)/patchhound demo --repo "$(REPO)"

test: .venv/downloaded
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
