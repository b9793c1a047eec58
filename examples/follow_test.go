package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

var (
	// step is a paragraph, and the kind and text of the fenced block after it.
	step     = regexp.MustCompile("((?:.+\n)*)\n```(\\w*)\n((?s:.*?))```\n")
	onlyIn   = regexp.MustCompile(`^\*\*In (\w+)\*\*`)
	savedAs  = regexp.MustCompile("\\sas\\s`([^`]+)`:\n$")
	prompt   = regexp.MustCompile(`(?m)^\$ `)
	rowError = regexp.MustCompile(`(?m)^wasmudf: .*: row \d+: `)
)

// follow does in dir what a page tells a reader who has chosen a language.
//
//   - A block is for one language if its paragraph starts like "**In Go**".
//   - A block is a file to save if its paragraph ends like "as `NAME`:".
//   - A console block has commands after "$ ", each followed by exactly what it prints.
func follow(t *testing.T, page, dir, language string) {
	text, err := os.ReadFile(page)
	testkit.Must(t, err)
	tmp, commands := t.TempDir(), 0
	for _, match := range step.FindAllStringSubmatch(string(text), -1) {
		paragraph, kind, block := match[1], match[2], match[3]
		if only := onlyIn.FindStringSubmatch(paragraph); only != nil && only[1] != language {
			continue
		}
		if name := savedAs.FindStringSubmatch(paragraph); name != nil {
			testkit.Must(t, os.WriteFile(filepath.Join(dir, name[1]), []byte(block), 0o666))
		} else if kind == "console" {
			for _, exchange := range prompt.Split(strings.ReplaceAll(block, "\\\n", ""), -1)[1:] {
				line, want, _ := strings.Cut(exchange, "\n")
				if folder, ok := strings.CutPrefix(line, "cd "); ok {
					dir = filepath.Join(dir, folder)
					continue
				}
				expect(t, dir, strings.ReplaceAll(line, "/tmp/", tmp+"/"), want)
				commands++
			}
		}
	}
	if commands == 0 {
		t.Error("the page has no commands")
	}
}

// expect runs a command, which must succeed unless what it should print is a row's error.
func expect(t *testing.T, dir, line, want string) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir = dir
	got, err := cmd.CombinedOutput()
	if string(got) != want || (err != nil) != rowError.MatchString(want) {
		t.Errorf("%s\nended with %v, and printed\n%sbut the page shows\n%s", line, err, got, want)
	}
}
