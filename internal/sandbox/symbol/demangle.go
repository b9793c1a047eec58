// Package symbol makes the names of a guest's functions fit for its author to read. They are untrusted.
package symbol

import (
	"strconv"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	maxMangled = 4 << 10
	// maxDemangledBits also bounds the time, as the references within a name can double it at each step.
	maxDemangledBits = 10
)

var withoutParameters = strings.NewReplacer("::<>", "", "<>", "")

// Demangle gives a Rust name as source code has it, with no hash, and any other name unchanged.
func Demangle(name string) (plain string) {
	if !IsRust(name) {
		return name
	}
	defer func() {
		if recover() != nil {
			plain = name
		}
	}()
	mangled, _, _ := strings.Cut(name, ".llvm.")
	plain, err := demangle.ToString(mangled, demangle.NoTemplateParams, demangle.MaxLength(maxDemangledBits))
	if err != nil {
		return name
	}
	return withoutParameters.Replace(plain)
}

// IsRust reports whether a name is mangled in one of Rust's two ways.
func IsRust(name string) bool {
	if len(name) > maxMangled {
		return false
	}
	if rest, ok := strings.CutPrefix(name, "_R"); ok {
		return rest != "" && strings.Contains("CIMNXY", rest[:1])
	}
	// The older way is a plain list of names. That keeps the rest of C++'s grammar, which is
	// harder to bound, away from the library.
	rest, ok := strings.CutPrefix(name, "_ZN")
	for ok && !strings.HasPrefix(rest, "E") {
		text := strings.TrimLeft(rest, "0123456789")
		n, err := strconv.Atoi(rest[:len(rest)-len(text)])
		if ok = err == nil && n <= len(text); ok {
			rest = text[n:]
		}
	}
	return ok && (rest == "E" || strings.HasPrefix(rest, "E."))
}
