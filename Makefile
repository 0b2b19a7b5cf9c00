PYTHON ?= python3
BIN := .venv/bin
PACKAGES := agents benchmarks cli envs training web

.PHONY: setup test lint types demo

setup: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

test: setup
	$(BIN)/pytest --numprocesses auto --dist loadfile

demo: setup
	$(BIN)/python -m meadowgym.training.demo

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow setuptools' package-dir map, so it reads a folder of links.
types: setup
	mkdir -p build/types/meadowgym
	for path in $(PACKAGES) meadowgym/*.py; do ln -sfn ../../../$$path build/types/meadowgym/$${path##*/}; done
	cd build/types && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache
