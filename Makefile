PYTHON ?= python3
PROFILE ?= default
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint kit install models

# The demo keeps its own library, so that the sample stays out of yours.
demo: models
	VIDCLUE_LIBRARY=.cache/demo $(BIN)/vidclue --profile $(PROFILE) ask "Why was the launch delayed?" samples/tour.mp4

test: models
	$(BIN)/python -m pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

kit: models
	$(BIN)/python deploy/make_kit.py --profile $(PROFILE) dist

models: install
	$(BIN)/vidclue --profile $(PROFILE) models pull

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vidclue needs Python 3.11 or newer. Name one, as in: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing. The first time, llama.cpp takes some minutes to compile."
	$(BIN)/python -m pip install --editable '.[export,dev]'
	touch $@
