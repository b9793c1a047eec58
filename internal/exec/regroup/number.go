package regroup

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// A block of Number may end after each blockStep rows. It does once it has leastBlockRows, and blockDepth for each
// key, so that its partials are few beside its rows. It also does once its keys are too many or too long.
const (
	blockStep      = 1 << 12
	leastBlockRows = 1 << 16
	blockDepth     = 32
	blockKeyBytes  = 16 << 20
)

// Number cuts a stream into blocks, and numbers each one's keys from 0. It moves no rows. It takes what Group
// does, with keys that are not nested. Only the keys and their positions decide where a block ends.
//
// A block is ungrouped chunks with the carried slots and the numbers as a last column, and then chunks with
// an empty group for each number, of which all but the last are Partial:
//
//	input     b1 a2 b3 | c4 b5
//	yields    01 12 03, 0:b[] 1:a[] | 04 15, 0:c[] 1:b[]
func Number(in chunk.Stream, space spill.Space, key Key, carried []int, mostKeys int) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		b := block{space: space, key: key, keySlots: key.slots(), carried: carried, mostKeys: mostKeys, yield: yield}
		b.numbering = newNumbering(len(key.By), min(1<<20, space.Account.Limit()/1024)/len(key.By))
		defer b.drop()
		err := small(in, space, key)(ctx, func(c *chunk.Chunk) (err error) {
			defer c.Release()
			for done := 0; done < c.Rows && err == nil; {
				done, err = b.add(c, done)
			}
			return err
		})
		if err != nil {
			return err
		}
		return b.end()
	}
}

type block struct {
	space             spill.Space
	key               Key
	keySlots, carried []int
	mostKeys          int
	yield             chunk.Yield

	keySet
	rows    int
	charged charge
}

func (b *block) drop() {
	b.dropKeys()
	b.space.Account.Return(int(b.charged))
}

func (b *block) complete() bool {
	return b.rows%blockStep == 0 &&
		(b.rows >= max(leastBlockRows, blockDepth*b.distinct) || b.distinct >= b.mostKeys || b.keyBytes >= blockKeyBytes)
}

// add yields c's rows from one on, as far as they belong to the block, and returns where it stopped.
func (b *block) add(c *chunk.Chunk, from int) (to int, err error) {
	defer arrays.Recover(&err)
	parts := arrays.Parts{Mem: b.space.Mem}
	defer parts.Release()
	parts.Skip()
	numbers := arrays.As[uint32](parts.Add(4 * (c.Rows - from)))
	for to = from; to < c.Rows && (to == from || !b.complete()); {
		keys := c.Slice(to, min(c.Rows, to+blockStep-b.rows%blockStep))
		err := b.number(b.space.Mem, numbers[to-from:][:keys.Rows], keys, b.key.By, b.keySlots)
		keys.Release()
		if to, b.rows = to+keys.Rows, b.rows+keys.Rows; err != nil {
			return 0, err
		}
	}
	if err := b.charged.raise(b.space.Account, b.numbering.size()); err != nil {
		return 0, err
	}
	rows := c.Only(b.carried)
	defer rows.Release()
	out := rows.Slice(from, to)
	out.Columns = append(out.Columns, parts.Finish(arrow.PrimitiveTypes.Uint32, to-from))
	out.Weigh()
	if err := b.yield(out); err != nil || !b.complete() {
		return to, err
	}
	return to, b.end()
}

func (b *block) end() error {
	for i, keys := range b.keys {
		groups := &chunk.Chunk{Keys: arrays.SliceAll(keys.Pick(b.key.Report), 0, keys.Rows), Partial: i < len(b.keys)-1}
		groups.SetBounds(make([]uint32, keys.Rows+1))
		if err := b.yield(groups); err != nil {
			return err
		}
	}
	chunk.ReleaseAll(b.keys)
	b.numbering.clear()
	b.keySet, b.rows = keySet{numbering: b.numbering}, 0
	return nil
}
