# `make run` and `make test` do all their own set-up. ARGS goes to the command, as in
#   make run ARGS="--games games.pgn"        make test ARGS="-k sandbox"
PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(shell grep -rl --include='*.py' -e '^@compiled' -e '^from numba' chessinterp)

.PHONY: run test lint docs install

run: install
	$(BIN)/chessinterp run $(ARGS)

test: install
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# The pages that are written from the code. A test fails while one is out of date.
docs: install
	$(BIN)/python -m chessinterp.concepts.manual
	$(BIN)/python -m chessinterp.store.dictionary
	$(BIN)/python -m chessinterp.settings.reference > docs/settings.md

install: .venv/installed .venv/numba-cache-cleared

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	scripts/fetch-stockfish.sh $(BIN)
	touch $@

# numba notices a change to a function's own file, but not to the functions that it calls.
.venv/numba-cache-cleared: $(COMPILED) | .venv/installed
	find chessinterp -name '*.nb[ic]' -delete
	touch $@
