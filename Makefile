SRC ?= corpus
PORT ?= 8080
PYTHON ?= python3
VENV ?= .venv
PYTEST = $(VENV)/bin/python -m pytest -n auto --dist worksteal

# These start many processes, or ask every route many times over.
SLOW_TESTS = tests/safety/test_no_leak.py tests/indexer/test_cluster.py tests/indexer/test_crashes.py

.PHONY: run test test-slow test-opensearch lint clean

# Index SRC and serve it.
run: $(VENV)/.installed
	$(VENV)/bin/xref serve "$(patsubst ~/%,$(HOME)/%,$(SRC))" --port "$(PORT)"

test: $(VENV)/.installed-dev
	$(PYTEST) -m 'not opensearch' $(addprefix --ignore ,$(SLOW_TESTS))

test-slow: $(VENV)/.installed-dev
	$(PYTEST) -m 'not opensearch' $(SLOW_TESTS)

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
