package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// class groups the types that are parsed alike.
type class uint8

const (
	classOpen class = iota // no type, or one that text cannot spell
	classText
	classBytes
	classNumber
	classDate
	classTruth
	classClock
	classDuration
	classNested
)

func classOf(t arrow.DataType) class {
	if t == nil {
		return classOpen
	}
	switch id := t.ID(); id {
	case arrow.STRING:
		return classText
	case arrow.BINARY, arrow.FIXED_SIZE_BINARY:
		return classBytes
	case arrow.BOOL:
		return classTruth
	case arrow.DATE32, arrow.DATE64, arrow.TIMESTAMP:
		return classDate
	case arrow.TIME32, arrow.TIME64:
		return classClock
	case arrow.DURATION:
		return classDuration
	case arrow.STRUCT, arrow.LIST, arrow.FIXED_SIZE_LIST, arrow.MAP:
		return classNested
	default:
		if arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id) {
			return classNumber
		}
	}
	return classOpen
}

// reading is what a file's columns share.
type reading struct {
	Options
	delimiter byte // 0 in JSON
	framing   framing
	scratch   []byte
	// keys counts the keys of JSON objects, and added the values given to builders for the current row.
	keys, added int
	// members counts the keys of all objects, repeats too.
	members int
}

// isNull reports whether a value is null in a column of numbers, dates or the like. It has no padding.
func (r *reading) isNull(v value) bool {
	return len(v.text) == 0 || isNullWord(v.text) || r.isNamedNull(v)
}

func (r *reading) isNamedNull(v value) bool {
	return slices.ContainsFunc(r.Nulls, func(null string) bool { return null == string(v.text) })
}

// family gives the hypotheses that the options leave for a class.
func (r *reading) family(c class) family {
	switch c {
	case classNumber:
		return newFamily(spellNumber, numberStyles[r.Decimal]...)
	case classDate:
		return newFamily(spellDate, dateStyles[r.DateOrder]...)
	case classTruth:
		return newFamily(spellTruth, 0)
	case classClock:
		return newFamily(spellClock, 0)
	case classBytes:
		return newFamily(spellBytes, 0)
	}
	return newFamily(spellAsItIs, 0)
}

var (
	numberStyles = map[DecimalMark][]int{"": {pointStyle, commaStyle}, Point: {pointStyle}, Comma: {commaStyle}}
	dateStyles   = map[DateOrder][]int{
		"": {dayFirstStyle, monthFirstStyle}, DayFirst: {dayFirstStyle}, MonthFirst: {monthFirstStyle}, YearFirst: {yearFirstStyle},
	}
)

// scalar learns the type of values that are not nested, and then respells them.
type scalar struct {
	*reading
	want Want

	// candidates are the classes that the values may have. Once no family stands, they are text.
	candidates []candidate
	text       bool
	// casts are the other classes that a column which must be text is cast to.
	casts []candidate
	// values counts those that are not null, and typed those of them that are not plainly text.
	values, typed int
	stray         example // the first that is plainly text
	padded        example
	order         textOrder
	keyWords      keyWords
	// A JSON string is no number or truth value unless one is declared, except NaN or the like among numbers.
	strings, words bool
	literal        example
	// knowsCounts says that another plain count would teach it nothing.
	knowsCounts bool

	verdict
}

type candidate struct {
	class class
	family
}

