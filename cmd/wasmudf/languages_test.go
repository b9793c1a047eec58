package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/job/calls"
	"github.com/wasmudf/wasmudf/internal/project/build"
	"github.com/wasmudf/wasmudf/runtime"
)

// Each step of the cases that keep state is run by the other language than the step before.
func TestStatePassesBetweenLanguages(t *testing.T) {
	t.Parallel()
	for _, other := range build.Languages[1:] {
		t.Run(other, func(t *testing.T) {
			testkit.Need(t, other)
			modules := []string{built(t, goGuest), built(t, filepath.Join(conformanceDir, other))}
			for name, steps := range loadCases(t) {
				for first := range modules {
					if strings.HasPrefix(name, "state_") {
						t.Run(fmt.Sprint(name, "/", first), func(t *testing.T) { runCase(t, []string{modules[first], modules[1-first]}, name, steps, nil) })
					}
				}
			}
		})
	}
}

func TestPartialsPassBetweenLanguages(t *testing.T) {
	t.Parallel()
	step := func(t *testing.T, language string, plan handlers.Plan, input array.RecordReader) *handlers.Result {
		wasm, err := os.ReadFile(built(t, filepath.Join(conformanceDir, language)))
		testkit.Must(t, err)
		mod := testkit.LoadBytes(t, testkit.Tenant(t, testkit.Engines()[0], runtime.Limits{}), wasm)
		for _, text := range []string{"average(n)", "checked_sum(n)", "dot(n, n)", "joined(n, '+')", "most_common(n)", "residues(n)"} {
			call, err := calls.Parse(text, mod.Func)
			testkit.Must(t, err)
			plan.Calls = append(plan.Calls, call)
		}
		out, err := handlers.Run(t.Context(), plan, input)
		testkit.Must(t, err)
		t.Cleanup(out.Release)
		return out
	}
	for _, other := range build.Languages[1:] {
		for _, pair := range [][2]string{{"go", other}, {other, "go"}} {
			t.Run(pair[0]+" to "+pair[1], func(t *testing.T) {
				testkit.Need(t, other)
				n := testkit.Array(t, memory.DefaultAllocator, arrow.PrimitiveTypes.Int64, "[258, 7, null, 2, 7]")
				partials := step(t, pair[0], handlers.Plan{Step: handlers.Partial, GroupBy: []string{"n"}}, testkit.Slices(testkit.Batch(t, "n", n)))
				got, err := testkit.Rows(step(t, pair[1], handlers.Plan{Step: handlers.Final}, partials))
				if want := []string{`68.5,274,66666,"2+7+7+258","7",2`}; err != nil || !slices.Equal(got, want) {
					t.Errorf("got %v and %v, want %v", got, err, want)
				}
			})
		}
	}
}
