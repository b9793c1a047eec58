package cast

import (
	"math"
	"math/big"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
)

func power(base, exponent int64) *big.Rat {
	r := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(base), big.NewInt(max(exponent, -exponent)), nil))
	if exponent < 0 {
		r.Inv(r)
	}
	return r
}

// encode is the reference: the bytes of v in dt by math/big, or nil if an integer or decimal cannot hold it.
func encode(v *big.Rat, dt arrow.DataType) []byte {
	bits := int64(bitWidth(dt))
	least, limit := new(big.Rat), power(2, bits)
	switch dt := dt.(type) {
	case *arrow.Float32Type:
		f, _ := v.Float32()
		return arrow.GetBytes([]float32{f})
	case *arrow.Float64Type:
		f, _ := v.Float64()
		return arrow.GetBytes([]float64{f})
	case arrow.DecimalType:
		v, limit = new(big.Rat).Mul(v, power(10, int64(dt.GetScale()))), power(10, int64(dt.GetPrecision()))
		least.Sub(big.NewRat(1, 1), limit)
	default:
		if arrow.IsSignedInteger(dt.ID()) {
			limit = power(2, bits-1)
			least.Neg(limit)
		}
	}
	if !v.IsInt() || v.Cmp(least) < 0 || v.Cmp(limit) >= 0 {
		return nil
	}
	stored, out := new(big.Int).Mod(v.Num(), power(2, bits).Num()), make([]byte, bits/8)
	for i, b := range stored.FillBytes(make([]byte, len(out))) {
		out[len(out)-1-i] = b
	}
	return out
}

// expected applies the rules that depend on the source, to the value v stored as in.
func expected(v *big.Rat, in []byte, from, to arrow.DataType) []byte {
	switch {
	case kindOf(from) == kindInteger && kindOf(to) == kindFloat:
		if new(big.Rat).Abs(v).Cmp(power(2, map[int]int64{32: 24, 64: 53}[bitWidth(to)])) > 0 {
			return nil
		}
	case kindOf(from) == kindFloat:
		var f float64
		if bitWidth(from) == 32 {
			f = float64(arrow.GetData[float32](in)[0])
		} else {
			f = arrow.GetData[float64](in)[0]
		}
		if v = new(big.Rat).SetFloat64(f); v == nil {
			if kindOf(to) != kindFloat {
				return nil
			}
			return encode(new(big.Rat).Mul(power(10, 400), big.NewRat(int64(math.Copysign(1, f)), 1)), to)
		} else if kindOf(to) == kindDecimal {
			v.SetString(strconv.FormatFloat(f, 'e', -1, bitWidth(from)))
		}
	}
	if f, _ := v.Float32(); to == f32 && math.IsInf(float64(f), 0) {
		return nil
	}
	return encode(v, to)
}

func fixedData(dt arrow.DataType, values []byte) arrow.ArrayData {
	return array.NewData(dt, len(values)*8/bitWidth(dt), []*memory.Buffer{nil, memory.NewBufferBytes(values)}, nil, 0, 0)
}

func TestNumericPairsAgreeWithBigNumbers(t *testing.T) {
	p := arrow.PrimitiveTypes
	all := []arrow.DataType{p.Int8, p.Int16, p.Int32, p.Int64, p.Uint8, p.Uint16, p.Uint32, p.Uint64, f32, f64,
		&arrow.Decimal32Type{Precision: 9, Scale: 2}, &arrow.Decimal64Type{Precision: 18, Scale: -3},
		&arrow.Decimal128Type{Precision: 38, Scale: 10}, &arrow.Decimal256Type{Precision: 76}, &arrow.Decimal256Type{Precision: 76, Scale: 40}}
	edges := []*big.Rat{big.NewRat(0, 1), big.NewRat(1, 10), big.NewRat(12345678912345, 1e10)}
	for _, bits := range []int64{7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 128} {
		edges = append(edges, power(2, bits))
	}
	for _, digits := range []int64{-40, -2, 7, 21, 28, 36, 76} {
		edges = append(edges, power(10, digits))
	}
	var values []*big.Rat
	for _, edge := range edges {
		for step := int64(-1); step <= 1; step++ {
			v := new(big.Rat).Add(edge, big.NewRat(step, 1))
			values = append(values, v, new(big.Rat).Neg(v))
		}
	}
	for _, from := range all {
		for _, v := range values {
			in := encode(v, from)
			if in == nil {
				continue
			}
			data := fixedData(from, in)
			for _, to := range all {
				var got []byte
				out, err := Array(memory.DefaultAllocator, data, to)
				if err == nil {
					got = arrays.Buffer(out, 1)
				}
				if want := expected(v, in, from, to); string(got) != string(want) {
					t.Errorf("%s from %s to %s: got %x (%v), want %x", v.RatString(), from, to, got, err, want)
				}
			}
			text, err := try(t, data, str)
			if err != nil {
				t.Fatal(err)
			}
			wantValues(t, text, data)
		}
	}
}

func TestFloat16(t *testing.T) {
	for h, want := range map[uint16]float64{1: 0x1p-24, 0x400: 0x1p-14, 0xc000: -2, 0x7bff: 65504, 0x7c00: math.Inf(1)} {
		if got := FromHalf(h); got != want {
			t.Errorf("%#x is %v, want %v", h, got, want)
		}
	}
	var all []uint16
	for h := range uint16(0x7c00) {
		all = append(all, h, h|0x8000)
		mid := (FromHalf(h) + min(FromHalf(h+1), 0x1p16)) / 2
		if toHalf(math.Nextafter(mid, 0)) != h || toHalf(mid) != h+h%2 || toHalf(math.Nextafter(mid, 1e9)) != h+1 {
			t.Fatalf("wrong rounding around %v", mid)
		}
	}
	in := arrow.GetBytes(all)
	for _, via := range []arrow.DataType{f32, str} {
		there, err := try(t, fixedData(f16, in), via)
		if err != nil {
			t.Fatal(err)
		}
		if back, err := try(t, there, f16); err != nil || string(arrays.Buffer(back, 1)) != string(in) {
			t.Errorf("the trip through %s changed values: %v", via, err)
		}
	}
	wantValues(t, fixedData(f16, arrow.GetBytes([]uint16{0x2e66})), fromJSON(t, money, `["0.10"]`))
	wantValues(t, fixedData(f16, arrow.GetBytes([]uint16{0x7bff})), fromJSON(t, i32, `[65504]`))
}
