package cast

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// kind groups the types that cast alike.
type kind uint8

const (
	kindOther kind = iota // not a plain type
	kindNull
	kindBool
	kindInteger
	kindFloat
	kindDecimal
	kindText
	kindBinary
	kindFixedBinary
	kindDate
	kindTimestamp
	kindTime
	kindDuration
	kindInterval
	kindList
	kindMap
	kindStruct
)

func (k kind) isNumeric() bool  { return k >= kindBool && k <= kindDecimal }
func (k kind) isBytes() bool    { return k >= kindText && k <= kindFixedBinary }
func (k kind) isTemporal() bool { return k >= kindDate && k <= kindDuration }
func (k kind) isCalendar() bool { return k == kindDate || k == kindTimestamp }

func kindOf(dt arrow.DataType) kind {
	switch dt.ID() {
	case arrow.NULL:
		return kindNull
	case arrow.BOOL:
		return kindBool
	case arrow.INT8, arrow.INT16, arrow.INT32, arrow.INT64, arrow.UINT8, arrow.UINT16, arrow.UINT32, arrow.UINT64:
		return kindInteger
	case arrow.FLOAT16, arrow.FLOAT32, arrow.FLOAT64:
		return kindFloat
	case arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128, arrow.DECIMAL256:
		return kindDecimal
	case arrow.STRING:
		return kindText
	case arrow.BINARY:
		return kindBinary
	case arrow.FIXED_SIZE_BINARY:
		return kindFixedBinary
	case arrow.DATE32, arrow.DATE64:
		return kindDate
	case arrow.TIMESTAMP:
		return kindTimestamp
	case arrow.TIME32, arrow.TIME64:
		return kindTime
	case arrow.DURATION:
		return kindDuration
	case arrow.INTERVAL_MONTHS, arrow.INTERVAL_DAY_TIME, arrow.INTERVAL_MONTH_DAY_NANO:
		return kindInterval
	case arrow.LIST, arrow.FIXED_SIZE_LIST:
		return kindList
	case arrow.MAP:
		return kindMap
	case arrow.STRUCT:
		return kindStruct
	}
	return kindOther
}

// Check says whether a cast exists, before any value is seen. Its error has code ErrUsage.
func Check(from, to arrow.DataType) error {
	return CheckField(arrow.Field{Type: from}, arrow.Field{Type: to})
}

// CheckField is [Check] for [Field].
func CheckField(fromField, toField arrow.Field) error {
	from, to := fromField.Type, toField.Type
	m := mismatchOf(fromField, to)
	if m == nil {
		return nil
	}
	message := fmt.Sprintf("cannot cast %s to %s", types.Name(from), types.Name(to))
	switch {
	case m.path != "" && m.cause == "":
		message += fmt.Sprintf(": field %q: cannot cast %s to %s", m.path, types.Name(m.from), types.Name(m.to))
	case m.path != "":
		message += fmt.Sprintf(": field %q: %s", m.path, m.cause)
	case m.cause != "":
		message += ": " + m.cause
	}
	return &fault.Error{Code: fault.ErrUsage, Message: message}
}

// mismatch is the innermost reason that there is no cast. The cause is empty if the types say it all.
type mismatch struct {
	from, to    arrow.DataType
	path, cause string
}

func (m *mismatch) within(name string) *mismatch {
	if m == nil {
		return nil
	}
	if m.path != "" {
		name += "." + m.path
	}
	m.path = name
	return m
}

