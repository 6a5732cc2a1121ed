PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
RUN := $(BIN)/fsbench run
# A study goes on when one of its datasets cannot be had (status 1), and its tables name what is missing.
MAY_MISS := || test $$? -eq 1

.PHONY: install demo test lint docs docs-refresh check-wheel check-lowest reproduce-paper reproduce-paper-full suites bench

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dask,dev,docs]'
	touch $(VENV)/.installed $@

demo: install
	$(RUN) configs/demo.yaml

# There is a test process per core, so further threads would only wait for each other.
test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build

# Runs the manual's examples, and rewrites their output, pictures and measured tables.
docs-refresh: $(VENV)/.installed-dev
	$(BIN)/python -m docs.tools.refresh --examples

check-wheel: install
	PYTHON=$(abspath $(BIN)/python) bash .ci/check-wheel

check-lowest:
	PYTHON=$(PYTHON) bash .ci/check-lowest

PAPER := jm-leak-free jm-all-rows jm-printed-sizes jm-alpha dss-madelon dss-madelon-leak-free
STAND_INS := dss-eeg dss-eeg-knn dss-eeg-svm dss-speech dss-speech-knn

reproduce-paper: install
	for study in $(PAPER); do $(RUN) configs/$$study.yaml --out results/paper/$$study $(MAY_MISS) || exit; done
	$(BIN)/python -m benchmarks.papers

# SETTINGS=paper runs the paper's own k values, repeats and iterations, which takes many hours.
# A study with no cut config is quick enough as the paper has it.
SETTINGS ?= cut
reproduce-paper-full: reproduce-paper
	for study in $(STAND_INS); do \
	  config=configs/stand-ins/$(SETTINGS)/$$study.yaml; \
	  test -f $$config || config=configs/stand-ins/paper/$$study.yaml; \
	  $(RUN) $$config --out results/paper/$$study-$(SETTINGS) $(MAY_MISS) || exit; \
	done
	$(BIN)/python -m benchmarks.papers

# Rebuilds the suites' stored results and boards. Finished tasks are kept in results/suites, so it resumes.
suites: install
	for suite in quick jm2022 modern wide; do $(BIN)/python -m fsbench.suites.build $$suite || exit; done

$(VENV)/.installed-peers: $(VENV)/.installed
	$(BIN)/pip install --quiet --requirement benchmarks/requirements.txt
	touch $@

bench: $(VENV)/.installed-peers
	$(BIN)/python -m benchmarks
