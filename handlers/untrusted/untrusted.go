// Package untrusted checks Arrow data from a client, before it is given to package handlers.
//
// That package trusts its input to be valid, and arrow-go does not make it so. Its IPC reader allocates
// and recurses by the counts in a message, so one bad byte can end the process. It does not check the
// arrays that it makes, and its validator can panic.
//
// An error is the context's, or a *runtime.Error with the code runtime.ErrInput and, where they are
// known, the column and the row.
package untrusted

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/internal/column/validate"
	"github.com/wasmudf/wasmudf/internal/format/guard"
	"github.com/wasmudf/wasmudf/internal/format/ipc"
)

// NewReader reads the schema of an Arrow IPC stream, and returns a reader that the caller releases. It
// checks each message's sizes before it allocates by them, and each batch as [Validate] does. The stream
// ends where in does: after its end marker or, as the format allows, between two messages. So in must
// report a lost connection as an error other than io.EOF. An error of in is quoted, not wrapped.
//
// One batch may take 4 GiB once decompressed, and so may all dictionaries together, so a limit on the
// bytes of in does not bound the memory. docs/reference/limits.md has the other limits.
//
// An extension type that the program has registered is read as that type, and storage that the type
// refuses is an error. Any other extension is read as its storage, with its name in the field's metadata.
//
// in is neither buffered nor closed. When ctx ends, NewReader returns at once, and the reader before
// its next batch. A Read that has begun is not interrupted: close in to end it.
func NewReader(ctx context.Context, in io.Reader) (array.RecordReader, error) {
	r, err := guard.Open(ctx, "the input", func() (guard.Decoder, error) {
		d, err := ipc.NewStreamDecoder(in, nil)
		if err != nil {
			return nil, err
		}
		return d, d.Refusal()
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Validate checks that a batch matches its schema and can be read in full: its buffers' sizes, offsets,
// indices, null counts and UTF-8. It is for batches that did not come as IPC, such as those of the C
// data interface. It borrows the batch, and may store a null count that was unknown, so nothing else
// may use the batch meanwhile.
func Validate(batch arrow.RecordBatch) error { return validate.Batch(batch) }
