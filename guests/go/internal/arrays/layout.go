// Package arrays holds Arrow arrays whose type is known only at run time.
package arrays

import (
	"strconv"
	"strings"
)

// Kind says which buffers and children an array has.
type Kind uint8

// The kinds. A map is a List of structs.
const (
	Null Kind = iota
	Bool
	Fixed
	Bytes
	List
	FixedList
	Struct
)

// Layout is all that moving an array needs to know of its type.
type Layout struct {
	Kind Kind
	// Width is the bytes of a Fixed value, or the items of a FixedList's row.
	Width int
}

// Describe gives the layout and the readable name of a format of docs/reference/abi.md. The name is "" for
// anything else.
func Describe(format string) (Layout, string) {
	fixed := func(width int, name string) (Layout, string) { return Layout{Fixed, width}, name }
	switch format {
	case "n":
		return Layout{Kind: Null}, "null"
	case "b":
		return Layout{Kind: Bool}, "bool"
	case "u":
		return Layout{Kind: Bytes}, "string"
	case "z":
		return Layout{Kind: Bytes}, "binary"
	case "+l":
		return Layout{Kind: List}, "list"
	case "+m":
		return Layout{Kind: List}, "map"
	case "+s":
		return Layout{Kind: Struct}, "struct"
	case "c", "s", "i", "l":
		width := 1 << strings.Index("csil", format)
		return fixed(width, "int"+strconv.Itoa(8*width))
	case "C", "S", "I", "L":
		width := 1 << strings.Index("CSIL", format)
		return fixed(width, "uint"+strconv.Itoa(8*width))
	case "e", "f", "g":
		width := 2 << strings.Index("efg", format)
		return fixed(width, "float"+strconv.Itoa(8*width))
	case "tdD":
		return fixed(4, "date32")
	case "tdm":
		return fixed(8, "date64")
	case "tts", "ttm":
		return fixed(4, "time32["+unit(format)+"]")
	case "ttu", "ttn":
		return fixed(8, "time64["+unit(format)+"]")
	case "tDs", "tDm", "tDu", "tDn":
		return fixed(8, "duration["+unit(format)+"]")
	case "tiM":
		return fixed(4, "month_interval")
	case "tiD":
		return fixed(8, "day_time_interval")
	case "tin":
		return fixed(16, "month_day_nano_interval")
	}

	head, rest, found := strings.Cut(format, ":")
	if !found {
		return Layout{}, ""
	}
	switch head {
	case "tss", "tsm", "tsu", "tsn":
		return fixed(8, strings.TrimSuffix("timestamp["+unit(format)+", "+rest, ", ")+"]")
	case "d":
		if precision, scale, bits := Decimal(format); bits != 0 {
			return fixed(bits/8, "decimal"+strconv.Itoa(bits)+"("+strconv.Itoa(precision)+", "+strconv.Itoa(scale)+")")
		}
	case "w":
		if n, err := strconv.Atoi(rest); err == nil && n > 0 {
			return fixed(n, "fixed_size_binary["+rest+"]")
		}
	case "+w":
		if n, err := strconv.Atoi(rest); err == nil && n > 0 {
			return Layout{FixedList, n}, "fixed_size_list[" + rest + "]"
		}
	}
	return Layout{}, ""
}

func unit(format string) string { return strings.TrimPrefix(format[2:3], "s") + "s" }

// Decimal takes a decimal's format apart. bits is 0 if it is no such format.
func Decimal(format string) (precision, scale, bits int) {
	rest, found := strings.CutPrefix(format, "d:")
	parts := strings.Split(rest, ",")
	if len(parts) == 2 {
		parts = append(parts, "128")
	}
	if !found || len(parts) != 3 {
		return 0, 0, 0
	}
	var numbers [3]int
	for i, part := range parts {
		n, err := strconv.ParseInt(part, 10, 16)
		if err != nil {
			return 0, 0, 0
		}
		numbers[i] = int(n)
	}
	precision, scale, bits = numbers[0], numbers[1], numbers[2]
	// Apart from the sign, ten bits hold three digits: that gives 9, 18, 38 and 76.
	if bits != 32 && bits != 64 && bits != 128 && bits != 256 || precision < 1 || precision > (bits-1)*3/10 {
		return 0, 0, 0
	}
	return precision, scale, bits
}
