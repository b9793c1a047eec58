package regroup

import (
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/keyorder"
	"github.com/wasmudf/wasmudf/internal/column/types"
)

// numbering gives each distinct key a number from 0, in the order of their first rows. Each column's values
// are numbered by themselves. With several, so are the pairs of the numbers so far and the next column's.
type numbering struct {
	columns []columnNumbering
	pairs   []*table
	next    []uint32
}

type columnNumbering struct {
	*table
	// entries has the number, plus one, of each entry of dictionary that a row has had.
	dictionary arrow.ArrayData
	entries    []uint32
	encoded    []byte
}

func newNumbering(columns, directWords int) *numbering {
	n := &numbering{}
	for i := range columns {
		if n.columns = append(n.columns, columnNumbering{table: newTable(directWords)}); i > 0 {
			n.pairs = append(n.pairs, newTable(directWords))
		}
	}
	return n
}

func (n *numbering) release() {
	for _, c := range n.columns {
		arrays.Release(c.dictionary)
	}
}

// clear starts again from 0.
func (n *numbering) clear() {
	for _, c := range n.columns {
		c.clear()
		clear(c.entries)
	}
	for _, t := range n.pairs {
		t.clear()
	}
}

// count is that of the distinct keys so far.
func (n *numbering) count() uint32 {
	if len(n.pairs) > 0 {
		return n.pairs[len(n.pairs)-1].count
	}
	return n.columns[0].count
}

func (n *numbering) size() (bytes int) {
	for _, c := range n.columns {
		bytes += c.size() + 4*cap(c.entries)
	}
	for _, t := range n.pairs {
		bytes += t.size()
	}
	return bytes
}

// number fills out with the numbers of the columns' rows.
func (n *numbering) number(out []uint32, columns []arrow.ArrayData) {
	n.columns[0].number(out, columns[0])
	for i, t := range n.pairs {
		n.next = slices.Grow(n.next[:0], len(out))[:len(out)]
		n.columns[i+1].number(n.next, columns[i+1])
		for row, next := range n.next {
			// The low bits of both lie side by side, so that a pair of small numbers is a small word.
			const few, low = 9, 1<<9 - 1
			a, b := uint64(out[row]), uint64(next)
			out[row] = t.word(a&low | b&low<<few | a>>few<<(2*few) | bits.Reverse64(b>>few))
		}
	}
}

func (c *columnNumbering) number(out []uint32, data arrow.ArrayData) {
	each := c.numberer(data)
	bitmap, from := arrays.Validity(data), 0
	for row := 0; bitmap != nil && row < len(out); row++ {
		if bitutil.BitIsNotSet(bitmap, data.Offset()+row) {
			each(out[from:row], from)
			out[row], from = c.assign(&c.null), row+1
		}
	}
	each(out[from:], from)
}

// A numberer fills out with the numbers of the rows from one on, none of which is null.
type numberer func(out []uint32, from int)

func (c *columnNumbering) numberer(data arrow.ArrayData) numberer {
	switch t := data.DataType(); {
	case t.ID() == arrow.DICTIONARY:
		return c.dictionaryNumberer(data)
	case t.ID() == arrow.STRING || t.ID() == arrow.BINARY:
		offsets, content := arrays.Values[int32](data), slices.Clip(arrays.Buffer(data, 2))
		return func(out []uint32, from int) { c.texts(out, offsets[from:], content) }
	case arrow.IsFloating(t.ID()): // equal keys may differ in their bits
	case types.Width(t) == 1:
		return wordNumberer(c.table, arrays.Values[uint8](data))
	case types.Width(t) == 2:
		return wordNumberer(c.table, arrays.Values[uint16](data))
	case types.Width(t) == 4:
		return wordNumberer(c.table, arrays.Values[uint32](data))
	case types.Width(t) == 8:
		return wordNumberer(c.table, arrays.Values[uint64](data))
	}
	encode := keyorder.NewEncoder([]arrow.ArrayData{data}, nil)
	return func(out []uint32, from int) {
		for i := range out {
			c.encoded = encode(c.encoded[:0], from+i)
			out[i] = c.text(c.encoded)
		}
	}
}

// cachedCells is about how many values a table has before it outgrows a core's own cache.
const cachedCells = 1 << 12

func wordNumberer[T uint8 | uint16 | uint32 | uint64](t *table, words []T) numberer {
	return func(out []uint32, from int) {
		direct, base := t.direct, t.base
		for i, w := range words[from : from+len(out)] {
			if at := uint64(w) - base; at < uint64(len(direct)) && direct[at] != 0 {
				out[i] = direct[at] - 1
				continue
			}
			if i%probes == 0 && t.filled > cachedCells {
				warmWords(t, words[from+i:from+min(i+probes, len(out))])
			}
			out[i] = t.word(uint64(w))
			direct, base = t.direct, t.base
		}
	}
}

// dictionaryNumberer looks each entry up once, for as long as the dictionary stays the same.
func (c *columnNumbering) dictionaryNumberer(data arrow.ArrayData) numberer {
	if dictionary := data.Dictionary(); dictionary != c.dictionary {
		dictionary.Retain()
		arrays.Release(c.dictionary)
		c.dictionary, c.entries = dictionary, append(c.entries[:0], make([]uint32, dictionary.Len())...)
	}
	switch types.Width(data.DataType().(*arrow.DictionaryType).IndexType) {
	case 1:
		return indexNumberer(c, arrays.Values[uint8](data))
	case 2:
		return indexNumberer(c, arrays.Values[uint16](data))
	case 4:
		return indexNumberer(c, arrays.Values[uint32](data))
	}
	return indexNumberer(c, arrays.Values[uint64](data))
}

func indexNumberer[T uint8 | uint16 | uint32 | uint64](c *columnNumbering, indices []T) numberer {
	offsets, content := arrays.Values[int32](c.dictionary), slices.Clip(arrays.Buffer(c.dictionary, 2))
	return func(out []uint32, from int) {
		entries := c.entries
		for i, index := range indices[from : from+len(out)] {
			if entries[index] == 0 {
				entries[index] = c.text(content[offsets[index]:offsets[int(index)+1]]) + 1
			}
			out[i] = entries[index] - 1
		}
	}
}
