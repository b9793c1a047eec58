package regroup

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/exec/chunk"
	"github.com/wasmudf/wasmudf/internal/exec/spill"
	"github.com/wasmudf/wasmudf/internal/fault"
)

// Window says which rows of its group make each row's frame.
type Window struct {
	// Columns are the slots that the frames carry. If they are nil, the frames have no rows.
	Columns []int
	// Mergers each add to the frames' Results.
	Mergers []Merger
	// From and To are the offsets of the frame's first and last rows, unless Bounds or Range is set.
	From, To int64
	Range    *Range
	// Bounds are the slots of two int64 columns: the index in the group at which each frame begins,
	// and the one before which it ends, with 0 <= begin <= end.
	Bounds []int
	// Names are the key columns' names, for messages.
	Names  []string
	Space  spill.Space
	Limits chunk.Limits
}

// far is beyond any group, and safe to add to a row number.
const far = 1 << 61

// Frames turns a stream of groups into one of frames, which may overlap. A frame has its group's
// keys, and one more for FrameRows. A chunk that is open holds only one frame.
//
// A row waits until the end of its frame is known. Consecutive rows with the same frame share it,
// and the frames of a chunk share its rows. With From -1 and To 1, in the package's notation:
//
//	in                    out                            waiting
//	0:a[1 2 3 ...         0:a[1 2] 1:a[1 2 3]            3, which may have a row after it
//	0:a[4] 1:b[5 6 ...    2:a[2 3 4] 3:a[3 4] 4:b[5 6]   6
//	1:b[]                 5:b[5 6]
//
// Had the second chunk closed b, frames 4 and 5 would be one, with a FrameRows of 2. The rows that
// a later frame may need are in a spill.Buffer, so a frame may be larger than memory.
func Frames(groups chunk.Stream, w Window) chunk.Stream {
	w.From, w.To = min(max(w.From, -far), far), min(max(w.To, -far), far)
	return func(ctx context.Context, yield chunk.Yield) error {
		f := framer{Window: w, ctx: ctx, yield: yield, held: w.Columns, placed: w.Bounds}
		f.rows, f.bounds = w.Space.NewBuffer(), w.Space.NewBuffer()
		if w.Range != nil {
			f.ranger, f.placed = &ranger{Range: w.Range, buffer: f.bounds}, []int{w.Range.Slot}
		}
		for _, m := range w.Mergers {
			f.trees, f.held = append(f.trees, newTree(&f, m)), slices.Concat(f.held, m.Columns)
		}
		defer f.close()
		return groups(ctx, func(c *chunk.Chunk) error {
			defer c.Release()
			return f.add(c)
		})
	}
}

// FrameRows gives, for each frame that ends in c, how many consecutive rows have that frame.
func FrameRows(c *chunk.Chunk) []int64 {
	return arrays.Values[int64](c.Keys[len(c.Keys)-1])[:c.Finished()]
}

// frame is rows from up to to, which count from the stream's start.
type frame struct {
	from, to int64
	rows     int64
	// group is an index into the current chunk's, and start is its first row.
	group int
	start int64
}

type framer struct {
	Window
	ctx   context.Context
	yield chunk.Yield
	// rows has the held slots, and bounds the placed ones, which say where frames lie.
	rows, bounds *spill.Buffer
	held, placed []int
	// nextBounds is at row next.
	nextBounds place
	ranger     *ranger
	trees      []*tree
	// merged has the Mergers' results for the frames that are being sent, from the ordinal of its FirstGroup on.
	merged *chunk.Chunk
	// start is the first row of the open group, and next the first that has no frame yet.
	start, next int64
	ordinal     uint64
	current     *chunk.Chunk
	frames      []frame
}

func (f *framer) close() {
	f.nextBounds.rows.Release()
	f.ranger.release()
	f.merged.Release()
	for _, t := range f.trees {
		t.close()
	}
	f.rows.Close()
	f.bounds.Close()
}

