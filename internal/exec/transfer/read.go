package transfer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/wasmudf/wasmudf/internal/column/arrays"
	"github.com/wasmudf/wasmudf/internal/column/validate"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// reader copies out of a guest's memory. It trusts no number or pointer in it.
type reader struct {
	memory []byte
	mem    memory.Allocator
	// budget is the bytes left to copy. It stops a guest from naming one buffer many times over.
	budget int64
	pacer
}

var errBudget = errors.New("it describes more data than the guest's memory can hold")

func (r *reader) charge(bytes int64) error {
	r.budget -= bytes
	if r.budget < 0 {
		return errBudget
	}
	return nil
}

// view returns size bytes that lie skip bytes after at. Callers keep both numbers below 2^62.
func (r *reader) view(what string, at uint32, skip, size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if at == 0 {
		return nil, fmt.Errorf("the pointer to its %s is null", what)
	}
	start := int64(at) + skip
	if start+size > int64(len(r.memory)) {
		return nil, fmt.Errorf("its %s (%d bytes at %#x) would lie outside the guest's memory", what, size, start)
	}
	return r.memory[start : start+size], nil
}

// sized copies one of our own structs into out, with zeros for fields that the guest's lacks.
func (r *reader) sized(what string, at uint32, out []byte) error {
	head, err := r.view(what, at, 0, 4)
	if err != nil {
		return err
	}
	size := u32(head, 0)
	if size < 8 {
		return fmt.Errorf("its %s gives its size as %d", what, size)
	}
	body, err := r.view(what, at, 0, int64(min(size, uint32(len(out)))))
	copy(out, body)
	return err
}

// brief cuts the middle out of a long message. The names of fields are the guest's, and of any length.
func brief(err error) error {
	if err == nil || len(err.Error()) <= maxMessage {
		return err
	}
	text := err.Error()
	e, typed := errors.AsType[*fault.Error](err)
	if typed {
		text = e.Message
	}
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage/2]+"..."+text[len(text)-maxMessage/2:], "")
	}
	if typed {
		e.Message = text
		return e
	}
	return errors.New(text)
}

func u32(b []byte, at int) uint32 { return binary.LittleEndian.Uint32(b[at:]) }
func i64(b []byte, at int) int64  { return int64(binary.LittleEndian.Uint64(b[at:])) }

// Emission is a checked copy of an Emit. Its receiver releases Rows.
type Emission struct {
	Rows arrow.ArrayData
	// Parents has an unchecked number for each row, or is nil.
	Parents []uint32
	// Errors ascend by row, and each of their rows is null.
	Errors []RowError
	// Bytes is about the size of the copy.
	Bytes int64
}

// RowError is the error that a function returned for one row of an Emission.
type RowError struct {
	Row     int
	Message string
}

// ReadEmit copies the Emit at an address, whose rows are of a plain type, and validates the copy.
// Rows may be null at the top whatever their field says; nested fields are held to their types.
// An invalid value gives a *fault.Error with its row, and an Emission with only Parents.
// During long work it asks the caller whether to proceed.
func ReadEmit(mem memory.Allocator, guest []byte, at uint32, t arrow.DataType, budget int64, caller Caller) (_ Emission, err error) {
	defer arrays.Recover(&err)
	defer func() { err = brief(err) }()
	r := reader{memory: guest, mem: mem, budget: budget, pacer: pacer{caller: caller}}
	var emit [wire.EmitSize]byte
	if err := r.sized("Emit", at, emit[:]); err != nil {
		return Emission{}, err
	}
	rows, err := r.array(u32(emit[:], wire.EmitRows), t, 0, whole)
	if err != nil {
		return Emission{}, err
	}
	e := Emission{Rows: rows}
	if e.Parents, err = r.parents(u32(emit[:], wire.EmitParents), rows.Len()); err == nil {
		err = r.aside(budget-r.budget, rows, check)
	}
	if err == nil {
		e.Errors, err = r.rowErrors(u32(emit[:], wire.EmitErrors), u32(emit[:], wire.EmitErrorCount), rows)
	}
	if err != nil {
		rows.Release()
		return Emission{Parents: e.Parents}, err
	}
	e.Bytes = budget - r.budget
	return e, nil
}

func check(rows arrow.ArrayData) error {
	if err := validate.Array(rows); err != nil || len(rows.Children()) == 0 && !arrow.IsDecimal(rows.DataType().ID()) {
		return err
	}
	if err := validate.Nulls(rows, arrow.Field{Type: rows.DataType(), Nullable: true}); err != nil {
		return err
	}
	return validate.Precision(rows)
}

func (r *reader) parents(at uint32, rows int) ([]uint32, error) {
	if at == 0 {
		return nil, nil
	}
	raw, err := r.view("parents", at, 0, 4*int64(rows))
	if err != nil {
		return nil, err
	}
	parents := make([]uint32, rows)
	return parents, r.copy(arrays.Bytes(parents), raw)
}

// maxMessage is the bytes kept of an error's text.
const maxMessage = 4096

// Once an emit's errors have manyMessages bytes, the rest are cut to shortMessage. They may all point to one text.
const (
	manyMessages = 8 << 20
	shortMessage = 100
)

func (r *reader) rowErrors(at, count uint32, rows arrow.ArrayData) ([]RowError, error) {
	raw, err := r.view("row errors", at, 0, wire.RowErrorSize*int64(count))
	if err != nil {
		return nil, err
	}
	var list []RowError
	kept := 0
	for last := -1; len(raw) > 0; raw = raw[wire.RowErrorSize:] {
		row := int(u32(raw, 0))
		if row <= last || row >= rows.Len() {
			return nil, fmt.Errorf("its row errors must ascend within its %d rows, but index %d follows %d", rows.Len(), row, last)
		}
		if !arrays.IsNull(rows, row) {
			return nil, fmt.Errorf("index %d has both a value and an error", row)
		}
		text, err := r.view("row error's text", u32(raw, 4), 0, int64(min(u32(raw, 8), maxMessage)))
		if err == nil {
			err = r.charge(int64(len(text)) + wire.RowErrorSize)
		}
		if err == nil {
			err = r.did(len(text) + wire.RowErrorSize)
		}
		if err != nil {
			return nil, err
		}
		if kept += len(text); kept > manyMessages {
			text = text[:min(len(text), shortMessage)]
		}
		list, last = append(list, RowError{row, strings.ToValidUTF8(string(text), "\uFFFD")}), row
	}
	return list, nil
}
