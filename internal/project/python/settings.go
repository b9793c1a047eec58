package python

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

// settings are what a build takes from pyproject.toml, or from a lone file's inline metadata.
type settings struct {
	// settingsFile says where they are, or would be.
	settingsFile                string
	requirements, modules, data []string
	prefersUV                   bool
}

func projectSettings(folder string) (settings, error) {
	file := filepath.Join(folder, "pyproject.toml")
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return settings{}, fmt.Errorf("%s is not a plain file", file)
	}
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings{}, err
	}
	s, err := parseSettings(file, string(text))
	_, noLock := os.Stat(filepath.Join(folder, "uv.lock"))
	s.prefersUV = noLock == nil
	return s, err
}

// scriptBlock is the inline metadata of PEP 723.
var (
	scriptBlock = regexp.MustCompile(`(?m)^# /// script\n((?:#(?: .*)?\n)*?)# ///$`)
	commentMark = regexp.MustCompile(`(?m)^# ?`)
)

func scriptSettings(file string, source []byte) (settings, error) {
	text := ""
	if block := scriptBlock.FindStringSubmatch(strings.ReplaceAll(strings.TrimPrefix(string(source), "\ufeff"), "\r\n", "\n")); block != nil {
		text = commentMark.ReplaceAllString(block[1], "")
	}
	return parseSettings("the `# /// script` block of "+file, text)
}

func parseSettings(where, text string) (settings, error) {
	var all struct {
		Dependencies []string
		Project      struct{ Dependencies []string }
		Tool         struct {
			Wasmudf struct{ Dependencies, Modules, Data []string }
		}
	}
	found, err := toml.Decode(text, &all)
	if err != nil {
		return settings{}, fmt.Errorf("%s: %w", where, err)
	}
	for _, key := range found.Undecoded() {
		if strings.HasPrefix(key.String(), "tool.wasmudf.") {
			return settings{}, fmt.Errorf("%s: there is no setting %s; there are modules, data and dependencies", where, key)
		}
	}
	own := all.Tool.Wasmudf
	if !found.IsDefined("tool", "wasmudf", "dependencies") {
		own.Dependencies = append(all.Project.Dependencies, all.Dependencies...)
	}
	return settings{settingsFile: where, requirements: own.Dependencies, modules: own.Modules, data: own.Data}, nil
}
