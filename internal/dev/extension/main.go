// Command extension builds the DuckDB extension: the shared library, followed by the footer that DuckDB reads first.
package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

func main() {
	output := flag.String("o", "wasmudf.duckdb_extension", "the file to write")
	flag.Parse()
	if err := build(*output); err != nil {
		log.Fatal("cannot build the DuckDB extension, which needs cgo: ", err)
	}
}

func build(output string) error {
	// Beside the output, so that a process which has the old file loaded keeps it.
	scratch, err := os.MkdirTemp(filepath.Dir(output), ".extension-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	library := filepath.Join(scratch, "wasmudf.so")
	lean := "-ldflags=-s -w"
	if runtime.GOOS == "linux" {
		lean += " -extldflags=-Wl,--gc-sections" // drops the parts of wasmtime that we never call
	}
	cmd := exec.Command("go", "build", "-buildmode=c-shared", lean, "-o", library, "github.com/wasmudf/wasmudf/duckdb")
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	content, err := os.ReadFile(library)
	if err == nil {
		err = os.WriteFile(library, append(content, footer()...), 0o644)
	}
	if err != nil {
		return err
	}
	return os.Rename(library, output)
}

// footer has eight fields of 32 bytes, and room for a signature.
func footer() []byte {
	platform := strings.Replace(runtime.GOOS, "darwin", "osx", 1) + "_" + runtime.GOARCH
	footer := make([]byte, 8*32+256)
	for i, field := range []string{"", "", "", "C_STRUCT", "v0.1.0", "v1.5.6", platform, "4"} {
		copy(footer[32*i:], field)
	}
	return footer
}
