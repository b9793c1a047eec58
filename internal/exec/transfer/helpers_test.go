package transfer

import (
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/dev/testkit"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// base is where the tests lay out a block: the first aligned address that is not null.
const base = wire.Alignment

// laidOut returns a guest's memory that ends with a block at base.
func laidOut(b Block) []byte {
	guest := make([]byte, base+Size(b))
	Write(b, guest, base)
	return guest
}

// emit is an Emit as a guest would write it. With extras it has parents, and an error for each null.
type emit struct {
	rows   arrow.ArrayData
	extras bool
}

func (e emit) lay(w writer) int {
	at := w.sized(wire.EmitSize)
	w.put32(at+wire.EmitRows, w.array(e.rows, 0, e.rows.Len()))
	if !e.extras {
		return w.at
	}
	w.put32(at+wire.EmitParents, w.words(make([]uint32, e.rows.Len())))
	text := uint32(w.text("bad"))
	var rowErrors []uint32
	for row := range e.rows.Len() {
		if arrays.IsNull(e.rows, row) {
			rowErrors = append(rowErrors, uint32(row), text, 3)
		}
	}
	w.put32(at+wire.EmitErrorCount, len(rowErrors)/3)
	w.put32(at+wire.EmitErrors, w.words(rowErrors))
	return w.at
}

// reply is a BindReply with a result field.
type reply arrow.Field

func (r reply) lay(w writer) int {
	at := w.sized(wire.ReplySize)
	w.put32(at+wire.ReplyResult, w.schema(arrow.Field(r)))
	return w.at
}

// plainArray draws up to 20 rows of a plain type, which the seed alone decides.
func plainArray(t testing.TB, seed uint64) arrow.ArrayData {
	r := testkit.Random{Rand: rand.New(rand.NewPCG(seed, 0))}
	drawn, _ := r.Array(r.Type(3, testkit.Kinds{Maps: true}), r.IntN(21))
	field, err := types.Plain(arrow.Field{Type: drawn.DataType(), Nullable: true})
	testkit.Must(t, err)
	data, err := arrays.Copy(memory.DefaultAllocator, field.Type, drawn.Data())
	testkit.Must(t, err)
	return data
}

// values reads every row through arrow-go.
func values(data arrow.ArrayData) []string {
	column := array.MakeFromData(data)
	defer column.Release()
	list := make([]string, column.Len())
	for row := range list {
		list[row] = testkit.Value(column, row)
	}
	return list
}
