PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: verify test lint

verify: $(INSTALLED)
	$(BIN)/boundcheck verify

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/pyright

$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dev,dask]"
	touch $@
