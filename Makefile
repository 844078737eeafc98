# Every target builds .venv first if it needs to. To choose the interpreter: make install PYTHON=python3.12
PYTHON ?= python3.11 python3 python3.12 python3.13 python3.14 python
BIN := .venv/bin
INSTALLED := .venv/.installed
UNFINISHED := .venv/.unfinished
INTEGRATIONS := .venv/integrations
VERIFIERS := .venv/verifiers
INSPECT := .venv/inspect
LOWEST := .venv/lowest
PIP_INSTALL := -m pip install -qq --disable-pip-version-check

# $(call new_venv,FOLDER): an empty virtual environment, from the first of PYTHON that is new enough.
define new_venv
for python in $(PYTHON) ""; do \
	"$$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break; \
done; \
[ -n "$$python" ] || { \
	echo "Clean Arena needs Python 3.11 or later (tried: $(PYTHON)). Install it, or set PYTHON=/path/to/python." >&2; \
	exit 1; }; \
"$$python" -c 'import ensurepip, venv' 2>/dev/null || { \
	echo "$$python cannot make virtual environments. On Debian or Ubuntu: apt install python3-venv" >&2; \
	exit 1; }; \
"$$python" -m venv --clear $(1)
endef

.PHONY: install demo test test-slow test-inspect test-lowest test-integrations chaos chaos-long bench lint protocol constraints

install: $(INSTALLED)

demo: $(INSTALLED)
	@$(BIN)/arena demo

test: $(INSTALLED)
	$(BIN)/pytest -n 2 -m "not slow"

test-slow: $(INSTALLED)
	$(BIN)/pytest -n 2 -m slow

# Inspect AI's dependencies conflict with constraints.txt, so it gets an environment and pins of its own.
test-inspect: $(INSPECT)/.installed
	$(INSPECT)/bin/pytest tests/inspect_tasks

# These need torch and download a small model, so they get an environment of their own. So does verifiers, whose
# version of mcp holds openenv back.
test-integrations: $(INTEGRATIONS)/.installed $(VERIFIERS)/.installed
	@.ci/install nginx=nginx-light
	$(INTEGRATIONS)/bin/pytest tests/integrations --timeout 1200 --ignore tests/integrations/test_verifiers.py
	$(VERIFIERS)/bin/pytest tests/integrations/test_verifiers.py

# The tests with every dependency at the lowest version that pyproject.toml allows.
test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/pytest -n 2 $(ARGS)

chaos: $(INSTALLED)
	$(BIN)/python -m chaos $(ARGS)

chaos-long: $(INSTALLED)
	$(BIN)/python -m chaos --faults 1000 --rounds 8 --time-limit 3600 $(ARGS)

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict arena benchmarks chaos
	$(BIN)/lint-imports

protocol: $(INSTALLED)
	$(BIN)/python -m arena.wire.schemas protocol/schemas

# Pins the newest versions that pyproject.toml allows. It resolves them afresh, so nothing stray in .venv gets in.
constraints:
	@set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(call new_venv,"$$scratch/venv"); \
	echo "Resolving the newest versions into constraints.txt." >&2; \
	"$$scratch/venv/bin/python" $(PIP_INSTALL) -e '.[dev]'; \
	{ echo '# The versions that the tests ran against. Written by `make constraints`.'; \
	  "$$scratch/venv/bin/python" -m pip list --disable-pip-version-check --format freeze \
		--exclude clean-arena --exclude pip --exclude setuptools; } > "$$scratch/pins"; \
	cp "$$scratch/pins" constraints.txt

# pip takes a half-written package for an installed one, so an install that did not finish starts from nothing.
$(INSTALLED): pyproject.toml constraints.txt
	@if [ -e $(UNFINISHED) ] || ! $(BIN)/python -m pip --version >/dev/null 2>&1; then $(call new_venv,.venv); fi
	@echo "Installing Clean Arena and its test tools into .venv; the first time takes a few minutes." >&2
	@rm -f $@ && touch $(UNFINISHED)
	@$(BIN)/python $(PIP_INSTALL) -c constraints.txt -e '.[dev]'
	@$(BIN)/python -m compileall -q arena
	@rm $(UNFINISHED) && touch $@

$(INTEGRATIONS)/.installed: pyproject.toml | $(INSTALLED)
	@$(call new_venv,$(INTEGRATIONS))
	@echo "Installing torch and the trainers into $(INTEGRATIONS); this takes several minutes." >&2
	@$(INTEGRATIONS)/bin/python $(PIP_INSTALL) -e '.[dev,integrations]'
	@touch $@

$(VERIFIERS)/.installed: pyproject.toml | $(INSTALLED)
	@$(call new_venv,$(VERIFIERS))
	@$(BIN)/uv pip install -q -p $(VERIFIERS) -e . 'verifiers[openenv]==0.4.0' uv pytest pytest-asyncio pytest-timeout
	@touch $@

$(INSPECT)/.installed: pyproject.toml tests/inspect_tasks/constraints.txt | $(INSTALLED)
	@$(call new_venv,$(INSPECT))
	@$(INSPECT)/bin/python $(PIP_INSTALL) -c tests/inspect_tasks/constraints.txt -e '.[inspect]' \
		pytest pytest-asyncio pytest-timeout
	@touch $@

$(LOWEST)/.installed: pyproject.toml | $(INSTALLED)
	@$(call new_venv,$(LOWEST))
	@$(BIN)/uv pip compile -q -p $(LOWEST) --resolution lowest-direct --extra llm --extra gym --extra openenv \
		pyproject.toml -o $(LOWEST)/pins
	@$(BIN)/uv pip install -q -p $(LOWEST) -c $(LOWEST)/pins -e '.[dev]'
	@touch $@
