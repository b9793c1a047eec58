package build

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

const rustflagSeparator = "\x1f"

// flagsCrate reports the flags that it is built with.
var flagsCrate = map[string]string{
	"Cargo.toml": "[package]\nname = 'wasmudf-flags'\nedition = '2021'\n[lib]\npath = 'lib.rs'\n[workspace]\n",
	"lib.rs":     "//! Empty.\n",
	"build.rs": `fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=FLAGS={}", std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap());
}
`,
}

// userRustflags gives the flags that cargo would pass to rustc in dir. Cargo takes them from only one
// of several variables and settings, so adding to any may hide another, and it tells its choice
// only to a build script.
func userRustflags(ctx context.Context, dir, target, outputDir string) ([]string, error) {
	crate := filepath.Join(outputDir, "wasmudf-flags")
	for name, text := range flagsCrate {
		if err := updateFile(filepath.Join(crate, name), []byte(text)); err != nil {
			return nil, fmt.Errorf("cannot write to cargo's target folder: %w", err)
		}
	}
	messages, err := output(command(ctx, dir, "cargo", "check", "--quiet", "--target", target, "--message-format=json-render-diagnostics",
		"--manifest-path", filepath.Join(crate, "Cargo.toml"), "--target-dir", filepath.Join(crate, "target")))
	if env := lastMessage(messages, "build-script-executed").Env; len(env) > 0 {
		return strings.FieldsFunc(env[0][1], func(r rune) bool { return string(r) == rustflagSeparator }), nil
	}
	return nil, err
}
