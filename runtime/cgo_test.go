//go:build cgo

package runtime_test

import (
	"testing"

	wasmtimego "github.com/bytecodealliance/wasmtime-go/v48"

	"github.com/wasmudf/wasmudf/runtime"
	"github.com/wasmudf/wasmudf/runtime/wasmtime"
)

var engines = map[string]runtime.Engine{"wazero": nil, "wasmtime": wasmtime.Engine()}

func assemble(t testing.TB, text string) []byte {
	t.Helper()
	bin, err := wasmtimego.Wat2Wasm(text)
	must(t, err)
	return bin
}
