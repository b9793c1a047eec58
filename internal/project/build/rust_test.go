package build_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/project/build"
	"github.com/wasmudf/wasmudf/runtime"
)

const (
	rustPackage = "[package]\nname = 'udfs'\nedition = '2024'\n[lib]\npath = 'lib.rs'\ncrate-type = ['cdylib']\n"
	rustWithSDK = rustPackage + "[dependencies]\nwasmudf = { path = '.wasmudf/rust/wasmudf' }\n"
	// rustExport passes for a function, and compiles faster than the SDK.
	rustExport = "#[unsafe(no_mangle)] pub extern \"C\" fn eval_type() {}\n"
)

// writeFiles makes files that can also be run.
func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o700))
	}
}

func rustProject(t *testing.T, files map[string]string) string {
	t.Helper()
	testkit.Need(t, "rust")
	dir := t.TempDir()
	writeFiles(t, dir, files)
	return dir
}

func TestRustCrateMustExportAFunction(t *testing.T) {
	dir := rustProject(t, map[string]string{"Cargo.toml": rustWithSDK})
	for source, exports := range map[string]bool{
		"pub fn one() -> i64 { 1 }":                              false,
		"pub fn one() -> usize { wasmudf::Batch::new(1).len() }": false,
		"#[wasmudf::export] fn one() -> i64 { 1 }":               true,
	} {
		writeFiles(t, dir, map[string]string{"lib.rs": source})
		_, err := build.Guest(t.Context(), dir)
		if exports != (err == nil) || err != nil && !strings.Contains(err.Error(), "put the line #[wasmudf::export]") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

func TestRustKeepsTheUsersFlags(t *testing.T) {
	dir := rustProject(t, map[string]string{
		"Cargo.toml": rustPackage,
		"lib.rs":     rustExport + `#[cfg(not(all(mine, not(hidden), target_feature = "simd128", target_os = "wasi")))] compile_error!("wrong flags");`,
	})
	const hidden = "[build]\nrustflags = ['--cfg', 'hidden']\n"
	for name, c := range map[string]struct{ config, variable, value string }{
		"build list":       {config: "[build]\nrustflags = ['--cfg', 'mine', '--cfg', 'text=\"a b\"']"},
		"build text":       {config: "[build]\nrustflags = '--cfg mine'"},
		"target":           {config: hidden + "[target.wasm32-wasip1]\nrustflags = '--cfg mine'"},
		"cfg":              {config: hidden + "[target.'cfg(target_family = \"wasm\")']\nrustflags = ['--cfg=mine']"},
		"variable":         {hidden, "RUSTFLAGS", "--cfg mine"},
		"encoded variable": {hidden, "CARGO_ENCODED_RUSTFLAGS", "--cfg\x1fmine"},
		"build variable":   {"", "CARGO_BUILD_RUSTFLAGS", "--cfg mine"},
		"target variable":  {hidden, "CARGO_TARGET_WASM32_WASIP1_RUSTFLAGS", "--cfg mine"},
	} {
		t.Run(name, func(t *testing.T) {
			writeFiles(t, dir, map[string]string{".cargo/config.toml": c.config})
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			_, err := build.Guest(t.Context(), dir)
			testkit.Must(t, err)
		})
	}
	// Each edit follows a build whose settings are remembered.
	for _, file := range []string{".cargo/config.toml", ".cargo/more.toml"} {
		writeFiles(t, dir, map[string]string{".cargo/config.toml": "include = ['more.toml']"})
		for _, flag := range []string{"mine", "hidden"} {
			writeFiles(t, dir, map[string]string{file: "[build]\nrustflags = '--cfg " + flag + "'"})
			if _, err := build.Guest(t.Context(), dir); (flag == "mine") != (err == nil) || err != nil && !strings.Contains(err.Error(), "wrong flags") {
				t.Errorf("with %s in %s: got %v", flag, file, err)
			}
		}
	}
}

func TestRustModuleHasNoPathOfItsAuthor(t *testing.T) {
	const fails = "pub fn fail(n: usize) -> u8 { [1, 2][n] }"
	// The path of the dependency is new to the settings of this first build.
	dir := rustProject(t, map[string]string{"udfs/Cargo.toml": rustPackage, "udfs/lib.rs": rustExport})
	_, err := build.Guest(t.Context(), filepath.Join(dir, "udfs"))
	testkit.Must(t, err)
	writeFiles(t, dir, map[string]string{
		"udfs/Cargo.toml": rustPackage + "[dependencies]\nother = { path = '../other' }\n[profile.release]\ndebug = true\n",
		"udfs/build.rs":   `fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "` + fails + `").unwrap() }`,
		"udfs/lib.rs": `include!(concat!(env!("OUT_DIR"), "/made.rs"));
			#[unsafe(no_mangle)] pub extern "C" fn eval_type(a: usize, b: usize) -> u8 { fail(a) + other::fail(b) }`,
		"other/Cargo.toml": "[package]\nname = 'other'\nedition = '2024'\n",
		"other/src/lib.rs": fails,
	})
	wasm, err := build.Guest(t.Context(), filepath.Join(dir, "udfs"))
	testkit.Must(t, err)
	home, err := os.UserHomeDir()
	testkit.Must(t, err)
	for path, want := range map[string]bool{dir: false, home + "/": false, "other/src/lib.rs": true, "made.rs": true} {
		if bytes.Contains(wasm, []byte(path)) != want {
			t.Errorf("the module has %s: %v", path, !want)
		}
	}
}

func TestRustStartsOnceWithAnyToolchain(t *testing.T) {
	dir := rustProject(t, map[string]string{
		"Cargo.toml": rustWithSDK,
		"lib.rs": `#[cfg(target_os = "wasi")] #[wasmudf::export] fn wasi() -> i64 { 1 }
			#[cfg(target_os = "unknown")] #[wasmudf::export] fn bare() -> i64 { 1 }`,
	})
	// Each run of the constructors would add the function again.
	wantOnly := func(t *testing.T, name string) {
		wasm, err := build.Guest(t.Context(), dir)
		testkit.Must(t, err)
		got := testkit.LoadBytes(t, testkit.Tenant(t, "wazero", runtime.Limits{}), wasm).Manifest().Functions
		if len(got) != 1 || got[0].Name != name || bytes.Contains(wasm, []byte(".command_export")) {
			t.Errorf("got %v, want only %s, and no wrapped export", got, name)
		}
	}
	libraries := func(t *testing.T, target string) string {
		path, err := exec.CommandContext(t.Context(), "rustc", "--print", "target-libdir", "--target", target).Output()
		testkit.Must(t, err)
		return strings.TrimSpace(string(path))
	}
	t.Run("as installed", func(t *testing.T) { wantOnly(t, "wasi") })
	t.Run("that links a reactor's start-up", func(t *testing.T) {
		start := filepath.Join(libraries(t, "wasm32-wasip1"), "self-contained", "crt1-reactor.o")
		t.Setenv("RUSTFLAGS", "-Clink-arg=--export=_initialize -Clink-arg="+start)
		wantOnly(t, "wasi")
	})
	t.Run("that has only the old target", func(t *testing.T) {
		if _, err := os.Stat(libraries(t, "wasm32-unknown-unknown")); err != nil {
			t.Skip("needs the target wasm32-unknown-unknown")
		}
		rustc, err := exec.LookPath("rustc")
		testkit.Must(t, err)
		writeFiles(t, dir, map[string]string{
			"bin/rustc": "#!/bin/sh\ncase \"$*\" in *wasip1*) printf '/none\\n/none\\n';; *) exec '" + rustc + "' \"$@\";; esac\n",
		})
		t.Setenv("PATH", filepath.Join(dir, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
		wantOnly(t, "bare")
	})
}

// The crate zstd, in guests/libraries, has real C code.
func TestRustSaysWhatCCodeNeeds(t *testing.T) {
	dir := rustProject(t, map[string]string{
		"Cargo.toml": rustPackage,
		"lib.rs":     rustExport,
		"build.rs":   `fn main() { panic!("error occurred in cc-rs: failed to find tool") }`,
	})
	t.Setenv("WASMUDF_CLANG", filepath.Join(dir, "clang"))
	t.Setenv("WASI_SYSROOT", dir)
	_, err := build.Guest(t.Context(), dir)
	if err == nil || !regexp.MustCompile(`needs clang .* and wasi-libc: run .apt install`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
}
