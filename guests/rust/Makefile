# Needs cargo with rustfmt, clippy and the target wasm32-wasip1, Go, and a crate registry.

# In release mode, to share procedural macros with the builds of guests.
WASM = --release --target wasm32-wasip1
GUESTS = ../conformance/rust $(wildcard ../../examples/rust-*)
LIBRARIES = ../libraries/rust
DENY = -- -D warnings

# One folder for every crate, so that each dependency is built once.
export CARGO_TARGET_DIR ?= $(CURDIR)/target

.PHONY: check format lint test

check: format lint test

format:
	cargo fmt --all --check
	set -e; for guest in $(GUESTS) $(LIBRARIES); do cargo fmt --check --manifest-path $$guest/Cargo.toml; done

# The crate shapes turns the feature arrow on, and includes the project template.
lint:
	cargo clippy --quiet --all-targets --package wasmudf $(DENY)
	cargo clippy --quiet $(WASM) --package wasmudf $(DENY)
	cargo clippy --quiet --all-targets --workspace $(DENY)
	cargo clippy --quiet $(WASM) --package wasmudf --package shapes $(DENY)
	set -e; for guest in $(GUESTS); do \
		cargo clippy --quiet --all-targets --manifest-path $$guest/Cargo.toml $(DENY); \
		cargo clippy --quiet $(WASM) --manifest-path $$guest/Cargo.toml $(DENY); \
	done

test:
	cargo test --quiet --workspace
	set -e; for guest in $(GUESTS); do cargo test --quiet --manifest-path $$guest/Cargo.toml; done
	go run ../../cmd/wasmudf test --thorough shapes
