package files

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// maxMetadata bounds a message's metadata and a file's footer.
const maxMetadata = 64 << 20

var (
	errCutOff    = errors.New("the Arrow stream is cut off inside a message")
	errNoEnd     = errors.New("the Arrow stream has no end marker, so it may be cut off; its writer must close it")
	errAfterEnd  = errors.New("more data follows the Arrow stream's end marker")
	errNotStream = errors.New("the file is not an Arrow stream, or is damaged")
)

type streamDecoder struct {
	source *source
	// full is the schema before any narrowing.
	full     *arrow.Schema
	messages *messageReader
	batches  *ipc.Reader
}

func newStreamDecoder(in *source) (decoder, error) {
	var size int64
	if in.file != nil {
		size = in.file.Size()
	}
	d := &streamDecoder{source: in, messages: &messageReader{in: in, size: size, mem: newRecycler(size, false)}}
	var err error
	if d.batches, err = ipc.NewReaderFromMessageReader(d.messages, ipc.WithAllocator(newRecycler(size, true))); err != nil {
		return nil, d.explain(err)
	}
	d.full = d.batches.Schema()
	return d, nil
}

func (d *streamDecoder) schema() *arrow.Schema { return d.full }
func (d *streamDecoder) release()              { d.batches.Release() }

func (d *streamDecoder) next() (arrow.RecordBatch, error) {
	if !d.batches.Next() {
		if err := d.batches.Err(); err != nil {
			return nil, d.explain(err)
		}
		return nil, io.EOF
	}
	batch := d.batches.RecordBatch()
	batch.Retain()
	return batch, nil
}

// explain prefers the framing's own error to arrow-go's wrapping of it.
func (d *streamDecoder) explain(err error) error {
	if d.messages.err != nil && d.messages.err != io.EOF {
		return d.messages.err
	}
	return damaged("Arrow stream", err)
}

// messageReader cuts a stream into messages. Unlike arrow-go's, it insists on the end marker, and
// checks sizes before anything is allocated by them. The one ipc.Reader that uses it owns it.
type messageReader struct {
	in        io.Reader
	size      int64 // 0 if unknown
	mem       memory.Allocator
	narrowing *narrowing // may be nil
	current   *ipc.Message
	err       error
}

func (m *messageReader) Retain() {}

func (m *messageReader) Release() {
	if m.current != nil {
		m.current.Release()
		m.current = nil
	}
}

// Message returns a message that is valid until the next call.
func (m *messageReader) Message() (*ipc.Message, error) {
	m.Release()
	if m.err == nil {
		m.current, m.err = m.read()
	}
	return m.current, m.err
}

func (m *messageReader) read() (*ipc.Message, error) {
	length, err := metadataLength(m.in)
	if err != nil {
		return nil, err
	}
	if length == 0 {
		// Two streams joined by cat must not pass for the first.
		if n, _ := io.ReadFull(m.in, make([]byte, 1)); n > 0 {
			return nil, errAfterEnd
		}
		return nil, io.EOF
	}
	meta, bodySize, err := readMetadata(m.in, length)
	if err != nil {
		return nil, err
	}
	if m.size > 0 && bodySize > m.size {
		return nil, errCutOff
	}
	body := memory.NewResizableBuffer(m.mem)
	defer body.Release()
	if m.narrowing != nil {
		err = m.narrowing.read(meta, bodySize, body)
	} else {
		body.Resize(int(bodySize))
		err = readAll(m.in, body.Bytes())
	}
	if err != nil {
		return nil, err
	}
	return ipc.NewMessage(memory.NewBufferBytes(meta), body), nil
}

// metadataLength reads a message's prefix. The end marker has length 0.
func metadataLength(in io.Reader) (uint32, error) {
	var word [4]byte
	_, err := io.ReadFull(in, word[:])
	switch {
	case err == io.EOF:
		err = errNoEnd
	case err == io.ErrUnexpectedEOF:
		err = errCutOff
	case err == nil && string(word[:]) == continuation: // before Arrow 0.15 the length came first
		err = readAll(in, word[:])
	}
	return binary.LittleEndian.Uint32(word[:]), err
}

func readMetadata(in io.Reader, length uint32) (meta []byte, bodySize int64, err error) {
	if length > maxMetadata {
		return nil, 0, errNotStream
	}
	meta = make([]byte, length)
	if err := readAll(in, meta); err != nil {
		return nil, 0, err
	}
	if bodySize, err = checkMessage(meta); err != nil {
		return nil, 0, err
	}
	return meta, bodySize, nil
}

// checkFramedMessage checks the metadata of a message that arrow-go will read by itself.
func checkFramedMessage(in io.Reader) error {
	length, err := metadataLength(in)
	if err == nil {
		_, _, err = readMetadata(in, length)
	}
	if err != nil {
		return errMetadata
	}
	return nil
}

func readAll(in io.Reader, buf []byte) error {
	_, err := io.ReadFull(in, buf)
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return errCutOff
	}
	return err
}

type fileDecoder struct {
	batches *ipc.FileReader
	index   int
}

func newFileDecoder(file *io.SectionReader) (decoder, error) {
	if err := checkFile(file); err != nil {
		return nil, err
	}
	batches, err := guard(func() (*ipc.FileReader, error) {
		return ipc.NewFileReader(file, ipc.WithAllocator(newRecycler(file.Size(), true)), ipc.WithBodySizeLimit(file.Size()))
	})
	if err != nil {
		return nil, damaged("Arrow file", err)
	}
	return &fileDecoder{batches: batches}, nil
}

// checkFile checks the metadata of the footer and of each message that it points to.
func checkFile(file *io.SectionReader) error {
	const tailSize = 4 + 6 // the footer's length and the magic
	tail := make([]byte, tailSize)
	if _, err := file.ReadAt(tail, file.Size()-tailSize); err != nil || string(tail[4:]) != "ARROW1" {
		return errors.New("the file does not end as an Arrow file does, so it is cut off or something else")
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	if length > min(maxMetadata, file.Size()-tailSize) {
		return errMetadata
	}
	footer := make([]byte, length)
	if _, err := file.ReadAt(footer, file.Size()-tailSize-length); err != nil {
		return err
	}
	blocks, err := checkFooter(footer)
	if err != nil {
		return err
	}
	for _, b := range blocks {
		if checkFramedMessage(io.NewSectionReader(file, b.offset, b.metadataSize)) != nil {
			return fmt.Errorf("the Arrow message at byte %d is damaged", b.offset)
		}
	}
	return nil
}

func (d *fileDecoder) schema() *arrow.Schema { return d.batches.Schema() }
func (d *fileDecoder) release()              { _ = d.batches.Close() }

func (d *fileDecoder) next() (arrow.RecordBatch, error) {
	if d.index == d.batches.NumRecords() {
		return nil, io.EOF
	}
	batch, err := guard(func() (arrow.RecordBatch, error) { return d.batches.RecordBatchAt(d.index) })
	if err != nil {
		return nil, damaged("Arrow file", err)
	}
	d.index++
	return batch, nil
}
