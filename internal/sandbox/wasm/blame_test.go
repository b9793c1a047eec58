//go:build cgo

package wasm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v48"
)

func TestRefusalsNameTheCulpritAndRemedy(t *testing.T) {
	const (
		bindgen = `(import "__wbindgen_placeholder__" "describe" (func $describe)) (import "__wbindgen_placeholder__" "date" (func $date))`
		now     = `$_ZN6chrono3now17h0123456789abcdefE`
	)
	manyLocals := `(local` + strings.Repeat(" i32", maxLocals+1) + `)`
	var manyFunctions strings.Builder
	for i := range maxFunctions {
		fmt.Fprintf(&manyFunctions, "(func $example.com_big.f%d)", i)
	}
	for name, c := range map[string]struct{ imports, code, want string }{
		"wasm-bindgen": {bindgen, `(func $unused (call $describe)) (func ` + now + ` (call $date)) (func $wasmudf_code_f (export "wasmudf_code_f") (call ` + now + `))`,
			`"date" from "__wbindgen_placeholder__", and a guest may import only from wasmudf_v1 and wasi_snapshot_preview1; ` +
				`it is called in chrono::now, called from f; wasm-bindgen needs JavaScript`},
		"no direct way":   {`(import "env" "sin" (func $sin))`, `(func $wave (call $wave) (call $sin))`, "it is called in wave; it is declared and never defined"},
		"no caller":       {`(import "wasmudf_v1" "later" (func $later))`, "", "which wasmudf_v1 does not have; remove the code"},
		"a map literal":   {"", `(func $main.map.init.0 ` + strings.Repeat("f64.const 0 drop ", maxBody/10+1) + `)`, "in main.map.init.0; that fills a map literal"},
		"variables":       {"", `(func $example.com_big.init ` + manyLocals + `)`, "in example.com_big.init; that sets the package's variables: keep the data in a side file"},
		"locals":          {"", `(func ` + now + manyLocals + `)`, "with 50000, in chrono::now; split the function"},
		"functions":       {"", manyFunctions.String(), `the most are in "example.com_big"`},
		"a later feature": {"", `(func $again (return_call $again))`, "WebAssembly 2.0, in again; compile it without that feature"},
	} {
		bin, err := wasmtime.Wat2Wasm(`(module ` + c.imports + `
			(memory (export "memory") 1)
			(func (export "wasmudf_manifest") (export "wasmudf_bind") (result i32) (i32.const 0))
			(func (export "wasmudf_close") (param i32))
			(func (export "wasmudf_run") (param i32 i32) (result i32) (i32.const 0))` + c.code + `)`)
		must(t, err)
		if err := Verify(bin); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
