package runtime_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/runtime"
)

func buildGoGuest(t *testing.T, mode string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "guest.wasm")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-buildmode="+mode, "-o", out, "./testdata/goguest")
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	bin, err := os.ReadFile(out)
	must(t, err)
	return bin
}

func TestGoProgram(t *testing.T) {
	_, err := newTenant(t, runtime.Config{}, runtime.Limits{}).Load(t.Context(), buildGoGuest(t, "exe"))
	wantError(t, err, runtime.ErrModule, "without -buildmode=c-shared: use `wasmudf build`")
}

func TestGoGuest(t *testing.T) {
	bin := buildGoGuest(t, "c-shared")
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		var logged bytes.Buffer
		config.Logger = slog.New(slog.NewTextHandler(&logged, nil))
		config.CacheDir = t.TempDir()
		limits := runtime.Limits{Memory: 32 << 20}
		load(t, newTenant(t, config, limits), bin)
		// This runtime gets the code from the disk.
		mod := load(t, newTenant(t, config, limits), bin)
		var emitted []uint32
		run := func(ctx context.Context, handle uint32) error {
			in := reserve(t, mod, guest.Reservation{})
			defer in.Release()
			return in.Run(ctx, &host{emit: func(v uint32) (uint32, error) { emitted = append(emitted, v); return 0, nil }}, handle, 0)
		}

		must(t, run(t.Context(), 1))
		if !strings.Contains(logged.String(), `msg="0 0 true true true true"`) {
			t.Errorf("the guest's view of the system is %s", &logged)
		}
		err := run(t.Context(), 2)
		wantError(t, err, runtime.ErrPanic, "panic: strings: negative Repeat count, in main.repeat at ")
		wantError(t, err, runtime.ErrPanic, "goguest/main.go:")
		wantError(t, run(t.Context(), 3), runtime.ErrMemory, "under the limit of 32 MiB, in main.run at ")
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if err := run(ctx, 4); err != context.DeadlineExceeded {
			t.Errorf("an endless loop gave %v", err)
		}
		wantError(t, run(t.Context(), 5), runtime.ErrPanic, "exited with status 7")

		must(t, run(t.Context(), 0))
		var greatest uint32
		for i := range uint32(10007) {
			greatest = max(greatest, i*i%10007)
		}
		if want := []uint32{5004, greatest}; !slices.Equal(emitted, want) {
			t.Errorf("got %v, want %v", emitted, want)
		}
	})
}
