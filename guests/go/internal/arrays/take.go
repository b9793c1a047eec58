package arrays

// Take copies some rows, which count from the row base.
func (d *Data) Take(base int, rows []int) *Data {
	switch d.Layout {
	case Layout{Fixed, 1}:
		return gather[uint8](d, base, rows)
	case Layout{Fixed, 2}:
		return gather[uint16](d, base, rows)
	case Layout{Fixed, 4}:
		return gather[uint32](d, base, rows)
	case Layout{Fixed, 8}:
		return gather[uint64](d, base, rows)
	}
	out := d.Empty()
	for len(rows) > 0 {
		run := 1
		for run < len(rows) && rows[run] == rows[0]+run {
			run++
		}
		out.Append(d, base+rows[0], base+rows[0]+run)
		rows = rows[run:]
	}
	return out
}

// gather spares numbers a call and a short copy for each run of rows.
func gather[T any](d *Data, base int, rows []int) *Data {
	src, dst := Values[T](d)[base:], make([]T, len(rows))
	out := &Data{Layout: d.Layout, Len: len(rows), Values: BytesOf(dst)}
	for i, row := range rows {
		dst[i] = src[row]
		if d.IsNull(base + row) {
			out.SetNull(i)
		}
	}
	return out
}
