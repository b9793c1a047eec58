package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	// makeTest is left out, as CI has run it.
	makeTest = regexp.MustCompile(`(?m)^make test *(#.*)?$`)
	exported = regexp.MustCompile(`(?m)^//wasmudf:export`)
)

// The sh blocks run in order, each from the root of one fresh clone. A block with no language is
// lines that the sh block before it printed. A go block is part of a guest. The python blocks need
// Spark, so python/tests/test_docs.py runs those.
func TestTheReadmeIsTrue(t *testing.T) {
	repository, _ := commitTree(t, checkout(t))
	bin := t.TempDir()
	s := newShell(t).withPath(bin).with("GOBIN=" + bin)
	s.run(`git clone --quiet "$1" .`, repository)

	blocks, printed := map[string][]string{}, ""
	for _, block := range fenced.FindAllStringSubmatch(read(t, s.dir, "README.md"), -1) {
		language, text := block[1], block[2]
		blocks[language] = append(blocks[language], text)
		switch language {
		case "sh":
			printed = s.run(makeTest.ReplaceAllString(text, ""))
		case "":
			if !strings.Contains("\n"+printed, "\n"+text) {
				t.Errorf("the README shows\n%sbut its commands printed\n%s", text, printed)
			}
		}
	}
	for _, language := range []string{"sh", "", "go"} {
		if blocks[language] == nil {
			t.Errorf("the README has no block that starts with ```%s", language)
		}
	}
	for _, code := range blocks["go"] {
		project := s.in(t.TempDir())
		project.run("wasmudf new . && rm udfs_test.go")
		write(t, project.dir, "udfs.go", guestFile(code))
		listed := project.run("wasmudf inspect --json .")
		if strings.Count(listed, `"eval_type"`) != len(exported.FindAllString(code, -1)) {
			t.Errorf("the README's\n%sbuilds to\n%s", code, listed)
		}
	}
}

// guestFile gives a fragment its package clause and imports.
func guestFile(code string) string {
	if regexp.MustCompile(`(?m)^package `).MatchString(code) {
		return code
	}
	head := "package udfs\n"
	for _, path := range []string{"errors", "fmt", "iter", "math", "slices", "strings", "time", modulePath + "/guests/go/udf"} {
		quoted := `"` + path + `"`
		if regexp.MustCompile(`\b`+filepath.Base(path)+`\.[A-Z]`).MatchString(code) && !strings.Contains(code, quoted) {
			head += "import " + quoted + "\n"
		}
	}
	return head + code
}