func mismatchOf(fromField arrow.Field, to arrow.DataType) *mismatch {
	from := fromField.Type
	source, target := kindOf(from), kindOf(to)
	ok := false
	switch {
	case source == kindNull:
		return unusable(to)
	case target == kindText && types.MeaningOf(fromField) == types.Opaque:
		return &mismatch{cause: "the bytes are of an opaque type, and are not text"}
	case source == kindStruct && target == kindStruct:
		return structMismatch(from.(*arrow.StructType), to.(*arrow.StructType))
	case source == kindMap && target == kindMap:
		from, to := from.(*arrow.MapType), to.(*arrow.MapType)
		if m := mismatchOf(from.KeyField(), to.KeyType()); m != nil {
			return m.within("key")
		}
		return mismatchOf(from.ItemField(), to.ItemType()).within("value")
	case source == kindList && target == kindList:
		if have, want := listSize(from), listSize(to); have == want || have == anySize || want == anySize {
			item := to.(arrow.ListLikeType).ElemField()
			return mismatchOf(from.(arrow.ListLikeType).ElemField(), item.Type).within(item.Name)
		}
	case source.isCalendar() && target.isCalendar() && clockZone(from, to) != nil:
		if _, err := zoneOf(clockZone(from, to)); err != nil {
			return unknownZone(clockZone(from, to))
		}
		ok = true
	case source == target && (source == kindFixedBinary || source == kindInterval):
		ok = arrow.TypeEqual(from, to)
	case source.isBytes() && target.isBytes(), source.isNumeric() && target.isNumeric(), source == target && source.isTemporal():
		ok = true
	case source == kindText && (target.isNumeric() || target.isTemporal()):
		if _, err := zoneOf(to); err != nil {
			return unknownZone(to)
		}
		ok = true
	case target == kindText && (source.isNumeric() || source.isTemporal()), source.isCalendar() && target.isCalendar():
		if _, err := zoneOf(from); err != nil {
			return unknownZone(from)
		}
		ok = true
	}
	if !ok {
		return &mismatch{from: from, to: to}
	}
	return unusable(to)
}

func unknownZone(dt arrow.DataType) *mismatch {
	return &mismatch{cause: fmt.Sprintf("unknown time zone %q", dt.(*arrow.TimestampType).TimeZone)}
}

// unusable refuses a target that is not plain throughout, or has impossible parameters.
func unusable(to arrow.DataType) *mismatch {
	if kindOf(to) == kindOther {
		return &mismatch{from: arrow.Null, to: to}
	}
	switch to := to.(type) {
	case arrow.DecimalType:
		if most := types.MaxPrecision(to.BitWidth()); to.GetPrecision() < 1 || to.GetPrecision() > most {
			return &mismatch{cause: fmt.Sprintf("precision must be 1 to %d", most)}
		}
	case *arrow.FixedSizeBinaryType:
		if to.ByteWidth < 0 {
			return &mismatch{cause: "the width is negative"}
		}
	case arrow.NestedType:
		for _, field := range to.Fields() {
			if m := unusable(field.Type); m != nil {
				return m.within(field.Name)
			}
		}
	}
	return nil
}

func structMismatch(from, to *arrow.StructType) *mismatch {
	positional := sameNames(from, to)
	// dropped has the fields that the cast leaves out, by their loose names.
	dropped := map[string]string{}
	for i := 0; i < from.NumFields() && !positional; i++ {
		if name := from.Field(i).Name; len(to.FieldIndices(name)) == 0 {
			dropped[loosely(name)] = name
		}
	}
	for i := range to.NumFields() {
		field := to.Field(i)
		var m *mismatch
		switch matches := from.FieldIndices(field.Name); {
		case positional:
			m = mismatchOf(from.Field(i), field.Type)
		case len(matches) == 1:
			m = mismatchOf(from.Field(matches[0]), field.Type)
		case len(matches) > 1:
			m = &mismatch{cause: "the name is ambiguous"}
		case dropped[loosely(field.Name)] != "": // all null would be no answer
			m = &mismatch{cause: fmt.Sprintf("missing, and %q is spelled differently", dropped[loosely(field.Name)])}
		case field.Nullable:
			m = unusable(field.Type)
		default:
			m = &mismatch{cause: "missing, and not nullable"}
		}
		if m != nil {
			return m.within(field.Name)
		}
	}
	return nil
}

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")

// loosely drops a name's case and separators.
func loosely(name string) string { return strings.ToLower(separators.Replace(name)) }

// sameNames reports whether fields can pair by position, which also settles repeated names.
func sameNames(from, to *arrow.StructType) bool {
	if from.NumFields() != to.NumFields() {
		return false
	}
	for i := range from.NumFields() {
		if from.Field(i).Name != to.Field(i).Name {
			return false
		}
	}
	return true
}

// anySize is the listSize of a list whose size varies.
const anySize = -1

func listSize(dt arrow.DataType) int {
	if fixed, ok := dt.(*arrow.FixedSizeListType); ok {
		return int(fixed.Len())
	}
	return anySize
}
