PYTHON ?= python3
BIN := .venv/bin
AGENT := $(BIN)/bitgn-agent
INSTALL := $(BIN)/pip install -q --disable-pip-version-check --no-deps
LOCK := uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

.PHONY: run task sync test lint runs-html bench hermes llama-smoke lock generate

run: .venv/installed  # the live platform if BITGN_API_KEY is set, else the arena
	@$(AGENT) run-benchmark --arena-if-no-key $(ARGS)

task: .venv/installed  # make task TASKS="t01 t04"
	@$(AGENT) run-task --arena-if-no-key $(addprefix --task-id ,$(TASKS)) $(ARGS)

sync: .venv/installed-dev

test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

runs-html: .venv/installed
	@$(AGENT) report $(ARGS)

bench: .venv/installed
	@$(BIN)/python scripts/bench.py $(ARGS)

hermes: .venv-hermes/installed

llama-smoke: .venv/installed
	bash scripts/llama_smoke.sh

lock:  # needs uv
	$(LOCK) -o requirements.txt
	$(LOCK) --extra dev -c requirements.txt -o requirements-dev.txt

generate: .venv/installed  # the clients in protocol/gen, from proto/
	$(BIN)/pip install -q -c requirements.txt -e '.[generate]'
	PATH="$(abspath $(BIN)):$$PATH" buf generate

.venv/installed: requirements.txt pyproject.toml
	@echo "Setting up .venv"
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(INSTALL) -r requirements.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	@$(INSTALL) -r requirements-dev.txt
	@touch $@

# Hermes pins older releases of openai and mcp, so it cannot share the agent's environment.
.venv-hermes/installed:
	$(PYTHON) -m venv .venv-hermes
	.venv-hermes/bin/pip install -q --disable-pip-version-check 'hermes-agent[mcp]==0.19.0'
	@touch $@
