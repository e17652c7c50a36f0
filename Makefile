PYTHON ?= python3
REPO ?= .
SOAK ?= 5000
KILLS ?= 2000
# A pinned torch keeps the size of `make test-all` predictable.
TORCH ?= torch==2.13.0

BIN := .venv/bin
FULL := .venv-full/bin

.PHONY: test pytest test-all lint demo bench reference

test: .venv/ready
	@$(MAKE) --no-print-directory --keep-going -j2 lint pytest

# A file stays with one worker, so that its costly fixtures are built once.
pytest: .venv/ready
	$(BIN)/pytest -q -n auto --dist loadfile -m "not full and not slow"

test-all: .venv-full/ready
	sh scripts/install-test-tools.sh .tools
	$(FULL)/pytest -q -n auto -m full
	$(FULL)/pytest -q -n auto --dist loadfile -m "slow and not full"
	$(FULL)/pytest -q -n auto -m "hypothesis and not full" --hypothesis-profile thorough
	PATH="$(CURDIR)/.tools/git/bin:$$PATH" $(FULL)/pytest -q -n auto -m "not full" \
		tests/adoption tests/doctor tests/folders tests/hooks tests/setup tests/sync tests/worktrees

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

demo: .venv/ready
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh scripts/demo.sh "$(REPO)"

# Timed from a real install: an editable one starts more slowly.
bench:
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -q .
	.venv-bench/bin/pip install -q --no-deps --force-reinstall .
	.venv-bench/bin/python -m benchmarks $(if $(RETRIEVAL),--retrieval "$(RETRIEVAL)") $(BENCH)
	.venv-bench/bin/python -m benchmarks.overlaps
	$(if $(HELD_OUT),.venv-bench/bin/python -m benchmarks.held_out "$(HELD_OUT)")
	.venv-bench/bin/python -m benchmarks.sharing
	.venv-bench/bin/python -m benchmarks.parallel
	.venv-bench/bin/python -m benchmarks.soak --size $(SOAK)
	.venv-bench/bin/python -m benchmarks.kills --size $(KILLS)
	$(if $(SOURCES),.venv-bench/bin/python -m benchmarks.credentials $(SOURCES))
	$(if $(STALENESS),.venv-bench/bin/python -m benchmarks.staleness "$(STALENESS)")
	$(if $(RECALL),.venv-bench/bin/python -m benchmarks.recall "$(RECALL)")
	$(if $(DECISIONS),.venv-bench/bin/python -m benchmarks.decisions "$(DECISIONS)" "$(DECISIONS_LABELS)")
	$(if $(DECISIONS),.venv-bench/bin/python -m benchmarks.decisions "$(DECISIONS)" "$(DECISIONS_LABELS)" --talk)
	$(if $(REPLAY),.venv-bench/bin/python -m benchmarks.replay "$(REPLAY)" "$(REPLAY_LABELS)")

reference: .venv/ready
	$(BIN)/python scripts/generate_reference.py

.venv/ready: pyproject.toml man/git-mem.1
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

.venv-full/ready: pyproject.toml
	$(PYTHON) -m venv .venv-full
	$(FULL)/pip install -q '$(TORCH)'
	$(FULL)/pip install -q -e '.[dev,models,full-tests]'
	touch $@
