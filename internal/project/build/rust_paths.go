package build

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// workspace is what cargo says of a project's folders.
type workspace struct {
	Root     string `json:"workspace_root"`
	Output   string `json:"target_directory"`
	Packages []struct {
		Dependencies []struct{ Name, Path string }
	}
}

func readWorkspace(ctx context.Context, dir string) (w workspace, err error) {
	text, err := output(command(ctx, dir, "cargo", "metadata", "--quiet", "--no-deps", "--format-version=1"))
	if err == nil {
		err = json.Unmarshal(text, &w)
	}
	return w, err
}

func cargoHome() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))
}

// pathAliases maps the author's folders to what a module's panics and debug information call them.
type pathAliases map[string]string

func (w workspace) aliases(sysroot string) pathAliases {
	home, _ := os.UserHomeDir()
	aliases := pathAliases{home: "~", cargoHome(): "/cargo", sysroot: "/rust", w.Output: "target"}
	for _, p := range w.Packages {
		for _, dependency := range p.Dependencies {
			aliases[dependency.Path] = dependency.Name
		}
	}
	aliases[w.Root] = "."
	maps.DeleteFunc(aliases, func(path, _ string) bool { return !filepath.IsAbs(path) || filepath.Dir(path) == path })
	return aliases
}

// flags puts a folder before those within it, as a compiler takes the last that matches.
func (a pathAliases) flags(option string) (flags []string) {
	for _, path := range slices.Sorted(maps.Keys(a)) {
		flags = append(flags, fmt.Sprintf("%s=%s=%s", option, path, a[path]))
	}
	return flags
}
