package main

import (
	"slices"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

func minute(n int) time.Time { return time.Date(2030, 5, 6, 9, n, 0, 0, time.UTC) }

func TestALateClickBridgesAGap(t *testing.T) {
	var ann Visits
	ctx := udf.Context{}.WithClocks(time.Time{}, minute(0))
	click := func(clicks []Click, timers ...time.Time) {
		t.Helper()
		ann.Rows(ctx, "ann", slices.Values(clicks))
		if got := ctx.Timers(); !slices.Equal(got, timers) {
			t.Errorf("the timers are %v, want %v", got, timers)
		}
	}
	click([]Click{{minute(1), "/"}, {minute(40), "/cart"}, {minute(70), "/help"}}, minute(31), minute(70), minute(100))
	click([]Click{{minute(20), "/shoes"}}, minute(70), minute(100))

	var got []Visit
	for _, at := range ctx.Timers() {
		got = append(got, ann.Timer(ctx, "ann", at)...)
	}
	want := []Visit{{"ann", minute(1), minute(40), 3, "/", "/cart"}, {"ann", minute(70), minute(70), 1, "/help", "/help"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if ann.Open.Exists() {
		t.Error("clicks are left over")
	}
}
