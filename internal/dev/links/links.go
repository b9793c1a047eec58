// Package links finds, checks and removes the relative links of Markdown pages. It knows only the
// Markdown that our pages use: fences of backticks, inline links and images, headings with #, and
// HTML's src, srcset and href.
package links

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
)

var (
	fenced    = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	codeSpan  = regexp.MustCompile("``[^\n]+?``|`[^`]+`")
	inline    = regexp.MustCompile(`!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(([^\s)]+)(?: "[^"]*")?\)`)
	attribute = regexp.MustCompile(`\b(src|srcset|href)="([^"]+)"`)
	heading   = regexp.MustCompile(`(?m)^#+ +(.*?) *$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// link is page[start:end]. Its file is a path from the root.
type link struct {
	start, end         int
	text, file, anchor string
}

// blank hides what code matches, and keeps every offset.
func blank(page string, code *regexp.Regexp) string {
	return code.ReplaceAllStringFunc(page, func(s string) string { return strings.Repeat(" ", len(s)) })
}

// find lists the relative links that have a syntax, whose groups are a text and a target.
func find(name, page string, syntax *regexp.Regexp) (found []link) {
	for _, at := range syntax.FindAllStringSubmatchIndex(blank(blank(page, fenced), codeSpan), -1) {
		l := link{start: at[0], end: at[1], text: page[at[2]:at[3]], file: page[at[4]:at[5]]}
		if target, err := url.Parse(l.file); err == nil {
			if target.Scheme != "" {
				continue
			}
			l.file, l.anchor = path.Join(path.Dir(name), target.Path), target.Fragment
			if target.Path == "" {
				l.file = name
			}
		}
		found = append(found, l)
	}
	return found
}

// anchors names a page's headings as GitHub does.
func anchors(page string) map[string]bool {
	names := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(blank(page, fenced), -1) {
		title := strings.ToLower(inline.ReplaceAllString(match[1], "$1"))
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(title, ""), " ", "-")
		name := slug
		for n := 1; names[name]; n++ {
			name = fmt.Sprintf("%s-%d", slug, n)
		}
		names[name] = true
	}
	return names
}

// Resolve fails unless the file exists and, if anchor is not empty, has such a heading.
func Resolve(root fs.FS, file, anchor string) error {
	if _, err := fs.Stat(root, file); err != nil {
		return fmt.Errorf("there is no %s", file)
	}
	if anchor == "" {
		return nil
	}
	page, err := fs.ReadFile(root, file)
	if err == nil && !anchors(string(page))[anchor] {
		return fmt.Errorf("%s has no heading for #%s", file, anchor)
	}
	return err
}

// Check reports each link of the named page that leads nowhere within root.
func Check(root fs.FS, name string) error {
	data, err := fs.ReadFile(root, name)
	if err != nil {
		return err
	}
	page := string(data)
	var broken []error
	for _, l := range append(find(name, page, inline), find(name, page, attribute)...) {
		if err := Resolve(root, l.file, l.anchor); err != nil {
			broken = append(broken, fmt.Errorf("%s:%d: %w", name, 1+strings.Count(page[:l.start], "\n"), err))
		}
	}
	return errors.Join(broken...)
}

// Unlink turns each link to a file that is left behind into text that says where in the source it is.
func Unlink(name, page string, leftBehind func(file string) bool) string {
	var out strings.Builder
	done := 0
	for _, l := range find(name, page, inline) {
		if !leftBehind(l.file) {
			continue
		}
		out.WriteString(page[done:l.start])
		if place := "`" + l.file + "`"; l.text == place {
			out.WriteString(place + " (in the source)")
		} else {
			out.WriteString(l.text + " (" + place + " in the source)")
		}
		done = l.end
	}
	return out.String() + page[done:]
}
