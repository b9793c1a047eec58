package regroup

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
)

// Merger is a mergeable aggregate in a window. Its stages can be used again and again.
type Merger struct {
	// Columns are the slots that Add needs. Merge and Finish take the Results of Add and Merge as their columns.
	Columns            []int
	Add, Merge, Finish Stage
}

// fanOut is how many entries of a tree's level make one of the next.
const fanOut = 16

// tree evaluates frames from partials. Level 0 is the rows, and each level above has a partial for each
// fanOut entries of the one below, counted from the group's start. A frame is a head and a tail of its own
// level, and between them a middle, which is a frame of the next. With a fanOut of 4, rows 2 to 13 are:
//
//	level 1               [   1   ] [    2    ]
//	level 0     0 1 [2 3]  4 5 6 7   8 9 10 11  [12 13] 14 15
//
// Neighbouring frames share their middle, so those that move forwards take constant time each, and any others
// logarithmic. A frame's result depends only on its place in its group. Partials are made when first needed.
type tree struct {
	Merger
	f      *framer
	levels []*level
	// most is how many partials are made at a time. It follows heaviest, the size of one in the largest
	// batch since the last frames began.
	most, heaviest int
}

type level struct {
	entries *spill.Buffer
	// width is how many entries of the level below make one.
	width int64
	// Of the group that starts at this row, the entries before made are planned, at their index plus offset.
	start, made, offset int64
}

// stretch is some entries of a level: from and to count within a group, and offset leads to the level's buffer.
type stretch struct {
	from, to, offset int64
	// These are a frame's.
	group int
	start int64
}

func newTree(f *framer, m Merger) *tree {
	return &tree{Merger: m, f: f, levels: []*level{{entries: f.rows}}, most: 1}
}

func (t *tree) close() {
	for _, l := range t.levels[1:] {
		l.entries.Close()
	}
}

func (t *tree) level(depth int) *level {
	if depth == len(t.levels) {
		// Each level gets half the budget of the one below, so all fit in the tree's share.
		space := t.f.Space
		space.Budget = space.Budget / len(t.f.Mergers) >> depth
		l := &level{entries: space.NewBuffer(), width: fanOut, start: -1}
		if depth == 1 && t.f.isWholeGroup() {
			l.width = pieceRows
		}
		t.levels = append(t.levels, l)
	}
	return t.levels[depth]
}

// isWholeGroup reports whether each group has one frame, so that there is nothing to share.
func (f *framer) isWholeGroup() bool {
	if f.Range != nil {
		return f.Range.from == nil && f.Range.to == nil
	}
	return f.From == -far && f.To == far
}

// evaluate returns a row with the Results of Finish for each frame.
func (t *tree) evaluate(frames []frame) (*chunk.Chunk, error) {
	stretches := make([]stretch, len(frames))
	for i, fr := range frames {
		stretches[i] = stretch{fr.from - fr.start, fr.to - fr.start, fr.start, fr.group, fr.start}
	}
	t.heaviest = 1
	return t.cover(0, stretches, t.Finish)
}

// The parts of a frame, in their order.
const (
	head = iota
	middle
	tail
)

// split is some stretches of a level, cut into their parts.
type split struct {
	parts [3][]stretch
	// picks has the parts of each stretch in turn, as spans of those three lists.
	picks  []arrays.Span
	bounds []uint32
	// missing are the next level's entries that have yet to be made, as stretches of this one.
	missing []stretch
}

func (s *split) pick(part int, of stretch, from, to int64) {
	if from >= to {
		return
	}
	of.from, of.to = from, to
	if list := s.parts[part]; len(list) == 0 || list[len(list)-1] != of {
		s.parts[part] = append(list, of)
	}
	s.picks = append(s.picks, arrays.Span{Source: int32(part), Len: 1, Start: len(s.parts[part]) - 1})
}

// split cuts stretches of the level below l. Unless they only move forwards, any entry of a group may be needed later.
func (l *level) split(stretches []stretch, forwards bool) *split {
	s := &split{picks: make([]arrays.Span, 0, 2*len(stretches)), bounds: make([]uint32, 1, len(stretches)+1)}
	for _, r := range stretches {
		if r.to-r.from <= 2*l.width {
			s.pick(head, r, r.from, r.to)
			s.bounds = append(s.bounds, uint32(len(s.picks)))
			continue
		}
		first, end := (r.from+l.width-1)/l.width, r.to/l.width
		if l.start != r.start {
			l.start, l.made, l.offset = r.start, 0, l.offset+l.made
		}
		if forwards && l.made < first {
			l.made, l.offset = first, l.offset+l.made-first
		}
		if l.made < end {
			s.missing = append(s.missing, stretch{l.made * l.width, end * l.width, r.offset, r.group, r.start})
			l.made = end
		}
		s.pick(head, r, r.from, first*l.width)
		s.pick(middle, stretch{offset: l.offset, group: r.group, start: r.start}, first, end)
		s.pick(tail, r, end*l.width, r.to)
		s.bounds = append(s.bounds, uint32(len(s.picks)))
	}
	return s
}

