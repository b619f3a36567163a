PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

# These run alone, since they have failed beside another model's tests.
LLAMA_TESTS := tests/models/openai/test_real_llama_server.py
LOWEST := $(BIN:.venv/%=.venv-lowest/%)

.PHONY: run test test-lowest lint venv

run: .venv/run.stamp
	@$(BIN)/miniworld $(ARGS)

# A model's threads crawl if they must share cores, so each gets one, and only two models run at once.
test: export OMP_NUM_THREADS := 1
test: .venv/test.stamp
	$(BIN)/python -m pytest -m "not real_model" -n auto --maxprocesses 4 --dist worksteal
	$(BIN)/python -m pytest -m real_model -n 2 --dist loadfile --ignore $(LLAMA_TESTS)
	$(BIN)/python -m pytest $(LLAMA_TESTS)

# The tests again, with each dependency at its lower bound. On Linux the oldest torch is a CUDA build of 5 GB,
# which `KEEP=torch` leaves at its usual version. `TESTS=tests/tui` runs a part.
test-lowest:
	test -d .venv-lowest || $(PYTHON) -m venv .venv-lowest
	$(PYTHON) -m scripts.lower_bounds $(KEEP) > .venv-lowest/bounds.txt
	$(LOWEST)/python -m pip install -c .venv-lowest/bounds.txt -e ".[dev]"
	$(LOWEST)/python -m pytest -m "not real_model" -n auto --maxprocesses 4 --dist worksteal $(TESTS)
	$(LOWEST)/python -m pytest -m real_model $(TESTS) || [ $$? = 5 ]  # 5: that part has no such test.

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
