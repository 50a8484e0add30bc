PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest

# pip is told not to compile every library, so Python must keep the bytecode of what it does import.
unexport PYTHONDONTWRITEBYTECODE
# A notebook cannot keep bytecode, so the libraries that only notebooks import are compiled here.
FOR_NOTEBOOKS := $(addprefix .venv/lib/*/site-packages/,networkx scipy seaborn statsmodels sympy tqdm)

.PHONY: demo test quick lint oldest

demo: .venv/installed
	$(BIN)/doublesix demo

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal

quick: .venv/installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal --quick

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The lowest Python and libraries that pyproject.toml allows, with the newest test tools. Run it when imports change.
oldest: .venv/installed
	$(BIN)/pip install -q uv
	$(BIN)/uv venv -q --clear --seed --python 3.11 $(OLDEST)
	$(BIN)/uv pip install -q --python $(OLDEST) -e ".[dev]"
	$(BIN)/uv pip install -q --python $(OLDEST) --upgrade --resolution lowest-direct -e .
	$(OLDEST)/bin/pytest -q -n auto --quick
	$(OLDEST)/bin/pytest -q -n auto tests/journeys tests/lms

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-compile -e .
	$(BIN)/python -m compileall -q -j 0 -x /tests/ $(FOR_NOTEBOOKS)
	touch $@

.venv/installed-dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-compile -e ".[dev]"
	$(BIN)/python -m compileall -q -j 0 -x /tests/ $(FOR_NOTEBOOKS)
	touch $@ .venv/installed
