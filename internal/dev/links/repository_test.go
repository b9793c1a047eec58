package links

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
)

const repository = "../../.."

// cited is a page as a comment or a message names it.
var cited = regexp.MustCompile(`(?:^|[^\w/.-]|\.\./)(docs/[\w/-]+\.md)(?:#([\w-]+))?`)

func TestTheRepositoryHasNoBrokenLink(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "git", "-C", repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard").Output()
	if err != nil || len(listed) == 0 {
		if os.Getenv("WASMUDF_NO_SKIP") == "" {
			t.Skip("git cannot list the files:", err)
		}
		t.Fatal("git cannot list the files:", err)
	}
	root := os.DirFS(repository)
	for name := range strings.SplitSeq(string(listed), "\x00") {
		text, err := fs.ReadFile(root, name)
		switch {
		case err != nil: // deleted, or a link to a folder
		case path.Dir(name) == "internal/dev/links": // its tests make pages up
		case path.Ext(name) == ".md":
			if err := Check(root, name); err != nil {
				t.Error(err)
			}
		case strings.Contains(string(text), "docs/"):
			for _, match := range cited.FindAllStringSubmatch(string(text), -1) {
				if err := Resolve(root, match[1], match[2]); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
}
