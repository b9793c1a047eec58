package files

import (
	"errors"

	flatbuffers "github.com/google/flatbuffers/go"
)

// arrow-go allocates and recurses by the counts in a message's metadata without checking them, so one
// wrong byte can exhaust the memory or the stack, which ends the process. This file checks them first.

const (
	maxNesting = 64
	maxFields  = 1 << 20 // nested ones included

	// Values of the MessageHeader union.
	schemaHeader     = 1
	dictionaryHeader = 2
	batchHeader      = 3
)

// Positions of fields in the tables of Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageHeaderType, messageHeader, messageBodyLength, messageMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                                         = 1, 2
	fieldName, fieldChildren, fieldMetadata                              = 0, 5, 6
	pairKey, pairValue                                                   = 0, 1
	dictionaryData                                                       = 1
	batchLength, batchNodes, batchBuffers, batchVariadicCounts           = 0, 1, 2, 4
	footerSchema, footerDictionaries, footerBatches                      = 1, 2, 3
)

var errMetadata = errors.New("the Arrow metadata is damaged")

// checkMessage checks a message's metadata and returns the size of its body.
func checkMessage(meta []byte) (int64, error) {
	size, err := guard(func() (int64, error) {
		message := rootTable(meta)
		message.checkPairs(messageMetadata)
		header := message.child(messageHeader)
		switch message.GetByteSlot(slot(messageHeaderType), 0) {
		case schemaHeader:
			header.checkSchema()
		case dictionaryHeader:
			header.child(dictionaryData).checkBatch()
		case batchHeader:
			header.checkBatch()
		}
		return message.GetInt64Slot(slot(messageBodyLength), 0), nil
	})
	if err != nil || size < 0 {
		return 0, errMetadata
	}
	return size, nil
}

// block is the place of a message in a file.
type block struct{ offset, metadataSize int64 }

// checkFooter checks a file's footer and returns its messages.
func checkFooter(footer []byte) ([]block, error) {
	const blockSize = 24
	blocks, err := guard(func() (blocks []block, _ error) {
		root := rootTable(footer)
		root.child(footerSchema).checkSchema()
		for _, field := range []int{footerDictionaries, footerBatches} {
			start, n := root.vector(field, blockSize)
			for i := range n {
				at := start + i*blockSize
				blocks = append(blocks, block{root.GetInt64(at), int64(root.GetInt32(at + 8))})
			}
		}
		return blocks, nil
	})
	if err != nil {
		return nil, errMetadata
	}
	return blocks, nil
}

// flatTable is a flatbuffers table. Like the library's, its methods panic on bad data.
type flatTable struct {
	flatbuffers.Table
	// budget is the bytes that the vectors still to be visited may cover. Tables can share
	// children, so a small message could otherwise stand for a huge one.
	budget *int64
}

func rootTable(buf []byte) flatTable {
	budget := 16 * int64(len(buf))
	return flatTable{flatbuffers.Table{Bytes: buf, Pos: flatbuffers.GetUOffsetT(buf)}, &budget}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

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
	offset := t.Offset(slot(field))
	must(offset != 0)
	return t.follow(t.Pos + flatbuffers.UOffsetT(offset))
}

// vector returns the start and length of a vector or string, which lies within the buffer.
func (t flatTable) vector(field int, itemSize int64) (start, n flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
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

func (t flatTable) checkPairs(field int) {
	t.each(field, func(pair flatTable) {
		pair.vector(pairKey, 1)
		pair.vector(pairValue, 1)
	})
}

func (t flatTable) checkSchema() {
	t.checkPairs(schemaMetadata)
	count := 0
	var checkField func(field flatTable, depth int)
	checkField = func(field flatTable, depth int) {
		count++
		must(depth <= maxNesting && count <= maxFields)
		field.vector(fieldName, 1)
		field.checkPairs(fieldMetadata)
		field.each(fieldChildren, func(child flatTable) { checkField(child, depth+1) })
	}
	t.each(schemaFields, func(field flatTable) { checkField(field, 1) })
}

func (t flatTable) checkBatch() {
	const bufferSize, countSize = 16, 8
	_, buffers := t.vector(batchBuffers, bufferSize)
	start, n := t.vector(batchVariadicCounts, countSize)
	for i := range n {
		must(t.GetUint64(start+i*countSize) <= uint64(buffers))
	}
}
