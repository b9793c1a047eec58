package wasm

import (
	"fmt"
	"unicode/utf8"
)

// reader decodes bin[pos:end]. After the first error it yields zeros, so that callers need to
// check only in loops and before they index with a value.
type reader struct {
	bin      []byte
	pos, end int
	err      error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.pos = r.end
}

func (r *reader) malformed(format string, args ...any) {
	if r.err == nil {
		r.fail(fmt.Errorf("the module is malformed at byte %d: %s", r.pos, fmt.Sprintf(format, args...)))
	}
}

func (r *reader) unsupported(feature string) {
	r.fail(featureError{feature, r.pos})
}

// limit reports whether n is within a cap, and fails if not.
func (r *reader) limit(n, most uint64, what string) bool {
	if n > most {
		r.fail(capError{what, n, most})
	}
	return n <= most
}

func (r *reader) byte() byte {
	if r.pos >= r.end {
		r.malformed("unexpected end")
		return 0
	}
	r.pos++
	return r.bin[r.pos-1]
}

// take returns a view of the next n bytes.
func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(r.end-r.pos) {
		r.malformed("%d bytes are declared, and %d are left", n, r.end-r.pos)
		return nil
	}
	r.pos += int(n)
	return r.bin[r.pos-int(n) : r.pos]
}

func (r *reader) name() []byte { return r.take(r.u32()) }

// text reads the name of an import, export or custom section.
func (r *reader) text() string {
	name := r.name()
	if !utf8.Valid(name) {
		r.malformed("a name is not UTF-8")
	}
	return string(name)
}

func (r *reader) u32() uint32 {
	var v uint32
	for shift := 0; ; shift += 7 {
		b := r.byte()
		if shift == 28 && b > 0x0f {
			r.malformed("a number does not fit 32 bits")
			return 0
		}
		v |= uint32(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
}

func (r *reader) signed(bits int) int64 {
	var v int64
	for shift := 0; ; shift += 7 {
		b := r.byte()
		group := int64(int8(b<<1) >> 1)
		if left := bits - shift; left <= 7 {
			// The bits of the last byte that lie beyond the number must repeat its sign.
			if sign := group >> (left - 1); b >= 0x80 || sign != 0 && sign != -1 {
				r.malformed("a number does not fit %d bits", bits)
				return 0
			}
		}
		if b < 0x80 {
			return v | group<<shift
		}
		v |= int64(b&0x7f) << shift
	}
}

// count reads the length of a vector whose items take at least a byte each.
func (r *reader) count(most uint64, what string) int {
	n := r.u32()
	if uint64(n) > uint64(r.end-r.pos) {
		r.malformed("%d %s are declared in %d bytes", n, what, r.end-r.pos)
		return 0
	}
	if !r.limit(uint64(n), most, what) {
		return 0
	}
	return int(n)
}

// each calls item for each item of a vector, until there is an error.
func (r *reader) each(most uint64, what string, item func()) {
	for n := r.count(most, what); n > 0 && r.err == nil; n-- {
		item()
	}
}

// index reads an index into a space of n things. This check is what keeps a guest from naming the
// types, functions, globals, locals and labels that the rewrite adds.
func (r *reader) index(n int, what string) uint32 {
	i := r.u32()
	if uint64(i) >= uint64(n) {
		r.malformed("%s %d does not exist", what, i)
		return 0
	}
	return i
}

// valueType reads a type, and returns its code.
func (r *reader) valueType() byte {
	code := r.byte()
	if typeLetters[code] == 0 {
		r.unsupported(fmt.Sprintf("the type 0x%02x", code))
	}
	return code
}

func (r *reader) refType() byte {
	code := r.valueType()
	if code != typeFuncref && code != typeExternref {
		r.malformed("a reference type is expected")
	}
	return code
}

// span is a part of the binary.
type span struct{ pos, end int }

// sized reads a length, and skips that many bytes.
func (r *reader) sized() span {
	n := len(r.name())
	return span{r.pos - n, r.pos}
}

// within runs read on s alone, which it must use up.
func (r *reader) within(s span, read func()) {
	if r.err != nil {
		return
	}
	pos, end := r.pos, r.end
	r.pos, r.end = s.pos, s.end
	read()
	if r.pos != r.end {
		r.malformed("%d bytes are left over", r.end-r.pos)
	}
	r.pos, r.end = pos, end
	if r.err != nil {
		r.pos = r.end
	}
}
