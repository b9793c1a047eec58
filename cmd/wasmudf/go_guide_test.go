package main

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/job"
)

func TestGoGuideCompiles(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(contentOf(t, "../../docs/go.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the guide has no Go code")
	}
	for i, block := range blocks {
		t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			t.Parallel()
			source := block[1]
			if !strings.HasPrefix(source, "package ") {
				header := "package udfs\n"
				for _, pkg := range []string{"errors", "fmt", "iter", "os", "slices", "strings", "sync", "time", "github.com/wasmudf/wasmudf/guests/go/udf"} {
					if regexp.MustCompile(`\b` + path.Base(pkg) + `\.[A-Z]`).MatchString(source) {
						header += fmt.Sprintf("import %q\n", pkg)
					}
				}
				source = header + source
			}
			if _, err := new(job.Sandbox).Build(t.Context(), guestProject(t, map[string]string{"udfs.go": source}), t.Output()); err != nil {
				t.Errorf("%v, in:\n%s", err, source)
			}
		})
	}
}