// each cuts stretches into ones of the given width.
func each(stretches []stretch, width int64) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		for _, r := range stretches {
			for end := r.to; r.from < end; r.from = r.to {
				if r.to = r.from + width; !yield(r) {
					return
				}
			}
		}
	}
}

// cover gives the partials of each stretch's parts to a last stage, and returns a row of its Results for each.
func (t *tree) cover(depth int, stretches []stretch, last Stage) (_ *chunk.Chunk, err error) {
	f, above := t.f, t.level(depth+1)
	forwards := f.Bounds == nil
	s := above.split(stretches, forwards)
	err = t.partials(depth, each(s.missing, above.width))(f.ctx, func(c *chunk.Chunk) error {
		defer c.Release()
		return above.entries.Add(c)
	})
	var sources [3]*chunk.Chunk
	defer func() { chunk.ReleaseAll(sources[:]) }()
	for part, list := range s.parts {
		switch {
		case err != nil || len(list) == 0:
		case part != middle:
			sources[part], err = t.partials(depth, slices.Values(list)).Join(f.ctx, f.Space.Mem)
		default:
			sources[part], err = t.cover(depth+1, list, t.Merge)
			kept := list[len(list)-1]
			if !forwards {
				kept.from = 0
			}
			above.entries.Drop(kept.offset + kept.from)
		}
	}
	if err != nil {
		return nil, err
	}
	return last(t.gatherParts(sources, s, stretches)).Results(0).Edit(t.weigh).Join(f.ctx, f.Space.Mem)
}

// gatherParts yields a group of the parts' partials for each stretch. Many may have a copy of one large middle.
func (t *tree) gatherParts(sources [3]*chunk.Chunk, s *split, stretches []stretch) chunk.Stream {
	return func(ctx context.Context, yield chunk.Yield) error {
		like := slices.IndexFunc(sources[:], func(c *chunk.Chunk) bool { return c != nil })
		if like < 0 { // all are empty, and an empty stretch's partial shows the columns' types
			zero, err := t.partials(0, slices.Values([]stretch{{group: stretches[0].group}})).Join(ctx, t.f.Space.Mem)
			if err != nil {
				return err
			}
			defer zero.Release()
			like, sources[0] = 0, zero
		}
		for part, source := range sources {
			sources[part] = cmp.Or(source, sources[like])
		}
		width, limit := newMeasure(sources[:]...), t.f.Limits.Bytes
		for next := 0; next < len(stretches); {
			first, bounds := s.bounds[next], []uint32{0}
			var owners []arrays.Span
			for bytes := 0; next < len(stretches) && bytes < limit; next++ {
				for _, pick := range s.picks[s.bounds[next]:s.bounds[next+1]] {
					bytes += width.size(sources[pick.Source], pick.Start, 1, limit)
				}
				bounds, owners = append(bounds, s.bounds[next+1]-first), append(owners, arrays.Span{Len: 1, Start: stretches[next].group})
			}
			groups, err := t.f.gatherGroups(sources[:], s.picks[first:s.bounds[next]], bounds, owners)
			if err == nil {
				err = yield(groups)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// weigh learns from some partials or results how many make a batch.
func (t *tree) weigh(made *chunk.Chunk) error {
	t.heaviest = max(t.heaviest, made.Size(types.Vast)/made.Rows)
	t.most = max(min(max(t.most, 4*made.Rows), t.f.Limits.Rows, t.f.Limits.Bytes/t.heaviest), 1)
	return nil
}

// gatherGroups copies picks of the sources as groups, each with the key of one of the current chunk's.
func (f *framer) gatherGroups(sources []*chunk.Chunk, picks []arrays.Span, bounds []uint32, owners []arrays.Span) (*chunk.Chunk, error) {
	keys, err := f.current.GatherKeys(f.Space.Mem, owners)
	if err != nil {
		return nil, err
	}
	groups, err := chunk.Gather(f.Space.Mem, sources, picks)
	if err != nil {
		arrays.Release(keys...)
		return nil, err
	}
	groups.Keys = keys
	groups.SetBounds(bounds)
	return groups, nil
}

// partials yields a row with the partial of each short stretch of a level.
func (t *tree) partials(depth int, stretches iter.Seq[stretch]) chunk.Stream {
	groups := func(_ context.Context, yield chunk.Yield) error {
		r := stretchReader{tree: t, depth: depth, bounds: []uint32{0}}
		defer func() { chunk.ReleaseAll(r.sources) }()
		for s := range stretches {
			err := r.add(s)
			if err == nil && r.full() {
				err = r.flush(yield)
			}
			if err != nil {
				return err
			}
		}
		return r.flush(yield)
	}
	stage := t.Merge
	if depth == 0 {
		stage = t.Add
	}
	return stage(groups).Results(0).Edit(t.weigh)
}