// add yields the frames whose last row is now known.
func (f *framer) add(c *chunk.Chunk) error {
	base := f.rows.End()
	err := hold(f.rows, c, f.held)
	if err == nil && f.placed != nil {
		err = hold(f.bounds, c, f.placed)
	}
	f.current = c
	for group := 0; group < c.Groups() && err == nil; group++ {
		end, finished := base+int64(c.Ends[group]), group < c.Finished()
		err = f.frameRows(group, end, finished)
		if finished {
			f.start = end
		}
	}
	if err == nil {
		err = f.flush()
	}
	switch {
	case f.ranger != nil:
		f.rows.Drop(max(f.start, f.ranger.low.row))
		f.bounds.Drop(max(f.start, f.ranger.least(f.next)))
	case f.Bounds != nil:
		f.rows.Drop(f.start)
		f.bounds.Drop(f.next)
	default:
		f.rows.Drop(max(f.start, f.next+f.From))
	}
	return err
}

func hold(b *spill.Buffer, c *chunk.Chunk, slots []int) error {
	rows := c.Only(slots)
	defer rows.Release()
	return b.Add(rows)
}

// frameRows makes frames for a group whose rows are known up to end.
func (f *framer) frameRows(group int, end int64, finished bool) error {
	for ; f.next < end; f.next++ {
		from, to := f.next+f.From, f.next+f.To+1
		var err error
		if f.ranger != nil {
			from, to, err = f.ranger.frame(f.next, f.start, end)
		} else if f.Bounds != nil {
			from, to, err = f.supplied(group, end, finished)
		}
		if err != nil {
			return err
		}
		if to > end && !finished {
			return nil
		}
		from, to = max(from, f.start), min(to, end)
		if from >= to {
			from, to = 0, 0
		}
		if last := len(f.frames) - 1; last >= 0 && f.frames[last] == (frame{from, to, f.frames[last].rows, group, f.start}) {
			f.frames[last].rows++
			continue
		}
		if len(f.frames) == f.Limits.Rows {
			if err := f.flush(); err != nil {
				return err
			}
		}
		f.frames = append(f.frames, frame{from, to, 1, group, f.start})
	}
	return nil
}

// place reads a buffer forwards.
type place struct{ rows *chunk.Chunk }

// seek makes rows hold a row, and returns its index there, and whether they are new.
func (p *place) seek(b *spill.Buffer, row int64) (index int, moved bool, err error) {
	if moved = p.rows == nil || row >= p.rows.FirstRow+int64(p.rows.Rows); moved {
		p.rows.Release()
		if p.rows, err = b.Read(row, b.End()); err != nil {
			return 0, false, err
		}
	}
	return int(row - p.rows.FirstRow), moved, nil
}

// supplied reads the next row's bounds.
func (f *framer) supplied(group int, end int64, finished bool) (from, to int64, err error) {
	row, _, err := f.nextBounds.seek(f.bounds, f.next)
	if err != nil {
		return 0, 0, err
	}
	columns := f.nextBounds.rows.Columns
	from, to = arrays.Values[int64](columns[f.Bounds[0]])[row], arrays.Values[int64](columns[f.Bounds[1]])[row]
	if size := end - f.start; to > size && finished {
		return 0, 0, &fault.Error{Code: fault.ErrInput, Key: Describe(f.Names, f.current.Keys, group),
			Message: fmt.Sprintf("a frame ends at %d, but its group has %d rows", to, size)}
	} else if to > size {
		return end, end + 1, nil
	}
	return f.start + from, f.start + to, nil
}

func (f *framer) flush() error {
	frames := f.frames
	f.frames = f.frames[:0]
	for len(frames) > 0 {
		n, err := f.merge(frames)
		if err == nil {
			err = f.send(frames[:n])
		}
		if err != nil {
			return err
		}
		frames = frames[n:]
	}
	return nil
}

