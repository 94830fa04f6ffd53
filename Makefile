PYTHON ?= python3
VENV ?= .venv
# The version that the tests and figures were made with.
TORCH ?= torch==2.13.0
BIN := $(VENV)/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist worksteal

.PHONY: demo test test-all test-newest test-floors gpu-check lint docs

demo: $(VENV)/installed
	$(BIN)/iwrkd parse --model iwrkd-multi examples/sample.conllu

test: $(VENV)/installed
	$(PYTEST) -m "not slow"

test-all: $(VENV)/installed
	$(PYTEST) --durations 20

# The whole suite in a fresh environment with the newest versions that pyproject.toml admits.
test-newest:
	rm -rf build/newest
	$(MAKE) test-all VENV=build/newest TORCH=torch

# The same with the oldest. Their wheels are for Python 3.11 and 3.12.
test-floors:
	rm -rf build/floors && mkdir -p build
	grep -oE '"[[:alnum:]_-]+>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/' > build/floors.txt
	PIP_CONSTRAINT="$(CURDIR)/build/floors.txt" $(MAKE) test-all VENV=build/floors TORCH=torch

gpu-check: $(VENV)/installed
	$(BIN)/python tests/gpu_check.py

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site, in build/site. A broken link fails.
docs: $(VENV)/installed
	$(BIN)/mkdocs build --strict

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "$(TORCH)"
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
