package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const readingGuest = `package udfs

import (
	"os"
	"strings"
	"testing/fstest"
)

var greeting = func() string {
	text, err := os.ReadFile("greeting.txt")
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(text))
}()

//wasmudf:export
func Read(name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		return err.Error()
	}
	return greeting + string(text)
}

//wasmudf:export
func Write(name string) string { return os.WriteFile(name, nil, 0o600).Error() }

// Behaves holds a folder to all that the standard library expects of one.
//
//wasmudf:export
func Behaves(folder string) (bool, error) { return true, fstest.TestFS(os.DirFS(folder), "a", "deep/er/b") }
`

func TestSideFiles(t *testing.T) {
	t.Parallel()
	project := guestProject(t, map[string]string{
		"udfs.go":          readingGuest,
		"tests/on_disk.md": "!",
		"tests/both.case": "call: read(name)\nflags: --keep= --file greeting.txt --file x=on_disk.md\n" +
			"-- greeting.txt --\nhei\n-- input.csv --\nname\nx\n-- expected --\nread\nhei!\n",
	})
	if got := wasmudf(t, "", "test", project); got.status != 0 {
		t.Errorf("got %+v", got)
	}

	data, files := t.TempDir(), fstest.MapFS{"a": {Data: []byte("A")}, "deep/er/b": {Data: []byte("B")}}
	for i := range 100 { // more than one read of a folder holds
		files["many/"+strings.Repeat("n", 100+i)] = &fstest.MapFile{}
	}
	check(t, os.CopyFS(data, files))
	check(t, os.Symlink("deep/er/b", filepath.Join(data, "link")))
	module, greeting := built(t, project), "--file=greeting.txt="+tempFile(t, "hello", "hi")
	run := func(names string, args ...string) outcome {
		return wasmudf(t, "", append([]string{"run", module, tempFile(t, "in.csv", "name\n"+names), "--keep="}, args...)...)
	}
	for _, engine := range engines() {
		for _, c := range []struct{ call, names, want string }{
			{"read", "my/data/a\n/my/data/link\nmy/../my/data/deep/er/b", "hiA\nhiB\nhiB"},
			{"read", "../../etc/passwd", "open ../../etc/passwd: No such file or directory"},
			{"write", "my/data/a", "open my/data/a: Read-only file system"},
			{"behaves", "my/data", "true"},
		} {
			got := run(c.names, "-f", c.call+"(name)", "--engine", engine, greeting, "--file", "/my/data/="+data)
			if got.stdout != c.call+"\n"+c.want+"\n" {
				t.Errorf("%s on %s: got %+v", c.call, engine, got)
			}
		}
	}

	check(t, os.Symlink("../greeting.txt", filepath.Join(data, "out")))
	for flag, want := range map[string]string{
		"--workers=1":                        "open greeting.txt: No such file or directory",
		"--file=x=missing":                   "cannot grant missing as x: no such file or directory",
		"--file=../x=" + data:                `"../x" is no name for the side file`,
		"--file=data=" + data:                "out is a link to ../greeting.txt, and a link must be relative and lead to something within its granted folder",
		"--file=a=" + data + " --file=a/b=.": "the side files' names a and a/b overlap",
		"--file=a=. --file=a=..":             "the name a is given twice",
		"--file=a=" + os.DevNull:             "a is a pipe, a socket or a device",
	} {
		if got := run("x", append(strings.Fields(flag), "-f", "read(name)")...); got.status == 0 || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want %q", flag, got, want)
		}
	}
}
