package udf_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

func ExampleValue() {
	var count udf.Value[int64]
	fmt.Println(count.Get())
	count.Set(3)
	fmt.Println(count.Get())
	count.Clear()
	fmt.Println(count.Get())
	// Output:
	// 0 false
	// 3 true
	// 0 false
}

func ExampleList() {
	var list udf.List[int]
	list.Append(1, 2)
	for item := range list.All() {
		list.Append(item * 10)
	}
	fmt.Println(slices.Collect(list.All()), list.Exists())
	for item := range list.All() {
		fmt.Println(item)
		list.Clear()
	}
	fmt.Println(list.Exists())
	// Output:
	// [1 2 10 20] true
	// 1
	// false
}

func ExampleMap() {
	var pages udf.Map[string, int]
	pages.Set("home", 1)
	pages.Set("cart", 2)
	pages.Set("help", 3)
	pages.Delete("help")
	fmt.Println(pages.Get("cart"))
	fmt.Println(maps.Collect(pages.All()), pages.Exists())
	pages.Clear()
	fmt.Println(pages.Exists())
	// Output:
	// 2 true
	// map[cart:2 home:1] true
	// false
}

func ExampleContext_WithClocks() {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	ctx := udf.Context{}.WithClocks(noon, time.Time{})
	ctx.SetTimer(noon.Add(time.Hour))
	ctx.SetTimer(noon.Add(time.Minute))
	ctx.SetTimer(noon.Add(time.Minute + time.Microsecond))
	ctx.SetTimer(noon)
	ctx.DeleteTimer(noon)

	later := ctx.WithClocks(noon.Add(time.Second), time.Time{})
	fmt.Println(later.ProcessingTime())
	fmt.Println(later.Watermark())
	fmt.Println(later.Timers())
	// Output:
	// 2030-01-01 12:00:01 +0000 UTC true
	// 0001-01-01 00:00:00 +0000 UTC false
	// [2030-01-01 12:01:00 +0000 UTC 2030-01-01 13:00:00 +0000 UTC]
}

func TestZeroContextHasNoClocks(t *testing.T) {
	var ctx udf.Context
	if at, ok := ctx.ProcessingTime(); ok {
		t.Errorf("processing time is %v", at)
	}
	if at, ok := ctx.Watermark(); ok {
		t.Errorf("watermark is %v", at)
	}
}

// wantKeys checks that a and b are one key, and that other is another.
func wantKeys[K comparable](t *testing.T, a, b, other K) {
	t.Helper()
	var m udf.Map[K, int]
	m.Set(a, 1)
	if _, ok := m.Get(b); !ok {
		t.Errorf("%v is not found as %v", a, b)
	}
	if _, ok := m.Get(other); ok {
		t.Errorf("%v is found as %v", a, other)
	}
}

func TestMapKeysAreThoseOfTheHost(t *testing.T) {
	type point struct {
		X    [1]float32
		Name *string
		note int
	}
	nan, now := [1]float32{float32(math.NaN())}, time.Now()
	wantKeys(t, math.NaN(), -math.NaN(), 0)
	wantKeys(t, 0, math.Copysign(0, -1), 1)
	wantKeys(t, point{nan, new("a"), 1}, point{nan, new("a"), 2}, point{nan, nil, 1})
	wantKeys(t, now, now.In(time.FixedZone("", 3600)), now.Add(time.Second))
	wantKeys(t, udf.NewDecimal(10, 0), udf.NewDecimal(1000, 2), udf.NewDecimal(1, 0))
}
