SRC ?= corpus
PORT ?= 8080
PYTHON ?= python3
VENV ?= .venv

.PHONY: run test lint clean

# Index SRC and serve it.
run: $(VENV)/.installed
	$(VENV)/bin/xref serve "$(patsubst ~/%,$(HOME)/%,$(SRC))" --port "$(PORT)"

# With an OpenSearch node at hand, the search and navigation tests run against it too.
test: $(VENV)/.installed-dev
	$(VENV)/bin/python -m pytest -n auto --dist worksteal
ifdef XREF_TEST_OPENSEARCH
	$(VENV)/bin/python -m pytest -n auto --dist worksteal --store opensearch tests/query tests/navigate
endif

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
