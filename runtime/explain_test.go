package runtime_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

// failing is a call of a guest in testdata/failing, and a pattern for its whole error, where * is any text.
type failing struct {
	function, values string
	code             runtime.Code
	want             string
}

func checkFailing(t *testing.T, engine, language string, cases []failing) {
	testkit.Need(t, language)
	mod := testkit.Load(t, engine, "runtime/testdata/failing/"+language, runtime.Limits{})
	for _, c := range cases {
		input := testkit.Batch(t, "v", testkit.Array(t, testkit.Allocator(t), arrow.PrimitiveTypes.Int64, c.values))
		plan := handlers.Plan{Calls: []handlers.Call{{Func: mod.Must(c.function), Args: []handlers.Arg{handlers.Column("v")}}}}
		result, err := handlers.Run(t.Context(), plan, testkit.Slices(input))
		must(t, err)
		_, err = testkit.Rows(result)
		_ = result.Close()
		start, end, _ := strings.Cut(c.function+": "+c.want, "*")
		if text := fmt.Sprint(err); !errors.Is(err, c.code) || !strings.HasPrefix(text, start) || !strings.HasSuffix(text, end) || end == "" && text != start {
			t.Errorf("got %v, want %v with %q", err, c.code, c.want)
		}
	}
}

const (
	overflowed = "row 1: the guest's call stack overflowed its 1 MiB of memory, in "
	afterDeep  = " (recursive), called from ...; recurse less deeply, or keep large values on the heap"
	wild       = "row 1: the guest used an address outside its memory, in "
)

// The SDK reads Go's stack, so the engine plays no part.
func TestFramesInGo(t *testing.T) {
	checkFailing(t, "wazero", "go", []failing{
		{"nested", "[1, 3]", runtime.ErrPanic, "row 2: panic: strings: negative Repeat count (at failing.go:13), in inner, " +
			"called from outer at failing.go:11, called from Nested at failing.go:9"},
		{"recursive", "[1000]", runtime.ErrPanic, "row 1: panic: the bottom (at failing.go:22), in descend (recursive), " +
			"called from Recursive at failing.go:18"},
	})
}

func TestFramesInC(t *testing.T) {
	testkit.EachEngine(t, func(t *testing.T, engine string) {
		checkFailing(t, engine, "c", []failing{
			{"wild", "[-8]", runtime.ErrTrap, wild + "inner, called from outer, called from wild"},
			{"divide", "[0]", runtime.ErrTrap, "row 1: the guest divided an integer by zero, in divide"},
			{"deep", "[5000]", runtime.ErrStack, overflowed + "descend" + afterDeep},
			{"deep_and_wild", "[3800]", runtime.ErrTrap, wild + "inner, called from descend (recursive), called from ..."},
		})
	})
}

func TestFramesInRust(t *testing.T) {
	testkit.EachEngine(t, func(t *testing.T, engine string) {
		checkFailing(t, engine, "rust", []failing{
			{"nested", "[1, 3]", runtime.ErrPanic, "row 2: panic: chunk size must be non-zero (at src/lib.rs:7), in failing::inner, " +
				"called from failing::outer, called from nested"},
			{"huge", "[-1]", runtime.ErrPanic, "row 1: panic: capacity overflow (at *), in huge"},
			{"deep", "[5000]", runtime.ErrStack, overflowed + "failing::descend" + afterDeep},
			{"wild", "[-8]", runtime.ErrTrap, wild + "wild"},
		})
	})
}

func TestProfileDemangles(t *testing.T) {
	var innermost []string
	config := runtime.Config{Profile: func(stack []string, _ time.Duration) { innermost = append(innermost, stack[0]) }}
	in := start(t, config, runtime.Limits{Timeout: 20 * time.Millisecond}, wat{
		extra: `(func $_ZN4udfs4spin17h0123456789abcdefE (loop (br 0)))`, run: `(call $_ZN4udfs4spin17h0123456789abcdefE)`,
	})
	wantError(t, in.Run(t.Context(), nil, 0, 0), runtime.ErrTimeout, "time limit")
	if !slices.Contains(innermost, "udfs::spin") {
		t.Errorf("the samples are in %q", innermost)
	}
}
