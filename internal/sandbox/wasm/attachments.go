package wasm

import (
	"bytes"
	"iter"
	"maps"
	"slices"
)

// The custom sections that a module may end with. They are no part of its code, so modules that
// differ only in them share one compile.
const (
	filesSection  = "wasmudf_files"
	memorySection = "wasmudf_memory"
)

// Split gives a module up to its attachments. It leaves one that is malformed whole, for Check to refuse.
func Split(bin []byte) (code []byte) {
	if !bytes.HasPrefix(bin, []byte(header)) {
		return bin
	}
	for r := (reader{bin: bin, pos: len(header), end: len(bin)}); r.pos < r.end; {
		start := r.pos
		if id, content := r.byte(), r.name(); id == sectionCustom {
			inner := reader{bin: content, end: len(content)}
			if name := string(inner.name()); name == filesSection || name == memorySection {
				return bin[:start]
			}
		}
	}
	return bin
}

// Attachments are a module's own files, and the memory that its instances start with. They are views of the binary.
type Attachments struct {
	HasFiles bool
	// MemorySize is 0 if there is no image.
	MemorySize  int64
	files, runs []byte
}

// ReadAttachments checks the sections from offset on, which is where Split ended.
func ReadAttachments(bin []byte, offset int) (a Attachments, err error) {
	r := reader{bin: bin, pos: offset, end: len(bin)}
	for r.pos < r.end {
		if r.byte() != sectionCustom {
			r.malformed("only custom sections may follow %s or %s", filesSection, memorySection)
		}
		r.within(r.sized(), func() {
			switch name := r.text(); {
			case name == filesSection && a.HasFiles, name == memorySection && a.MemorySize > 0:
				r.malformed("the section %s is repeated", name)
			case name == filesSection:
				a.readFiles(&r)
			case name == memorySection:
				a.readMemory(&r)
			}
			r.pos = r.end
		})
	}
	return a, r.err
}

func (a *Attachments) readFiles(r *reader) {
	for a.HasFiles, a.files = true, r.bin[r.pos:r.end]; r.pos < r.end; {
		_, _ = r.name(), r.name()
	}
}

func (a *Attachments) readMemory(r *reader) {
	pages := r.u32()
	if pages == 0 || pages > MaxPages {
		r.malformed("%s has %d pages", memorySection, pages)
	}
	a.MemorySize, a.runs = int64(pages)*PageSize, r.bin[r.pos:r.end]
	for end := int64(0); r.pos < r.end; {
		address := int64(r.u32())
		if address < end {
			r.malformed("the runs of %s overlap, or are out of order", memorySection)
		}
		if end = address + int64(len(r.name())); end > a.MemorySize {
			r.malformed("a run of %s ends outside the memory", memorySection)
		}
	}
}

// Files yields each file's path, which is unchecked, and its content.
func (a Attachments) Files() iter.Seq2[[]byte, []byte] {
	return func(yield func(path, content []byte) bool) {
		for r := (reader{bin: a.files, end: len(a.files)}); r.pos < r.end; {
			if path, content := r.name(), r.name(); !yield(path, content) {
				return
			}
		}
	}
}

// FillMemory writes the image into MemorySize bytes of zeros.
func (a Attachments) FillMemory(memory []byte) {
	for r := (reader{bin: a.runs, end: len(a.runs)}); r.pos < r.end; {
		address := r.u32()
		copy(memory[address:], r.name())
	}
}

// Attach returns a module of code, which has no attachments, with files and an image of memory. Either may be empty.
func Attach(code []byte, files map[string][]byte, memory []byte) []byte {
	out := writer(slices.Clip(code))
	if len(files) > 0 {
		var w writer
		w.sized([]byte(filesSection))
		for _, path := range slices.Sorted(maps.Keys(files)) {
			w.sized([]byte(path))
			w.sized(files[path])
		}
		out.section(sectionCustom, w)
	}
	if len(memory) > 0 {
		out.section(sectionCustom, imageOf(memory))
	}
	return out
}

// imageOf leaves out the blocks that are all zeros.
func imageOf(memory []byte) (w writer) {
	var zeros [1024]byte
	isZero := func(at int) bool { return [len(zeros)]byte(memory[at:]) == zeros }
	w.sized([]byte(memorySection))
	w.count(len(memory) / PageSize)
	for start := 0; start < len(memory); start += len(zeros) {
		end := start
		for end < len(memory) && !isZero(end) {
			end += len(zeros)
		}
		if end > start {
			w.count(start)
			w.sized(memory[start:end])
		}
		start = end
	}
	return w
}
