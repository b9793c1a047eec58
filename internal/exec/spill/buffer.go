package spill

import (
	"sort"
	"sync"

	"github.com/wasmudf/wasmudf/internal/exec/chunk"
)

// Buffer holds a moving range of a stream's rows, numbered from 0, and spills those that pass its
// budget. It is safe for concurrent use.
type Buffer struct {
	mu      sync.Mutex
	file    *File
	entries []entry
	// end is the number of rows ever added, and held the bytes in memory.
	end     int64
	held    int
	spilled int
	// cached is the spilled entry that was read last, as reads tend to return to it.
	cached *chunk.Chunk
}

type entry struct {
	first int64
	size  int
	// before is the size of all earlier entries, dropped ones included.
	before int64
	rows   *chunk.Chunk // nil if spilled
	block  Block
}

// NewBuffer returns an empty Buffer.
func (s Space) NewBuffer() *Buffer { return &Buffer{file: s.NewFile()} }

// Add appends c's rows. The chunk stays the caller's.
func (b *Buffer) Add(c *chunk.Chunk) error {
	if c.Rows == 0 {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	const overhead, limit = 512, 1 << 31
	e := entry{first: b.end, size: c.Size(limit) + overhead}
	if n := len(b.entries); n > 0 {
		e.before = b.entries[n-1].before + int64(b.entries[n-1].size)
	}
	spill := len(b.entries) > 0 && b.file.space.Full(b.held+e.size)
	var err error
	if !spill && len(b.entries) < chunk.Borrowed {
		e.rows = c.Slice(0, c.Rows)
	} else if e.rows, err = chunk.Concat(b.file.space.Mem, []*chunk.Chunk{c}); err != nil {
		return err
	}
	if spill {
		e.block, err = b.file.Write(e.rows)
		e.rows.Release()
		if err != nil {
			return err
		}
		e.rows = nil
		b.spilled++
	} else {
		b.held += e.size
	}
	b.entries, b.end = append(b.entries, e), b.end+int64(c.Rows)
	return nil
}

// End is the number after the last row's.
func (b *Buffer) End() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.end
}

// find returns the index of the entry that holds a row.
func (b *Buffer) find(row int64) int {
	return sort.Search(len(b.entries), func(i int) bool { return b.entries[i].first > row }) - 1
}

// Size is at least the bytes of rows from up to to.
func (b *Buffer) Size(from, to int64) int64 {
	if from >= to {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	last := b.entries[b.find(to-1)]
	return last.before + int64(last.size) - b.entries[b.find(from)].before
}

// Read returns a new chunk with the first of rows from up to to: as many as were added together.
func (b *Buffer) Read(from, to int64) (*chunk.Chunk, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.read(b.entries[b.find(from)], from, to)
}

// Around returns a new chunk with all rows that were added together with one.
func (b *Buffer) Around(row int64) (*chunk.Chunk, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.entries[b.find(row)]
	return b.read(e, e.first, b.end)
}

func (b *Buffer) read(e entry, from, to int64) (*chunk.Chunk, error) {
	if e.rows == nil {
		if b.cached == nil || b.cached.FirstRow != e.first {
			b.cached.Release()
			var err error
			if b.cached, err = b.file.Read(e.block); err != nil {
				return nil, err
			}
			b.cached.FirstRow = e.first
		}
		e.rows = b.cached
	}
	out := e.rows.Slice(int(from-e.first), int(min(to-e.first, int64(e.rows.Rows))))
	out.FirstRow = from
	return out, nil
}

// Drop lets go of the rows before row, but keeps those that were added together with it. The file
// shrinks only once none of its rows is left.
func (b *Buffer) Drop(row int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := len(b.entries)
	if row < b.end {
		n = max(b.find(row), 0)
	}
	for _, e := range b.entries[:n] {
		if e.rows != nil {
			b.held -= e.size
			e.rows.Release()
			continue
		}
		b.spilled--
		if b.spilled == 0 {
			b.cached.Release()
			b.cached = nil
			b.file.Close()
		}
	}
	clear(b.entries[:n])
	b.entries = b.entries[n:]
}

// Close lets go of everything.
func (b *Buffer) Close() {
	b.Drop(b.End())
	b.file.Close()
}
