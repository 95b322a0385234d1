PYTHON ?= python3
VENV ?= .venv
# Add test-training for the tests that need PyTorch: make test EXTRAS=test,test-training
EXTRAS ?= test
PYTEST_ARGS ?= -n 2 --dist loadfile

BIN := $(abspath $(VENV))/bin
UNPACKED := build/unpacked

.PHONY: install test lint

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

install: $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS)]"

test: install
	$(BIN)/python -m pytest $(PYTEST_ARGS)

# mypy and import-linter do not follow the mapping of wrappers/ and baselines/, so they read the unpacked wheel.
lint: $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS),lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build dist
	$(BIN)/python -m build --quiet --wheel
	$(BIN)/python -m zipfile --extract dist/*.whl $(UNPACKED)
	cd $(UNPACKED) && $(BIN)/mypy --config-file ../../pyproject.toml -p agent_envs
	cd $(UNPACKED) && $(BIN)/lint-imports --no-cache ../../pyproject.toml
