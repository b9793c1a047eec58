package cache

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fillWith(text string) func(string) error {
	return func(dir string) error { return os.WriteFile(filepath.Join(dir, "code"), []byte(text), 0o600) }
}

func TestDamageIsAMiss(t *testing.T) {
	c, err := Open(t.TempDir())
	must(t, err)
	key, other := NewKey("a", []byte("b")), NewKey("ab", nil)
	for name, damage := range map[string]func(dir string) error{
		"changed": fillWith("fine"),
		"missing": func(dir string) error { return os.Remove(filepath.Join(dir, "code")) },
		"added":   func(dir string) error { return os.WriteFile(filepath.Join(dir, "more"), nil, 0o600) },
		"swapped": func(dir string) error {
			return errors.Join(c.Put(other, fillWith("good")), os.RemoveAll(dir), os.Rename(c.path(other), dir))
		},
	} {
		must(t, c.Put(key, fillWith("good")))
		dir, ok := c.Get(key)
		if !ok {
			t.Fatal("a new entry is a miss")
		}
		must(t, damage(dir))
		if _, ok := c.Get(key); ok {
			t.Errorf("%s: the entry is still a hit", name)
		}
	}
}

func TestFirstPutWinsAndDraftsGo(t *testing.T) {
	c, err := Open(t.TempDir())
	must(t, err)
	abandoned := filepath.Join(c.dir, draftPrefix+"old")
	must(t, os.Mkdir(abandoned, 0o700))
	must(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*draftLife)))
	key := NewKey("", nil)
	if c.Put(key, func(dir string) error { return errors.Join(c.Put(key, fillWith("first")), fillWith("second")(dir)) }) == nil {
		t.Error("an entry was replaced")
	}
	dir, _ := c.Get(key)
	code, err := os.ReadFile(filepath.Join(dir, "code"))
	must(t, err)
	if entries, _ := os.ReadDir(c.dir); string(code) != "first" || len(entries) != 1 {
		t.Errorf("got %q among %v", code, entries)
	}
}

func TestMustBePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for _, open := range []string{".", "compiled"} {
		parent := t.TempDir()
		c, err := Open(parent)
		must(t, err)
		must(t, c.Put(Key{}, fillWith("code")))
		must(t, os.Chmod(filepath.Join(parent, open), 0o777))
		_, hit := c.Get(Key{})
		if _, err := Open(parent); err == nil || hit {
			t.Errorf("the cache is trusted though anyone can write to %s", open)
		}
	}
}
