package wheels

import (
	"fmt"
	"testing"
)

func TestMarkers(t *testing.T) {
	for text, want := range map[string]bool{
		`python_version < "3.9"`:        false,
		`python_version>='3.13'`:        true,
		`"3.8" <= python_version`:       true,
		`python_version == "3.*"`:       true,
		`python_version != "3.13.*"`:    false,
		`python_full_version ~= "3.12"`: true,
		`python_version ~= "3.12.0"`:    false,
		`python_version in "2.7 3.13"`:  true,
		`"win" not  in sys.platform`:    true,
		`extra == "Some_Thing"`:         true,

		`os_name == "posix" or os_name == "nt" and extra == "x"`:   true,
		`(os_name == "posix" or os_name == "nt") and extra == "x"`: false,
	} {
		if got, err := evaluate(text, "some-thing"); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{`os_name`, `(os_name == "a"`, `os_name = "a"`, `colour == "a"`, `os_name == "a" "b"`, `os_name == "`, `os_name pin "a"`} {
		if _, err := evaluate(text, ""); err == nil {
			t.Errorf("%s passed", text)
		}
	}
}

func TestRequirements(t *testing.T) {
	const refused = ""
	for text, want := range map[string]string{
		"Python_DateUtil [a] (>= 2.8, <3)": "python-dateutil [>=2.8 <3]",
		"archive.tar.gz":                   "archive-tar-gz []",
		"wasmudf @ file:///clone":          "wasmudf []",
		"a @ file:///a.zip":                refused,
		"git+file:///a":                    refused,
		"a/b":                              refused,
		".":                                refused,
		"-r more.txt":                      refused,
		"a --pre":                          refused,
		"a==1/../b":                        refused,
		"":                                 refused,
	} {
		r, _, err := parseRequirement(text, "")
		if got := fmt.Sprint(r.name, " ", r.specifiers); (err != nil) != (want == refused) || err == nil && got != want {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}
