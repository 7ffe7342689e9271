PYTHON ?= python3
NODE ?= node
VENV := .venv
EMULATE := .emulate
OIDC := .oidc
LARK := .lark
NPM_INSTALL := npm install --save-exact --ignore-scripts --no-audit --no-fund --loglevel error
# More than there are cores, since tests wait for servers. The slow ones wait most.
SPARE_WORKERS = 1
test-slow: SPARE_WORKERS = 2
WORKERS ?= $(shell expr `getconf _NPROCESSORS_ONLN` + $(SPARE_WORKERS))
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST = $(BIN)/pytest -n $(WORKERS) --maxprocesses 8 --dist worksteal
# pyproject.toml explains these marks. `test` and `test-slow` share the one expression, so that no test is left out.
DEMANDING := service or semantic or ocr or slow

.PHONY: catalogues demo demo-web chaos bench bench-engine test test-slow test-install test-emulate test-lark bytecode lint format install install-extras install-oidc install-lark clean

demo: install
	@$(BIN)/errand demo

demo-web: install
	@$(BIN)/errand demo --web

chaos: $(VENV)/.dev
	$(BIN)/python -m tests.benchmarks.chaos

bench: $(VENV)/.bench
	@$(BIN)/python -m tests.benchmarks.speed.server
	@$(BIN)/python -m tests.benchmarks.speed.engine

# To include Restate, set RESTATE_SERVER to its program, from the npm package @restatedev/restate-server.
bench-engine: $(VENV)/.bench
	@$(BIN)/python -m tests.benchmarks.speed.engine

# Needs no extras and no server programs.
test: lint
	$(PYTEST) -m 'not ($(DEMANDING)) and not install'

# The other tests. One whose server program is missing is skipped, or fails if CI is set.
test-slow: $(VENV)/.extras $(if $(shell command -v npm),install-oidc)
	$(PYTEST) -m '($(DEMANDING)) and not install'

# Builds a wheel and installs it, then the committed HEAD, into a new environment. It needs a package index.
test-install: $(VENV)/.dev
	$(BIN)/pytest -m install `grep -rl --include='*.py' mark.install tests`

# Runs the Slack adapter against Vercel's emulator. It needs npm, and Node.js 24 or newer.
test-emulate: $(VENV)/.dev $(EMULATE)/.installed
	@$(NODE) -e 'parseInt(process.versions.node) >= 24 || process.exit(1)' || { echo "This needs Node.js 24 or newer. Name one: make test-emulate NODE=/path/to/node"; exit 1; }
	NODE="$(NODE)" $(BIN)/pytest tests/adapters/against_emulate.py

# Runs Feishu's official SDK against our emulator. The SDK is large and pins `websockets`, so it lives apart.
test-lark: $(VENV)/.dev install-lark
	$(BIN)/pytest tests/adapters/against_lark.py

# In a new checkout, every worker would otherwise compile the same modules. The tests report any error.
bytecode: $(VENV)/.dev
	-$(BIN)/pytest --collect-only >/dev/null
	-$(BIN)/python -c 'import tests.support.warm'

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Adds the source's new messages to each catalogue. One that is gone stays as obsolete, since a waiting run may hold it.
catalogues: $(VENV)/.base
	$(BIN)/pybabel -q extract -F pyproject.toml --no-location --sort-output -o $(VENV)/errand.pot adapters bot config engine jobs ontology
	for file in engine/i18n/locale/*.po; do \
		$(BIN)/pybabel -q update -i $(VENV)/errand.pot -o $$file -l `basename $$file .po` -w 120 --no-fuzzy-matching --ignore-pot-creation-date || exit 1; \
	done

format: $(VENV)/.dev
	$(BIN)/ruff check --fix --select I
	$(BIN)/ruff format

install: $(VENV)/.base

install-extras: $(VENV)/.extras

# The OpenID Connect provider that the tests sign in with.
install-oidc: $(OIDC)/.installed

install-lark: $(LARK)/.installed

clean:
	rm -rf $(VENV) $(EMULATE) $(OIDC) $(LARK) .mypy_cache .pytest_cache .ruff_cache .import_linter_cache .hypothesis

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Errand needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	@touch $@ $(VENV)/.base

$(VENV)/.extras: $(VENV)/.dev
	$(INSTALL) --editable '.[dev,semantic,ocr]'
	@touch $@

$(VENV)/.bench: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[dev,bench]'
	@touch $@ $(VENV)/.base

# Later versions under this name are an unrelated package.
$(EMULATE)/.installed:
	$(NPM_INSTALL) --prefix $(EMULATE) emulate@0.12.2
	@touch $@

$(OIDC)/.installed:
	$(NPM_INSTALL) --prefix $(OIDC) oidc-provider@9.16.1
	@touch $@

# The first import compiles thousands of modules, which no test should wait for.
$(LARK)/.installed:
	$(PYTHON) -m venv $(LARK)
	$(LARK)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile lark-oapi==1.7.5
	$(LARK)/bin/python -I -c 'import lark_oapi'
	@touch $@
