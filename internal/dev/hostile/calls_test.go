package hostile

import (
	"fmt"
	"testing"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/wire"
	"github.com/wasmudf/wasmudf/runtime"
)

// Parts of the manifests of functions that take groups of rows.
const (
	keyedRows = `"key":[{"name":"k","format":"l"}],"input":` + longRows + `,"result":` + longRows
	variables = `"state":[{"name":"n","kind":"value","value":{"format":"l"}},{"name":"texts","kind":"list","value":{"format":"u"}},
		{"name":"flags","kind":"map","key":{"format":"b"},"value":{"format":"b"}}]`
	groupedMap = `"eval_type":"grouped_map_iter",` + keyedRows
	cogroup    = `"eval_type":"cogrouped_map","right":` + longRows + `,` + keyedRows
	stateful   = `"eval_type":"stateful",` + keyedRows + `,` + variables
	mergeable  = `"eval_type":"mergeable_agg","args":[` + long + `],"result":` + long + `,
		"partial":{"format":"+s","children":[` + long + `,{"name":"number","format":"I"}]}`
	statefulInit = `"eval_type":"stateful_init","initial":` + longRows + `,` + keyedRows + `,` + variables
)

func next(stream wire.Stream, group int) string {
	return fmt.Sprintf(`(drop (call $next (i32.const %d) (i64.const %d)))`, stream, group)
}

func read(stream wire.Stream, at int) string {
	return fmt.Sprintf(`(call $read (i32.const %d) (i32.const %d))`, stream, at)
}

// statePut writes to the first group of the batch. The key and the value both start at freeAt.
func statePut(variable, keySize, valueSize int) string {
	return fmt.Sprintf(`(call $state_put (call $first_group) (i32.const %d) (i32.const %d) (i32.const %d) (i32.const %[2]d) (i32.const %[4]d))`,
		variable, freeAt, keySize, valueSize)
}

func TestBadCalls(t *testing.T) {
	rowByRow := handlers.Plan{GroupBy: []string{"v"}, BatchRows: 1, Workers: 1}
	testFaults(t, runtime.ErrContract, runtime.Limits{}, []fault{
		{name: "read without next", guest: guest{run: read(0, 65536)}, want: "next had announced no block"},
		{name: "read twice", guest: guest{run: `(call $take)` + read(0, 65536)}, want: "next had announced no block"},
		{name: "read of another stream", guest: guest{run: next(0, 0) + read(1, 65536)}, want: "read on stream 1"},
		{name: "read in start-up", guest: guest{initialize: read(0, 65536)}, want: "no block waiting"},
		{name: "unaligned read", guest: guest{run: next(0, 0) + read(0, 65544)}, want: "address 0x10008"},
		{name: "read across the end", guest: guest{run: next(0, 0) + read(0, 2<<16-64)}, want: "address 0x1ffc0"},
		{name: "read that would wrap", guest: guest{run: next(0, 0) + read(0, -64)}, want: "address 0xffffffc0"},
		{name: "unknown stream", guest: guest{run: next(6, 0)}, want: "stream 6, which does not exist"},
		{name: "request in run", guest: guest{run: next(4, 0)}, want: "stream 4 during run"},
		{name: "input in bind", guest: guest{bind: next(0, 0)}, want: "stream 0 during bind"},
		{name: "emit in bind", guest: guest{bind: `(call $echo)`}, want: "emit during bind"},
		{name: "emit in manifest", guest: guest{manifest: `(call $echo)`}, want: "emit outside wasmudf_run"},
		{name: "emit after the batch", guest: guest{run: `(call $drain) (call $echo)`}, want: "after moving past its batch"},
		{name: "reply without a size", guest: guest{bind: put(replyAt, 0)}, want: "BindReply gives its size as 0"},
		{name: "status other than 0", guest: guest{run: `(return (i32.const 7))`}, want: "returned 7"},
		{name: "unknown kind of failure", guest: guest{run: failing(3)}, want: "unknown kind 3"},
		{name: "log outside memory", guest: guest{run: `(call $log (i32.const 0) (i32.const 256) (i32.const -1))`}, want: "gave log 4294967295 bytes"},
		{name: "failure outside memory", guest: guest{run: `(call $fail (i32.const 1) (i64.const 0) (i32.const -1) (i32.const 2))`}, want: "gave fail 2 bytes"},
		{name: "scalar that reads nothing", guest: guest{run: `nop`}, want: "more left to read"},
		{name: "table that reads nothing", guest: guest{declares: takes(abi.Table, outRows), run: `nop`}, want: "without reading its batch"},
		{name: "early return", guest: guest{declares: groupedMap, run: `(call $take)`}, plan: rowByRow, want: "before the end of its groups"},
		{name: "going back a group", plan: rowByRow, want: "asked for group 1, but only 2 to 3",
			guest: guest{declares: groupedMap, run: next(0, 0) + next(0, 1) + next(0, 2) + next(0, 1)}},
		{name: "jumping ahead", guest: guest{declares: groupedMap, run: next(0, 0) + next(0, 2)}, plan: rowByRow, want: "asked for group 2, but only 0 to 1"},
		{name: "cogroup that ignores its left side", plan: byKey, want: "before the end of its groups",
			guest: guest{declares: cogroup, run: `(loop (br_if 0 (call $fetch (i32.const 1) (i64.const 0))))`}},
		{name: "partials before the last row", plan: byKey, want: "too many or too early",
			guest: guest{declares: mergeable, run: `(call $take) (call $give (global.get $rows))`}},
		{name: "partials without end", plan: byKey, want: "too many or too early",
			guest: guest{declares: mergeable, run: `(call $drain) (loop (call $give (global.get $rows)) (br 0))`}},
		{name: "no partials", guest: guest{declares: mergeable, run: `(call $drain)`}, plan: byKey, want: "returned with some missing"},
		{name: "unread numbered rows", guest: guest{declares: mergeable, run: `nop`}, plan: byKey, want: "returned with some missing"},
		{name: "input before initial state", guest: guest{declares: statefulInit, run: `(call $take)`}, plan: byKey, want: "before the end of stream 2"},
		{name: "rows for initial state", plan: byKey, want: "rows for its initial state",
			guest: guest{declares: statefulInit, run: `(drop (call $fetch (i32.const 2) (i64.const 0))) (call $give (global.get $rows))`}},
		{name: "timers before input", guest: guest{declares: stateful + `,"timers":true`, run: next(3, 0)}, plan: byKey, want: "before the end of stream 0"},
	})
}

