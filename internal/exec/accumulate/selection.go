package accumulate

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// part is rows that tables and selections share.
type part struct {
	rows *chunk.Chunk
	// width is the mean size of a row.
	width   int
	holders atomic.Int32
}

// partSet holds a reference to each of its parts.
type partSet struct {
	all    []*part
	places map[*part]int32
}

// adopt takes rows, and returns the place of their part.
func (s *partSet) adopt(rows *chunk.Chunk) int32 {
	return s.add(&part{rows: rows, width: 1 + rows.Size(math.MaxInt32)/rows.Rows})
}

func (s *partSet) add(p *part) int32 {
	place, found := s.places[p]
	if found {
		return place
	}
	if s.places == nil {
		s.places = map[*part]int32{}
	}
	p.holders.Add(1)
	place, s.all = int32(len(s.all)), append(s.all, p)
	s.places[p] = place
	return place
}

func (s *partSet) release() {
	for p := range s.places {
		if p.holders.Add(-1) == 0 {
			p.rows.Release()
		}
	}
	*s = partSet{}
}

// selection is what some groups held at one time. Group i has the spans from bounds[i] up to bounds[i+1].
type selection struct {
	store   *Store
	parts   partSet
	spans   []arrays.Span
	bounds  []int
	charged int
}

// selections spares the collector an engine's many calls to combine and finish.
var selections = sync.Pool{New: func() any { return new(selection) }}

// mostPooled is the most spans or groups of a selection that is used again.
const mostPooled = 1 << 14

// newSelection has the store's empty chunk as its first part, without a reference.
func (s *Store) newSelection(groups int) *selection {
	chosen := selections.Get().(*selection)
	spans, bounds := slices.Grow(chosen.spans[:0], groups), slices.Grow(chosen.bounds[:0], groups+1)
	*chosen = selection{store: s, parts: partSet{all: []*part{{rows: s.Empty}}}, spans: spans, bounds: append(bounds, 0)}
	return chosen
}

func (s *selection) endGroup() { s.bounds = append(s.bounds, len(s.spans)) }

const spanBytes = int(unsafe.Sizeof(arrays.Span{}))

// charge is needed because many groups of a window may each have all the same spans.
func (s *selection) charge() error {
	if len(s.spans)*spanBytes <= s.charged {
		return nil
	}
	more := min(cap(s.spans), 2*len(s.spans)+64)*spanBytes - s.charged // a pooled one may have far more room than it uses
	err := s.store.Account.Charge(more)
	if err == nil {
		s.charged += more
	}
	return err
}

func (s *selection) release() {
	s.parts.release()
	s.store.Account.Return(s.charged)
	if s.store = nil; max(cap(s.spans), cap(s.bounds)) <= mostPooled {
		selections.Put(s)
	}
}

// stream copies the groups into chunks of about a batch, or of one larger group, with at most so many groups.
func (s *selection) stream(most int) chunk.Stream {
	return func(_ context.Context, yield chunk.Yield) error {
		sources := make([]*chunk.Chunk, len(s.parts.all))
		for i, p := range s.parts.all {
			sources[i] = p.rows
		}
		for from := 0; from < len(s.bounds)-1; {
			ends := s.batch(from, min(len(s.bounds)-1-from, most, s.store.Limits.Rows))
			if ends == nil {
				return arrays.ErrOverflow
			}
			to := from + len(ends) - 1
			groups, err := chunk.Gather(s.store.Mem, sources, s.spans[s.bounds[from]:s.bounds[to]])
			if err != nil {
				return err
			}
			groups.SetBounds(ends)
			groups.FirstGroup, from = uint64(from), to
			if err := yield(groups); err != nil {
				return err
			}
		}
		return nil
	}
}

// batch gives the bounds of the rows of the groups that make the next chunk, or nil if the first has too many.
func (s *selection) batch(from, most int) []uint32 {
	ends, limits := make([]uint32, 1, most+1), s.store.Limits
	for group, rows, bytes := from, 0, 0; group < from+most; group++ {
		for _, span := range s.spans[s.bounds[group]:s.bounds[group+1]] {
			rows, bytes = rows+int(span.Len), bytes+int(span.Len)*s.parts.all[span.Source].width
		}
		if group > from && (rows > limits.Rows || bytes > limits.Bytes) {
			break
		} else if rows > math.MaxInt32 {
			return nil
		}
		ends = append(ends, uint32(rows))
	}
	return ends
}