func newScalar(r *reading, want Want) *scalar {
	s := &scalar{reading: r, want: want}
	s.want.Ordered = want.Ordered && !want.AsText
	if want.asNumber {
		s.want.Kept, s.want.Key = false, false
	}
	for _, c := range []class{classNumber, classBytes} {
		// With --text, the user has said what a binary value's bytes are.
		if classOf(want.Type) == classText && slices.Contains(want.classes, c) && (c != classBytes || !want.AsText) {
			s.casts = append(s.casts, candidate{c, r.family(c)})
		}
	}
	switch c := classOf(want.Type); {
	case c == classText && s.want.Ordered:
		s.candidates = []candidate{{classNumber, r.family(classNumber)}, {classDate, r.family(classDate)}, {classClock, r.family(classClock)}}
	case c == classText:
		s.text = true
	case c == classOpen:
		s.want.Type = nil
		s.candidates = []candidate{{classNumber, r.family(classNumber)}, {classDate, r.family(classDate)}, {classTruth, r.family(classTruth)}}
		if want.Ordered {
			s.candidates = append(s.candidates, candidate{classClock, r.family(classClock)})
		}
	default:
		s.candidates = []candidate{{c, r.family(c)}}
	}
	return s
}

func (s *scalar) learn(v value) {
	trimmed := v
	if trimmed.text = bytes.TrimSpace(v.text); len(trimmed.text) < len(v.text) && v.origin == bareCell {
		s.padded.keepFirst(v)
	}
	if s.text && !s.want.Ordered && !s.want.Key && s.casts == nil {
		return
	}
	null := s.isNull(trimmed)
	if s.want.Key && !s.text && !s.isNamedNull(trimmed) {
		s.keyWords.learn(trimmed, null)
	}
	if null {
		return
	}
	for i := range s.casts {
		s.casts[i].learn(trimmed, &s.scratch)
	}
	switch v.origin {
	case jsonString:
		_, nonFinite := lookUp(nonFiniteWords, bytes.TrimPrefix(v.text, []byte("-")))
		s.strings, s.words = true, s.words || !nonFinite
	case jsonLiteral:
		s.literal.keepFirst(v)
	}
	stands := false
	for i := range s.candidates {
		stands = s.candidates[i].learn(trimmed, &s.scratch) || stands
	}
	s.text = !stands
	if stands && s.want.Ordered {
		s.order.learn(trimmed, &s.scratch)
	}
	s.values++
	if stands || s.want.Ordered && isValue(trimmed.text) {
		s.typed++
	} else {
		s.stray.keepFirst(v)
	}
}

// append adds a value, respelled for the type that the verdict gave.
func (s *scalar) append(b *array.StringBuilder, v value) error {
	if s.spell == nil {
		if v.origin == bareCell && len(v.text) == 0 || v.origin != quotedCell && len(v.text) > 0 && s.isNamedNull(v) {
			b.AppendNull()
		} else {
			b.BinaryBuilder.Append(v.text)
		}
		return nil
	}
	v.text = bytes.TrimSpace(v.text)
	if s.isNull(v) {
		b.AppendNull()
		return nil
	}
	var k kinds
	if s.scratch, k = s.spell(s.scratch[:0], v.text, v.styleFor(s.style)); k == 0 {
		return errChanged
	}
	spelled := s.scratch
	var ok bool
	switch id := cmp.Or(s.want.Type, s.dataType).ID(); {
	case k&(kindFloat|kindCode) != 0 && arrow.IsInteger(id):
		if spelled, ok = asInteger(spelled); !ok {
			if k&kindNonFinite != 0 {
				return fmt.Errorf("%s is not a whole number; %s", quote(v.text), nullAdvice)
			}
			return fmt.Errorf("%s is not a whole number", quote(v.text))
		}
	case k&kindDate == 0 && (id == arrow.DATE32 || id == arrow.DATE64):
		day, ok := bytes.CutSuffix(bytes.TrimSuffix(spelled, []byte("Z")), []byte("T00:00:00"))
		if !ok {
			return errors.New(quote(v.text) + " is not a date, as it has a time of day")
		}
		if s.dataType.ID() != arrow.TIMESTAMP {
			spelled = day
		}
	case v.text[0] == '+' && s.dataType.ID() == arrow.STRING && bytes.Equal(v.text[1:], spelled):
		spelled = v.text
	}
	b.BinaryBuilder.Append(spelled)
	return nil
}
