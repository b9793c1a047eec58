package api

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
)

var (
	cComment = regexp.MustCompile(`//.*|\\\n`)
	cPrivate = regexp.MustCompile(`WUDF__(SHARED|INLINE|UNUSED|PRINTF\(\d\))`)
	cMacro   = regexp.MustCompile(`(?m)^#define (WUDF_[A-Z]\w*\([^)]*\))(?:.*WUDF__(?:HOOK|STEP)\(name, \w+, (.*)\)$|.*WUDF__DECLARE\(\w+, (\w+))?`)
	// These are functions, the ends and members of types, and the number types that functions are made for.
	cDeclaration = regexp.MustCompile(`(?:WUDF__SHARED|WUDF__INLINE) [^;#\n]*(?:##T[^;\n]*)?\);|typedef [^;\n]*;|X\([a-z]\w+, \w+\)`)
	cStruct      = regexp.MustCompile(`(?s)typedef struct[ \w]*\{(.*?)\} (\w+);`)
)

func TestC(t *testing.T) {
	header, err := os.ReadFile(testkit.Path("guests/c/wasmudf.h"))
	testkit.Must(t, err)
	public, _, _ := strings.Cut(string(header), "Everything below is private")
	public = cComment.ReplaceAllString(public, "")
	var lines []string
	add := func(text string) {
		lines = append(lines, strings.Join(strings.Fields(cPrivate.ReplaceAllString(text, "")), " "))
	}
	for _, macro := range cMacro.FindAllStringSubmatch(public, -1) {
		// A function's body uses its parameters by name.
		if body := regexp.MustCompile(`(?ms)^#define ` + macro[3] + `[\s\\]+(\(.*?\))`).FindSubmatch(header); macro[3] != "" && body != nil {
			macro[2] = string(body[1])
		}
		add("#define " + macro[1] + " " + macro[2])
	}
	for _, declaration := range cDeclaration.FindAllString(public, -1) {
		add(declaration)
	}
	for _, s := range cStruct.FindAllStringSubmatch(public, -1) {
		for member := range strings.SplitSeq(s[1], ";") {
			if member = strings.TrimSpace(member); member != "" && !strings.HasSuffix(member, "_") && !strings.Contains(member, "_[") {
				add(s[2] + " has " + member)
			}
		}
	}
	Check(t, "c.txt", lines)
}
