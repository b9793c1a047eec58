package runtime_test

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/runtime"
)

// counter adds one to its result at each start-up and run, and grows by $arg pages.
var counter = wat{
	run: `(call $count) (drop (memory.grow (local.get $arg)))`,
	extra: `(data (i32.const 9000) "gone")
		(func $count (export "_initialize") (call $result (i32.add (i32.load (i32.const 32)) (i32.const 1))))`,
}

// counterFrom gives the counter an image of three pages, in which it has counted to n.
func counterFrom(t *testing.T, tenant *runtime.Tenant, n uint32) []byte {
	mod := load(t, tenant, counter.bin(t))
	memory, err := guest.MemoryAtStart(t.Context(), mod)
	must(t, errors.Join(err, mod.Close()))
	memory = append(memory, make([]byte, 2*wasm.PageSize)...)
	binary.LittleEndian.PutUint32(memory[resultAt:], n)
	clear(memory[9000:9004])
	copy(memory[len(memory)-4:], "last")
	return wasm.Attach(counter.bin(t), nil, memory)
}

func TestInstancesStartFromTheImage(t *testing.T) {
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		config.CacheDir = t.TempDir()
		tenant := newTenant(t, config, runtime.Limits{})
		form, err := tenant.Compile(t.Context(), counterFrom(t, tenant, 200))
		must(t, err)
		compiled, err := tenant.LoadCompiled(t.Context(), form)
		must(t, err)
		for want, mod := range map[int32]*runtime.Module{102: load(t, tenant, counterFrom(t, tenant, 100)), 202: compiled} {
			for range 3 {
				in := reserve(t, mod, guest.Reservation{Fresh: true})
				must(t, in.Run(t.Context(), nil, 1, 0))
				memory := in.Memory()
				if result(in) != want || len(memory) != 4*wasm.PageSize || memory[9000] != 0 || string(memory[3*wasm.PageSize-4:][:5]) != "last\x00" {
					t.Errorf("counted to %d in %d bytes, want %d and the image", result(in), len(memory), want)
				}
				in.Release()
			}
		}
		entries, err := os.ReadDir(filepath.Join(config.CacheDir, "compiled"))
		must(t, err)
		if len(entries) != 1 {
			t.Errorf("the same code was compiled %d times", len(entries))
		}
		form[100]++
		_, err = tenant.LoadCompiled(t.Context(), form)
		wantError(t, err, runtime.ErrModule, "damaged")
	})
}

func TestAModuleReadsItsOwnFiles(t *testing.T) {
	const own = root + 1
	bin := wasm.Attach(wasiGuest(t), map[string][]byte{"a/b/c.txt": []byte("own"), "a.txt": nil}, nil)
	tenant := newTenant(t, runtime.Config{}, runtime.Limits{})
	mod := load(t, tenant, bin, runtime.WithFiles(fstest.MapFS{"side": {}}))
	_, err := tenant.Load(t.Context(), bin, runtime.WithFiles(fstest.MapFS{"wasmudf/x": {}}))
	wantError(t, err, runtime.ErrUsage, "another name")
	clear(bin)

	c := newCaller(t, mod)
	c.want(0, "fd_prestat_dir_name", own, bufferAt, 8)
	binary.LittleEndian.PutUint64(c.in.Memory()[vectorAt:], 10<<32|bufferAt+8)
	c.want(0, "fd_read", c.open(own, "a/b/c.txt"), vectorAt, 1, outAt)
	if got := string(c.in.Memory()[bufferAt:][:8+c.out()]); got != "/wasmudfown" {
		t.Errorf("got %q", got)
	}
	c.open(own, "a.txt")
	c.open(root, "side")
	c.want(notCapable, "path_open", own, follow, "../side", 0, 0, 0, 0, outAt)
	c.want(readOnly, "path_open", own, follow, "new", 1, 0, 0, 0, outAt)
}

func TestAttachmentsThatAreRefused(t *testing.T) {
	code := wat{memory: "2 20"}.bin(t)
	section := func(name, content string) []byte {
		body := string(rune(len(name))) + name + content
		return slices.Concat(code, binary.AppendUvarint([]byte{0}, uint64(len(body))), []byte(body))
	}
	files := func(paths ...string) []byte {
		all := map[string][]byte{}
		for _, path := range paths {
			all[path] = []byte("123456")
		}
		return wasm.Attach(code, all, nil)
	}
	pages := func(n int) []byte { return wasm.Attach(code, nil, make([]byte, n*wasm.PageSize)) }
	tenant := newTenant(t, runtime.Config{}, runtime.Limits{Memory: 2 << 20, Files: 5, FileBytes: 15})
	for _, c := range []struct {
		bin  []byte
		code runtime.Code
		text string
	}{
		{files("../a"), runtime.ErrModule, "not a valid path"},
		{files("."), runtime.ErrModule, "there twice"},
		{files("a", "a/b"), runtime.ErrModule, "there twice"},
		{files(strings.Repeat("a/", 1000) + "b"), runtime.ErrLimit, "Limits.Files"},
		{files("a", "b", "c"), runtime.ErrLimit, "Limits.FileBytes"},
		{section("wasmudf_files", "\x01a\x09b"), runtime.ErrModule, "9 bytes are declared"},
		{append(files("a"), files("b")[len(code):]...), runtime.ErrModule, "repeated"},
		{append(files("a"), 11, 1, 0), runtime.ErrModule, "only custom sections"},
		{pages(1), runtime.ErrModule, "from 2 to 20"},
		{pages(21), runtime.ErrModule, "from 2 to 20"},
		{section("wasmudf_memory", "\xff\xff\x03"), runtime.ErrMemory, "Limits.Memory"},
		{section("wasmudf_memory", "\x00"), runtime.ErrModule, "0 pages"},
		{section("wasmudf_memory", "\x02\x05\x02ab\x06\x01c"), runtime.ErrModule, "overlap"},
		{section("wasmudf_memory", "\x02\xff\xff\x07\x02ab"), runtime.ErrModule, "outside the memory"},
	} {
		_, err := tenant.Load(t.Context(), c.bin)
		wantError(t, err, c.code, c.text)
	}

	must(t, load(t, tenant, append(counterFrom(t, tenant, 0), files("a")[len(code):]...)).Close())
	if held := tenant.Usage().HostMemory; held != 0 {
		t.Errorf("%d bytes are still held", held)
	}
	_, err := newTenant(t, runtime.Config{}, runtime.Limits{HostMemory: 1 << 20}).Load(t.Context(), pages(20))
	wantError(t, err, runtime.ErrHostMemory, "HostMemory")
}
