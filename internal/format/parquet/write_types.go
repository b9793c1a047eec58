package parquet

import (
	"errors"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/format/recode"
)

// typeWriter settles how the columns of a file are stored.
type typeWriter struct {
	// forSpark says that the file will have Spark's schema, which gives a bare integer its meaning.
	forSpark bool
	// annotations are by the field ID that arrow-go is given.
	annotations  []annotation
	dictionaries []*dictionaryWriter // in the order of their leaves
}

// A storage says how one field is written.
type storage struct {
	// compact is the field's type without the encodings that arrow-go does not take, and nullable
	// throughout. A column is first copied as that.
	compact arrow.DataType
	// convert takes the copy to the type of plain, which arrow-go writes.
	convert converter
	plain   arrow.Field
	// stored gives the field for the stored Arrow schema, once the values are written.
	stored func() arrow.Field
}

var (
	errNoType      = errors.New("no such type in Parquet")
	errUnknownForm = errors.New("its logical type is from a later version of Parquet, and would be lost")
)

func (w *typeWriter) field(f arrow.Field, depth int) (s storage, err error) {
	marks, t := f.Metadata.ToMap(), recode.ValueType(f.Type)
	if extension, ok := f.Type.(arrow.ExtensionType); ok {
		marks[types.ExtensionKey] = extension.ExtensionName()
	}
	a, metadata := annotationOf(marks), unmarked(f.Metadata)
	if a.form == formUnknown {
		return s, errUnknownForm
	}
	if !a.form.fits(t) {
		a.form = ""
	}
	coded, _ := arrays.Storage(f.Type).(*arrow.DictionaryType)
	encoded := t.ID() != arrays.Storage(f.Type).ID()
	// An encoded column's values can be null whatever its field says, unless it came from Parquet.
	f.Nullable = f.Nullable || t.ID() == arrow.NULL || encoded && marks[indexKey] == ""

	var storedType func() arrow.DataType
	switch {
	case depth > types.MaxDepth || arrow.IsUnion(t.ID()) || isEmptyList(t):
		return s, errNoType
	case coded != nil && arrow.IsBaseBinary(coded.ValueType.ID()):
		d, index := &dictionaryWriter{values: t}, marks[indexKey]
		if index == "" {
			index = coded.IndexType.Name()
		}
		w.dictionaries = append(w.dictionaries, d)
		s = storage{compact: coded, convert: d.convert, plain: arrow.Field{Type: t}}
		storedType = func() arrow.DataType {
			return &arrow.DictionaryType{IndexType: d.indexType(index), ValueType: t, Ordered: coded.Ordered}
		}
	case arrow.IsNested(t.ID()):
		if s, storedType, err = w.nested(t, depth); err != nil {
			return s, err
		}
	default:
		var stored arrow.DataType
		if s, stored = w.leaf(t, &a); a.form == formInt128 || a.form == formUint128 {
			metadata[formKey] = string(a.form) // for encodeStoredSchema
		}
		storedType = func() arrow.DataType { return stored }
	}
	if extension, ok := f.Type.(arrow.ExtensionType); ok {
		metadata[types.ExtensionKey], metadata[types.ExtensionMetadataKey] = extension.ExtensionName(), extension.Serialize()
	}
	id := arrow.NewMetadata([]string{fieldIDKey}, []string{strconv.Itoa(len(w.annotations))})
	w.annotations = append(w.annotations, a)
	s.plain = arrow.Field{Name: f.Name, Type: s.plain.Type, Nullable: f.Nullable, Metadata: id}
	s.stored = func() arrow.Field {
		return arrow.Field{Name: f.Name, Type: storedType(), Nullable: f.Nullable, Metadata: arrow.MetadataFrom(metadata)}
	}
	return s, nil
}

// fits reports whether a mark can be true of a type.
func (f form) fits(t arrow.DataType) bool {
	bytes, isBytes := t.(arrow.BinaryDataType)
	switch f {
	case formJSON, formEnum:
		return isBytes && bytes.IsUtf8()
	case formBSON, formGeometry, formGeography:
		return isBytes && !bytes.IsUtf8()
	case formUUID:
		return t.ID() == arrow.FIXED_SIZE_BINARY && types.Width(t) == 16
	case formVariant:
		fields, ok := t.(*arrow.StructType)
		return ok && len(fields.FieldIndices("metadata")) == 1
	case formUTCTime:
		return t.ID() == arrow.TIME32 || t.ID() == arrow.TIME64
	case formInt96:
		timestamp, ok := t.(*arrow.TimestampType)
		return ok && timestamp.Unit == arrow.Nanosecond
	case formInt128, formUint128:
		return arrow.TypeEqual(t, int128Type)
	}
	return false
}

