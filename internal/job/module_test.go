package job_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/job"
)

func TestBuildAndLoadNameWhatCallsAForeignImport(t *testing.T) {
	testkit.Need(t, "c")
	const dir, want = "testdata/foreign", "; it is called in helper, called from offload; remove the code"
	_, err := job.Sandbox{}.Build(t.Context(), dir, io.Discard)
	if !errors.As(err, new(job.BuildError)) || !strings.Contains(err.Error(), want) {
		t.Errorf("the build gave %v, want %q", err, want)
	}
	_, err = job.Sandbox{Engine: "wazero"}.LoadPath(t.Context(), dir, io.Discard)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the load gave %v, want %q", err, want)
	}
}
