//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/runtime"
)

// BenchmarkSideFile gives what a file of 100 MB adds to the process, when eight instances have each read all of it in parts.
func BenchmarkSideFile(b *testing.B) {
	const size, instances = 100_000_000, 8
	dir := b.TempDir()
	eachEngine(b, func(b *testing.B, engine string) {
		growth := func(size int64) float64 {
			testkit.Must(b, os.WriteFile(filepath.Join(dir, "table"), make([]byte, size), 0o600))
			tenant, wasm := testkit.Tenant(b, engine, runtime.Limits{}), testkit.Wasm(b, "bench/testdata/reader")
			testkit.LoadBytes(b, tenant, wasm) // which compiles it
			debug.FreeOSMemory()
			before := status(b, "VmRSS")
			mod, err := tenant.Load(b.Context(), wasm, runtime.WithFiles(os.DirFS(dir)))
			testkit.Must(b, err)
			f, err := mod.Func("table_size")
			testkit.Must(b, err)
			for range instances {
				bound := bind(b, f, 1)
				defer func() { testkit.Must(b, bound.Close()) }()
				if got, err := last(b.Context(), bound, batchOf(1<<20)); got != size {
					b.Fatalf("got %d and %v", got, err)
				}
			}
			debug.FreeOSMemory()
			return (status(b, "VmRSS") - before) * 1024 / 1e6
		}
		for b.Loop() {
			b.ReportMetric(growth(size)-growth(0), "MB-more")
		}
	})
}
