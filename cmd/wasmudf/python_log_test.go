package main

import (
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

// The command shows no debug lines, so their absence shows that the level arrives.
func TestPythonLogs(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "python")
	const function = `
from wasmudf.guest import export

@export
def logged(n: int) -> int:
    log = __import__("log" + "ging").getLogger("mine")
    print("printed", n)
    log.info("informed %d", n)
    log.setLevel("DEBUG")
    log.debug("hidden")
    log.error("failed")
    return n
`
	for start, want := range map[string]string{
		"": "printed 1\ninformed 1\nfailed\n",
		"import logging\nlogging.basicConfig(level='ERROR', format='<%(message)s>')": "printed 1\n<failed>\n",
	} {
		got := wasmudf(t, "", "run", tempFile(t, "udfs.py", start+function), tempFile(t, "in.csv", "n\n1\n"), "-f", "logged(n)")
		if got.status != 0 || got.stderr != want {
			t.Errorf("got %+v, want the log %q", got, want)
		}
	}
}
