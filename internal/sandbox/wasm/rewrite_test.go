//go:build cgo

package wasm

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v48"
)

// What rewritten code computes is tested in package runtime, on both engines.

// sample has something of each kind that the rewrite changes.
func sample(t testing.TB) []byte {
	bin, err := wasmtime.Wat2Wasm(`(module
		(import "wasmudf_v1" "emit" (func $emit (param i32) (result i32)))
		(memory (export "memory") 1)
		(table 2 funcref)
		(global (mut i64) (i64.const -1))
		(global funcref (ref.func $start))
		(start $start)
		(elem (i32.const 0) $start)
		(elem funcref (ref.func $start) (ref.null func))
		(data (i32.const 8) "active")
		(data $passive "passive")
		(func $start (table.set (i32.const 1) (ref.func $start)))
		(func (export "wasmudf_manifest") (export "wasmudf_bind") (result i32) (memory.grow (i32.const 1)))
		(func (export "wasmudf_close") (param i32)
			(memory.init $passive (i32.const 0) (i32.const 0) (local.get 0))
			(memory.copy (local.get 0) (i32.const 0) (i32.const 31))
			(memory.fill (local.get 0) (i32.const 1) (i32.const 31))
			(loop (br_if 0 (i32x4.extract_lane 0 (v128.load (local.get 0))))))
		(func $run (export "wasmudf_run") (param i32 i32) (result i32) (local f64)
			(loop (local.set 2 (f64.neg (local.get 2))) (br_if 0 (local.get 0)))
			(loop $l (block (block (br_table 0 1 (local.get 1))) (local.set 1 (i32.const 1)) (br $l)) (call_indirect (i32.const 0)))
			(if (result i32) (local.get 0) (then (call $emit (i32.const 0))) (else (i32.const 0)))))`)
	if err != nil {
		t.Fatal(err)
	}
	return bin
}

func TestVersionFollowsTheRewrite(t *testing.T) {
	out, info, err := Rewrite(sample(t))
	if err != nil {
		t.Fatal(err)
	}
	const want = "16 eda55fc80cda9d80"
	if got := fmt.Sprintf("%d %.8x", Version, sha256.Sum256(append(out, info.Encode()...))); got != want {
		t.Errorf("version and digest are %q, want %q: if the rewrite changed, raise Version and record both here", got, want)
	}
}

func TestFuncName(t *testing.T) {
	_, info, err := Rewrite(sample(t))
	if err == nil {
		info, err = DecodeInfo(info.Encode())
	}
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for i := range uint32(8) {
		names = append(names, info.FuncName(i))
	}
	if want := []string{"", "", "emit", "start", "", "", "run", ""}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

// checkRewrite requires that a valid module that is accepted stays valid, and returns it
// rewritten. An invalid one must stay invalid.
func checkRewrite(t *testing.T, engine *wasmtime.Engine, bin []byte) []byte {
	out, _, err := Rewrite(bin)
	if err != nil {
		return nil
	}
	if invalid := wasmtime.ModuleValidate(engine, bin); invalid != nil {
		if wasmtime.ModuleValidate(engine, out) == nil {
			t.Fatalf("the rewrite hid that %x is invalid: %v", bin, invalid)
		}
		return nil
	}
	if err := wasmtime.ModuleValidate(engine, out); err != nil {
		t.Fatalf("the rewrite broke %x: %v", bin, err)
	}
	return out
}

func TestDamagedModules(t *testing.T) {
	engine, bin := wasmtime.NewEngine(), sample(t)
	for i, was := range bin {
		checkRewrite(t, engine, bin[:i])
		for _, b := range []byte{0, 1, was + 1, was - 1, opEnd, typeEmpty, 0x7f, 0x80, 0xff} {
			bin[i] = b
			checkRewrite(t, engine, bin)
		}
		bin[i] = was
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add(sample(f))
	for seed := range uint64(10) {
		bin, err := wasmtime.Wat2Wasm((&program{choices: randomChoices(seed)[:80]}).text())
		if err != nil {
			f.Fatal(err)
		}
		f.Add(bin)
	}
	engine := fueledEngine()
	f.Fuzz(func(t *testing.T, bin []byte) {
		if out := checkRewrite(t, engine, bin); out != nil {
			compareEndings(t, engine, bin, out)
		}
	})
}
