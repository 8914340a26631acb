# Each target sets up what it needs in .venv. For torch's CUDA build: make demo TORCH=cuda
PYTHON ?= python3
TORCH ?= cpu
TORCH_VERSION := 2.13.0
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet
READY := .venv/ready-$(TORCH)

.PHONY: demo test lint install

demo: $(READY)
	$(BIN)/nestling demo

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

install: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(if $(wildcard .venv/ready-*),$(if $(wildcard $@),,$(BIN)/python -m pip uninstall --quiet --yes torch))
ifeq ($(TORCH)-$(shell uname),cpu-Linux)
	@# On Linux, plain torch brings gigabytes of CUDA. Take the CPU build from pip's own sources, or from PyTorch's.
	$(INSTALL) torch==$(TORCH_VERSION)+cpu 2>/dev/null || \
	$(INSTALL) torch==$(TORCH_VERSION)+cpu --extra-index-url https://download.pytorch.org/whl/cpu
else
	$(INSTALL) torch==$(TORCH_VERSION)
endif
	$(INSTALL) --editable ".[train,serve,ray,dev]"
	rm -f .venv/ready-*
	touch $@
