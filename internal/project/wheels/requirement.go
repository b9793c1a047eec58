package wheels

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// requirement is one of PEP 508 that names no URL.
type requirement struct {
	name               string
	extras, specifiers []string
}

var (
	requirementParts = regexp.MustCompile(`^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[([\w.,\s-]*)\])?([^;]*)(?:;(.*))?$`)
	specifier        = regexp.MustCompile(`^(===?|[~!<>]=|[<>])v?[0-9][\w.*+!-]*$`)
	separators       = regexp.MustCompile(`[-_.]+`)
)

// normalize also keeps a tool from taking a name such as x.zip for a file.
func normalize(name string) string {
	return separators.ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "-")
}

// parseRequirement also says whether it applies in the sandbox, when its package is wanted with an extra.
func parseRequirement(text, extra string) (r requirement, applies bool, err error) {
	refusal := fmt.Errorf("the dependency %q is not a package's name with versions: a path, a URL or an option could run code outside the sandbox, "+
		"so build a wheel, and name its folder in PIP_FIND_LINKS or UV_FIND_LINKS", strings.TrimSpace(text))
	parts := requirementParts.FindStringSubmatch(text)
	if parts == nil {
		return r, false, refusal
	}
	if marker := parts[4]; marker != "" {
		if applies, err = evaluate(marker, extra); err != nil {
			return r, false, fmt.Errorf("the dependency %q: %w", strings.TrimSpace(text), err)
		} else if !applies {
			return r, false, nil
		}
	}
	if r.name = normalize(parts[1]); slices.Contains(unfetched, r.name) {
		return r, true, nil
	}
	for extra := range strings.SplitSeq(parts[2], ",") {
		r.extras = append(r.extras, normalize(extra))
	}
	versions := strings.Trim(strings.Join(strings.Fields(parts[3]), ""), "()")
	r.specifiers = strings.FieldsFunc(versions, func(c rune) bool { return c == ',' })
	if slices.ContainsFunc(r.specifiers, func(s string) bool { return !specifier.MatchString(s) }) {
		return r, false, refusal
	}
	return r, true, nil
}
