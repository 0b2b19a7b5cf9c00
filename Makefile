PYTHON ?= python3
BIN := .venv/bin
LOWEST := build/lowest
LOWEST_TESTS ?= tests/envs/adapters tests/envs/compiler tests/envs/engine tests/training tests/web/test_api.py
# Some of every layer. It leaves out the browser, the GPU, the manual's programs and the longest tests.
QUICK_TESTS := tests/envs tests/agents tests/cli tests/test_architecture.py tests/test_api_reference.py \
	tests/benchmarks/comparison tests/benchmarks/statistics tests/benchmarks/tournament/test_tournaments.py \
	tests/training/neural tests/training/run tests/training/selfplay tests/web/test_api.py \
	--deselect tests/envs/test_conformance.py::test_every_position_survives_being_written_and_read
TORCH := $(shell grep -oE 'torch==[0-9.]+' pyproject.toml)
PACKAGES := agents benchmarks cli envs training web

# Most of pip's time would go on compiling modules that we never import. Python keeps those that we do.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup test test-quick test-tutorials test-gpu test-lowest integrations lint types docs demo

setup: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]"
	touch $@ .venv/docs

test: setup
	$(BIN)/pytest --numprocesses auto --dist loadfile

test-quick: setup
	$(BIN)/pytest --numprocesses auto --dist loadfile $(QUICK_TESTS)

test-tutorials: setup
	$(BIN)/python tests/follow_tutorials.py

# Without the variable, these tests use a stand-in where there is no GPU.
test-gpu: setup
	MEADOWGYM_REQUIRE_GPU=1 $(BIN)/pytest tests/gpu

# An environment of its own, in which each "name>=version" of pyproject.toml is that very version.
$(LOWEST)/installed: pyproject.toml Makefile
	$(PYTHON) -m venv $(LOWEST)
	sed -nE 's/\[[a-z,]+\]>=/>=/g; /^bench/!s/>=/==/gp' $< | grep -oE '[a-z][a-z0-9_-]*==[0-9][0-9.]*' >$(LOWEST)/pins.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/pins.txt --editable ".[train,web,ray,openspiel]" httpx hypothesis moviepy pytest
	touch $@

test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/pytest $(LOWEST_TESTS)

# Each example has an environment of its own, as their libraries pin different versions.
NEEDS_rllib_selfplay := "ray[rllib]"
NEEDS_torchrl_ppo := torchrl
NEEDS_minari_cloning := "minari[create,hdf5]" pillow
NEEDS_openenv_game := "openenv>=0.10"
NEEDS_trl_grpo := "trl>=1.21"
build/integrations/openenv_game/installed: TORCH :=

.PRECIOUS: build/integrations/%/installed
build/integrations/%/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --editable . $(TORCH) $(NEEDS_$*)
	touch $@

integration-%: build/integrations/%/installed
	MINARI_DATASETS_PATH=$(CURDIR)/$(<D)/datasets $(<D)/bin/python examples/integrations/$*.py

integrations: integration-rllib_selfplay integration-torchrl_ppo integration-minari_cloning \
	integration-openenv_game integration-trl_grpo

# Only what training and playing need. `make setup` adds the development tools to it.
.venv/demo: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[train,web]" $(TORCH)
	touch $@

demo: .venv/demo
	$(BIN)/python -m meadowgym.training.demo

# Only what the site needs, so that a reader can build it without torch.
.venv/docs: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable ".[docs]"
	touch $@

# From scratch, because Sphinx checks the links only of the pages that it builds.
docs: .venv/docs
	rm -rf build/site build/doctrees
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs --doctree-dir build/doctrees . build/site
	@echo "Open build/site/index.html"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow setuptools' package-dir map, so it reads a folder of links.
types: setup
	mkdir -p build/types/meadowgym
	for path in $(PACKAGES) meadowgym/*.py; do ln -sfn ../../../$$path build/types/meadowgym/$${path##*/}; done
	cd build/types && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache
