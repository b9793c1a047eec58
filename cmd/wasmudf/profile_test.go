package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

func TestProfileNamesTheGuestsFunctions(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "guest.pprof")
	// Neighbouring Fibonacci numbers are Euclid's worst case.
	input := "a,b\n" + strings.Repeat("2880067194370816120,1779979416004714189\n", 50_000)
	args := []string{"run", built(t, goGuest), "-", "-f", "gcd(a, b)", "--keep=", "--profile"}
	wasmudf(t, input, append(args, path)...).wantOutput(t, "gcd\n"+strings.Repeat("1\n", 50_000))

	p, err := profile.ParseData([]byte(contentOf(t, path)))
	check(t, err)
	inGCD := map[bool]int64{}
	for _, s := range p.Sample {
		inGCD[strings.Contains(strings.ToLower(s.Location[0].Line[0].Function.Name), "gcd") && len(s.Location) > 1] += s.Value[0]
	}
	if inGCD[true] == 0 {
		t.Errorf("no sample is in gcd:\n%v", p)
	}
	wasmudf(t, input, append(args, path, "--engine", "wasmtime")...).wantFailure(t, exitInput, "only on wazero")
	wasmudf(t, input, append(args, args[1])...).wantFailure(t, exitInput, "a file of its own")
}
