// Command goguest speaks just enough of the ABI to show how Go's runtime lives and dies in the
// sandbox. The handle selects what run does.
package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unsafe"
)

const text = `{"functions":[{"name":"f","eval_type":"scalar","result":{"format":"l"}}]}`

var (
	header [2]uint32
	kept   [][]byte
)

//go:wasmimport wasmudf_v1 emit
func emit(value uint32) uint32

//go:wasmexport wasmudf_manifest
func manifest() unsafe.Pointer {
	header = [2]uint32{uint32(uintptr(unsafe.Pointer(unsafe.StringData(text)))), uint32(len(text))}
	return unsafe.Pointer(&header)
}

//go:wasmexport wasmudf_bind
func bind() uint32 { return 0 }

//go:wasmexport wasmudf_close
func closeHandle(uint32) {}

//go:wasmexport wasmudf_run
func run(handle, _ uint32) uint32 {
	switch handle {
	case 0:
		compute()
	case 1:
		useSystem()
	case 2:
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 50_000))
		repeat(-1)
	case 3:
		for {
			kept = append(kept, make([]byte, 1<<20))
		}
	case 4:
		for {
		}
	case 5:
		os.Exit(7)
	}
	return 0
}

// compute emits the number of distinct squares modulo 10007, and the greatest.
func compute() {
	seen := map[string]bool{}
	var squares []uint32
	for i := range uint32(60_000) {
		if square := i * i % 10007; !seen[fmt.Sprint(square)] {
			seen[fmt.Sprint(square)] = true
			squares = append(squares, square)
		}
	}
	slices.Sort(squares)
	emit(uint32(len(squares)))
	emit(squares[len(squares)-1])
}

func useSystem() {
	before := time.Now()
	time.Sleep(2 * time.Millisecond)
	_, err := os.ReadFile("file")
	fmt.Println(len(os.Args), len(os.Environ()), before.Year() > 2020, time.Since(before) >= 2*time.Millisecond,
		rand.Text() != rand.Text(), err != nil)
}

//go:noinline
func repeat(n int) string { return strings.Repeat("ab", n) }

func main() {}
