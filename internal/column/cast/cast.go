// Package cast converts Arrow data between plain types, and refuses a value that would not survive.
// docs/reference/types.md has the rules.
package cast

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/place"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// Array casts valid data to the type to. The caller releases the result, which may share buffers
// with data. Nullability is not checked, and what lies beneath a null never fails the cast.
//
// A refused value gives a *fault.Error with code ErrInput and the first such row, counted from 1.
// Types with no cast between them give the error of [Check].
func Array(mem memory.Allocator, data arrow.ArrayData, to arrow.DataType) (arrow.ArrayData, error) {
	return Field(mem, data, arrow.Field{Type: data.DataType()}, arrow.Field{Type: to})
}

// Field is [Array] for data that from describes. It heeds the extensions in the fields' metadata.
func Field(mem memory.Allocator, data arrow.ArrayData, from, to arrow.Field) (arrow.ArrayData, error) {
	return Within(mem, data, from, to, math.MaxInt)
}

// ErrNoRoom says that a cast would pass its room, though one of fewer rows might not.
var ErrNoRoom error = fault.Errorf(fault.ErrMemory, "the cast needs too much memory")

// Within is [Field] for a cast that may make so many bytes of fixed-width values, offsets and nulls. It
// checks each width times its rows before it allocates, and fails with [ErrNoRoom].
func Within(mem memory.Allocator, data arrow.ArrayData, from, to arrow.Field, room int) (_ arrow.ArrayData, err error) {
	if err := CheckField(from, to); err != nil {
		return nil, err
	}
	defer arrays.Recover(&err)
	a := &arena{mem: mem, room: room}
	defer a.release()
	out, refused := convert(a, place.Top(data), from, to)
	if refused != nil {
		return nil, refused
	}
	out.Retain()
	return out, nil
}

// convert casts the values of p that are in use. The arena owns the result.
func convert(a *arena, p *place.Place, fromField, toField arrow.Field) (arrow.ArrayData, *fault.Error) {
	from, to, n := fromField.Type, toField.Type, p.Hi-p.Lo
	if sameValues(fromField, toField) {
		return relabel(a, p.Data, p.Lo, p.Hi, to), nil
	}
	if tooLarge(n, to) {
		a.spend(math.MaxInt32)
		return nil, sizeError(p, to)
	}
	j := &casting{arena: a, at: p, from: from, to: to, n: n, has: types.MeaningOf(fromField), wants: types.MeaningOf(toField)}
	switch source, target := kindOf(from), kindOf(to); {
	case source == kindNull:
		return j.nulls(to)
	case source == kindStruct:
		return j.castStruct()
	case source == kindList || source == kindMap:
		return j.castList()
	case source.isBytes() && target.isBytes():
		return j.castBytes()
	case target == kindText:
		return j.buildBytes(j.formatter())
	}
	size := bitmapBytes(n * to.(arrow.FixedWidthDataType).BitWidth())
	values := a.alloc(size)
	j.out = values.Bytes()
	var err *fault.Error
	if kindOf(to).isTemporal() {
		err = j.toTemporal()
	} else {
		err = j.toNumeric()
	}
	if err != nil {
		return nil, err
	}
	return j.result([]*memory.Buffer{values}), nil
}

// sameValues reports whether the types differ only in labels, so that buffers can be shared.
func sameValues(fromField, toField arrow.Field) bool {
	from, to := fromField.Type, toField.Type
	if types.MeaningOf(fromField) == types.Bool8 {
		return false // any number may stand for true
	}
	if from.ID() != to.ID() {
		return false
	}
	switch from := from.(type) {
	case *arrow.TimestampType:
		return from.Unit == to.(*arrow.TimestampType).Unit && clockZone(from, to) == nil
	case *arrow.StructType:
		to := to.(*arrow.StructType)
		if !sameNames(from, to) {
			return false
		}
		for i := range from.NumFields() {
			if !sameValues(from.Field(i), to.Field(i)) {
				return false
			}
		}
		return true
	case *arrow.MapType:
		to := to.(*arrow.MapType)
		return sameValues(from.KeyField(), to.KeyField()) && sameValues(from.ItemField(), to.ItemField())
	case arrow.ListLikeType:
		return listSize(from) == listSize(to) && sameValues(from.ElemField(), to.(arrow.ListLikeType).ElemField())
	}
	return arrow.TypeEqual(from, to)
}

// relabel returns values lo to hi of d as the type to, sharing every buffer.
func relabel(a *arena, d arrow.ArrayData, lo, hi int, to arrow.DataType) arrow.ArrayData {
	var children []arrow.ArrayData
	if nested, ok := to.(arrow.NestedType); ok {
		for i, field := range nested.Fields() {
			child := d.Children()[i]
			children = append(children, relabel(a, child, 0, child.Len(), field.Type))
		}
	}
	return a.keep(array.NewData(to, hi-lo, d.Buffers(), children, countNulls(d, lo, hi), d.Offset()+lo))
}

// tooLarge bounds what a cast allocates. Without it a few bytes, such as a long array of the null
// type, could ask for any amount of memory.
func tooLarge(n int, dt arrow.DataType) bool {
	width := 4 // an offset
	if fixed, ok := dt.(arrow.FixedWidthDataType); ok {
		width = max(1, fixed.Bytes())
	}
	return n > math.MaxInt32/width
}

func sizeError(p *place.Place, to arrow.DataType) *fault.Error {
	return p.Errorf(place.None, "cannot cast to %s: the result needs a buffer of over 2 GiB", types.Name(to))
}
