package text

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/types"
)

// verdict is how a column's values are read.
type verdict struct {
	dataType arrow.DataType
	// spell is nil for text.
	spell speller
	style int
	// proves is the class whose style these values show by themselves, if any.
	proves class
	habit  uint8
	// remark is a note for the user, or the cause of a refusal.
	remark  remark
	refused bool
}

// remark is something to say about a value.
type remark struct {
	example
	// text continues a sentence that starts with the value.
	text string
}

var textVerdict = verdict{dataType: arrow.BinaryTypes.String}

// habits has the styles that a file's columns have proved, as a bit for each.
type habits map[class]uint8

const (
	firstHabit, secondHabit = 1 << 0, 1 << 1
	// doubtfulComma is the habit of values like 1,10 outside a file of semicolons: they may be lists.
	doubtfulComma = 1 << 2
	nullAdvice    = "if it stands for null, name it with --null"
)

// judge gives the verdict on what was learned.
func (s *scalar) judge(file habits) verdict {
	if classOf(s.want.Type) == classText {
		return s.judgeText(file)
	}
	if classOf(s.want.Type) == classBytes {
		return s.judgeBytes()
	}
	if s.want.Type != nil {
		v, h := s.judgeAs(&s.candidates[0], file)
		v.dataType = s.declaredType(h.kinds)
		if s.want.Kept && !v.refused && s.values > 0 {
			return s.judgeKept(v, h)
		}
		return v
	}
	if s.want.Key && s.words && s.literal.line != 0 {
		return verdict{refused: true, remark: remark{s.literal, "is no string, unlike other values of this key; --text reads all as strings, and so joins 1 and \"1\""}}
	}
	for i := range s.candidates {
		c := &s.candidates[i]
		v, h := s.judgeAs(c, file)
		switch {
		case h.refuted.line != 0 || s.values == 0:
			continue
		case v.refused && s.want.Ordered:
			v.remark.text += ", or sort it as text with --text"
		case s.want.Ordered && s.want.Kept && c.class == classNumber && s.spoiledAsFloats(h):
			return s.judgeKeptOrder(s.asText())
		case s.want.Ordered && s.inferredType(c.class, h) == nil:
			return s.judgeOrdered(v, c.class, h.kinds)
		case v.habit == doubtfulComma && file[classNumber]&firstHabit != 0 && !s.want.Ordered:
			return s.asText()
		case s.inferredType(c.class, h) == nil && (!v.refused || !c.open() || s.inferredType(c.class, &c.hypotheses[1]) == nil):
			return s.asText()
		case v.refused:
			// The values lose nothing as text.
			v.dataType, v.spell, v.refused = textVerdict.dataType, nil, false
			v.remark.text += "; the column is read as text"
		case v.habit == doubtfulComma && file[classNumber]&secondHabit == 0 && !s.want.Ordered:
			v.dataType, v.spell = textVerdict.dataType, nil
			v.remark = remark{h.styled, "may be a list, so the column is read as text; --decimal comma reads it as a number"}
		case !s.want.Ordered && s.telling(c.class, h).line != 0:
			v.dataType, v.spell, v.remark = textVerdict.dataType, nil, s.telling(c.class, h)
		default:
			v.dataType = s.inferredType(c.class, h)
			if v.habit == doubtfulComma && v.remark.line == 0 {
				v.remark = remark{h.styled, fmt.Sprintf("is read as %s; --decimal comma confirms that, and --text keeps the column as it is", c.spelled(h.styled, h.style))}
			}
		}
		return v
	}
	if s.want.Ordered {
		return s.judgeMixed()
	}
	return s.asText()
}

// judgeBytes decodes a binary column if all of it is in hexadecimal. Otherwise its text is the bytes.
func (s *scalar) judgeBytes() verdict {
	h := s.candidates[0].best()
	if h.refuted.line == 0 && s.values > 0 {
		return verdict{dataType: arrow.BinaryTypes.Binary, spell: spellBytes}
	}
	v := s.asText()
	if h.kinds != 0 {
		v.remark = remark{h.refuted, "is not like 0x00ff, so the bytes of the column's text are taken as they stand"}
	}
	return v
}

func (s *scalar) asText() verdict {
	v := textVerdict
	if s.padded.line != 0 && s.Trim == nil {
		v.remark = remark{s.padded, "keeps the spaces around it; --trim removes them"}
	}
	return v
}

var classNouns = map[class]string{classNumber: "a number", classDate: "a date", classTruth: "true or false", classClock: "a time of day"}

