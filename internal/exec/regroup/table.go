package regroup

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"unsafe"
)

// table numbers values from 0, in the order in which it first meets them. All are words, or all are texts.
// Its hashes are seeded, so that no input can be made to collide.
type table struct {
	count uint32
	// null, direct and the cells hold a number plus one, and 0 for none.
	null uint32
	// direct is indexed by the directWords words from base on, which lie around the first word.
	direct            []uint32
	base, directWords uint64
	cells             []cell
	filled            int
	// long has the texts that do not fit a cell, each after its length.
	long []byte

	seeds    [2]uint64
	textSeed maphash.Seed
}

// cell holds a word in a. A short text lies in a and b, with its length in b's top byte. Of a long one, a
// is the hash, b is all ones, and at is the place.
type cell struct {
	a, b       uint64
	number, at uint32
}

const (
	shortBytes = 15
	longMark   = ^uint64(0)
	firstCells = 16
)

func newTable(directWords int) *table {
	return &table{
		directWords: uint64(directWords), cells: make([]cell, firstCells),
		seeds: [2]uint64{rand.Uint64(), rand.Uint64()}, textSeed: maphash.MakeSeed(),
	}
}

// clear forgets the values, and keeps the room for as many again.
func (t *table) clear() {
	if len(t.cells) > 8*max(t.filled, firstCells) {
		t.cells = make([]cell, firstCells)
	}
	clear(t.cells)
	clear(t.direct)
	t.count, t.null, t.filled, t.long = 0, 0, 0, t.long[:0]
}

func (t *table) size() int {
	return 4*len(t.direct) + int(unsafe.Sizeof(cell{}))*len(t.cells) + cap(t.long)
}

// assign gives the number in a place, which it fills if that is empty.
func (t *table) assign(place *uint32) uint32 {
	if *place == 0 {
		t.count++
		*place = t.count
	}
	return *place - 1
}

func (t *table) hash(a, b uint64) int {
	high, low := bits.Mul64(a^t.seeds[0], b^t.seeds[1])
	high, low = bits.Mul64(high^t.seeds[1], low^t.seeds[0])
	return int(high ^ low)
}

// probe is a value's two words, and their hash.
type probe struct {
	a, b uint64
	hash int
}

// probes is how many values are looked up together.
const probes = 32

// warm brings the values' cells into the cache at once, where finding them would wait for one after another.
func (t *table) warm(values []probe) {
	cells, sum := t.cells, uint64(0)
	for i := range values {
		c := &cells[values[i].hash&(len(cells)-1)]
		sum += c.a + uint64(c.number)
	}
	runtime.KeepAlive(sum)
}

// find numbers a value. text counts only if it is long.
func (t *table) find(p probe, text []byte) uint32 {
	a, b := p.a, p.b
	for i, mask := p.hash, len(t.cells)-1; ; i++ {
		switch c := &t.cells[i&mask]; {
		case c.number == 0:
			return t.insert(c, a, b, text)
		case c.a == a && c.b == b && (b != longMark || t.holds(c, text)):
			return c.number - 1
		}
	}
}

// Long texts lie on multiples of eight, so that a cell can place 32 GiB of them.
func (t *table) holds(c *cell, text []byte) bool {
	held := t.long[8*int(c.at):]
	return int(binary.LittleEndian.Uint32(held)) == len(text) && string(held[4:4+len(text)]) == string(text)
}

func (t *table) insert(c *cell, a, b uint64, text []byte) uint32 {
	*c = cell{a: a, b: b, at: uint32(len(t.long) / 8)}
	if b == longMark {
		t.long = append(binary.LittleEndian.AppendUint32(t.long, uint32(len(text))), text...)
		t.long = append(t.long, make([]byte, -len(t.long)&7)...)
	}
	number := t.assign(&c.number)
	if t.filled++; 2*t.filled > len(t.cells) {
		t.grow()
	}
	return number
}

func (t *table) grow() {
	old := t.cells
	t.cells = make([]cell, 2*len(old))
	mask := len(t.cells) - 1
	for _, c := range old {
		if c.number == 0 {
			continue
		}
		i := t.hash(c.a, c.b)
		for t.cells[i&mask].number != 0 {
			i++
		}
		t.cells[i&mask] = c
	}
}

func (t *table) word(w uint64) uint32 {
	if t.direct == nil && t.filled == 0 && w >= t.directWords {
		t.directWords = min(t.directWords, 1<<16) // as half of it is allocated at once
		t.base = w - t.directWords/2
	}
	if w-t.base >= t.directWords {
		return t.find(probe{w, 0, t.hash(w, 0)}, nil)
	}
	w -= t.base
	if w >= uint64(len(t.direct)) {
		t.direct = append(t.direct, make([]uint32, min(2*w+1, t.directWords)-uint64(len(t.direct)))...)
	}
	return t.assign(&t.direct[w])
}

func (t *table) text(value []byte) uint32 { return t.find(t.probe(value), value) }

// texts numbers the values between some offsets.
func (t *table) texts(out []uint32, offsets []int32, content []byte) {
	var block [probes]probe
	for ; len(out) > 0; out, offsets = out[min(probes, len(out)):], offsets[min(probes, len(out)):] {
		values := block[:min(probes, len(out))]
		for i := range values {
			if text := content[offsets[i]:offsets[i+1]]; len(text) <= shortBytes && cap(text) >= 16 {
				a, b := shortWords(text)
				values[i] = probe{a, b, t.hash(a, b)}
			} else {
				values[i] = t.probe(text)
			}
		}
		t.warm(values)
		for i, p := range values {
			// Most texts are short and lie in their first cell, and so need no call.
			if c := &t.cells[p.hash&(len(t.cells)-1)]; c.a == p.a && c.b == p.b && c.number != 0 && p.b != longMark {
				out[i] = c.number - 1
			} else {
				out[i] = t.find(p, content[offsets[i]:offsets[i+1]])
			}
		}
	}
}

// warmWords comes before a table that may be too large for the cache is asked for them.
func warmWords[T uint8 | uint16 | uint32 | uint64](t *table, words []T) {
	var block [probes]probe
	for i, w := range words {
		block[i].hash = t.hash(uint64(w), 0)
	}
	t.warm(block[:len(words)])
}

// shortMasks keep so many bytes of two words.
var shortMasks = func() (masks [shortBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// shortWords reads 16 bytes of a short text's capacity.
func shortWords(text []byte) (a, b uint64) {
	mask, padded := &shortMasks[len(text)&shortBytes], text[:16]
	return binary.LittleEndian.Uint64(padded) & mask[0], binary.LittleEndian.Uint64(padded[8:])&mask[1] | uint64(len(text))<<56
}

func (t *table) probe(value []byte) probe {
	a, b := uint64(0), longMark
	if len(value) > shortBytes {
		a = maphash.Bytes(t.textSeed, value)
	} else {
		var padded [16]byte
		a, b = shortWords(padded[:copy(padded[:], value)])
	}
	return probe{a, b, t.hash(a, b)}
}
