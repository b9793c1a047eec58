package files

import (
	"bufio"
	"strconv"
	"strings"
	"unicode"

	"github.com/apache/arrow-go/v18/arrow"
	"golang.org/x/text/width"
)

const (
	// measuredRows are held back to find the columns' widths. Later rows stream.
	measuredRows = 1000
	// maxPadding keeps one long value from widening every row. It is still shown whole.
	maxPadding = 60
)

type tableEncoder struct {
	out     *bufio.Writer
	right   []bool // the column is aligned to the right
	waiting [][]string
	widths  []int // nil until the header is written
}

func newTableEncoder(out *bufio.Writer, schema *arrow.Schema) encoder {
	e := &tableEncoder{out: out}
	var header []string
	for _, f := range schema.Fields() {
		header = append(header, Printable(f.Name))
		e.right = append(e.right, isNumber(f.Type))
	}
	e.waiting = [][]string{header}
	return e
}

func (e *tableEncoder) write(batch arrow.RecordBatch) error {
	for row := range int(batch.NumRows()) {
		cells := make([]string, batch.NumCols())
		for i, column := range batch.Columns() {
			cells[i] = "null"
			if a, at := resolve(column, row); a != nil {
				if cells[i] = Printable(string(appendText(nil, a, at))); cells[i] == "null" {
					cells[i] = `"null"`
				}
			}
		}
		if e.waiting = append(e.waiting, cells); e.widths != nil || len(e.waiting) > measuredRows {
			if err := e.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish writes the waiting rows.
func (e *tableEncoder) finish() error {
	if e.widths == nil {
		e.widths = make([]int, len(e.right))
		rule := make([]string, len(e.right))
		for i := range e.widths {
			for _, cells := range e.waiting {
				e.widths[i] = max(e.widths[i], min(maxPadding, displayWidth(cells[i])))
			}
			rule[i] = strings.Repeat("-", e.widths[i])
		}
		e.waiting = append([][]string{e.waiting[0], rule}, e.waiting[1:]...)
	}
	for _, cells := range e.waiting {
		if _, err := e.out.WriteString(e.line(cells)); err != nil {
			return err
		}
	}
	e.waiting = e.waiting[:0]
	return nil
}

func (e *tableEncoder) line(cells []string) string {
	for i, text := range cells {
		padding := strings.Repeat(" ", max(0, e.widths[i]-displayWidth(text)))
		if e.right[i] {
			cells[i] = padding + text
		} else if i < len(cells)-1 {
			cells[i] = text + padding
		}
	}
	return strings.Join(cells, "  ") + "\n"
}

// displayWidth counts the cells that text takes on a terminal.
func displayWidth(text string) int {
	n := 0
	for _, c := range text {
		switch kind := width.LookupRune(c).Kind(); {
		case unicode.In(c, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// Printable escapes the characters with which untrusted text could control a terminal.
func Printable(text string) string {
	var b strings.Builder
	for _, c := range text {
		if unicode.In(c, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}
