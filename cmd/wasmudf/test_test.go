package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestExamplesPassTheirCases(t *testing.T) {
	for _, name := range []string{"scrub", "events", "distinct"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := wasmudf(t, "", "test", "../../examples/"+name, "--thorough")
			if got.status != 0 || !strings.HasSuffix(got.stdout, " passed, 0 failed\n") {
				t.Errorf("got %+v", got)
			}
		})
	}
}

// guestProject writes some files into a module that resolves the SDK.
func guestProject(t *testing.T, files map[string]string) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	check(t, err)
	const sdk = "github.com/wasmudf/wasmudf"
	version := regexp.MustCompile(`(?m)^go \S+`).FindString(contentOf(t, "../../go.mod"))
	files["go.mod"] = fmt.Sprintf("module udfs\n%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", version, sdk, root)
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "tests"), 0o700))
	for name, text := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

const casesGuest = `package udfs

import (
	"iter"

	"github.com/wasmudf/wasmudf/guests/go/udf"
)

var calls int

//wasmudf:export
func Next(int) int { calls++; return calls }

//wasmudf:export
func Size(c udf.Column[int]) udf.Column[int] {
	sizes := make([]int, c.Len())
	for i := range sizes {
		sizes[i] = c.Len()
	}
	return udf.NewColumn(sizes, nil)
}

type Row struct{ N int }

//wasmudf:export
type Recent struct {
	Sum udf.Value[int] ` + "`udf:\",ttl=1m\"`" + `
}

func (r *Recent) InitialState(_ udf.Context, _ string, row Row) { r.Sum.Set(row.N) }

func (r *Recent) Rows(_ udf.Context, _ string, rows iter.Seq[Row]) []Row {
	sum, _ := r.Sum.Get()
	for row := range rows {
		sum += row.N
	}
	r.Sum.Set(sum)
	return []Row{{sum}}
}
`

const microBatchCase = `call: recent()
flags: --group-by k --initial-state start.jsonl --processing-time 2024-03-01T12:00:00Z
input: one.csv
-- start.jsonl --
{"k": "a", "n": 10}
-- expected --
n
11
-- next --
-- input.csv --
k,n
a,
-- error --
null
-- next --
input: one.csv
-- expected --
n
12
-- next --
flags: --group-by k --processing-time 2024-03-01T12:05:00Z
input: one.csv
-- expected --
n
1
`

func TestGoldenCases(t *testing.T) {
	t.Parallel()
	const next = "call: next(n)\nflags: --keep=\ninput: one.csv\n-- expected --\nnext\n"
	dir := guestProject(t, map[string]string{
		"udfs.go":            casesGuest,
		"tests/one.csv":      "k,n\na,1\n",
		"tests/state.case":   microBatchCase,
		"tests/global.case":  next + "1\n",
		"tests/nulls.case":   "call: size(1)\n-- input.csv --\na,b\n,\n-- expected --\na,b,size\n,,1\n",
		"tests/wrong.case":   next + "5\n",
		"tests/missing.case": "call: gone(n)\ninput: one.csv\n-- expected --\n",
		"tests/size.case":    "call: size(n)\n-- input.tsv --\nn\n7\n8\n-- expected --\nn,size\n7,2\n8,2\n",
	})
	want := func(got outcome, status int, last string, texts ...string) {
		t.Helper()
		if got.status != status || got.stderr != "" || !strings.HasSuffix(got.stdout, "\n"+last+"\n") {
			t.Errorf("got %+v, want status %d and the last line %q", got, status, last)
		}
		for _, text := range texts {
			if !strings.Contains(got.stdout, text) {
				t.Errorf("%s lacks %q", got.stdout, text)
			}
		}
	}
	want(wasmudf(t, "", "test", dir), 1, "4 passed, 2 failed", "wrong.case:4: the rows differ", "6 - 5\n", "6 + 1\n", "missing.case:3:", "gone")
	want(wasmudf(t, "", "test", dir, "--run", "wrong|missing", "--update"), 1, "1 passed, 1 failed", "updated")
	if got := contentOf(t, filepath.Join(dir, "tests/wrong.case")); got != next+"1\n" {
		t.Errorf("the updated case is %q", got)
	}
	want(wasmudf(t, "", "test", dir, "--run", "size|global", "--thorough", "--engine", "wazero"), 1, "1 passed, 1 failed", "depends on batching")
}

func TestBadCasesStopBeforeTheBuild(t *testing.T) {
	const input = "-- input.csv --\nx\n"
	for text, want := range map[string]string{
		"call: f(x)\nflags: --grop-by k\n" + input: "a.case:2: unknown flag: --grop-by",
		"call: f(x)\nflags: --frame 1\n" + input:   "a.case:2: invalid argument",
		"call: f(x)\n" + input:                     "--update adds",
	} {
		wasmudf(t, "", "test", guestProject(t, map[string]string{"tests/a.case": text})).wantFailure(t, exitInput, want)
	}
	wasmudf(t, "", "test", t.TempDir()).wantFailure(t, exitInput, "no cases", "call: name(column)")
	wasmudf(t, "", "test", "../../examples/scrub", "--run", "^$").wantFailure(t, exitInput, "no case in")
	wasmudf(t, "", "test", "--run", "(").wantFailure(t, exitInput, "--run")
}
