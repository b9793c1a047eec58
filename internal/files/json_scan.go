package files

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
)

// jsonLines reads one JSON object per line.
type jsonLines struct {
	scanner *bufio.Scanner
	line    int
}

func newJSONLines(in io.Reader) *jsonLines {
	return &jsonLines{scanner: newLineScanner(in, bufio.ScanLines)}
}

// next returns a well-formed object, which is valid until the next call, or io.EOF.
func (l *jsonLines) next() ([]byte, error) {
	for l.scanner.Scan() {
		l.line++
		text := bytes.TrimSpace(l.scanner.Bytes())
		if len(text) == 0 {
			continue
		}
		if err := checkUTF8(text, l.line); err != nil {
			return nil, err
		}
		if text[0] != '{' {
			return nil, fmt.Errorf("line %d is not a JSON object; JSON Lines has one on each line", l.line)
		}
		if !json.Valid(text) {
			return nil, fmt.Errorf("line %d is not one whole JSON object: %w", l.line, json.Unmarshal(text, new(any)))
		}
		return text, nil
	}
	return nil, scanError(l.scanner, l.line+1)
}

// The functions below take well-formed JSON apart without copying it. Decoding into maps would lose
// the order of the keys, and be several times slower.

// members yields the keys and values of an object, or nil keys and the values of an array.
func members(container []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		rest := skipSeparators(container[1:])
		for rest[0] != '}' && rest[0] != ']' {
			var key, value []byte
			if container[0] == '{' {
				key, rest = cutValue(rest)
				key = unquote(key)
			}
			value, rest = cutValue(rest)
			if !yield(key, value) {
				return
			}
		}
	}
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func skipSeparators(text []byte) []byte {
	for isSeparator(text[0]) {
		text = text[1:]
	}
	return text
}

// cutValue splits off the first value of what is left of a container.
func cutValue(text []byte) (value, rest []byte) {
	depth := 0
	for i := 0; ; i++ {
		c := text[i]
		if depth == 0 && (isSeparator(c) || c == '}' || c == ']') {
			return text[:i], skipSeparators(text[i:])
		}
		switch c {
		case '"':
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
	}
}

// unquote gives a string's content, and any other value as it is.
func unquote(value []byte) []byte {
	if value[0] != '"' {
		return value
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	var s string
	_ = json.Unmarshal(value, &s) // it is well-formed
	return []byte(s)
}
