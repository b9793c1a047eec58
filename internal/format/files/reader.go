package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/wasmudf/wasmudf/internal/format/ahead"
	"github.com/wasmudf/wasmudf/internal/format/guard"
	"github.com/wasmudf/wasmudf/internal/format/ipc"
	"github.com/wasmudf/wasmudf/internal/format/parquet"
	"github.com/wasmudf/wasmudf/internal/format/text"
)

// ReadOptions say how to read an input.
type ReadOptions struct {
	// Format overrides the extension. The content of a binary format overrides both.
	Format Format
	// Stdin is read for the path "-". It is not closed.
	Stdin io.Reader
	// StdinName is what messages call it. The default is "standard input".
	StdinName string
	// Text applies to CSV, TSV and JSON Lines.
	Text text.Options
	// Meter, if set, follows the reading.
	Meter *Meter
	// Workers is how many parts of the file to decode at once. The default suits the machine.
	Workers int
}

// Open reads a file, or standard input for "-". Every batch is validated. The last Release closes
// the file. A text file is read once here, for its types; ctx ends that and any later reading.
func Open(ctx context.Context, path string, options ReadOptions) (*Reader, error) {
	in := &input{name: path}
	options.Workers = cmp.Or(options.Workers, ahead.Workers())
	if path == "-" {
		in.name = cmp.Or(options.StdinName, "standard input")
	}
	batches, err := guard.Open(ctx, in.name, func() (guard.Decoder, error) {
		err := guard.Do(func() error { return in.open(ctx, path, options) })
		if err != nil && in.source != nil {
			in.source.close()
		}
		return in, err
	})
	if err != nil && ctx.Err() == nil && in.empty {
		return nil, emptyError{err}
	} else if err != nil {
		return nil, err
	}
	return &Reader{batches, in}, nil
}

type emptyError struct{ error }

func (e emptyError) Unwrap() error { return e.error }

// IsEmpty reports whether Open failed on a file that holds nothing, or a few line ends.
func IsEmpty(err error) bool {
	_, is := errors.AsType[emptyError](err)
	return is
}

// Reader is an array.RecordReader of one file.
type Reader struct {
	*guard.Reader
	in *input
}

// input is a decoder that owns its source.
type input struct {
	guard.Decoder
	name   string
	source *source
	empty  bool
}

func (in *input) Release() {
	in.Decoder.Release()
	in.source.close()
}

func (in *input) open(ctx context.Context, path string, options ReadOptions) (err error) {
	if in.source, err = openSource(ctx, path, options); err != nil {
		return err
	}
	if head, err := in.source.peek(magicSize); err == nil {
		in.empty = len(head) < magicSize && len(bytes.TrimSpace(head)) == 0
	}
	format, err := recognise(in.source, cmp.Or(options.Format, FormatOf(uncompressedName(path))))
	if err != nil {
		return err
	}
	in.Decoder, err = newDecoder(ctx, in.source, format, options)
	return err
}

// recognise lets the content of a binary format override the format that was named.
func recognise(in *source, named Format) (Format, error) {
	magic, err := in.peek(magicSize)
	if err != nil {
		return "", err
	}
	if len(magic) == 0 && named != JSONLines { // the only format that writes no rows as no bytes
		return "", errors.New("the file is empty")
	}
	if format := binaryFormat(magic); format != "" {
		return format, nil
	}
	return named, refuseForeign(magic)
}

func newDecoder(ctx context.Context, in *source, format Format, options ReadOptions) (guard.Decoder, error) {
	if format == ArrowStream {
		return ipc.NewStreamDecoder(in, in.file)
	}
	if !format.Binary() {
		return newTextDecoder(in, format, options)
	}
	file, err := in.seekable()
	if err != nil {
		return nil, err
	}
	if format == ArrowFile {
		return ipc.NewFileDecoder(file)
	}
	return parquet.NewDecoder(ctx, file, options.Workers)
}

// Narrow tells the reader, before its first batch, that only some columns are needed. It may
// then leave the others unread and unchecked, and give them the null type in its batches. A column that
// cannot be read has that type in the schema too, and fails the reader only if it is needed.
func (r *Reader) Narrow(columns []int) error {
	switch d := r.in.Decoder.(type) {
	case interface{ Narrow([]int) error }:
		return r.Blame(guard.Do(func() error { return d.Narrow(columns) }))
	case *text.Table:
		d.Narrow(columns)
	}
	return nil
}

// KeepDictionaries lets the reader give those columns of text or bytes, in any batch, as a dictionary of
// plain values without nulls. It comes before the first batch.
func (r *Reader) KeepDictionaries(columns []int) {
	if d, ok := r.in.Decoder.(*parquet.Decoder); ok {
		d.KeepDictionaries(columns)
	}
}

// Rows gives the number of rows that the reader will give, if its format states that.
func (r *Reader) Rows() (rows int64, known bool) {
	if d, ok := r.in.Decoder.(*parquet.Decoder); ok {
		return d.Rows(), true
	}
	return 0, false
}

// Notes say what the reader has assumed about its input. Each starts with the input's name. Some
// come only once reading has ended, after the others. It may be called while another goroutine reads.
func (r *Reader) Notes() (notes []string) {
	if d, ok := r.in.Decoder.(interface{ Notes() []string }); ok {
		for _, note := range d.Notes() {
			notes = append(notes, r.in.name+": "+note)
		}
	}
	return notes
}
