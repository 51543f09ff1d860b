PYTHON ?= python3
BIN := .venv/bin
PINNED := .venv/pinned
VENDORED := static/vendor/socket.io.esm.min.js
TOOLS := node_modules/.package-lock.json

# Tests that start no server or browser and train nothing, each file in a few seconds.
QUICK := tests/game_server --ignore=tests/game_server/minirts/test_fidelity.py \
	tests/agent/language tests/agent/demonstrations tests/agent/gym \
	$(addprefix tests/agent/policy/test_,checkpoint.py distribution.py released.py) \
	$(addprefix tests/agent/cerlla/test_,algebra.py released.py) \
	$(addprefix tests/webapp/analysis/test_,hypotheses.py rehearsal_figures.py worked_examples.py) \
	$(addprefix tests/webapp/games/test_,tutorial.py waits.py) \
	$(addprefix tests/webapp/study/test_,analysis_plan.py design_file.py) \
	tests/webapp/cli tests/webapp/storage/test_database.py

.PHONY: install run check test test-deployment lint format texts lowest browser dist bench-battlefield
.NOTPARALLEL:

install: $(PINNED) $(BIN)/grounded $(VENDORED)

run: install
	$(BIN)/grounded serve $(ARGS)

check: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=worksteal --quiet $(QUICK) $(ARGS)

# Numba compiles first, so that the workers share the result instead of each compiling it.
test: lint browser
	$(BIN)/python -c "from game_server.minirts.game import warm_up; warm_up()"
	$(BIN)/python -c "from agent.policy.registry import load_executor; load_executor('red')"
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=worksteal $(ARGS)

# Needs PostgreSQL, Redis, nginx, R, Firefox and WebKitGTK: see .ci/run. The tests start their own
# servers, on loopback.
test-deployment: install
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/deployment $(ARGS)
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.deployment.services $(BIN)/pytest --numprocesses=2 \
		tests/webapp/storage tests/webapp/study $(ARGS)

lint: install $(TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/eslint static
	$(BIN)/lint-imports
	$(BIN)/mypy

format: install $(TOOLS)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	node_modules/.bin/biome check --write

texts: install
	$(BIN)/pybabel -q extract -F pyproject.toml --no-location -o .venv/texts.pot .
	for po in webapp/translations/*.po; do \
		$(BIN)/pybabel -q update -N --ignore-obsolete --ignore-pot-creation-date -w 100 \
			-i .venv/texts.pot -o $$po -l $$(basename $$po .po) || exit; done

# Fails if the lower bounds in pyproject.toml cannot be met together, and else lists those versions.
lowest: install
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra cluster --extra llm --resolution lowest-direct \
		--no-annotate --no-header

browser: install
	@if [ -n "$$CHROMIUM" ] || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends chromium fonts-liberation; \
	else $(BIN)/playwright install chromium; fi

dist: install
	$(BIN)/hatchling build

bench-battlefield: browser
	$(BIN)/pytest --quiet --capture=no tests/browser/battlefield/bench_frame.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

$(PINNED): requirements.txt | $(BIN)/pip
	$(BIN)/pip install --requirement requirements.txt
	@touch $@

$(BIN)/grounded: | $(PINNED)
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .

$(VENDORED): package-lock.json | $(PINNED)
	$(BIN)/hatchling build --hooks-only --target wheel
	@touch $@

$(TOOLS): package-lock.json
	npm ci
	@touch $@
