package runtime_test

import (
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/runtime"
)

// TestMeteredCode checks that the rewrite keeps what code computes, and charges what it should.
// Both engines must arrive at the same counts.
func TestMeteredCode(t *testing.T) {
	const (
		more  = `(i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $arg))`
		tally = `(local.set $j (i32.add (local.get $j) (i32.const 1)))`
	)
	cases := []struct {
		name  string
		guest wat
		arg   uint32
		// The guest leaves result in $j.
		result int32
		steps  int64
	}{
		{"short leaf", wat{run: tally}, 0, 1, 1},
		{"tight loop", wat{run: `(loop ` + tally + ` (br_if 0 ` + more + `))`}, 100_000, 100_000, 100_000},
		{"loop with calls", wat{run: `(loop ` + tally + ` (call $result (i32.const 0)) (br_if 0 ` + more + `))`}, 100_000, 100_000, 100_003},
		{"loop with parameters", wat{run: `(i32.const 5) (loop (param i32) (result i32) (i32.add (i32.const 2)) (br_if 0 ` + more + `)) (local.set $j)`},
			20_000, 40_005, 20_000},
		{"accumulators", wat{run: `(local.set $j (call $sums (local.get $arg) (f64.const 1)))`, extra: `
			(func $sums (param $arg i32) (param $a f64) (result i32) (local $v v128) (local $b f32) (local $c f64) (local $i i32)
				(loop (local.set $v (i32x4.add (local.get $v) (v128.const i32x4 0 0 0 1000)))
					(local.set $a (f64.add (local.get $a) (f64.const 1))) (local.set $b (f32.add (local.get $b) (f32.const 10)))
					(local.set $c (f64.add (local.get $c) (f64.const 100))) (br_if 0 ` + more + `))
				(i32.add (i32.add (i32x4.extract_lane 3 (local.get $v)) (i32.trunc_f32_s (local.get $b)))
					(i32.trunc_f64_s (f64.sub (local.get $c) (local.get $a)))))`}, 50_000, 1109*50_000 - 1, 50_004},
		{"branches out of tight loops", wat{run: `(block $out (loop $outer (block $next (loop $inner ` + tally + `
			(br_table $inner $next $out (select (i32.and (local.get $j) (i32.const 1)) (i32.const 2) ` + more + `)))) (br $outer)))`}, 10, 10, 16},
		{"forward jumps", wat{run: `(loop $l (block (block (block (br_table 0 1 2 (local.get $i)))
			(local.set $i (i32.const 9)) (br $l)) unreachable)
			(local.set $j (i32.add (local.get $j) (local.get $i)))
			(if (local.tee $arg (i32.sub (local.get $arg) (i32.const 1))) (then (local.set $i (i32.const 0)) (br $l))))`}, 10, 90, 11},
		// The jump enters the loop at its condition. Each pass takes a step.
		{"backward jumps", wat{run: `(loop $l (block (block (block (br_table 0 1 2 (local.get $i)))
			(local.set $i (i32.const 2)) (br $l)) ` + tally + `)
			(if (i32.lt_u (local.get $j) (local.get $arg)) (then (local.set $i (i32.const 1)) (br $l))))`}, 100_000, 100_000, 100_002},
		{"straight code", wat{run: strings.Repeat(tally, 2560)}, 0, 2560, 81},
		{"checks can't be jumped over", wat{run: strings.Repeat(`(block (br_if 0 (local.get $arg)) `+tally+`)`, 2000)}, 0, 2000, 282},
		{"recursion", wat{run: `(local.set $j (call $sum (local.get $arg)))`, extra: `(func $sum (param i32) (result i32)
			(if (result i32) (local.get 0) (then (i32.add (local.get 0) (call $sum (i32.sub (local.get 0) (i32.const 1))))) (else (i32.const 0))))`},
			1000, 500_500, 1004},
		{"bulk memory", wat{run: `(memory.fill (i32.const 8192) (i32.const 7) (local.get $arg))
			(memory.copy (i32.const 0) (i32.const 33791) (i32.const 2)) (local.set $j (i32.load (i32.const 0)))`}, 25_600, 7, 102},
		{"passive data", wat{extra: `(data $d "\01\02")`, run: `(memory.init $d (i32.const 0) (i32.const 0) (local.get $arg))
			(data.drop $d) (local.set $j (i32.load (i32.const 0)))`}, 2, 513, 2},
		{"chain of loads", wat{run: `i32.const 0 ` + strings.Repeat(`i32.load `, 640) + `local.set $j`}, 0, 0, 81},
		{"drops cost as much as calls", wat{extra: `(data $d "") (elem $e func)`, run: strings.Repeat(`(data.drop $d) (elem.drop $e)`, 70)}, 0, 0, 76},
		{"table cap", wat{extra: `(table 10 funcref)`, run: `(local.set $j (table.grow (ref.null func) (local.get $arg)))`}, 1_000_000, -1, 62_502},
		{"function references", wat{extra: `(table 3 funcref) (elem (i32.const 0) funcref (ref.func $one)) (global $g funcref (ref.func $ten))
			(func $one (result i32) i32.const 1) (func $ten (result i32) i32.const 10) (func $hundred (export "h") (result i32) i32.const 100)`,
			run: `(table.set (i32.const 1) (global.get $g)) (table.set (i32.const 2) (ref.func $hundred))
			(loop (local.set $j (i32.add (local.get $j) (call_indirect (result i32) (local.get $i)))) (br_if 0 ` + more + `))`}, 3, 111, 6},
		{"external references", wat{extra: `(table $t 1 externref)`, run: `(local.set $j (ref.is_null (table.get $t (i32.const 0))))`}, 0, 1, 1},
		{"SIMD", wat{extra: `(global $v v128 (v128.const i32x4 1 2 3 4))`, run: `(local.set $j (i32x4.extract_lane 2
			(i32x4.mul (global.get $v) (v128.load8_lane 8 (i32.const 16) (v128.const i64x2 0 0)))))`}, 0, 3 * 'h', 1},
	}
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				c.guest.run += ` (call $result (local.get $j))`
				in := start(t, config, runtime.Limits{}, c.guest)
				must(t, in.Run(t.Context(), nil, c.arg, 0))
				if got, steps := result(in), runtime.Steps(in); got != c.result || steps != c.steps {
					t.Errorf("got %d in %d steps, want %d in %d", got, steps, c.result, c.steps)
				}
			})
		}
	})
}