func (w *typeWriter) nested(t arrow.DataType, depth int) (s storage, stored func() arrow.DataType, err error) {
	layout, fields := t, types.Children(t)
	m, isMap := t.(*arrow.MapType)
	if isMap {
		fields = []arrow.Field{m.KeyField(), m.ItemField()}
	} else if t.ID() == arrow.LIST_VIEW || t.ID() == arrow.LARGE_LIST_VIEW {
		layout = arrow.ListOf(arrow.Null)
	}
	children, converters := make([]storage, len(fields)), make([]converter, len(fields))
	for i, f := range fields {
		if children[i], err = w.field(f, depth+1); err != nil {
			return s, nil, err
		}
		converters[i] = children[i].convert
	}
	build := func(kind arrow.DataType, field func(storage) arrow.Field) arrow.DataType {
		fields := make([]arrow.Field, len(children))
		for i, child := range children {
			fields[i] = field(child)
		}
		if isMap {
			fields = []arrow.Field{{Type: arrow.StructOf(fields...)}}
		}
		return withFields(kind, fields)
	}
	s.compact = build(layout, func(c storage) arrow.Field { return arrow.Field{Name: c.plain.Name, Type: c.compact, Nullable: true} })
	s.plain.Type = build(layout, func(c storage) arrow.Field { return c.plain })
	if isMap {
		converters = []converter{sameLayout(s.plain.Type.(*arrow.MapType).Elem(), converters...)}
	}
	s.convert = sameLayout(s.plain.Type, converters...)
	return s, func() arrow.DataType { return build(t, func(c storage) arrow.Field { return c.stored() }) }, nil
}

// leaf also gives the type for the stored schema, and sets the form that a type needs.
func (w *typeWriter) leaf(t arrow.DataType, a *annotation) (s storage, stored arrow.DataType) {
	s, stored = storage{compact: t, convert: relabel(t), plain: arrow.Field{Type: t}}, t
	as := func(plain arrow.DataType, convert converter) { s.plain.Type, s.convert = plain, convert }
	bare := func(plain arrow.DataType) { s.plain.Type, s.convert, a.form = plain, relabel(plain), formBare }
	switch t := t.(type) {
	case arrow.BinaryViewDataType:
		if s.compact = arrow.BinaryTypes.Binary; t.IsUtf8() {
			s.compact = arrow.BinaryTypes.String
		}
		as(s.compact, relabel(s.compact))
	case *arrow.DurationType:
		bare(arrow.PrimitiveTypes.Int64)
	case *arrow.MonthIntervalType:
		if w.forSpark {
			bare(arrow.PrimitiveTypes.Int32)
			return s, s.plain.Type // so that other tools read it as they read Spark's own file
		}
		as(intervalType, eachValue(intervalType, writeMonths))
		a.form = formInterval
	case *arrow.DayTimeIntervalType:
		as(intervalType, eachValue(intervalType, writeDayTime))
		a.form = formInterval
	case *arrow.MonthDayNanoIntervalType:
		as(intervalType, eachValue(intervalType, writeInterval))
		a.form, stored = formInterval, intervalType
	case *arrow.TimestampType:
		if a.form == formInt96 {
			as(int96Type, eachValue(int96Type, writeInt96))
		} else if t.Unit == arrow.Second {
			millis := &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: t.TimeZone}
			as(millis, eachValue(millis, secondsToMillis[int64]))
		}
	case *arrow.Time32Type:
		if millis := arrow.FixedWidthTypes.Time32ms; t.Unit == arrow.Second {
			as(millis, eachValue(millis, secondsToMillis[int32]))
		}
	case *arrow.Date64Type:
		as(arrow.FixedWidthTypes.Date32, eachValue(arrow.FixedWidthTypes.Date32, millisToDays))
	case *arrow.Decimal32Type:
		wide := &arrow.Decimal128Type{Precision: t.Precision, Scale: t.Scale}
		as(wide, eachValue(wide, widenDecimal[int32]))
	case *arrow.Decimal64Type:
		wide := &arrow.Decimal128Type{Precision: t.Precision, Scale: t.Scale}
		as(wide, eachValue(wide, widenDecimal[int64]))
	case *arrow.Decimal256Type:
		if signed := a.form == formInt128; signed || a.form == formUint128 {
			bytes := &arrow.FixedSizeBinaryType{ByteWidth: 16}
			as(bytes, eachValue(bytes, writeInt128(signed)))
			if stored = arrow.PrimitiveTypes.Uint64; signed {
				stored = arrow.PrimitiveTypes.Int64
			}
		}
	}
	return s, stored
}

// ordered reports whether the least and greatest of the stored values mean anything to a reader.
func (f form) ordered() bool {
	switch f {
	case formInterval, formInt96, formGeometry, formGeography, formInt128, formUint128:
		return false
	}
	return true
}
