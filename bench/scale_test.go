//go:build linux

package bench

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/wasmudf/wasmudf/internal/testkit"
)

// BenchmarkOneHugeGroup sums 50 million rows of one key under a 64 MiB guest limit.
func BenchmarkOneHugeGroup(b *testing.B) {
	const rows = 50_000_000
	c := buildCommand(b)
	input := c.writePairs(b, "input", rows, func(row int) (int64, int64) { return 1, int64(row + 1) })
	output := filepath.Join(c.dir, "output.arrows")
	for _, engine := range testkit.Engines() {
		b.Run(engine, func(b *testing.B) {
			peak := 0.0 // the first run compiles the guest too
			for b.Loop() {
				_, resident := c.run(b, input, "-f", "total(v)", "--group-by", "k", "--sorted", "--memory", "64MiB", "--engine", engine, "-o", output)
				peak = max(peak, resident)
				var sums []int64
				readPairs(b, output, func(_, sum int64) { sums = append(sums, sum) })
				if !slices.Equal(sums, []int64{rows * (rows + 1) / 2}) {
					b.Fatalf("the sums are %v", sums)
				}
			}
			b.ReportMetric(peak, "resident-MB")
		})
	}
}
