package wasm

import (
	"cmp"
	"slices"
)

// widestGap is the most zeros that are written out to join two data segments.
const widestGap = 256

// dataSection joins segments that lie close together. Go's linker makes tens of thousands, and where wasmtime
// checks bounds, it copies them all in one function. Its compiler fails on a function with that many.
func (r *rewriter) dataSection(out *writer) {
	joined := r.joinedData()
	if joined == nil {
		r.keep(out, sectionData)
		return
	}
	var w writer
	w.count(len(joined))
	for _, segment := range joined {
		w.bytes(0, opI32Const)
		w.s32(int32(segment.address))
		w.bytes(opEnd)
		w.sized(segment.content)
	}
	out.section(sectionData, w)
}

// joinedData is nil if segments overlap, or if code can name one by its index.
func (r *rewriter) joinedData() (joined []dataSegment) {
	if r.has(sectionDataCount) {
		return nil
	}
	var end int64
	for i, segment := range slices.SortedFunc(slices.Values(r.data), func(a, b dataSegment) int { return cmp.Compare(a.address, b.address) }) {
		switch gap := int64(segment.address) - end; {
		case gap < 0:
			return nil
		case i == 0 || gap > widestGap:
			joined = append(joined, dataSegment{address: segment.address})
		default:
			last := &joined[len(joined)-1]
			last.content = append(last.content, make([]byte, gap)...)
		}
		last := &joined[len(joined)-1]
		last.content, end = append(last.content, segment.content...), int64(segment.address)+int64(len(segment.content))
	}
	return joined
}
