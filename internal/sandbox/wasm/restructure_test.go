//go:build cgo

package wasm

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bytecodealliance/wasmtime-go/v48"
	"github.com/tetratelabs/wazero"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dispatchGuest returns a module whose run function is a dispatch on its first argument.
func dispatchGuest(t *testing.T, table []int, segments []string) []byte {
	var code strings.Builder
	for s := range slices.Backward(segments) {
		fmt.Fprintf(&code, "block $s%d ", s)
	}
	fmt.Fprintf(&code, "local.get $x br_table %s\n", strings.Trim(fmt.Sprint(table), "[]"))
	for _, segment := range segments {
		fmt.Fprintf(&code, "end %s\n", segment)
	}
	bin, err := wasmtime.Wat2Wasm(`(module (memory (export "memory") 1)
		(func (export "wasmudf_manifest") (export "wasmudf_bind") (result i32) i32.const 0)
		(func (export "wasmudf_close") (param i32))
		(func $flip (param i32) (result i32) (i32.xor (local.get 0) (i32.const 0x5555)))
		(func (export "wasmudf_run") (param $x i32) (param $h i32) (result i32)
			(local $visits i32) (local $after i32) (local $i i32) (local $sum f64)
			(i32.store (i32.const 0) (i32.const 0))
			block $out loop $dispatch ` + code.String() + ` end (local.set $h (call $flip (local.get $h))) end
			(i32.add (i32.add (local.get $h) (local.get $x)) (i32.trunc_f64_s (local.get $sum)))))`)
	must(t, err)
	return bin
}

func jumpTo(value int) string {
	return fmt.Sprintf("(local.set $x (i32.const %d)) (br $dispatch)", value)
}

// visit starts a random segment. It mixes the path and $x into $h, ends the task after 200 visits,
// and counts at address 0 the times that control went backward.
func visit(s int) string {
	return fmt.Sprintf(`
		(local.set $h (i32.add (i32.mul (i32.rotl (local.get $h) (i32.const 13)) (i32.const 0x9e3779b1))
			(i32.add (local.get $x) (i32.const %d))))
		(i32.store (i32.const 0) (i32.add (i32.load (i32.const 0)) (i32.lt_u (i32.const %d) (local.get $after))))
		(local.set $after (i32.const %d))
		(br_if $out (i32.gt_u (local.tee $visits (i32.add (local.get $visits) (i32.const 1))) (i32.const 200)))`,
		s*7919+1, s, s+1)
}

// randomDispatch returns a guest and the length of its table. Some just miss the pattern.
func randomDispatch(t *testing.T, random *rand.Rand) (bin []byte, values int) {
	segments := make([]string, 1+random.IntN(24))
	var table []int
	for s := range segments {
		table = append(table, slices.Repeat([]int{s}, 1+random.IntN(5))...)
	}
	// Without computed jumps, the dispatch may cease to be a loop.
	kinds, nearMiss := 9+4*random.IntN(2), random.IntN(16)
	if nearMiss == 0 {
		table[random.IntN(len(table))] = []int{random.IntN(len(segments)), len(segments) + 1}[random.IntN(2)]
	}
	for s := range segments {
		bits := func(mask int) string {
			return fmt.Sprintf("(i32.and (i32.shr_u (local.get $h) (i32.const %d)) (i32.const %d))", random.IntN(24), mask)
		}
		sometimes := func(code string) string { return "(if (i32.eqz " + bits(3) + ") (then " + code + "))" }
		near := func() string { return jumpTo(slices.Index(table, s) + random.IntN(24) - 12) }
		segments[s] = visit(s)
		for range random.IntN(4) {
			var code string
			switch random.IntN(kinds) {
			case 0, 1, 2:
				code = sometimes(near())
			case 3:
				code = sometimes(jumpTo(random.IntN(len(table) + 2)))
			case 4:
				code = "(drop (block (result i32) (i32.const 1) (if " + bits(1) + " (then " + near() + ") (else (br 1 (i32.const 2))))))"
			case 5:
				code = "(local.set $i (i32.const 3)) (loop " + sometimes(near()) + " (br_if 0 (local.tee $i (i32.sub (local.get $i) (i32.const 1)))))"
			case 6:
				code = sometimes("(local.set $h (call $flip (local.get $h)))")
			case 7:
				code = "(local.set $sum (f64.add (local.get $sum) (f64.convert_i32_u " + bits(255) + ")))"
			case 8:
				code = "(drop (br_if " + fmt.Sprint(len(segments)-s+1) + " (local.get $h) (i32.eqz " + bits(63) + ")))"
			case 9:
				code = "(local.set $x " + bits(63) + ")"
			case 10:
				code = "(local.set $x " + bits(31) + ") (br_if $dispatch " + bits(1) + ")"
			case 11:
				code = "(block (br_table 0 $dispatch 0 0 0 0 $out 0 " + bits(15) + "))"
			case 12:
				code = sometimes("(local.set $i (i32.const 1)) (br $dispatch)")
			}
			segments[s] += code
		}
		if later := len(segments) - 1 - s; nearMiss == 1 && later > 0 {
			segments[s] += fmt.Sprintf("(br_if $s%d %s)", s+1+random.IntN(later), bits(1))
		}
		if random.IntN(4) == 0 {
			segments[s] += near()
		}
	}
	return dispatchGuest(t, table, segments), len(table)
}

