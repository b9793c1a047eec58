package regroup

import (
	"slices"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// stretchReader copies short stretches from anywhere in a tree's level into chunks of groups.
type stretchReader struct {
	*tree
	depth int
	// sources are the buffer's batches that the picks lie in, and last is the one that was used last.
	sources []*chunk.Chunk
	last    int
	width   measure

	picks, owners            []arrays.Span
	bounds                   []uint32
	rows, bytes, sourceBytes int
}

func (r *stretchReader) add(s stretch) error {
	for from, to := s.from+s.offset, s.to+s.offset; from < to; {
		source, err := r.source(from)
		if err != nil {
			return err
		}
		start := int(from - source.FirstRow)
		n := int(min(to-from, int64(source.Rows-start)))
		r.picks = append(r.picks, arrays.Span{Source: int32(r.last), Len: int32(n), Start: start})
		from, r.rows, r.bytes = from+int64(n), r.rows+n, r.bytes+r.width.size(source, start, n, r.f.Limits.Bytes)
	}
	r.bounds, r.owners = append(r.bounds, uint32(r.rows)), append(r.owners, arrays.Span{Len: 1, Start: s.group})
	return nil
}

// source makes last the one that holds a row.
func (r *stretchReader) source(row int64) (*chunk.Chunk, error) {
	holds := func(c *chunk.Chunk) bool { return c.FirstRow <= row && row < c.FirstRow+int64(c.Rows) }
	if len(r.sources) == 0 || !holds(r.sources[r.last]) {
		r.last = slices.IndexFunc(r.sources, holds)
	}
	if r.last < 0 {
		source, err := r.levels[r.depth].entries.Around(row)
		if err != nil {
			return nil, err
		}
		r.sourceBytes += source.Size(r.f.Limits.Bytes)
		if r.depth == 0 {
			defer source.Release()
			source = source.Only(r.Columns)
		}
		r.last, r.sources = len(r.sources), append(r.sources, source)
		r.width = newMeasure(r.sources...)
	}
	return r.sources[r.last], nil
}

func (r *stretchReader) full() bool {
	const mostSources = 64
	limits := r.f.Limits
	return len(r.owners) >= r.most || r.rows >= limits.Rows || r.bytes >= limits.Bytes ||
		len(r.sources) >= mostSources || r.sourceBytes >= 4*limits.Bytes
}

func (r *stretchReader) flush(yield chunk.Yield) error {
	if len(r.owners) == 0 {
		return nil
	}
	if len(r.sources) == 0 {
		r.sources = append(r.sources, r.f.current.Only(r.Columns))
	}
	groups, err := r.f.gatherGroups(r.sources, r.picks, r.bounds, r.owners)
	if err != nil {
		return err
	}
	chunk.ReleaseAll(r.sources)
	*r = stretchReader{
		tree: r.tree, depth: r.depth, sources: r.sources[:0], picks: r.picks[:0], owners: r.owners[:0],
		bounds: make([]uint32, 1, len(r.bounds)+1),
	}
	return yield(groups)
}
