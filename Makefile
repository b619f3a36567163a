PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test lint venv

run: .venv/run.stamp
	@$(BIN)/miniworld $(ARGS)

# A model takes every core and crawls if it must share them, so those tests go one at a time.
test: .venv/test.stamp
	$(BIN)/python -m pytest -m "not real_model" -n auto --maxprocesses 4 --dist worksteal
	$(BIN)/python -m pytest -m real_model

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

venv: .venv/pyvenv.cfg

.venv/pyvenv.cfg:
	@$(PYTHON) -c "import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		'Miniworld needs Python 3.11 or newer. Name one, as in: make run PYTHON=python3.12')"
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/run.stamp: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "Installing into .venv. This takes a few minutes, once."
	$(BIN)/python -m pip install -c constraints.txt -e .
	@touch $@

.venv/test.stamp: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	@touch $@ .venv/run.stamp