// outcome is what a task of a random guest shows.
type outcome struct {
	result, backward uint32
	refills          int
}

type runner func(x, h int32) outcome

// The runners count the refills. Each is the least on which any tight loop makes a pass.
const leastRefill = spanCost / stepCost

func onWazero(t *testing.T, config wazero.RuntimeConfig, bin []byte) runner {
	ctx, refills := context.Background(), 0
	rt := wazero.NewRuntimeWithConfig(ctx, config)
	t.Cleanup(func() { must(t, rt.Close(ctx)) })
	tick := func(int32) int32 { refills++; return leastRefill }
	_, err := rt.NewHostModuleBuilder(meterModule).
		NewFunctionBuilder().WithFunc(tick).Export("tick").
		NewFunctionBuilder().WithFunc(tick).Export("grow").Instantiate(ctx)
	must(t, err)
	module, err := rt.Instantiate(ctx, bin)
	must(t, err)
	run := module.ExportedFunction(Entries[EntryRun].Name)
	return func(x, h int32) outcome {
		refills = 0
		results, err := run.Call(ctx, uint64(uint32(x)), uint64(uint32(h)))
		must(t, err)
		backward, _ := module.Memory().ReadUint32Le(0)
		return outcome{uint32(results[0]), backward, refills}
	}
}

func onWasmtime(t *testing.T, engine *wasmtime.Engine, bin []byte) runner {
	store, refills := wasmtime.NewStore(engine), 0
	t.Cleanup(store.Close)
	module, err := wasmtime.NewModule(engine, bin)
	must(t, err)
	tick := wasmtime.WrapFunc(store, func(int32) int32 { refills++; return leastRefill })
	instance, err := wasmtime.NewInstance(store, module, []wasmtime.AsExtern{tick, tick})
	must(t, err)
	return func(x, h int32) outcome {
		refills = 0
		result, err := instance.GetFunc(store, Entries[EntryRun].Name).Call(store, x, h)
		must(t, err)
		memory := instance.GetExport(store, "memory").Memory().UnsafeData(store)
		return outcome{uint32(result.(int32)), binary.LittleEndian.Uint32(memory), refills}
	}
}

