package golden

import (
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/wasmudf/wasmudf/internal/format/files"
)

// rewrite puts new rows in the expected sections of some runs, and leaves every other byte alone.
func (c *Case) rewrite(rows map[*run]string) error {
	newline := "\n"
	if strings.Contains(c.text, "\r\n") {
		newline = "\r\n"
	}
	lines := slices.Collect(strings.Lines(c.text))
	for _, r := range slices.Backward(c.runs) { // so that line numbers hold
		text, ok := rows[r]
		if !ok {
			continue
		}
		if len(txtar.Parse([]byte(text)).Files) > 0 {
			return c.errorf(r.line, "the result has a line that would start a section; add a column to the result")
		}
		from, to := r.end, r.end
		if r.expected != nil {
			from, to = r.expected.line, r.expected.end()
		} else {
			text = "-- expected --\n" + text
		}
		if !strings.HasSuffix(lines[from-1], "\n") {
			text = "\n" + text
		}
		lines = slices.Replace(lines, from, to, strings.ReplaceAll(text, "\n", newline))
	}
	return files.WriteFile(c.path, nil, []byte(strings.Join(lines, "")))
}
