package wasm

import (
	"bytes"
	"maps"
	"testing"

	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
)

// FuzzAttachments checks that whatever is accepted can be used, and is written back the same.
func FuzzAttachments(f *testing.F) {
	memory := make([]byte, 2*PageSize)
	memory[5], memory[PageSize], memory[len(memory)-1] = 1, 2, 3
	f.Add(Attach([]byte(header), map[string][]byte{"a/b": []byte("text"), "c": nil}, memory))
	read := func(bin []byte) (files map[string][]byte, memory []byte, ok bool) {
		a, err := ReadAttachments(bin, len(Split(bin)))
		if err != nil || a.MemorySize > 1<<20 {
			return nil, nil, false
		}
		files, memory = map[string][]byte{}, make([]byte, a.MemorySize)
		for path, content := range a.Files() {
			files[string(path)] = content
		}
		a.FillMemory(memory)
		_, err = wasi.Gather(a.Files(), 100, 1<<20)
		return files, memory, err == nil
	}
	f.Fuzz(func(t *testing.T, bin []byte) {
		files, memory, ok := read(bin)
		if !ok {
			return
		}
		sameFiles, sameMemory, ok := read(Attach([]byte(header), files, memory))
		if !ok || !maps.EqualFunc(files, sameFiles, bytes.Equal) || !bytes.Equal(memory, sameMemory) {
			t.Error("the attachments changed")
		}
	})
}
