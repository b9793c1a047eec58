package place

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
)

// Storage returns the type that gives dt its layout.
func Storage(dt arrow.DataType) arrow.DataType {
	for {
		ext, ok := dt.(arrow.ExtensionType)
		if !ok {
			return dt
		}
		dt = ext.StorageType()
	}
}

// Bytes borrows buffer j of d, whole. An absent buffer is empty.
func Bytes(d arrow.ArrayData, j int) []byte {
	if buffers := d.Buffers(); j < len(buffers) && buffers[j] != nil {
		return buffers[j].Bytes()
	}
	return nil
}

// Values borrows buffer j of d, from d's offset to the end of the buffer.
func Values[T arrow.FixedWidthType | arrow.ViewHeader](d arrow.ArrayData, j int) []T {
	values := arrow.GetData[T](Bytes(d, j))
	return values[min(d.Offset(), len(values)):]
}

// IsNull reports whether d's bitmap marks value i as null.
func IsNull(d arrow.ArrayData, i int) bool {
	bitmap := Bytes(d, 0)
	return len(bitmap) > 0 && bitutil.BitIsNotSet(bitmap, d.Offset()+i)
}

// Integer reads value i of d as the integer type dt. A uint64 wraps around.
func Integer(d arrow.ArrayData, dt arrow.DataType, i int) int64 {
	switch dt.ID() {
	case arrow.INT8:
		return int64(Values[int8](d, 1)[i])
	case arrow.UINT8:
		return int64(Values[uint8](d, 1)[i])
	case arrow.INT16:
		return int64(Values[int16](d, 1)[i])
	case arrow.UINT16:
		return int64(Values[uint16](d, 1)[i])
	case arrow.INT32:
		return int64(Values[int32](d, 1)[i])
	case arrow.UINT32:
		return int64(Values[uint32](d, 1)[i])
	}
	return Values[int64](d, 1)[i]
}
