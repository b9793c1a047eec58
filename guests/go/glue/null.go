//go:build wasip1

package glue

// NullReader reads the null type, which has no buffers.
type NullReader struct{ Validity }

// Load makes every row of a null.
func (r *NullReader) Load(a Array) { r.valid = &make([]byte, a.Len()/8+1)[0] }

// NullWriter writes the null type.
type NullWriter struct{ StructWriter }

// Finish describes the waiting rows.
func (w *NullWriter) Finish() Array {
	a := w.StructWriter.Finish()
	a.c.bufferCount, a.c.nullCount = 0, a.c.length
	return a
}
