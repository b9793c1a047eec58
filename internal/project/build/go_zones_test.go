package build_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

const zoneGuests = "internal/project/build/testdata/zones/"

func TestZonesAreThereFromTheStart(t *testing.T) {
	// The guest compiles only with this tag, which the tag for zones must not replace.
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -tags=office")
	module := testkit.Load(t, "wazero", zoneGuests+"dependency", runtime.Limits{})
	if module.Manifest().Functions[0].IsVolatile() {
		t.Error("a zone made the function volatile")
	}
	// Noon in UTC on 1 January and 1 July 2024.
	seconds := testkit.Array(t, testkit.Allocator(t), arrow.PrimitiveTypes.Int64, "[1704110400, 1719835200]")
	call := handlers.Call{Func: module.Must("clock"), Args: handlers.Columns("seconds")}
	plan := handlers.Plan{Calls: []handlers.Call{call}, Keep: []string{}}
	result, err := handlers.Run(t.Context(), plan, testkit.Slices(testkit.Batch(t, "seconds", seconds)))
	testkit.Must(t, err)
	defer result.Release()
	got, err := testkit.Rows(result)
	if want := []string{`"13:00 CET"`, `"14:00 CEST"`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestOnlyAGuestThatAsksGetsZones(t *testing.T) {
	for guest, want := range map[string]bool{"unused": false, "imported": true} {
		if got := bytes.Contains(testkit.Wasm(t, zoneGuests+guest), []byte("Antarctica/Troll")); got != want {
			t.Errorf("%s has the zones: %t", guest, got)
		}
	}
}
