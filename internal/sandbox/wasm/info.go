package wasm

import (
	"bytes"
	"errors"
	"iter"
)

// Info is what the host keeps of a module besides its compiled code.
type Info struct {
	// MinPages and MaxPages are the limits of its memory.
	MinPages, MaxPages uint32
	// TableEntries is the most entries that its tables and element segments can come to hold.
	TableEntries uint32
	// Volatile names, in order, the manifest's functions that can reach the clock or random numbers.
	Volatile []string
	Stack    Stack
	// funcs counts the original's functions.
	funcs uint32
	// names is its map of function names, unchecked. No engine sees it, because they disagree on
	// whether a malformed one is an error.
	names []byte
}

func (r *rewriter) info() Info {
	info := Info{MinPages: r.memory.min, MaxPages: r.memory.max, Stack: r.stack, funcs: uint32(len(r.funcs))}
	for _, t := range r.tables {
		info.TableEntries += t.min
		if r.growsTables {
			info.TableEntries += t.max - t.min
		}
	}
	for _, e := range r.elements {
		info.TableEntries += uint32(len(e.funcs) + len(e.exprs))
	}
	info.Volatile, info.names = r.volatile(), bytes.Clone(r.functionNames())
	return info
}

// functionNames gives that part of the name section, unchecked.
func (m *module) functionNames() []byte {
	const subsection = 1
	for r := (reader{bin: m.names, end: len(m.names)}); r.pos < r.end; {
		if id, content := r.byte(), r.name(); id == subsection {
			return content
		}
	}
	return nil
}

// namesIn gives the entries of what functionNames returns, by the original's indexes.
func namesIn(names []byte) iter.Seq2[uint32, []byte] {
	return func(yield func(uint32, []byte) bool) {
		r := reader{bin: names, end: len(names)}
		for n := min(r.u32(), maxImports+maxFunctions); n > 0; n-- {
			if f, name := r.u32(), r.name(); r.err != nil || !yield(f, name) {
				return
			}
		}
	}
}

func nameIn(names []byte, function uint32) string {
	for f, name := range namesIn(names) {
		if f == function {
			return string(name)
		}
	}
	return ""
}

// FuncName takes the index of a function in the rewritten module. It returns the name that the
// original gave it, which may be any bytes, or "".
func (i Info) FuncName(index uint32) string {
	if !i.IsOriginal(index) {
		return ""
	}
	return nameIn(i.names, index-moved(0))
}

// IsOriginal reports whether a function of the rewritten module is one that the rewrite did not add.
func (i Info) IsOriginal(index uint32) bool { return moved(0) <= index && index < moved(i.funcs) }

// Encode returns i in the form that DecodeInfo reads.
func (i Info) Encode() []byte {
	var w writer
	w.u32(i.MinPages)
	w.u32(i.MaxPages)
	w.u32(i.TableEntries)
	w.u32(i.Stack.Top)
	w.u32(i.Stack.Bottom)
	w.u32(i.funcs)
	w.sized(i.names)
	for _, name := range i.Volatile {
		w.sized([]byte(name))
	}
	return w
}

// DecodeInfo reads what Encode wrote. The result keeps data.
func DecodeInfo(data []byte) (Info, error) {
	r := reader{bin: data, end: len(data)}
	info := Info{MinPages: r.u32(), MaxPages: r.u32(), TableEntries: r.u32(), Stack: Stack{r.u32(), r.u32()}, funcs: r.u32(), names: r.name()}
	for r.pos < r.end {
		info.Volatile = append(info.Volatile, string(r.name()))
	}
	if r.err != nil {
		return Info{}, errors.New("the facts about a cached module are cut short")
	}
	return info, nil
}
