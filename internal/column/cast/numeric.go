package cast

import (
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// scratchSize holds the text of any number.
const scratchSize = 128

func bitWidth(dt arrow.DataType) int { return dt.(arrow.FixedWidthDataType).BitWidth() }

// toNumeric casts a number, bool or text to a number or bool.
func (j *casting) toNumeric() *fault.Error {
	if isPrimitive(j.from) && isPrimitive(j.to) && j.has != types.Bool8 {
		return j.castPrimitive()
	}
	bits := bitWidth(j.to)
	switch kindOf(j.to) {
	case kindBool:
		read := j.asBool()
		return j.each(func(i int) misfit {
			v, why := read(i)
			bitutil.SetBitTo(j.out, i, v)
			return why
		})
	case kindFloat:
		read, write := j.asFloat(bits), j.floatWriter()
		return j.each(func(i int) misfit {
			f, why := read(i)
			write(i, f)
			return why
		})
	case kindInteger:
		read, write, signed := j.asNumber(), j.wordWriter(), arrow.IsSignedInteger(j.to.ID())
		return j.each(func(i int) misfit {
			n, why := read(i)
			if why != fine {
				return why
			}
			v, why := n.integer(bits, signed)
			write(i, v)
			return why
		})
	}
	to := j.to.(arrow.DecimalType)
	read, precision, scale := j.asNumber(), int(to.GetPrecision()), int(to.GetScale())
	write := j.wideWriter()
	return j.each(func(i int) misfit {
		n, why := read(i)
		if why != fine {
			return why
		}
		w, why := n.decimal(precision, scale)
		write(i, w)
		return why
	})
}

func (j *casting) asBool() func(i int) (bool, misfit) {
	switch kindOf(j.from) {
	case kindText:
		read := j.bytesReader()
		return func(i int) (bool, misfit) { return parseBool(borrow(read(i))) }
	case kindFloat:
		read := j.floatReader()
		return func(i int) (bool, misfit) { return read(i) != 0, fine }
	}
	read := j.numberReader()
	return func(i int) (bool, misfit) {
		n := read(i)
		return !n.digits.isZero(), fine
	}
}

func parseBool(s string) (bool, misfit) {
	// The lengths keep out letters beyond ASCII that fold to these.
	switch {
	case s == "1" || len(s) == 4 && strings.EqualFold(s, "true"):
		return true, fine
	case s == "0" || len(s) == 5 && strings.EqualFold(s, "false"):
		return false, fine
	}
	return false, badSyntax
}

func (j *casting) asFloat(bits int) func(i int) (float64, misfit) {
	switch kindOf(j.from) {
	case kindText:
		read := j.bytesReader()
		return func(i int) (float64, misfit) { return parseFloat(borrow(read(i)), bits) }
	case kindFloat:
		read := j.floatReader()
		return func(i int) (float64, misfit) { return read(i), overflow(read(i), bits) }
	}
	read, scratch, whole := j.numberReader(), make([]byte, scratchSize), kindOf(j.from) == kindInteger
	return func(i int) (float64, misfit) {
		n := read(i)
		if whole && n.digits[0] > exactIntegers(bits) {
			return 0, inexact
		}
		f := n.float(bits, scratch)
		if !isFinite(f) {
			return 0, outOfRange
		}
		return f, overflow(f, bits)
	}
}

func (j *casting) asNumber() func(i int) (number, misfit) {
	whole := kindOf(j.to) == kindInteger
	switch kindOf(j.from) {
	case kindText:
		read, parse := j.bytesReader(), parseNumber
		if whole {
			parse = parseInteger
		}
		return func(i int) (number, misfit) { return parse(borrow(read(i))) }
	case kindFloat:
		read, bits, scratch := j.floatReader(), bitWidth(j.from), make([]byte, scratchSize)
		if whole {
			bits = 64 // an integer takes the float's exact value, not its shortest text
		}
		return func(i int) (number, misfit) {
			f := read(i)
			if !isFinite(f) {
				return number{}, notFinite
			}
			return parseNumber(borrow(appendScientific(scratch[:0], f, bits)))
		}
	}
	read := j.numberReader()
	return func(i int) (number, misfit) { return read(i), fine }
}

// numberReader reads a bool, integer or decimal source.
func (j *casting) numberReader() func(i int) number {
	scale := 0
	if from, ok := j.from.(arrow.DecimalType); ok {
		scale = int(from.GetScale())
	}
	switch j.from.ID() {
	case arrow.BOOL:
		bits, start := arrays.Buffer(j.at.Data, 1), j.start()
		return func(i int) (n number) {
			if bitutil.BitIsSet(bits, start+i) {
				n.digits[0] = 1
			}
			return n
		}
	case arrow.INT8:
		if j.has == types.Bool8 {
			src := input[uint8](j)
			return func(i int) number { return number{digits: wide{uint64(min(src[i], 1))}} }
		}
		return narrowReader[int8](j, scale)
	case arrow.INT16:
		return narrowReader[int16](j, scale)
	case arrow.INT32, arrow.DECIMAL32:
		return narrowReader[int32](j, scale)
	case arrow.INT64, arrow.DECIMAL64:
		return narrowReader[int64](j, scale)
	case arrow.UINT8:
		return narrowReader[uint8](j, scale)
	case arrow.UINT16:
		return narrowReader[uint16](j, scale)
	case arrow.UINT32:
		return narrowReader[uint32](j, scale)
	case arrow.UINT64:
		src := input[uint64](j)
		return func(i int) number { return number{digits: wide{src[i]}} }
	case arrow.DECIMAL128:
		src := input[decimal128.Num](j)
		return func(i int) number {
			high := src[i].HighBits()
			sign := uint64(high >> 63)
			return wideNumber(wide{src[i].LowBits(), uint64(high), sign, sign}, scale)
		}
	}
	src := input[decimal256.Num](j)
	return func(i int) number { return wideNumber(src[i].Array(), scale) }
}

func narrowReader[T integer](j *casting, scale int) func(i int) number {
	src := input[T](j)
	return func(i int) number { return signedNumber(int64(src[i]), scale) }
}

func (j *casting) floatReader() func(i int) float64 {
	switch j.from.ID() {
	case arrow.FLOAT16:
		src := input[uint16](j)
		return func(i int) float64 { return FromHalf(src[i]) }
	case arrow.FLOAT32:
		src := input[float32](j)
		return func(i int) float64 { return float64(src[i]) }
	}
	src := input[float64](j)
	return func(i int) float64 { return src[i] }
}

func (j *casting) floatWriter() func(i int, f float64) {
	switch j.to.ID() {
	case arrow.FLOAT16:
		dst := arrow.GetData[uint16](j.out)
		return func(i int, f float64) { dst[i] = toHalf(f) }
	case arrow.FLOAT32:
		dst := arrow.GetData[float32](j.out)
		return func(i int, f float64) { dst[i] = float32(f) }
	}
	dst := arrow.GetData[float64](j.out)
	return func(i int, f float64) { dst[i] = f }
}

// wordWriter stores the low bits of a value in a result of up to 64 bits.
func (j *casting) wordWriter() func(i int, v uint64) {
	switch bitWidth(j.to) {
	case 8:
		return narrowWriter[uint8](j)
	case 16:
		return narrowWriter[uint16](j)
	case 32:
		return narrowWriter[uint32](j)
	}
	return narrowWriter[uint64](j)
}

func narrowWriter[T arrow.UintType](j *casting) func(i int, v uint64) {
	dst := arrow.GetData[T](j.out)
	return func(i int, v uint64) { dst[i] = T(v) }
}

func (j *casting) wideWriter() func(i int, w wide) {
	if words := bitWidth(j.to) / 64; words > 0 {
		dst := arrow.GetData[uint64](j.out)
		return func(i int, w wide) { copy(dst[i*words:], w[:words]) }
	}
	dst := arrow.GetData[uint32](j.out)
	return func(i int, w wide) { dst[i] = uint32(w[0]) }
}
