PYTHON ?= python3
BIN := .venv/bin

# pip is told not to compile every library, so Python must keep the bytecode of what it does import.
unexport PYTHONDONTWRITEBYTECODE
# A notebook cannot keep bytecode, so the libraries that only notebooks import are compiled here.
FOR_NOTEBOOKS := $(addprefix .venv/lib/*/site-packages/,networkx scipy seaborn statsmodels sympy tqdm)

.PHONY: demo test quick lint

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
