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
	"reflect"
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

// rustGuest leaves caching to cargo. It first tries the settings of the last build, which stand if cargo
// then has nothing to do, as it would have after a change to a crate's manifest.
func rustGuest(ctx context.Context, dir string) ([]byte, error) {
	compiler, err := findRustc(ctx, dir)
	if err != nil {
		return nil, err
	}
	var last rustSettings
	var messages []byte
	var failure error
	kept, basis := builds.Entry("rust", dir), rustBasis(dir, compiler)
	text, _ := kept.Get()
	tried := json.Unmarshal(text, &last) == nil && basis != "" && last.Basis == basis
	if tried {
		messages, failure = cargoBuild(ctx, dir, compiler, last)
	}
	if !tried || failure != nil || bytes.Contains(messages, []byte(`"fresh":false`)) {
		settings, err := findRustSettings(ctx, dir, compiler)
		if err != nil {
			return nil, err
		}
		if settings.Basis = basis; !tried || !reflect.DeepEqual(settings, last) {
			text, _ = json.Marshal(settings) // it has only text
			kept.Put(text)
			messages, failure = cargoBuild(ctx, dir, compiler, settings)
		}
	}
	if failure != nil {
		return nil, failure
	}
	return readRustModule(dir, messages)
}

func cargoBuild(ctx context.Context, dir string, compiler rustc, settings rustSettings) (messages []byte, err error) {
	cmd := command(ctx, dir, "cargo", "build", "--quiet", "--release", "--lib", "--target", compiler.target, "--message-format=json-render-diagnostics")
	cmd.Env = append(os.Environ(), settings.Env...)
	if messages, err = output(cmd); err == nil {
		return messages, nil
	}
	if settings.CHelp != "" && strings.Contains(err.Error(), "cc-rs") {
		err = fmt.Errorf("%w\n%s", err, settings.CHelp)
	}
	if compiler.target != rustTargets[0] && strings.Contains(err.Error(), compiler.target) {
		err = fmt.Errorf("%w\nmany crates do not build for %s: run `rustup target add %s`", err, compiler.target, rustTargets[0])
	}
	return nil, err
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
