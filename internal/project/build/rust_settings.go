package build

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/project/memo"
)

// rustSettings are what `cargo build` is given besides the user's environment. Finding them takes
// longer than a build that has nothing to do.
type rustSettings struct {
	// Basis is the digest of what the user's flags depended on.
	Basis string
	Env   []string
	// CHelp says what a crate with C code would lack.
	CHelp string
}

func findRustSettings(ctx context.Context, dir string, compiler rustc) (rustSettings, error) {
	tools := make(chan cTools, 1)
	go func() { tools <- findCTools(ctx) }()
	project, err := readWorkspace(ctx, dir)
	if err != nil {
		return rustSettings{}, err
	}
	theirs, err := userRustflags(ctx, dir, compiler.target, project.Output)
	if err != nil {
		return rustSettings{}, err
	}
	aliases := project.aliases(compiler.sysroot)
	// The user's come last, and so prevail.
	flags := slices.Concat([]string{"-Ctarget-feature=+simd128"}, aliases.flags("--remap-path-prefix"), theirs)
	c := <-tools
	return rustSettings{
		Env:   append(c.environment(aliases), "CARGO_ENCODED_RUSTFLAGS="+strings.Join(flags, rustflagSeparator)),
		CHelp: c.help(),
	}, nil
}

// rustBasis digests all that cargo takes flags from, and gives "" if a file includes others.
func rustBasis(dir string, compiler rustc) string {
	inputs := append(slices.Sorted(slices.Values(os.Environ())), compiler.sysroot, compiler.target)
	folders := []string{cargoHome(), filepath.Join(dir, ".cargo")}
	for at := dir; filepath.Dir(at) != at; at = filepath.Dir(at) {
		folders = append(folders, filepath.Join(filepath.Dir(at), ".cargo"))
	}
	for _, folder := range folders {
		for _, name := range []string{"config", "config.toml"} {
			text, err := os.ReadFile(filepath.Join(folder, name))
			if bytes.Contains(text, []byte("include")) {
				return ""
			}
			inputs = append(inputs, fmt.Sprint(err), string(text))
		}
	}
	return fmt.Sprintf("%x", memo.Key(inputs))
}
