package decimal

import (
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func rat(t *testing.T, text string) *big.Rat {
	t.Helper()
	r, ok := new(big.Rat).SetString(text)
	if !ok {
		t.Fatalf("%q is no number", text)
	}
	return r
}

// random favours the digits that carry and those that can be dropped.
func random(t *testing.T, r *rand.Rand) (Number, *big.Rat) {
	text, alphabet := []string{"", "-"}[r.IntN(2)], []string{"0123456789", "09", "9", "0001"}[r.IntN(4)]
	for range 1 + r.IntN(MaxDigits) {
		text += string(alphabet[r.IntN(len(alphabet))])
	}
	text += "e" + strconv.Itoa(3-r.IntN(1+r.IntN(45)))
	n, ok := Parse(text)
	if want := rat(t, text); !ok || rat(t, n.String()).Cmp(want) != 0 {
		t.Fatalf("%s was read as %v, %t", text, n, ok)
	}
	return n, rat(t, text)
}

// unscaled is v × 10^scale, if that is an integer of at most so many digits.
func unscaled(t *testing.T, v *big.Rat, digits int, scale int32) (*big.Int, bool) {
	scaled := new(big.Rat).Mul(v, rat(t, "1e"+strconv.Itoa(int(scale))))
	return scaled.Num(), scaled.IsInt() && len(new(big.Int).Abs(scaled.Num()).String()) <= digits
}

func TestArithmeticAgreesWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		a, x := random(t, r)
		b, y := random(t, r)
		check := func(name string, want *big.Rat, scale int32) func(Number, bool) {
			return func(got Number, ok bool) {
				_, fits := unscaled(t, want, MaxDigits, scale)
				if fits && (!ok || got.scale != scale) || ok && (rat(t, got.String()).Cmp(want) != 0 || got.Sign() != want.Sign()) {
					t.Fatalf("%s of %v and %v is %v, %t", name, a, b, got, ok)
				}
			}
		}
		check("the sum", new(big.Rat).Add(x, y), max(a.scale, b.scale))(a.Add(b))
		check("the difference", new(big.Rat).Sub(x, y), max(a.scale, b.scale))(a.Add(b.Neg()))
		check("the product", new(big.Rat).Mul(x, y), a.scale+b.scale)(a.Mul(b))
		check("the rescaling", x, b.scale)(a.Rescale(b.scale))
		if b.scale >= 0 {
			check("the rounding", rat(t, x.FloatString(int(b.scale))), min(a.scale, b.scale))(a.Round(b.scale), true)
		}
		if got := a.Compare(b); got != x.Cmp(y) {
			t.Fatalf("%v compares to %v as %d", a, b, got)
		}
		if want, _ := x.Float64(); a.Float() != want {
			t.Fatalf("%v is the float %v", a, a.Float())
		}
	}
}

func TestStoredFormsAgreeWithBig(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		n, x := random(t, r)
		precision, scale := 1+r.IntN(76), r.Int32N(60)-3
		want, fits := unscaled(t, x, precision, scale)
		stored, ok := n.To256(precision, scale)
		if ok != fits {
			t.Fatalf("%v fits (%d, %d): %t", n, precision, scale, ok)
		}
		if !ok {
			continue
		}
		got := big.NewInt(int64(stored.Hi.Hi))
		for _, word := range []uint64{stored.Hi.Lo, stored.Lo.Hi, stored.Lo.Lo} {
			got.Add(got.Lsh(got, 64), new(big.Int).SetUint64(word))
		}
		if back, ok := From256(stored, scale); got.Cmp(want) != 0 || !ok || back.Compare(n) != 0 {
			t.Fatalf("%v at scale %d is stored as %v, and read as %v", n, scale, got, back)
		}
	}
	if n, ok := From256(Int256{Lo: Int128{Lo: 1}, Hi: Int128{Lo: 1}}, 0); ok {
		t.Errorf("2^128 + 1 was read as %v", n)
	}
}

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"1.50": "1.50", "+.5": "0.5", "5.": "5", "-0.00": "0.00", "15E-3": "0.015", "12e3": "12e3", "1e-77": "1e-77",
		"": "", ".": "", "-": "", "-+1": "", "1.2.3": "", "1e": "", " 1": "", "1_0": "", "NaN": "", "1e4000000000": "",
		"123456789012345678901234567890123456789": "",
	} {
		if n, ok := Parse(text); ok != (want != "") || ok && n.String() != want {
			t.Errorf("%q is %v, %t", text, n, ok)
		}
	}
}
