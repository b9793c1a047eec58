package regroup

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// tile is a stretch of the input, arranged by its keys' numbers and otherwise in order.
type tile struct {
	rows *chunk.Chunk
	// The rows of number n are starts[n] up to starts[n+1]. Numbers that were given later have no entry.
	starts []uint32
}

// tiler holds numbered rows: the last ones loose, and the others in tiles.
type tiler struct {
	tiles                  []tile
	loose                  []*chunk.Chunk
	numbers                []uint32
	tiledBytes, looseBytes int

	// making gives the next tile, if one is under way. Until then its rows take makingBytes, and it has spare.
	making      chan madeTile
	makingBytes int
	spare       []uint32
}

type madeTile struct {
	tile
	err error
}

// tileBytes keeps a tile's offsets from overflowing, and its copy from doubling much of the memory.
const tileBytes = 128 << 20

// size counts the loose rows twice, as arranging copies them.
func (t *tiler) size() int { return t.tiledBytes + 2*(t.looseBytes+t.makingBytes) + t.numberBytes() }

func (t *tiler) numberBytes() int { return 4 * (cap(t.numbers) + cap(t.spare)) }

func (t *tiler) looseEnough(space spill.Space) bool {
	return t.looseBytes >= min(tileBytes, space.Budget/8)
}

// extend gives the place for the numbers of the next rows.
func (t *tiler) extend(rows int) []uint32 {
	first := len(t.numbers)
	if first+rows > cap(t.numbers) {
		t.numbers = append(make([]uint32, 0, max(2*first+rows, len(t.spare)+rows)), t.numbers...)
	}
	t.numbers = t.numbers[:first+rows]
	return t.numbers[first:]
}

// hold takes those rows.
func (t *tiler) hold(space spill.Space, c *chunk.Chunk) error {
	const overhead = 256
	t.loose, t.looseBytes = append(t.loose, c), t.looseBytes+c.Size(space.Budget)+overhead
	if len(t.loose) > chunk.Borrowed {
		return c.Unpin(space.Mem)
	}
	return nil
}

// arrangeBeside starts on a tile of the loose rows, whose numbers are below count, and lets further rows come.
func (t *tiler) arrangeBeside(space spill.Space, count int) error {
	if err := t.await(); err != nil || len(t.loose) == 0 {
		return err
	}
	loose, numbers, making := t.loose, t.numbers, make(chan madeTile, 1)
	t.making, t.makingBytes = making, t.looseBytes
	t.loose, t.looseBytes, t.numbers, t.spare = nil, 0, t.spare[:0], numbers
	go func() {
		var made madeTile
		made.err = chunk.Guard(func() (err error) {
			defer chunk.ReleaseAll(loose)
			made.tile, err = newTile(space.Mem, loose, numbers, count)
			return err
		})
		making <- made
	}()
	if space.Account.Crowded() {
		return t.await()
	}
	return nil
}

// arrange leaves all rows in tiles.
func (t *tiler) arrange(space spill.Space, count int) error {
	return cmp.Or(t.arrangeBeside(space, count), t.await())
}

func (t *tiler) await() error {
	if t.making == nil {
		return nil
	}
	made := <-t.making
	if made.err == nil {
		t.tiles, t.tiledBytes = append(t.tiles, made.tile), t.tiledBytes+t.makingBytes+4*len(made.starts)
	}
	t.making, t.makingBytes = nil, 0
	return made.err
}

func (t *tiler) dropTiles() {
	for _, held := range t.tiles {
		held.rows.Release()
	}
	t.tiles, t.tiledBytes = nil, 0
}

func (t *tiler) release() {
	_ = t.await() // no one needs the rows any more
	chunk.ReleaseAll(t.loose)
	t.dropTiles()
}

// newTile borrows the pieces, and overwrites their rows' numbers, which are below keys.
func newTile(mem memory.Allocator, pieces []*chunk.Chunk, numbers []uint32, keys int) (_ tile, err error) {
	// Counting two entries on leaves each number's start one entry on, from where its cursor moves to its end.
	starts := make([]uint32, keys+2)
	for _, n := range numbers {
		starts[n+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	places, cursors := numbers, starts[1:]
	for row, n := range numbers {
		places[row] = cursors[n]
		cursors[n]++
	}

	out := &chunk.Chunk{Columns: make([]arrow.ArrayData, len(pieces[0].Columns)), Rows: len(numbers)}
	var picks []arrays.Span
	for slot, first := range pieces[0].Columns {
		if first == nil {
			continue
		}
		sources := chunk.Across(pieces, slot)
		if width := types.Width(first.DataType()); width == 4 || width == 8 {
			out.Columns[slot], err = scatter(mem, sources, places)
		} else {
			if picks == nil {
				picks = inverse(pieces, places)
			}
			out.Columns[slot], err = arrays.Gather(mem, first.DataType(), sources, picks)
		}
		if err != nil {
			out.Release()
			return tile{}, err
		}
	}
	return tile{out, starts[:keys+1]}, nil
}

// ByNumber copies rows into a chunk with so many groups, in which numbers has each row's. It overwrites those.
func ByNumber(mem memory.Allocator, pieces []*chunk.Chunk, numbers []uint32, groups int) (*chunk.Chunk, error) {
	t, err := newTile(mem, pieces, numbers, groups)
	if err == nil {
		t.rows.SetBounds(t.starts)
	}
	return t.rows, err
}

// inverse gives the row that goes to each place.
func inverse(pieces []*chunk.Chunk, places []uint32) []arrays.Span {
	picks := make([]arrays.Span, len(places))
	for i, piece := range pieces {
		for row, place := range places[:piece.Rows] {
			picks[place] = arrays.Span{Source: int32(i), Len: 1, Start: row}
		}
		places = places[piece.Rows:]
	}
	return picks
}

// scatter moves values of four or eight bytes to their places.
func scatter(mem memory.Allocator, sources []arrow.ArrayData, places []uint32) (_ arrow.ArrayData, err error) {
	defer arrays.Recover(&err)
	p := arrays.Parts{Mem: mem}
	defer p.Release()
	t, rows := sources[0].DataType(), len(places)
	var valid []byte
	if slices.ContainsFunc(sources, func(source arrow.ArrayData) bool { return arrays.Validity(source) != nil }) {
		valid = p.Add((rows + 7) / 8)
		memory.Set(valid, 0xff)
	} else {
		p.Skip()
	}
	out := p.Add(rows * types.Width(t))
	for _, source := range sources {
		own := places[:source.Len()]
		if places = places[len(own):]; types.Width(t) == 4 {
			scatterValues(arrays.As[uint32](out), arrays.Values[uint32](source), own)
		} else {
			scatterValues(arrays.As[uint64](out), arrays.Values[uint64](source), own)
		}
		for row, bitmap := 0, arrays.Validity(source); bitmap != nil && row < len(own); row++ {
			if bitutil.BitIsNotSet(bitmap, source.Offset()+row) {
				bitutil.ClearBit(valid, int(own[row]))
				p.Nulls++
			}
		}
	}
	return p.Finish(t, rows), nil
}

func scatterValues[T any](out, values []T, places []uint32) {
	for row, value := range values[:len(places)] {
		out[places[row]] = value
	}
}
