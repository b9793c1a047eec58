package ipc

import (
	"bytes"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/wasmudf/wasmudf/internal/format/guard"
)

// arrow-go allocates and recurses by the counts in a message's metadata without checking them, so one
// wrong byte can exhaust the memory or the stack, which ends the process. This file checks them first.

// Values of the MessageHeader union.
const schemaHeader, dictionaryHeader, batchHeader, tensorHeader, sparseTensorHeader = 1, 2, 3, 4, 5

// Positions of fields in the tables of Arrow's Message.fbs and File.fbs.
const (
	messageVersion, messageHeaderType, messageHeader, messageBodyLength, messageMetadata = 0, 1, 2, 3, 4
	pairKey, pairValue                                                                   = 0, 1
	dictionaryID, dictionaryData, dictionaryDelta                                        = 0, 1, 2
	batchLength, batchNodes, batchBuffers, batchCompression, batchVariadicCounts         = 0, 1, 2, 3, 4
	compressionCodec                                                                     = 0
	footerSchema, footerDictionaries, footerBatches                                      = 1, 2, 3
)

// partSize is that of a node or a buffer in the metadata: two int64s. countSize is that of a view's count of buffers.
const partSize, countSize = 16, 8

var errMetadata = errors.New("its metadata is malformed")

// message is what checked metadata says.
type message struct {
	meta     []byte
	kind     byte
	version  ipc.MetadataVersion
	bodySize int64

	layout *layout // of a schema

	rows int64
	// These are the lists in meta. views has each view's count of data buffers.
	nodes, buffers, views []byte
	codec                 byte
	ratio                 int64 // of the compression, or 0

	dictionary int64
	delta      bool
}

func checkMessage(meta []byte) (message, error) {
	m := message{meta: meta}
	err := visitTable(meta, func(root flatTable) {
		root.checkPairs(messageMetadata)
		m.kind, m.bodySize = root.GetByteSlot(vtableOffset(messageHeaderType), 0), root.GetInt64Slot(vtableOffset(messageBodyLength), 0)
		m.version = ipc.MetadataVersion(root.GetInt16Slot(vtableOffset(messageVersion), 0))
		must(m.bodySize >= 0)
		if m.version < ipc.MetadataV4 && root.Offset(vtableOffset(messageHeader)) != 0 {
			panic(guard.Refuse("its format is from before Arrow 0.8, which is not supported"))
		}
		switch header := root.child(messageHeader); m.kind {
		case schemaHeader:
			m.layout = header.checkSchema()
		case dictionaryHeader:
			m.dictionary, m.delta = header.GetInt64Slot(vtableOffset(dictionaryID), 0), header.GetBoolSlot(vtableOffset(dictionaryDelta), false)
			header.child(dictionaryData).readBatch(&m)
		case batchHeader:
			header.readBatch(&m)
		case tensorHeader, sparseTensorHeader:
			panic(guard.Refuse("it is an Arrow tensor, and only tables are supported"))
		default:
			must(false)
		}
	})
	return m, err
}

// CheckSchema checks a framed message that must hold a schema, before arrow-go reads it.
func CheckSchema(framed []byte) error {
	m, err := readFramedMessage(bytes.NewReader(framed), int64(len(framed)))
	if err == nil && (m.kind != schemaHeader || m.bodySize != 0) {
		return errMetadata
	}
	if err != nil {
		return err
	}
	return m.layout.refusal(nil)
}

// block is the place of a message in a file.
type block struct{ offset, metadataSize, bodySize int64 }

// checkFooter checks a file's footer and returns its messages.
func checkFooter(footer []byte) (schema *layout, dictionaries, batches []block, err error) {
	err = visitTable(footer, func(root flatTable) {
		schema = root.child(footerSchema).checkSchema()
		dictionaries, batches = root.blocks(footerDictionaries), root.blocks(footerBatches)
	})
	return schema, dictionaries, batches, err
}

func (t flatTable) blocks(field int) []block {
	const blockSize = 24
	start, n := t.vector(field, blockSize)
	blocks := make([]block, n)
	for i := range n {
		at := start + i*blockSize
		blocks[i] = block{t.GetInt64(at), int64(t.GetInt32(at + 8)), t.GetInt64(at + 16)}
	}
	return blocks
}

func (t flatTable) checkPairs(field int) {
	t.each(field, func(pair flatTable) {
		pair.vector(pairKey, 1)
		pair.vector(pairValue, 1)
	})
}

func (t flatTable) readBatch(m *message) {
	m.rows, m.nodes, m.buffers = t.GetInt64Slot(vtableOffset(batchLength), 0), t.items(batchNodes, partSize), t.items(batchBuffers, partSize)
	if t.Offset(vtableOffset(batchCompression)) != 0 {
		ratios := []int64{guard.LZ4Ratio, guard.ZstdRatio}
		compression := t.child(batchCompression)
		if m.codec = compression.GetByteSlot(vtableOffset(compressionCodec), 0); int(m.codec) >= len(ratios) {
			panic(guard.Refuse("its compression, number %d, is not supported", m.codec))
		}
		m.ratio = ratios[m.codec]
	}
	m.views = t.items(batchVariadicCounts, countSize)
	for count := range slices.Chunk(m.views, countSize) {
		must(flatbuffers.GetUint64(count) <= uint64(len(m.buffers)/partSize))
	}
}

func sumCounts(views []byte) (sum int) {
	for count := range slices.Chunk(views, countSize) {
		sum += int(flatbuffers.GetUint64(count))
	}
	return sum
}
