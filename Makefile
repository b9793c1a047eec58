GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint bench

build:
	go build -o wasmudf ./cmd/wasmudf

# Needs only Go. Without a C compiler it leaves out wasmtime.
test:
	go test ./...

lint:
	$(GOLANGCI_LINT) run
	GOOS=wasip1 GOARCH=wasm $(GOLANGCI_LINT) run --tests=false ./guests/go/...

bench:
	go test ./bench -run '^$$' -bench . -timeout 30m