// The right side may go unread, however many batches it has.
func TestCogroupThatIgnoresItsRightSide(t *testing.T) {
	g := guest{declares: cogroup, run: `(loop (if (call $fetch (i32.const 0) (i64.const 0)) (then (call $give (global.get $rows)) (br 1))))`}
	testkit.EachEngine(t, func(t *testing.T, engine string) {
		mod := load(t, testkit.Tenant(t, engine, runtime.Limits{}), g.assemble(t))
		plan := handlers.Plan{GroupBy: []string{"v"}, BatchRows: 1, Right: longs(t, `[1,1,1,1,1,1,1,1,1,1,1,1,2,3,3,3,3,3,3,3,3,3,3,3]`)}
		if got, err := evaluate(t, calling(plan, funcOf(t, mod, "f")), longs(t, `[2,1]`)); err != nil || got != "1 | 2" {
			t.Errorf("got %s, %v", got, err)
		}
	})
}

func TestBadState(t *testing.T) {
	faults := []fault{
		{name: "short value", guest: guest{run: statePut(0, 0, 7)}, want: "variable n is malformed: it ends too early"},
		{name: "long value", guest: guest{run: statePut(0, 0, 9)}, want: "1 bytes too many"},
		{name: "bad UTF-8", guest: guest{run: put(freeAt, 1, 0xff) + statePut(1, 0, 5)}, want: "not UTF-8"},
		{name: "false length", guest: guest{run: put(freeAt, -1) + statePut(1, 0, 5)}, want: "ends too early"},
		{name: "bad key", guest: guest{run: put(freeAt, 2) + statePut(2, 1, 1)}, want: "a key for the variable flags is malformed"},
		{name: "key for a value", guest: guest{run: statePut(0, 1, 8)}, want: "gave a key for the variable n"},
		{name: "no key for a map", guest: guest{run: statePut(2, 0, 1)}, want: "gave no key"},
		{name: "value outside memory", guest: guest{run: statePut(0, 0, -1)}, want: "outside its memory"},
		{name: "unknown variable", guest: guest{run: statePut(3, 0, 8)}, want: "variable 3, but declares 3"},
		{name: "negative variable", guest: guest{run: statePut(-1, 0, 8)}, want: "variable 4294967295"},
		{name: "group not delivered", guest: guest{run: put(65536+wire.BatchFirstGroup, 2) + statePut(0, 0, 8)}, want: "state of group 2"},
		{name: "group left behind", guest: guest{run: `(call $drain)` + statePut(0, 0, 8)}, want: "not in the batch that it got last"},
		{name: "scan of a value", want: "scanned the variable n",
			guest: guest{run: `(drop (call $state_scan (call $first_group) (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 512) (i32.const 64)))`}},
		{name: "undeclared timers", guest: guest{run: `(call $timer_set (call $first_group) (i64.const 1))`}, want: "no handler for them"},
	}
	for i := range faults {
		f := &faults[i]
		f.declares, f.run, f.plan = stateful, `(call $take)`+f.run, byKey
	}
	testFaults(t, runtime.ErrContract, runtime.Limits{}, append(faults,
		fault{name: "state in a scalar", guest: guest{run: statePut(0, 0, 8)}, want: "outside a task of a stateful function"}))
}
