package ipc

import (
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/wasmudf/wasmudf/internal/format/guard"
)

// flatTable is a flatbuffers table. Like the library's, its methods panic on bad data.
type flatTable struct {
	flatbuffers.Table
	// budget is the bytes that the vectors still to be visited may cover. Tables can share
	// children, so a small message could otherwise stand for a huge one.
	budget *int64
}

// visitTable gives the root table to visit, and turns its panic into an error.
func visitTable(buf []byte, visit func(root flatTable)) error {
	err := guard.Do(func() error {
		budget := min(16*int64(len(buf)), 2*guard.MaxMetadata)
		visit(flatTable{flatbuffers.Table{Bytes: buf, Pos: flatbuffers.GetUOffsetT(buf)}, &budget})
		return nil
	})
	if err != nil && !guard.Refused(err) {
		return errMetadata
	}
	return err
}

func vtableOffset(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func must(ok bool) {
	if !ok {
		panic(errMetadata)
	}
}

// follow returns the table that the offset stored at pos points to.
func (t flatTable) follow(pos flatbuffers.UOffsetT) flatTable {
	t.Pos = t.Indirect(pos)
	return t
}

func (t flatTable) child(field int) flatTable {
	offset := t.Offset(vtableOffset(field))
	must(offset != 0)
	return t.follow(t.Pos + flatbuffers.UOffsetT(offset))
}

// vector returns the start and length of a vector or string, which lies within the buffer.
func (t flatTable) vector(field int, itemSize int64) (start, n flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(vtableOffset(field)))
	if offset == 0 {
		return 0, 0
	}
	start, n = t.Vector(offset), flatbuffers.UOffsetT(t.VectorLen(offset))
	*t.budget -= int64(n) * itemSize
	must(int64(start)+int64(n)*itemSize <= int64(len(t.Bytes)) && *t.budget >= 0)
	return start, n
}

func (t flatTable) each(field int, visit func(flatTable)) {
	start, n := t.vector(field, flatbuffers.SizeUOffsetT)
	for i := range n {
		visit(t.follow(start + i*flatbuffers.SizeUOffsetT))
	}
}

// items returns the bytes of a vector or string.
func (t flatTable) items(field int, itemSize int64) []byte {
	start, n := t.vector(field, itemSize)
	return t.Bytes[start:][:int64(n)*itemSize]
}
