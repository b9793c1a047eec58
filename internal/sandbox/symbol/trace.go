package symbol

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/wire"
)

const (
	// A long chain keeps both ends: where it failed, and the author's function that led there.
	innerFrames, outerFrames = 4, 4
	maxName                  = 200
)

var (
	// wrapper starts the names of what an SDK puts around a function, which is often inlined there.
	wrapper = regexp.MustCompile(`^(?:` + wire.ExportCode + `|wudf__(?:call|body|row|step_[a-z]+)_)`)
	// supportPrefixes and supportNames are the SDKs' and the languages' own, outside Rust's crates.
	supportPrefixes = []string{"wudf_", "wasmudf_", "__", "rust_", "runtime.", "wasm_", "github.com_wasmudf_wasmudf_guests_go_"}
	supportNames    = []string{
		"", wire.ExportInitialize, "abort", "calloc", "dlfree", "dlmalloc", "free", "malloc", "realloc",
		"memcmp", "memcpy", "memmove", "memset", "strcmp", "strlen",
	}
	supportCrates = []string{"__rustc", "alloc", "compiler_builtins", "core", "dlmalloc", "hashbrown", "panic_abort", "std", "wasmudf"}
	crateName     = regexp.MustCompile(`(?:^|[^\w:])(\w+)::`)
)

// Frames takes a stack's names as a module has them, innermost first. It returns them demangled, and
// without those of the SDK and the language's runtime. If the stack may be cut short, and stops before
// the manifest's function, the last frame is "...".
func Frames(names []string, cut bool) (frames []string) {
	for _, name := range names {
		function, wraps := unwrap(name)
		cut = cut && !wraps
		if wraps && !slices.Contains(frames, function) || !wraps && !isSupport(function) {
			frames = append(frames, function)
		}
	}
	if cut && len(frames) > 0 {
		frames = append(frames, "...")
	}
	return frames
}

func unwrap(name string) (function string, wraps bool) {
	if prefix := wrapper.FindString(name); prefix != "" && name != "wudf__row_error" { // the C SDK has that of its own
		return name[len(prefix):], true
	}
	return Demangle(name), false
}

func isSupport(name string) bool {
	crates := crateName.FindAllStringSubmatch(name[:min(len(name), maxMangled)], -1)
	switch {
	case len(crates) == 0:
		return slices.Contains(supportNames, name) || strings.HasPrefix(name, "<") ||
			slices.ContainsFunc(supportPrefixes, func(p string) bool { return strings.HasPrefix(name, p) })
	case strings.Contains(name, "::__task"), strings.Contains(name, "::__declare"): // from the SDK's macro
		return true
	case name[0] != '<': // only <Type as Trait>::method can be in a crate other than its first
		crates = crates[:1]
	}
	return !slices.ContainsFunc(crates, func(c []string) bool { return !slices.Contains(supportCrates, c[1]) })
}

// Chain gives frames, innermost first, as the end of a message: ", in a, called from b". It is short,
// and empty if they are.
func Chain(frames []string) string {
	var distinct, shown []string
	for _, f := range frames {
		if i := slices.Index(distinct, f); i >= 0 {
			shown[i] = printable(f) + " (recursive)"
		} else {
			distinct, shown = append(distinct, f), append(shown, printable(f))
		}
	}
	if len(shown) == 0 {
		return ""
	}
	if over := len(shown) - innerFrames - outerFrames; over > 1 {
		shown = slices.Replace(shown, innerFrames, innerFrames+over, fmt.Sprint(over, " more"))
	}
	return ", in " + strings.Join(shown, ", called from ")
}

// printable keeps a name short and on one line.
func printable(name string) string {
	if len(name) > maxName {
		name = name[:maxName] + "..."
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(name, "\uFFFD")), " ")
}