func TestRandomDispatches(t *testing.T) {
	engine := wasmtime.NewEngine()
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			bin, values := randomDispatch(t, random)
			out, _, err := Rewrite(bin)
			must(t, err)
			original := onWazero(t, wazero.NewRuntimeConfigInterpreter(), bin)
			first, second := onWazero(t, wazero.NewRuntimeConfig(), out), onWasmtime(t, engine, out)
			// Every value is an entry, as when a goroutine resumes.
			for x := int32(-1); x <= int32(values); x++ {
				h := random.Int32()
				want, got, other := original(x, h), first(x, h), second(x, h)
				if got != other || got.result != want.result || got.backward != want.backward {
					t.Fatalf("run(%d, %d) gives %+v on wazero and %+v on wasmtime, want %+v", x, h, got, other, want)
				}
				// Each check takes a step or more, and the last task may have left some.
				if (leastRefill+1)*got.refills+leastRefill < int(want.backward) {
					t.Fatalf("run(%d, %d) went backward %d times with %d refills", x, h, want.backward, got.refills)
				}
			}
		})
	}
}

func TestRecoveredLoops(t *testing.T) {
	// jumps returns n segments, of which each jumps to the one that target gives, unless that is -1.
	jumps := func(n int, target func(s int) int) []int {
		targets := make([]int, n)
		for s := range targets {
			targets[s] = target(s)
		}
		return targets
	}
	cases := []struct {
		name         string
		jumps        []int
		loops, depth int
	}{
		{"forward only", []int{2, -1, -1}, 0, 0},
		{"rotated", []int{2, -1, 1}, 1, 1},
		{"apart", []int{0, -1, 1}, 2, 1},
		{"nested", []int{-1, 1, 0}, 2, 2},
		{"overlapping", []int{-1, -1, 0, 1}, 2, 2},
		// In the rest, the dispatch stays a loop around the others.
		{"too deep", jumps(100, func(s int) int { return 99 - s }), 1 + maxSpanHeight, 1 + maxSpanHeight},
		{"too many", jumps(1000, func(s int) int { return s }), 1 + maxSpans, 2},
		{"too long", append(slices.Repeat([]int{-1}, maxSpanValues), 0), 1, 1},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			segments := make([]string, len(c.jumps))
			for s, target := range c.jumps {
				if target >= 0 {
					segments[s] = "(if (local.get $h) (then " + jumpTo(target) + "))"
				}
			}
			bin := dispatchGuest(t, jumps(len(segments), func(s int) int { return s }), segments)
			checkRewrite(t, wasmtime.NewEngine(), bin)
			m, err := verify(bin)
			must(t, err)
			var b body
			m.decode(len(m.bodies)-1, &b)
			b.restructure()
			if loops, depth := countLoops(b.code); loops != c.loops || depth != c.depth {
				t.Errorf("got %d loops, %d deep, want %d, %d deep", loops, depth, c.loops, c.depth)
			}
		})
	}
}

func countLoops(code []instruction) (loops, deepest int) {
	depths := []int{0}
	for _, in := range code {
		depth := depths[len(depths)-1]
		if in.op == opLoop {
			loops, depth = loops+1, depth+1
		}
		deepest = max(deepest, depth)
		switch nesting(in.op) {
		case 1:
			depths = append(depths, depth)
		case -1:
			depths = depths[:len(depths)-1]
		}
	}
	return loops, deepest
}

// A function with the most locals has no room for the one that loops need.
func TestDispatchWithMostLocals(t *testing.T) {
	for _, locals := range []int{maxLocals - 1, maxLocals} {
		bin, err := wasmtime.Wat2Wasm(`(module (memory (export "memory") 1)
			(func (export "wasmudf_manifest") (export "wasmudf_bind") (result i32) i32.const 0)
			(func (export "wasmudf_run") (param i32 i32) (result i32) i32.const 0)
			(func (export "wasmudf_close") (param $x i32) (local ` + strings.Repeat("i32 ", locals-1) + `)
				(loop $dispatch (block (block (br_table 0 1 (local.get $x)))) ` + jumpTo(0) + `)))`)
		must(t, err)
		out, _, err := Rewrite(bin)
		must(t, err)
		must(t, wasmtime.ModuleValidate(wasmtime.NewEngine(), out))
	}
}
