package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var (
	cFlags     = []string{"--target=wasm32", "-std=c11", "-O2", "-msimd128", "-mbulk-memory", "-ffreestanding", "-Wall"}
	cLinkFlags = []string{"-nostdlib", "-Wl,--no-entry", "-Wl,--stack-first", "-Wl,-z,stack-size=1048576"}
)

// findClang returns the first clang that can compile and link WebAssembly. Apple's cannot, and
// Debian puts a version in the name.
func findClang(ctx context.Context) (string, error) {
	names := []string{"clang"}
	for version := 30; version >= 14; version-- {
		names = append(names, fmt.Sprint("clang-", version))
	}
	if chosen := os.Getenv("WASMUDF_CLANG"); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		targets, _ := output(command(ctx, "", name, "--print-targets"))
		if !bytes.Contains(targets, []byte("wasm32")) {
			continue
		}
		linker, _ := output(command(ctx, "", name, "--target=wasm32", "-print-prog-name=wasm-ld"))
		if _, err := exec.LookPath(strings.TrimSpace(string(linker))); err == nil {
			return name, nil
		}
	}
	return "", errors.New("building a C guest needs clang with its wasm32 target, and lld: run `apt install clang lld` or `brew install llvm lld`, " +
		"and put that clang on PATH or in WASMUDF_CLANG")
}

func cToolchain(ctx context.Context, _ string) error {
	_, err := findClang(ctx)
	return err
}

func cGuest(ctx context.Context, dir string) ([]byte, error) {
	clang, err := findClang(ctx)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "wasmudf-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := WriteSDK("c", scratch); err != nil {
		return nil, err
	}
	include := filepath.Join(scratch, sdkFolder, "c")
	args := slices.Concat(cFlags, []string{"-I", include, "-ffile-prefix-map=" + include + string(filepath.Separator) + "="})
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !e.IsDir() && languages["c"].marks(e.Name()) {
			args = append(args, "./"+e.Name())
		}
	}
	// The preprocessed text covers every header, wherever it is.
	text, err := output(command(ctx, dir, clang, append(args, "-E", "-P")...))
	if err != nil {
		return nil, err
	}
	version, err := output(command(ctx, dir, clang, "--version"))
	if err != nil {
		return nil, err
	}
	return cached(slices.Concat([]string{string(text), string(version)}, cFlags, cLinkFlags), func() ([]byte, error) {
		module := filepath.Join(scratch, "guest.wasm")
		if _, err := output(command(ctx, dir, clang, slices.Concat(args, cLinkFlags, []string{"-o", module})...)); err != nil {
			return nil, err
		}
		return os.ReadFile(module)
	})
}
