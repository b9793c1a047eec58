package links

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

func TestCheck(t *testing.T) {
	const other = "# The `run` command, again\n## Nulls\n## Nulls\n```sh\n# comment\n```\n"
	for page, want := range map[string]string{
		"[a](b.md) [b](../src) [c](https://example.org/x#y) ![d](b.md \"title\")": "<nil>",
		"[a](b.md#the-run-command-again) [b](b.md#nulls-1) [c](#own)\n# Own":      "<nil>",
		"`f[T](x)`\n```go\nf[T](y)\n```":                                          "<nil>",
		"\n[two\nlines](c.md)":                                                    "docs/a.md:2: there is no docs/c.md",
		"[`f[T]`](c.md)":                                                          "docs/a.md:1: there is no docs/c.md",
		"![chart](c.svg)":                                                         "docs/a.md:1: there is no docs/c.svg",
		`<img src="c.svg">`:                                                       "docs/a.md:1: there is no docs/c.svg",
		"[a](../../b.md)":                                                         "docs/a.md:1: there is no ../b.md",
		"[a](b.md#comment)":                                                       "docs/a.md:1: docs/b.md has no heading for #comment",
		"[a](b.md#nulls-2)":                                                       "docs/a.md:1: docs/b.md has no heading for #nulls-2",
		"[a](#nulls)":                                                             "docs/a.md:1: docs/a.md has no heading for #nulls",
	} {
		root := fstest.MapFS{"docs/a.md": {Data: []byte(page)}, "docs/b.md": {Data: []byte(other)}, "src/main.go": {}}
		if got := fmt.Sprint(Check(root, "docs/a.md")); got != want {
			t.Errorf("%q: got %s, want %s", page, got, want)
		}
	}
}

func TestUnlink(t *testing.T) {
	got := Unlink("docs/a.md", "[`src/x`](../src/x), [kept](b.md#c), [a `y`](../src/y.md#z) and `f[T](../src)`.",
		func(file string) bool { return strings.HasPrefix(file, "src") })
	if want := "`src/x` (in the source), [kept](b.md#c), a `y` (`src/y.md` in the source) and `f[T](../src)`."; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
