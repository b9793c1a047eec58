package convert

import "math"

const (
	halfSign     = 1 << 15
	halfInfinity = 31 << 10
	halfNaN      = halfInfinity | 1<<9
	// rebias is the difference of the two exponents' biases, in a float32's place for it.
	rebias = (127 - 15) << 23
)

// FromFloat16 is exact.
func FromFloat16(half uint16) float32 {
	sign, rest := uint32(half&halfSign)<<16, uint32(half&^halfSign)
	switch {
	case rest >= halfInfinity:
		return math.Float32frombits(sign | 0xff<<23 | rest<<13)
	case rest < 1<<10:
		return math.Float32frombits(sign | math.Float32bits(float32(rest)*0x1p-24))
	}
	return math.Float32frombits(sign | (rest<<13 + rebias))
}

// ToFloat16 gives the nearest value, with ties to even. A finite f must stay finite.
func ToFloat16(f float32) (uint16, bool) {
	sign, size := uint16(math.Float32bits(f)>>16)&halfSign, math.Abs(float64(f))
	switch {
	case math.IsNaN(size):
		return sign | halfNaN, true
	case size >= 65520:
		return sign | halfInfinity, math.IsInf(size, 0)
	case size < 0x1p-14:
		return sign | uint16(math.RoundToEven(size*0x1p24)), true
	}
	rest := math.Float32bits(float32(size)) - rebias
	return sign | uint16((rest+1<<12-1+rest>>13&1)>>13), true
}
