package libraries

import (
	"github.com/dlclark/regexp2"
	"github.com/gosimple/slug"
	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"
)

// FirstMatch finds a pattern that may look around and refer back, which package regexp can't.
//
//wasmudf:export
func FirstMatch(text, pattern string) (*string, error) {
	compiled, err := regexp2.Compile(pattern, regexp2.None)
	if err != nil {
		return nil, err
	}
	match, err := compiled.FindStringMatch(text)
	if match == nil {
		return nil, err
	}
	return new(match.String()), nil
}

//wasmudf:export
func Slug(text string) string { return slug.Make(text) }

//wasmudf:export
func Graphemes(text string) int { return uniseg.GraphemeClusterCount(text) }

//wasmudf:export
func Normalize(text string) string { return norm.NFKC.String(text) }
