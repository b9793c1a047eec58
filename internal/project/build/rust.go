package build

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// rustTargets are in order of preference. The second has no clock, random numbers or files.
var rustTargets = []string{"wasm32-wasip1", "wasm32-unknown-unknown"}

// rustc describes the toolchain that builds a crate.
type rustc struct {
	sysroot, target string
}

// findRustc asks in dir, where rustup may choose another toolchain.
func findRustc(ctx context.Context, dir string) (rustc, error) {
	remedy := "run `rustup target add " + rustTargets[0] + "`"
	if _, err := exec.LookPath("cargo"); err != nil {
		return rustc{}, errors.New("building a Rust guest needs cargo, which is not on PATH: install Rust from https://rustup.rs, then " + remedy)
	}
	for _, target := range rustTargets {
		text, err := output(command(ctx, dir, "rustc", "--print", "sysroot", "--print", "target-libdir", "--target", target))
		if err != nil {
			return rustc{}, err
		}
		sysroot, libraries, _ := strings.Cut(string(text), "\n")
		if _, err := os.Stat(strings.TrimSpace(libraries)); err == nil {
			return rustc{strings.TrimSpace(sysroot), target}, nil
		}
	}
	return rustc{}, errors.New("building a Rust guest needs Rust's WebAssembly target: " + remedy)
}

func rustToolchain(ctx context.Context) error {
	_, err := findRustc(ctx, "")
	return err
}

// rustGuest leaves caching to cargo.
func rustGuest(ctx context.Context, dir string) ([]byte, error) {
	// Starting clang takes as long as asking cargo, and every run of a folder does both.
	tools := make(chan cTools, 1)
	go func() { tools <- findCTools(ctx) }()
	compiler, err := findRustc(ctx, dir)
	if err != nil {
		return nil, err
	}
	project, err := readWorkspace(ctx, dir)
	if err != nil {
		return nil, err
	}
	theirs, err := userRustflags(ctx, dir, compiler.target, project.Output)
	if err != nil {
		return nil, err
	}
	aliases := project.aliases(compiler.sysroot)
	// The user's come last, and so prevail.
	flags := slices.Concat([]string{"-Ctarget-feature=+simd128"}, aliases.flags("--remap-path-prefix"), theirs)
	c := <-tools

	cmd := command(ctx, dir, "cargo", "build", "--quiet", "--release", "--lib", "--target", compiler.target, "--message-format=json-render-diagnostics")
	cmd.Env = slices.Concat(os.Environ(), c.environment(aliases), []string{"CARGO_ENCODED_RUSTFLAGS=" + strings.Join(flags, rustflagSeparator)})
	messages, err := output(cmd)
	if err != nil {
		err = c.explain(err)
		if compiler.target != rustTargets[0] && strings.Contains(err.Error(), compiler.target) {
			err = fmt.Errorf("%w\nmany crates do not build for %s: run `rustup target add %s`", err, compiler.target, rustTargets[0])
		}
		return nil, err
	}
	return readRustModule(dir, messages)
}

// cargoMessage is a line of cargo's JSON output.
type cargoMessage struct {
	Filenames []string
	Env       [][2]string
}

// lastMessage gives the last that has the reason, or else an empty one.
func lastMessage(messages []byte, reason string) (last cargoMessage) {
	for line := range bytes.Lines(messages) {
		var message struct {
			cargoMessage
			Reason string
		}
		if json.Unmarshal(line, &message) == nil && message.Reason == reason {
			last = message.cargoMessage
		}
	}
	return last
}

func readRustModule(dir string, messages []byte) ([]byte, error) {
	// The crate itself is the last artifact.
	files := lastMessage(messages, "compiler-artifact").Filenames
	module := slices.IndexFunc(files, func(name string) bool { return filepath.Ext(name) == ".wasm" })
	if module < 0 {
		return nil, fmt.Errorf("%s: the crate makes no module: add these lines\n\t[lib]\n\tcrate-type = [\"cdylib\"]", filepath.Join(dir, "Cargo.toml"))
	}
	wasm, err := os.ReadFile(files[module])
	// Each function's entry in the manifest has this key, and the linker drops it if there is none.
	if err == nil && !bytes.Contains(wasm, []byte("eval_type")) {
		return nil, fmt.Errorf("the crate in %s exports no function: put the line #[wasmudf::export] right above one", dir)
	}
	return wasm, err
}
