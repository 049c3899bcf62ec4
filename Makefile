SRC ?= corpus
PORT ?= 8080
PYTHON ?= python3
VENV ?= .venv
PYTEST = $(VENV)/bin/python -m pytest -n auto --dist worksteal

.PHONY: run test test-opensearch lint clean

# Index SRC and serve it.
run: $(VENV)/.installed
	$(VENV)/bin/xref serve "$(patsubst ~/%,$(HOME)/%,$(SRC))" --port "$(PORT)"

test: $(VENV)/.installed-dev
	$(PYTEST) -m 'not opensearch'

# Needs the URL of a node in XREF_TEST_OPENSEARCH. The search and navigation tests run against it too.
test-opensearch: $(VENV)/.installed-dev
	$(PYTEST) -m opensearch
	$(PYTEST) --store opensearch tests/query tests/navigate \
		--ignore tests/navigate/test_hard.py

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

clean:
	rm -rf .venv build dist corpus/.xref

$(VENV)/bin/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "xref needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.installed
