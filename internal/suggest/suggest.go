// Package suggest finds the name that someone probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Names come from untrusted modules and files, so the work is bounded.
const (
	maxBytes = 255
	maxNames = 100_000
	// maxCells bounds the edit-distance tables of one search, to some tens of milliseconds.
	maxCells = 1 << 24
	maxEdits = 3
)

// Hint is text to put right after an unknown name in a message: ` (did you mean "price"?)`, or ""
// if nothing is close. nameOf gives the name of each known item.
func Hint[T any](name string, known []T, nameOf func(T) string) string {
	if meant := closest(name, known, nameOf); meant != "" {
		return fmt.Sprintf(" (did you mean %q?)", meant)
	}
	return ""
}

// closest prefers the earlier of two names that are equally close.
func closest[T any](name string, known []T, nameOf func(T) string) (best string) {
	want, length := fold(name)
	if length == 0 {
		return ""
	}
	// About one edit for three letters: with more, short names would all be alike.
	allowed, cells := min((length+1)/3, maxEdits), 0
	for _, item := range known[:min(len(known), maxNames)] {
		candidate := nameOf(item)
		have, n := fold(candidate)
		if have == want {
			return candidate
		}
		if n == 0 || allowed == 0 || max(n-length, length-n) > allowed || cells > maxCells {
			continue
		}
		cells += n * length
		if d := edits(want, have); d <= allowed {
			best, allowed = candidate, d-1
		}
	}
	return best
}

// fold drops case, separators and invisible characters, and counts what is left. Of a name that is
// too long, nothing is.
func fold(name string) (string, int) {
	if len(name) > maxBytes {
		return "", 0
	}
	folded := strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return folded, utf8.RuneCountInString(folded)
}

// edits counts two swapped letters as one slip.
func edits(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && slices.Equal(letters(a), letters(b)) {
		return 1
	}
	return d
}

func letters(name string) []rune { return slices.Sorted(slices.Values([]rune(name))) }