// merge finds the Mergers' results for the first n frames.
func (f *framer) merge(frames []frame) (n int, err error) {
	n = len(frames)
	for _, t := range f.trees {
		n = min(n, t.most)
	}
	f.merged.Release()
	f.merged = &chunk.Chunk{FirstGroup: f.ordinal}
	for _, t := range f.trees {
		results, err := t.evaluate(frames[:n])
		if err != nil {
			return 0, err
		}
		f.merged.Results = append(f.merged.Results, results.Columns...)
	}
	return n, nil
}

// maxWork bounds the summed lengths of a chunk's frames, as a guest has one allowance of time for them.
const maxWork = 1 << 22

// send yields frames with the rows that they cover, in as few chunks as fit.
func (f *framer) send(frames []frame) error {
	var from, to, work int64
	for i, fr := range frames {
		if f.Columns == nil {
			frames[i].to = fr.from
		}
		if frames[i].to == fr.from {
			continue
		}
		if work == 0 || fr.from < from {
			from = fr.from
		}
		to, work = max(to, fr.to), work+fr.to-fr.from
	}
	// Any short range fits, as it touches at most two of the buffer's batches.
	fits := f.rows.Size(from, to) <= 3*int64(f.Limits.Bytes)
	if len(frames) > 1 && (!fits || work > maxWork) {
		if err := f.send(frames[:len(frames)/2]); err != nil {
			return err
		}
		return f.send(frames[len(frames)/2:])
	}
	defer func() { f.ordinal += uint64(len(frames)) }()
	if fits {
		rows, err := f.read(from, to)
		if err != nil {
			return err
		}
		return f.yieldFrames(rows, frames, from)
	}
	for from < to {
		rows, err := f.rows.Read(from, to)
		if err != nil {
			return err
		}
		piece := frames[0]
		piece.from, piece.to = from, from+int64(rows.Rows)
		rows.Open, from = piece.to < to, piece.to
		if err := f.yieldFrames(rows, []frame{piece}, piece.from); err != nil {
			return err
		}
	}
	return nil
}

// read returns rows from up to to as one chunk.
func (f *framer) read(from, to int64) (*chunk.Chunk, error) {
	if from == to {
		rows := f.current.Only(f.Columns)
		defer rows.Release()
		return rows.Slice(0, 0), nil
	}
	return chunk.Stream(func(_ context.Context, yield chunk.Yield) error {
		for from < to {
			piece, err := f.rows.Read(from, to)
			if err != nil {
				return err
			}
			from += int64(piece.Rows)
			if err := yield(piece); err != nil {
				return err
			}
		}
		return nil
	}).Join(f.ctx, f.Space.Mem)
}

// yieldFrames takes rows, the first of which is the stream's row first.
func (f *framer) yieldFrames(rows *chunk.Chunk, frames []frame, first int64) error {
	rows.FirstGroup, rows.Starts, rows.Ends = f.ordinal, make([]uint32, len(frames)), make([]uint32, len(frames))
	rows.Frames = true
	groups, repeats := make([]arrays.Span, len(frames)), make([]int64, len(frames))
	for i, fr := range frames {
		if fr.from < fr.to {
			rows.Starts[i], rows.Ends[i] = uint32(fr.from-first), uint32(fr.to-first)
		}
		groups[i], repeats[i] = arrays.Span{Len: 1, Start: fr.group}, fr.rows
	}
	keys, err := f.current.GatherKeys(f.Space.Mem, groups)
	if err != nil {
		rows.Release()
		return err
	}
	rows.Keys = append(slices.Clip(keys), arrays.FromValues(arrow.PrimitiveTypes.Int64, repeats))
	done := int(f.ordinal - f.merged.FirstGroup)
	rows.Results = arrays.SliceAll(f.merged.Results, done, done+rows.Finished())
	return f.yield(rows)
}
