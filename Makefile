GOLANGCI_LINT ?= golangci-lint

.PHONY: build test test-long lint bench

build:
	go build -o wasmudf ./cmd/wasmudf

# Needs only Go. Without a C compiler it leaves out wasmtime.
test:
	go test ./...

# Also the tests that take gigabytes or minutes.
test-long:
	WASMUDF_LONG=1 go test -p 1 -timeout 60m ./...

lint:
	$(GOLANGCI_LINT) run
	GOOS=wasip1 GOARCH=wasm $(GOLANGCI_LINT) run --tests=false ./guests/go/...

bench:
	go test ./bench -run '^$$' -bench . -timeout 30m
