GOLANGCI_LINT ?= golangci-lint
PYTHON ?= python3
FUZZTIME ?= 10m
MINUTES ?= 20
SPARK ?= 4.3.0
VENV = python/.venvs/spark-$(SPARK)
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
comma = ,
RUST_API = WASMUDF_RUST_TARGET=$(CURDIR)/guests/rust/target go test -count=1 ./internal/dev/api -run Rust

.PHONY: api build dist duckdb header interpreter test test-long test-race test-rust test-libraries test-flight python-env test-python test-differential test-release fuzz lint bench bench-duckdb bench-spark

# These flags leave out two fifths: symbols, unused parts of wasmtime, and gRPC's debugging pages, whose templates make the
# linker keep every method.
build:
	go build -tags grpcnotrace -ldflags='-s -w $(if $(filter linux,$(shell go env GOOS)),-extldflags=-Wl$(comma)--gc-sections)' -o wasmudf ./cmd/wasmudf

# The DuckDB extension, and beside it the command, in which it compiles. Needs a C compiler.
duckdb: build
	go run ./internal/dev/extension -o wasmudf.duckdb_extension

# The archives of a release. TARGETS, such as linux/amd64, chooses among the six.
dist: interpreter
	rm -rf dist
	go run ./internal/dev/release -version '$(VERSION)' -o dist $(TARGETS)

# Joins guests/c/parts into the one header that C guests include.
header:
	go test -count=1 ./guests/c -run HeaderIsItsPartsJoined -update

# Builds CPython and NumPy for Python guests into the cache. Needs Debian, and names the tools that it lacks.
interpreter:
	@go run ./internal/dev/interpreter

# Needs only Go. It ends by saying what it had no tools for.
test:
	go test ./...
	@go run ./internal/dev/testkit/missing

# Also the tests that take gigabytes or minutes.
test-long:
	WASMUDF_LONG=1 go test -p 1 -timeout 60m ./...

# The sandbox and what feeds it, under the race detector. Of the handlers' tests, which take
# many minutes there, only those about concurrency run.
test-race:
	go test -race ./runtime/... ./internal/dev/hostile ./internal/sandbox/cache ./internal/state/storage/... ./internal/format/ahead
	go test -race ./internal/exec/regroup ./internal/format/parquet ./internal/format/text -run 'GroupWith|GroupReleases|AnySizeAndSkew/all_distinct|AnyPages|Blocks'
	go test -race ./handlers -run 'Bound|EndsATally|CombinesLarge|Embedders|TwoSteps|CloseAndCancel|DoNotWait|EarlyStop|Cogroup|ReaderFaults'

# The Rust SDK's own lints and tests, and the Rust examples, which download crates.
test-rust:
	$(MAKE) -C guests/rust check
	$(RUST_API)
	set -e; for example in examples/rust-*; do go run ./cmd/wasmudf test --thorough $$example; done

# Guests that use published Go modules and crates, which it downloads.
test-libraries:
	set -e; for guest in guests/libraries/*/; do go run ./cmd/wasmudf test $$guest; done

# Needs pyarrow and pytest.
test-flight:
	$(PYTHON) -m pytest -q examples/multitenant

python-env: $(VENV)/ready

$(VENV)/ready:
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet 'pyspark[connect]==$(SPARK)' polars duckdb pytest mypy hatchling
	touch $@

# The Python package, on the PySpark release in SPARK. Needs Java 17. PYTEST takes pytest's arguments.
test-python: $(VENV)/ready
	$(VENV)/bin/pip install --quiet --editable python
	cd python && ../$(VENV)/bin/mypy && ../$(VENV)/bin/pytest -q $(PYTEST)

# Random jobs against DuckDB and a model, for MINUTES, from a random seed or SEED. Needs every guest language's tools.
test-differential: $(VENV)/ready
	$(VENV)/bin/pip install --quiet --editable python
	cd python/tests && ../../$(VENV)/bin/python -m differential --minutes $(MINUTES) $(if $(SEED),--seed $(SEED))

# This machine's archive, the module as others fetch it, and the README's commands. Needs Linux and git.
test-release:
	$(MAKE) dist VERSION='$(VERSION)' TARGETS=$$(go env GOHOSTOS)/$$(go env GOHOSTARCH)
	WASMUDF_RELEASE='$(VERSION)' go test -count=1 -timeout 20m -v ./internal/dev/release

# Adds new names and flags to the records in api/. Needs what test-rust and test-python do.
api: export WASMUDF_RECORD = 1
api:
	go test -count=1 ./internal/dev/api ./cmd/wasmudf -run 'ABI$$|Go$$|C$$|AsRecorded'
	$(RUST_API)
	$(MAKE) test-python PYTEST=tests/test_api.py

fuzz:
	set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ target; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 0s; \
	done

lint:
	$(GOLANGCI_LINT) run
	GOOS=wasip1 GOARCH=wasm $(GOLANGCI_LINT) run --tests=false ./guests/go/glue/... ./guests/go/udf/...
	set -e; for module in examples/*/go.mod guests/libraries/*/go.mod; do (cd $$(dirname $$module) && $(GOLANGCI_LINT) run); done

# Needs cargo, and the packages in bench/requirements.txt. It takes about half an hour.
bench:
	$(PYTHON) bench/run.py
	$(PYTHON) bench/report.py --charts docs/charts > bench/out/tables.md
	go test ./bench -run '^$$' -bench 'GCD|ValueState|Stop|Collector|Noisy|Tenants|Python(Process|Instance)' -benchtime 5x
	go test ./bench -run '^$$' -bench 'OneHuge|Merge|SideFile|Unsorted|ManyFiles|TenMillion|Cycles' -benchtime 1x -timeout 30m

bench-duckdb: $(VENV)/ready
	$(VENV)/bin/pip install --quiet --editable python
	$(VENV)/bin/python bench/sql.py

bench-spark: $(VENV)/ready
	$(VENV)/bin/pip install --quiet --editable python
	$(VENV)/bin/python bench/spark.py
