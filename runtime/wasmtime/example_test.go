//go:build cgo

package wasmtime_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/wasmudf/wasmudf/runtime"
	"github.com/wasmudf/wasmudf/runtime/wasmtime"
)

func ExampleEngine() {
	rt := must(runtime.New(runtime.Config{Engine: wasmtime.Engine()}))
	defer func() { _ = rt.Close() }()

	// The rest is the same on either engine.
	mod := must(must(rt.Tenant("acme", runtime.Limits{})).Load(context.Background(), must(os.ReadFile("../../api/abi1.wasm"))))
	fmt.Println(len(mod.Manifest().Functions), "functions")
	// Output: 20 functions
}

// A host that lives inside another program, such as a Python process, does not own its signal handlers.
func ExampleEngineWithoutSignals() {
	rt := must(runtime.New(runtime.Config{Engine: wasmtime.EngineWithoutSignals()}))
	defer func() { _ = rt.Close() }()

	mod := must(must(rt.Tenant("acme", runtime.Limits{})).Load(context.Background(), must(os.ReadFile("../../api/abi1.wasm"))))
	fmt.Println(len(mod.Manifest().Functions), "functions")
	// Output: 20 functions
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