// judgeAs gives all of a verdict but its type, if the values are of a class.
func (s *scalar) judgeAs(c *candidate, file habits) (verdict, *hypothesis) {
	h := c.best()
	v := verdict{spell: c.spell}
	refuse := func(e example, text string) (verdict, *hypothesis) {
		v.remark, v.refused = remark{e, text}, true
		return v, h
	}
	pointed, proved := c.class == classNumber && h.kinds&kindGrouped == 0, file[c.class]&^doubtfulComma
	switch {
	case h.refuted.line != 0:
		return refuse(h.refuted, s.notOne(c, h))
	case c.shortYear.line != 0 && s.DateOrder == "":
		return refuse(c.shortYear, "has a year of two digits; give --date-order dmy, mdy or ymd, which reads 69 as 1969 and 68 as 2068")
	case !c.open():
		if h.kinds&kindStyled != 0 && (len(c.hypotheses) == 1 || c.hypotheses[0].refuted.line+c.hypotheses[1].refuted.line != 0) {
			v.proves, v.habit = c.class, 1<<(h.style&1)
		}
		if v.proves == classNumber && h.style == commaStyle && h.kinds&kindGrouped == 0 && s.delimiter != ';' && s.want.Type == nil && s.Decimal == "" {
			v.habit = doubtfulComma
		}
	case pointed && (s.pointIsCertain() || s.delimiter != ';' && proved == firstHabit):
		// 1.234 is what a clean file has.
	case pointed && s.delimiter != ';' && file[classNumber] == 0:
		v.remark = remark{c.ambiguous, fmt.Sprintf("is read with a decimal point, and not as %s; %s chooses", c.spelled(c.ambiguous, commaStyle), styleFlags[c.class])}
	case proved == firstHabit, proved == secondHabit:
		h = &c.hypotheses[proved>>1]
		v.remark = remark{c.ambiguous, fmt.Sprintf("is read as %s, in the style of the other columns; %s chooses", c.spelled(c.ambiguous, h.style), styleFlags[c.class])}
	default:
		return refuse(c.ambiguous, fmt.Sprintf("could be %s or %s; choose with %s", c.spelled(c.ambiguous, 0), c.spelled(c.ambiguous, 1), styleFlags[c.class]))
	}
	// One mistyped value could be all the proof that the others are thousands.
	if v.remark.line == 0 && h.grouped.line != 0 && len(c.hypotheses) > 1 {
		v.remark = remark{h.grouped, fmt.Sprintf("is read as %s, in the style of the other values; %s chooses", c.spelled(h.grouped, h.style), styleFlags[c.class])}
	}
	v.style = h.style
	return v, h
}

var styleFlags = map[class]string{classNumber: "--decimal point or --decimal comma", classDate: "--date-order dmy or --date-order mdy"}

// pointIsCertain reports whether the file's syntax has no room for a bare decimal comma.
func (r *reading) pointIsCertain() bool { return r.delimiter == ',' || r.delimiter == 0 }

// spelled gives a value as a style reads it.
func (f *family) spelled(e example, style int) string {
	text, _ := f.spell(nil, []byte(e.raw), style)
	return string(text)
}

// notOne words the refutation of a hypothesis.
func (s *scalar) notOne(c *candidate, h *hypothesis) string {
	text := "is not " + classNouns[c.class]
	for style := range 2 {
		if _, k := c.spell(nil, []byte(h.refuted.raw), style); k != 0 {
			if len(c.hypotheses) == 1 {
				return text + " in the style that " + map[class]string{classNumber: "--decimal", classDate: "--date-order"}[c.class] + " gives"
			}
			return text + " in the style of the values above it"
		}
	}
	if _, k := spellDate(nil, []byte(h.refuted.raw), yearFirstStyle); k != 0 && c.class == classDate {
		return text + " unless its year comes first; give --date-order ymd"
	}
	if s.want.Type != nil {
		text += ", and the column is needed as " + types.Name(s.want.Type)
	}
	return text + "; " + nullAdvice
}

// declaredType gives the type that the values are parsed as. Integers wanted as floats stay integers,
// and no float is narrowed, since the column may also be kept.
func (s *scalar) declaredType(k kinds) arrow.DataType {
	switch id := s.want.Type.ID(); {
	case !arrow.IsFloating(id):
		return s.want.Type
	case k != 0 && k&(kindFloat|kindCode|kindHugeInt) == 0:
		return arrow.PrimitiveTypes.Int64
	}
	return arrow.PrimitiveTypes.Float64
}

// inferredType gives the type that holds every value without loss, or nil if only text does.
func (s *scalar) inferredType(c class, h *hypothesis) arrow.DataType {
	k := h.kinds
	switch {
	case k&kindUnsafe != 0:
	case c == classTruth && !s.strings:
		return arrow.FixedWidthTypes.Boolean
	case c == classNumber && s.safeAsNumbers(h):
		if k&kindFloat != 0 {
			return arrow.PrimitiveTypes.Float64
		}
		return arrow.PrimitiveTypes.Int64
	case c == classDate:
		return dateTypeOf(k)
	}
	return nil
}

// dateTypeOf is nil for a mix of times with and without a zone.
func dateTypeOf(k kinds) arrow.DataType {
	unit := arrow.Microsecond
	if k&kindNanos != 0 {
		unit = arrow.Nanosecond
	}
	switch {
	case k&(kindLocalTime|kindInstant) == 0:
		return arrow.FixedWidthTypes.Date32
	case k&kindInstant == 0:
		return &arrow.TimestampType{Unit: unit}
	case k&(kindDate|kindLocalTime) == 0:
		return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
	}
	return nil
}

func (s *scalar) safeAsNumbers(h *hypothesis) bool {
	switch k := h.kinds; {
	case s.words, s.strings && s.literal.line == 0:
		return false
	case k&kindFloat == 0 && k&kindCode != 0, k&kindFloat != 0 && k&kindWideInt != 0:
		return false
	case s.want.Ordered, s.Decimal != "" && h.grouped.line != 0:
		return true
	case k&kindGrouped != 0 && k&kindMarked == 0: // 192.168.100.200
		return false
	}
	// Between commas, "1,10" is as likely a list.
	return h.style == pointStyle || h.kinds&kindStyled == 0 || !s.pointIsCertain() || s.Decimal == Comma
}
