// Command missing says which suites go test skips on this machine.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/project/build"
)

func main() {
	if len(testkit.Engines()) == 1 {
		fmt.Println("skipped wasmtime, and the guests written as text: they need cgo and a C compiler")
	}
	compilerMissing := false
	for _, language := range build.Languages {
		if err := build.Toolchain(context.Background(), language); err != nil {
			fmt.Printf("skipped the %s suites: %v\n", language, err)
			compilerMissing = true
		}
	}
	if compilerMissing {
		fmt.Println(`on Debian with micromamba, eval "$(.ci/toolchains)" installs the compilers for Rust and C, and builds the Python interpreter`)
	}
	if os.Getenv("WASMUDF_DATA") == "" {
		fmt.Println("skipped the public files: WASMUDF_DATA names no folder of them")
	}
}
