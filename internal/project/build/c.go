package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	cFlags = []string{
		"--target=wasm32", "-std=c11", "-O2", "-msimd128", "-mbulk-memory", "-ffreestanding", "-nostdlibinc",
		// A build that works shows no warnings, so those that mean wrong results are errors.
		"-Werror=format", "-Werror=return-type", "-Werror=uninitialized", "-Werror=return-stack-address",
		"-Werror=incompatible-pointer-types", "-Wno-error=incompatible-pointer-types-discards-qualifiers",
		"-Werror=int-conversion", "-Werror=implicit-function-declaration",
		// The header's private macros would bury the author's own line.
		"-fmacro-backtrace-limit=1",
	}
	cLinkFlags = []string{"-nostdlib", "-Wl,--no-entry", "-Wl,--stack-first", "-Wl,-z,stack-size=1048576", "-Wl,--fatal-warnings"}
)

const cLibc = "a C guest has of libc only malloc, calloc, realloc, free, memcpy, memmove, memset, memcmp, strlen and strcmp, " +
	"which wasmudf.h declares, and wudf_format and wudf_log for printing"

const cMissing = `(?:undeclared (?:library )?function '|implicit declaration of function '|undefined symbol: )`

// cHints say what to change, for the errors that come of the SDK rather than of C. The first match counts.
var cHints = []struct{ pattern, hint string }{
	{`redefinition of 'wudf__(?:row|call)_(\w+)'`, "two functions are named $1: rename one"},
	{`undeclared identifier 'wudf__function_(\w+)'`, "declare the function $1 above its WUDF_ON_ hook, WUDF_VOLATILE or WUDF_PURE, in the same file"},
	{`redefinition of 'wudf__volatility_(\w+)'`, "give $1 one of WUDF_VOLATILE and WUDF_PURE, once"},
	{`unknown type name 'wudf__c_(\w+)'`, "WUDF_ROW has no type $1: use bool, string, binary, int8 to int64, " +
		"uint8 to uint64, float32 or float64, or WUDF_SCALAR for any other type"},
	{`'((?:assert|ctype|errno|inttypes|math|stdio|stdlib|string|strings|time|unistd)\.h)' file not found`, "remove the include of $1: " + cLibc},
	{cMissing + `(wudf_\w+)`, "the SDK has no $1: see the top of wasmudf.h for what it has"},
	{cMissing + `((?:sqrt|fabs|floor|ceil|trunc|rint|copysign)f?)\b`, "call __builtin_$1 in the place of $1"},
	{cMissing + `(__\w+t[if]\w*\d)\b`, "use 64-bit types here: $1 does arithmetic on __int128 or long double, which a C guest lacks"},
	{cMissing + `(\w+)`, "declare and define $1 in the guest's own files: " + cLibc},
}

// explainC adds a hint to an error from clang, if there is one for it.
func explainC(err error) error {
	for _, h := range cHints {
		pattern := regexp.MustCompile(h.pattern)
		for line := range strings.Lines(err.Error()) {
			match := pattern.FindStringSubmatchIndex(line)
			if match == nil {
				continue
			}
			hint := pattern.ExpandString(nil, h.hint, line, match)
			// One mistake in a macro gives pages about the header's private names.
			if place, _, ok := strings.Cut(line, " error: "); ok && strings.Contains(line, "'wudf__") {
				return fmt.Errorf("%s %s", place, hint)
			}
			return fmt.Errorf("%w\n%s", err, hint)
		}
	}
	return err
}

// declaresFunction looks at preprocessed C. Source without the header may implement the ABI itself.
func declaresFunction(text []byte) bool {
	if bytes.Contains(text, []byte("wudf__register(")) {
		return bytes.Contains(text, []byte("wudf__register(&"))
	}
	return bytes.Contains(text, []byte("wasmudf_manifest"))
}

// llvmNames lists what an LLVM tool may be called: Debian puts a version in the name.
func llvmNames(tool string) []string {
	names := []string{tool}
	for version := 30; version >= 14; version-- {
		names = append(names, fmt.Sprint(tool, "-", version))
	}
	return names
}

// clangs yields those that can compile WebAssembly. Apple's cannot.
func clangs(ctx context.Context) iter.Seq[string] {
	names := llvmNames("clang")
	if chosen := os.Getenv("WASMUDF_CLANG"); chosen != "" {
		names = []string{chosen}
	}
	return func(yield func(string) bool) {
		for _, name := range names {
			targets, _ := output(command(ctx, "", name, "--print-targets"))
			if bytes.Contains(targets, []byte("wasm32")) && !yield(name) {
				return
			}
		}
	}
}

// Clang returns the first clang that can compile and link WebAssembly.
func Clang(ctx context.Context) (string, error) {
	for name := range clangs(ctx) {
		linker, _ := output(command(ctx, "", name, "--target=wasm32", "-print-prog-name=wasm-ld"))
		if _, err := exec.LookPath(strings.TrimSpace(string(linker))); err == nil {
			return name, nil
		}
	}
	return "", errors.New("building a C guest needs clang with its wasm32 target, and lld: run `apt install clang lld` or `brew install llvm lld`, " +
		"and put that clang on PATH or in WASMUDF_CLANG")
}

func cToolchain(ctx context.Context) error {
	_, err := Clang(ctx)
	return err
}

func cGuest(ctx context.Context, dir string) ([]byte, error) {
	clang, err := Clang(ctx)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "wasmudf-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := WriteSDK("c", scratch); err != nil {
		return nil, err
	}
	include := filepath.Join(scratch, sdkFolder, "c")
	args := slices.Concat(cFlags, []string{"-I", include, "-ffile-prefix-map=" + include + string(filepath.Separator) + "="})
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !e.IsDir() && languages["c"].marks(e.Name()) {
			args = append(args, "./"+e.Name())
		}
	}
	// The preprocessed text covers every header, wherever it is.
	text, err := output(command(ctx, dir, clang, append(args, "-E", "-P")...))
	if err != nil {
		return nil, explainC(err)
	}
	if !declaresFunction(text) {
		return nil, fmt.Errorf(`%s exports no function: add #include "wasmudf.h", and declare one as in `+
			`WUDF_ROW(int64, twice, "Doubles n.", (int64, n)) { return 2 * n; }`, dir)
	}
	version, err := output(command(ctx, dir, clang, "--version"))
	if err != nil {
		return nil, err
	}
	return builds.Cached(slices.Concat([]string{string(text), string(version)}, cFlags, cLinkFlags), func() ([]byte, error) {
		module := filepath.Join(scratch, "guest.wasm")
		if _, err := output(command(ctx, dir, clang, slices.Concat(args, cLinkFlags, []string{"-o", module})...)); err != nil {
			return nil, explainC(err)
		}
		return os.ReadFile(module)
	})
}
