// Package golden reads, runs and updates a guest's golden cases, which docs/testing.md describes.
package golden

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

const (
	extension = ".case"
	bom       = "\ufeff"
)

// Case is one file of a guest's tests folder.
type Case struct {
	path string
	text string // as on disk
	runs []*run
}

// run is one command of a case. Where there are several, each is a micro-batch.
type run struct {
	line, end       int // its first and last line
	calls           []string
	flags           []flag
	input           string // a section's name, or a path from the case's folder
	files           []section
	expected, fails *section
}

// section is a part of a txtar file. Its text starts on the line after line.
type section struct {
	name, text string
	line       int
}

func (s section) end() int { return s.line + strings.Count(s.text, "\n") }

// Load reads the cases of the guest in dir whose names match filter.
func Load(dir string, filter *regexp.Regexp) ([]*Case, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder: give the folder that holds the guest's source and its tests folder", dir)
	}
	dir = filepath.Join(dir, "tests")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		return e.IsDir() || filepath.Ext(e.Name()) != extension || strings.HasPrefix(e.Name(), ".")
	})
	if len(entries) == 0 {
		return nil, fmt.Errorf(`there are no cases: write %s with a line "call: name(column)", a line "-- input.csv --" and some rows; `+
			"wasmudf test --update then adds the result", filepath.Join(dir, "NAME"+extension))
	}
	var cases []*Case
	for _, entry := range entries {
		if !filter.MatchString(strings.TrimSuffix(entry.Name(), extension)) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		c, err := parse(path, string(text))
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("no case in %s has a name that matches %s", dir, filter)
	}
	return cases, nil
}

func (c *Case) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", c.path, line, fmt.Sprintf(format, args...))
}

func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func parse(path, text string) (*Case, error) {
	c := &Case{path: path, text: text}
	archive := txtar.Parse([]byte(unixLines(strings.TrimPrefix(text, bom))))
	s := section{text: string(archive.Comment)}
	if err := c.startRun(s); err != nil {
		return nil, err
	}
	for _, file := range archive.Files {
		s = section{file.Name, string(file.Data), s.end() + 1}
		add := c.addSection
		if s.name == "next" {
			add = c.startRun
		}
		if err := add(s); err != nil {
			return nil, err
		}
	}
	for i, r := range c.runs {
		if err := c.checkRun(r, c.runs[:i+1]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// startRun reads a header. A later run keeps the calls and flags that it does not give again.
func (c *Case) startRun(header section) error {
	r := &run{line: max(header.line, 1), end: header.end()}
	for i, text := range strings.Split(header.text, "\n") {
		line := header.line + 1 + i
		text = strings.TrimSpace(text)
		key, value, _ := strings.Cut(text, ":")
		switch value = strings.TrimSpace(value); {
		case text == "" || text[0] == '#':
		case key == "call" && value != "":
			r.calls = append(r.calls, value)
		case key == "flags":
			flags, err := parseFlags(value, line)
			if err != nil {
				return c.errorf(line, "%v", err)
			}
			r.flags = append(r.flags, flags...)
		case key == "input" && r.input != "":
			return c.errorf(line, "a run has only one input")
		case key == "input" && value != "":
			r.input = value
			if !c.onDisk(value) {
				return c.errorf(line, "there is no file %s; a path starts from the case's folder", c.diskPath(value))
			}
		default:
			return c.errorf(line, `want "call: CALL", "flags: FLAGS", "input: PATH", "# comment" or "-- SECTION --", but got %q`, text)
		}
	}
	if len(c.runs) > 0 {
		last := c.runs[len(c.runs)-1]
		if r.calls == nil {
			r.calls = last.calls
		}
		kept := slices.DeleteFunc(slices.Clone(last.flags), func(f flag) bool { return r.has(f.name) || f.name == "--drain" })
		r.flags = append(kept, r.flags...)
	}
	c.runs = append(c.runs, r)
	return nil
}

func (c *Case) addSection(s section) error {
	const hint = `; "-- next --" starts another micro-batch`
	r := c.runs[len(c.runs)-1]
	r.end = s.end()
	isResult, isInput := s.name == "expected" || s.name == "error", strings.HasPrefix(s.name, "input.")
	switch {
	case isResult && cmp.Or(r.expected, r.fails) != nil:
		return c.errorf(s.line, "a run has only one section of expected rows or error"+hint)
	case s.name == "expected":
		r.expected = &s
	case s.name == "error" && strings.TrimSpace(s.text) == "":
		return c.errorf(s.line, "give some text that the error must contain")
	case s.name == "error":
		r.fails = &s
	case filepath.Ext(s.name) == "" || strings.ContainsAny(s.name, `/\`) || !filepath.IsLocal(s.name):
		return c.errorf(s.line, "a section is expected, error, next or a file's name such as input.csv, but got %q", s.name)
	case isInput && r.input != "":
		return c.errorf(s.line, "a run has only one input"+hint)
	case r.holds(s.name):
		return c.errorf(s.line, "there are two sections named %s", s.name)
	default:
		r.files = append(r.files, s)
		if isInput {
			r.input = s.name
		}
	}
	return nil
}

// checkRun checks that the last of some runs is whole, and that its sections and flags agree.
func (c *Case) checkRun(r *run, soFar []*run) error {
	if r.calls == nil {
		return c.errorf(r.line, `there is no call: add a line such as "call: name(column)"`)
	}
	if r.input == "" {
		return c.errorf(r.line, `there is no input: add a section "-- input.csv --", or a line "input: PATH"`)
	}
	used := []string{r.input}
	for _, f := range r.flags {
		_, name, ok := f.file()
		if !ok {
			continue
		}
		if !slices.ContainsFunc(soFar, func(r *run) bool { return r.holds(name) }) && !c.onDisk(name) {
			return c.errorf(f.line, "%s names %s, which is neither a section nor a file", f.name, name)
		}
		used = append(used, name)
	}
	for _, s := range r.files {
		if !slices.Contains(used, s.name) {
			return c.errorf(s.line, `nothing reads %s: the result is "-- expected --", and other files are for --right, --initial-state and --file`, s.name)
		}
	}
	return nil
}

// GrantsFiles reports whether the case gives the guest side files, without which it may not start.
func (c *Case) GrantsFiles() bool { return c.runs[len(c.runs)-1].has("--file") }

func (r *run) has(flagName string) bool {
	return slices.ContainsFunc(r.flags, func(f flag) bool { return f.name == flagName })
}

func (r *run) holds(file string) bool {
	return slices.ContainsFunc(r.files, func(s section) bool { return s.name == file })
}

func (c *Case) diskPath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(c.path), name)
}

func (c *Case) onDisk(name string) bool {
	_, err := os.Stat(c.diskPath(name))
	return err == nil
}
