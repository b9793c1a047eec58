package validate

import (
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/place"
	"github.com/wasmudf/wasmudf/internal/fault"
)

func checkDictionary(p *place.Place, dt *arrow.DictionaryType) *fault.Error {
	values := p.Data.Dictionary()
	if absent(values) {
		return p.Errorf(place.None, "the dictionary is missing")
	}
	if !sameLayout(values.DataType(), dt.ValueType) {
		return p.Errorf(place.None, "the dictionary has type %s, want %s", values.DataType(), dt.ValueType)
	}
	if err := check(p.Dictionary()); err != nil {
		return err
	}
	switch n := values.Len(); dt.IndexType.ID() {
	case arrow.INT8:
		return checkIndices[int8](p, n)
	case arrow.UINT8:
		return checkIndices[uint8](p, n)
	case arrow.INT16:
		return checkIndices[int16](p, n)
	case arrow.UINT16:
		return checkIndices[uint16](p, n)
	case arrow.INT32:
		return checkIndices[int32](p, n)
	case arrow.UINT32:
		return checkIndices[uint32](p, n)
	case arrow.INT64:
		return checkIndices[int64](p, n)
	default:
		return checkIndices[uint64](p, n)
	}
}

func checkIndices[T arrow.IntType | arrow.UintType](p *place.Place, n int) *fault.Error {
	indices, good := arrays.Values[T](p.Data)[:p.Data.Len()], 0
	for rest := indices; len(rest) >= 4 && max(uint64(rest[0]), uint64(rest[1]), uint64(rest[2]), uint64(rest[3])) < uint64(n); rest = rest[4:] {
		good += 4
	}
	for i := good; i < len(indices); i++ {
		index := indices[i]
		if uint64(index) >= uint64(n) && !arrays.IsNull(p.Data, i) {
			return p.Errorf(i, "index %d is outside a dictionary of length %d", index, n)
		}
	}
	return nil
}

func checkRunEndEncoded(p *place.Place, dt *arrow.RunEndEncodedType) *fault.Error {
	ends, values := p.Child(0, "run_ends"), p.Child(1, "values")
	if ends.Data.DataType().ID() != dt.RunEnds().ID() {
		return p.Errorf(place.None, "run ends have type %s, want %s", ends.Data.DataType(), dt.RunEnds())
	}
	if err := check(ends); err != nil {
		return err
	}
	runs := ends.Data.Len()
	if nextNull(ends.Data, 0, runs) != place.None {
		return p.Errorf(place.None, "a run end is null")
	}
	if values.Data.Len() < runs {
		return p.Errorf(place.None, "%d values are too few for %d runs", values.Data.Len(), runs)
	}
	var err *fault.Error
	switch dt.RunEnds().ID() {
	case arrow.INT16:
		err = checkRunEnds(p, arrays.Values[int16](ends.Data)[:runs])
	case arrow.INT32:
		err = checkRunEnds(p, arrays.Values[int32](ends.Data)[:runs])
	default:
		err = checkRunEnds(p, arrays.Values[int64](ends.Data)[:runs])
	}
	if err != nil {
		return err
	}
	return check(values)
}

func checkRunEnds[T int16 | int32 | int64](p *place.Place, ends []T) *fault.Error {
	var last T
	for _, end := range ends {
		if end <= last {
			return p.Errorf(place.None, "run end %d does not rise above %d", end, last)
		}
		last = end
	}
	if need := p.Data.Offset() + p.Data.Len(); int64(last) < int64(need) {
		return p.Errorf(max(0, int(last)-p.Data.Offset()), "runs end at %d, want at least %d", last, need)
	}
	return nil
}

// firstDecodedNull returns the first value of valid data that is null once decoded, or place.None.
func firstDecodedNull(d arrow.ArrayData) int {
	switch dt := arrays.Storage(d.DataType()).(type) {
	case *arrow.DictionaryType:
		for i := range d.Len() {
			if decodesToNull(d, i) {
				return i
			}
		}
		return place.None
	case *arrow.RunEndEncodedType:
		// By run, because the length is not bounded by any buffer.
		for i := 0; i < d.Len(); {
			run := runOf(d, dt, i)
			if decodesToNull(d.Children()[1], run) {
				return i
			}
			i = int(arrays.Integer(d.Children()[0], dt.RunEnds(), run)) - d.Offset()
		}
		return place.None
	}
	return nextNull(d, 0, d.Len())
}

func decodesToNull(d arrow.ArrayData, i int) bool {
	switch dt := arrays.Storage(d.DataType()).(type) {
	case *arrow.NullType:
		return true
	case *arrow.DictionaryType:
		return arrays.IsNull(d, i) || decodesToNull(d.Dictionary(), int(arrays.Integer(d, dt.IndexType, i)))
	case *arrow.RunEndEncodedType:
		return decodesToNull(d.Children()[1], runOf(d, dt, i))
	}
	return arrays.IsNull(d, i)
}

func runOf(d arrow.ArrayData, dt *arrow.RunEndEncodedType, i int) int {
	ends := d.Children()[0]
	return sort.Search(ends.Len(), func(run int) bool { return arrays.Integer(ends, dt.RunEnds(), run) > int64(d.Offset()+i) })
}
