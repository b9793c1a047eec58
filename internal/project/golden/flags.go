package golden

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// reserved are the flags of run that the suite sets itself, or that make no sense in a case.
var reserved = []string{"--function", "--output", "--format", "--state", "--stats", "--late-rows", "--engine", "--help"}

// flag is a flag of run. Only run knows what its value means.
type flag struct {
	name   string
	values []string // none, or one
	line   int
}

// arg spells a flag as one argument, so that it cannot take the next for its value.
func (f flag) arg() string { return strings.Join(append([]string{f.name}, f.values...), "=") }

// file returns the file that the flag names, if it is such a flag, and what its value has before that.
func (f flag) file() (before, name string, ok bool) {
	switch {
	case len(f.values) == 0:
		return "", "", false
	case f.name == "--file":
		granted, name, named := strings.Cut(f.values[0], "=")
		if !named {
			granted, name = filepath.Base(granted), granted
		}
		return granted + "=", name, true
	}
	return "", f.values[0], f.name == "--right" || f.name == "--initial-state"
}

func parseFlags(text string, line int) (flags []flag, err error) {
	words, err := shellquote.Split(text)
	if err != nil {
		return nil, errors.New("a quote is not closed, or a backslash ends the line")
	}
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		switch last := len(flags) - 1; {
		case slices.Contains(reserved, name):
			return nil, fmt.Errorf("a case cannot set %s", name)
		case strings.HasPrefix(name, "--") && name != "--":
			f := flag{name: name, line: line}
			if hasValue {
				f.values = []string{value}
			}
			flags = append(flags, f)
		case last >= 0 && flags[last].values == nil:
			flags[last].values = []string{word}
		default:
			return nil, fmt.Errorf("want a flag such as --group-by, but got %q", word)
		}
	}
	return flags, nil
}
