//go:build linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// BenchmarkMergedGroups aggregates 50 million rows in 10 groups, with a function that adds rows by number and
// one that takes columns. A spill would fail the run.
func BenchmarkMergedGroups(b *testing.B) {
	c, random, want := buildCommand(b, testkit.Conformance), rand.New(rand.NewPCG(1, 2)), make([]int64, 10)
	input := c.writePairs(b, "input", 50_000_000, func(int) (k, v int64) {
		k, v = random.Int64N(10), random.Int64N(1000)
		want[k] += v
		return k, v
	})
	sums, output := filepath.Join(c.dir, "sums.arrows"), filepath.Join(c.dir, "output.arrows")
	c.run(b, input, "-f", "checked_sum(v)", "-o", output) // which compiles the guest
	b.Setenv("TMPDIR", filepath.Join(c.dir, "missing"))
	for name, call := range map[string]string{"values": "checked_sum(v)", "columns": "dot(v, 1)"} {
		b.Run(name, func(b *testing.B) {
			best, peak := time.Hour, 0.0
			for b.Loop() {
				took, resident := c.run(b, input, "-f", call+" as s", "--group-by", "k", "-o", sums)
				best, peak = min(best, took), max(peak, resident)
				c.run(b, sums, "-f", "gcd(s, 0) as s", "-o", output) // as an integer
				var got []int64
				readPairs(b, output, func(_, sum int64) { got = append(got, sum) })
				if !slices.Equal(got, want) {
					b.Fatalf("the sums are %v, want %v", got, want)
				}
			}
			b.ReportMetric(float64(best), "ns/op")
			b.ReportMetric(peak, "resident-MB")
		})
	}
}

// BenchmarkMergedRunningTotal gives each of 100,000 rows, and of a million, the sum so far.
func BenchmarkMergedRunningTotal(b *testing.B) {
	c := buildCommand(b, testkit.Conformance)
	output, sizes := filepath.Join(c.dir, "output.arrows"), [2]int{100_000, 1_000_000}
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i, rows := range slices.Repeat(sizes[:], 3) {
			input := c.writePairs(b, fmt.Sprint(rows), rows, func(row int) (int64, int64) { return int64(row + 1), int64(row + 1) })
			took, _ := c.run(b, input, "-f", "checked_sum(v) as v", "--frame", "unbounded:0", "-o", output)
			best[i%2] = min(best[i%2], took)
			readPairs(b, output, func(n, sum int64) {
				if sum == n*(n+1)/2 {
					rows--
				}
			})
			if rows != 0 {
				b.Fatal("the sums are wrong")
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best[1].Seconds(), "s-for-1M")
	b.ReportMetric(float64(best[1])/float64(best[0]), "x-time")
}
