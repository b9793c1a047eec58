package main

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/job"
)

// Each block of Go in the guides becomes one file of a guest.
func TestGoGuideCompiles(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, page := range []string{"go", "mergeable", "side-files"} {
		blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(contentOf(t, "../../docs/"+page+".md"), -1)
		if len(blocks) == 0 {
			t.Fatalf("%s.md has no Go code", page)
		}
		for i, block := range blocks {
			files[fmt.Sprintf("%s-%d.go", page, i+1)] = wholeGoFile(block[1])
		}
	}
	if _, err := new(job.Sandbox).Build(t.Context(), guestProject(t, files), t.Output()); err != nil {
		t.Error(err)
	}
}

// wholeGoFile adds the package clause and imports that an example leaves out.
func wholeGoFile(source string) string {
	if strings.HasPrefix(source, "package ") {
		return source
	}
	header := "package udfs\n"
	for _, pkg := range []string{"iter", "os", "slices", "strings", "sync", "time", "github.com/wasmudf/wasmudf/guests/go/udf"} {
		if regexp.MustCompile(`\b` + path.Base(pkg) + `\.[A-Z]`).MatchString(source) {
			header += fmt.Sprintf("import %q\n", pkg)
		}
	}
	return header + source
}
