package build

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// cTools are what a crate's build script needs to compile C. One that is not found is empty.
type cTools struct {
	clang, archiver, headers string
}

func findCTools(ctx context.Context) cTools {
	tools := cTools{headers: wasiHeaders()}
	for tools.clang = range clangs(ctx) {
		break
	}
	// The system's ar cannot index WebAssembly objects.
	names := llvmNames("llvm-ar")
	if clang, err := exec.LookPath(tools.clang); err == nil {
		names = append(names, filepath.Join(filepath.Dir(clang), "llvm-ar"))
	}
	for _, name := range names {
		if _, err := exec.LookPath(name); err == nil {
			tools.archiver = name
			break
		}
	}
	return tools
}

// wasiHeaders looks where wasi-sdk, Homebrew and Linux distributions put wasi-libc.
func wasiHeaders() string {
	sysroots := []string{
		filepath.Join(cmp.Or(os.Getenv("WASI_SDK_PATH"), "/opt/wasi-sdk"), "share", "wasi-sysroot"),
		"/opt/homebrew/share/wasi-sysroot", "/usr/local/share/wasi-sysroot", "/usr/share/wasi-sysroot", "/usr/wasm32-wasi", "/usr",
	}
	if chosen := os.Getenv("WASI_SYSROOT"); chosen != "" {
		sysroots = []string{chosen}
	}
	for _, sysroot := range sysroots {
		for _, target := range []string{"wasm32-wasip1", "wasm32-wasi", ""} {
			headers := filepath.Join(sysroot, "include", target)
			if _, err := os.Stat(filepath.Join(headers, "wasi", "api.h")); err == nil {
				return headers
			}
		}
	}
	return ""
}

// environment tells the crate cc of the tools. It prefers the user's variables that name the target.
func (t cTools) environment(aliases pathAliases) (env []string) {
	for _, pair := range [][2]string{{"TARGET_CC", t.clang}, {"TARGET_AR", t.archiver}} {
		if name, tool := pair[0], pair[1]; tool != "" && os.Getenv(name) == "" {
			env = append(env, name+"="+tool)
		}
	}
	flags := append(aliases.flags("-ffile-prefix-map"), "-msimd128", "-mbulk-memory")
	if t.headers != "" {
		flags = append(flags, "-isystem"+t.headers)
	}
	// Old releases of cc know no quotes, so they are used only if they must be.
	if strings.Contains(strings.Join(flags, ""), " ") {
		env = append(env, "CC_SHELL_ESCAPED_FLAGS=1")
		for i, flag := range flags {
			flags[i] = "'" + strings.ReplaceAll(flag, "'", `'\''`) + "'"
		}
	}
	return append(env, "TARGET_CFLAGS="+strings.Join(append(flags, os.Getenv("TARGET_CFLAGS")), " "))
}

// help says what to install, if anything.
func (t cTools) help() string {
	var missing []string
	for _, tool := range [][2]string{{t.clang, "clang with its wasm32 target"}, {t.archiver, "llvm-ar"}, {t.headers, "wasi-libc"}} {
		if tool[0] == "" {
			missing = append(missing, tool[1])
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return fmt.Sprintf("a crate has C code, which needs %s: run `apt install clang llvm wasi-libc` or `brew install llvm wasi-libc`. "+
		"If they are in an unusual place, set WASMUDF_CLANG and WASI_SYSROOT", strings.Join(missing, " and "))
}
