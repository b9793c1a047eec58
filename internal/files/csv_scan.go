package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const (
	maxRecordBytes = 256 << 20 // of one row of text
	maxTextColumns = 100_000
)

// newLineScanner scans UTF-8 text, with or without a byte order mark.
func newLineScanner(in io.Reader, split bufio.SplitFunc) *bufio.Scanner {
	buffered := bufio.NewReader(in)
	if head, _ := buffered.Peek(len(utf8BOM)); string(head) == utf8BOM {
		_, _ = buffered.Discard(len(utf8BOM))
	}
	s := bufio.NewScanner(buffered)
	s.Buffer(make([]byte, 128<<10), maxRecordBytes)
	s.Split(split)
	return s
}

// scanError says why a scanner stopped at that line: io.EOF if for no fault.
func scanError(s *bufio.Scanner, line int) error {
	switch err := s.Err(); {
	case err == nil:
		return io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("the row at line %d is longer than %d MiB", line, maxRecordBytes>>20)
	default:
		return err
	}
}

func checkUTF8(text []byte, line int) error {
	if !utf8.Valid(text) {
		return fmt.Errorf("line %d is not valid UTF-8; save the file as UTF-8", line)
	}
	return nil
}

// cell is a field of a record, without its outer quotes.
type cell struct {
	text    []byte
	quoted  bool
	escaped bool // text still has doubled quotes
}

// csvScanner splits RFC 4180 text into records. encoding/csv will not do: it cannot tell an empty
// cell from "", and it drops carriage returns inside quotes.
type csvScanner struct {
	scanner   *bufio.Scanner
	delimiter byte
	stops     [256]bool // what ends an unquoted cell

	cells    []cell // valid until the next scan
	size     int    // of the record, in bytes
	line     int    // where the record starts
	nextLine int
}

func newCSVScanner(in io.Reader, delimiter byte) *csvScanner {
	s := &csvScanner{delimiter: delimiter, nextLine: 1}
	s.stops[delimiter], s.stops['\r'], s.stops['\n'] = true, true, true
	s.scanner = newLineScanner(in, s.split)
	return s
}

// scan reads the next record, or returns io.EOF.
func (s *csvScanner) scan() error {
	s.line = s.nextLine
	if !s.scanner.Scan() {
		return scanError(s.scanner, s.line)
	}
	record := s.scanner.Bytes()
	if err := checkUTF8(record, s.line); err != nil {
		return err
	}
	s.size = len(record)
	s.nextLine++
	for i := range s.cells {
		c := &s.cells[i]
		if c.quoted {
			s.nextLine += bytes.Count(c.text, []byte("\n"))
		}
		if c.escaped {
			c.text = bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
		}
	}
	return nil
}

func (s *csvScanner) blank() bool {
	return len(s.cells) == 1 && !s.cells[0].quoted && len(bytes.Trim(s.cells[0].text, " ")) == 0
}

// split finds a record and its cells. It asks for more data by returning nothing.
func (s *csvScanner) split(data []byte, atEOF bool) (advance int, record []byte, err error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	s.cells = s.cells[:0]
	for pos := 0; ; pos++ {
		var c cell
		if start := pos; pos < len(data) && data[pos] == '"' {
			var size int
			if c, size = quotedCell(data[pos:]); size == 0 {
				if atEOF {
					err = fmt.Errorf("a quote in the row at line %d is never closed", s.line)
				}
				return 0, nil, err
			}
			pos += size
		} else {
			for pos < len(data) && !s.stops[data[pos]] {
				pos++
			}
			c.text = data[start:pos]
		}
		if s.cells = append(s.cells, c); len(s.cells) > maxTextColumns {
			return 0, nil, fmt.Errorf("line %d has more than %d fields", s.line, maxTextColumns)
		}

		switch rest := data[pos:]; {
		case len(rest) < 2 && !atEOF: // a quote or a carriage return may be half of a pair
			return 0, nil, nil
		case len(rest) == 0:
			return pos, data, nil
		case rest[0] == s.delimiter:
		case rest[0] == '\r' && len(rest) > 1 && rest[1] == '\n':
			return pos + 2, data[:pos], nil
		case rest[0] == '\r', rest[0] == '\n':
			return pos + 1, data[:pos], nil
		default:
			if err := otherDelimiter(rest[:1], s.line); err != nil {
				return 0, nil, err
			}
			return 0, nil, fmt.Errorf("field %d of line %d goes on after its closing quote; a quote inside quotes must be doubled", len(s.cells), s.line)
		}
	}
}

// quotedCell reads from an opening quote to its match. The size is 0 if there is none.
func quotedCell(data []byte) (c cell, size int) {
	c.quoted = true
	for {
		n := bytes.IndexByte(data[size+1:], '"')
		if n < 0 {
			return cell{}, 0
		}
		size += n + 2
		if size == len(data) || data[size] != '"' {
			c.text = data[1 : size-1]
			return c, size
		}
		c.escaped = true
	}
}

// otherDelimiter complains if text holds a sign that the file has another delimiter.
func otherDelimiter(text []byte, line int) error {
	i := bytes.IndexAny(text, ";|\t,")
	if i < 0 {
		return nil
	}
	advice := map[byte]string{
		';':  "semicolons; save the file with commas or tabs",
		'|':  "bars; save the file with commas or tabs",
		'\t': "tabs; use --input-format tsv",
		',':  "commas; use --input-format csv",
	}
	return fmt.Errorf("line %d seems to be separated by %s", line, advice[text[i]])
}
