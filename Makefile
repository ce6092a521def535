PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check

.PHONY: demo test lint init run build clean bench soak browser nginx

demo: .venv/installed ## Crawl a sample site on loopback, and show its feed
	@$(BIN)/python examples/demo.py

test: .venv/installed-dev browser nginx ## Run the tests
	@# The tests start hundreds of processes, which would each compile the package where Python keeps no bytecode.
	@$(BIN)/python -m compileall -q feedspiders
	$(BIN)/pytest -q -n 4

lint: .venv/installed-dev ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

init: .venv/installed browser ## Set up .venv and Chromium

run: init ## Start the service on http://127.0.0.1:8080
	$(BIN)/feedspiders serve

build: .venv/installed-dev ## Build the wheel into dist/
	rm -rf build
	$(BIN)/python -m build --wheel

clean: ## Remove build products; sites.json, state/ and the feeds stay
	rm -rf build dist demo *.egg-info .pytest_cache .mypy_cache .ruff_cache .import_linter_cache .hypothesis
	find feedspiders tests benchmarks examples -name __pycache__ -prune -exec rm -rf {} +

bench: .venv/installed-dev browser ## Measure speed and memory; ONLY=refresh picks one benchmark
	$(BIN)/python -m benchmarks $(ONLY)

soak: .venv/installed-dev browser ## Run the service under faults; takes SOAK_SECONDS and SOAK_SEED
	SOAK_SECONDS=$${SOAK_SECONDS:-600} $(BIN)/pytest -q -s tests/soak

browser: .venv/installed
	@scripts/ensure-browser $(BIN)

nginx:
	@scripts/ensure-nginx

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) install -r requirements.txt
	$(PIP) install --no-deps --editable .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(PIP) install -r requirements-dev.txt
	@touch $@
