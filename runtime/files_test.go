package runtime_test

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/runtime"
)

// Addresses in the guest of a wasiCaller.
const argsAt, outAt, vectorAt, textAt, bufferAt = 512, 640, 768, 8192, 32768

// WASI's error numbers.
const (
	badFile, badAddress, invalid, isFolder, linkLoop, tooManyOpen, nameTooLong = 8, 21, 28, 31, 32, 33, 37
	noEntry, unsupported, notFolder, readOnly, notCapable                      = 44, 52, 54, 69, 76
)

const root, follow = 3, 1

// wasiGuest calls the WASI function that the handle numbers, with the arguments at argsAt.
func wasiGuest(t *testing.T) []byte {
	var w wat
	types := strings.NewReplacer("i", " i32", "I", " i64")
	for number, f := range wasi.Funcs {
		if f.Results == "" {
			continue
		}
		w.imports += fmt.Sprintf(`(import %q %q (func $f%d (param%s) (result i32)))`, wasi.Module, f.Name, number, types.Replace(f.Params))
		args := ""
		for i, letter := range f.Params {
			args += fmt.Sprintf(`(%s.load (i32.const %d))`, types.Replace(string(letter)), argsAt+8*i)
		}
		w.run += fmt.Sprintf(`(if (i32.eq (local.get $arg) (i32.const %d)) (then (call $result (call $f%[1]d %s))))`, number, args)
	}
	return w.bin(t)
}

type wasiCaller struct {
	*testing.T
	in guest.Instance
}

func newCaller(t *testing.T, mod *runtime.Module) wasiCaller {
	in := reserve(t, mod, guest.Reservation{})
	t.Cleanup(in.Release)
	return wasiCaller{t, in}
}

// call takes numbers, and strings for a pointer and a length each.
func (c wasiCaller) call(name string, args ...any) int {
	c.Helper()
	var words []byte
	at := textAt
	for _, arg := range args {
		if text, ok := arg.(string); ok {
			words = binary.LittleEndian.AppendUint64(words, uint64(at))
			at, arg = at+copy(c.in.Memory()[at:], text), len(text)
		}
		words = binary.LittleEndian.AppendUint64(words, uint64(arg.(int)))
	}
	copy(c.in.Memory()[argsAt:], words)
	number := slices.IndexFunc(wasi.Funcs, func(f wasi.Func) bool { return f.Name == name })
	must(c, c.in.Run(c.Context(), nil, uint32(number), 0))
	return int(result(c.in))
}

func (c wasiCaller) want(code int, name string, args ...any) {
	c.Helper()
	if got := c.call(name, args...); got != code {
		c.Errorf("%s%.80v gave error %d, want %d", name, args, got, code)
	}
}

func (c wasiCaller) out() int { return int(binary.LittleEndian.Uint32(c.in.Memory()[outAt:])) }

func (c wasiCaller) open(from int, name string) int {
	c.Helper()
	c.want(0, "path_open", from, follow, name, 0, 0, 0, 0, outAt)
	return c.out()
}

func (c wasiCaller) read(fd, size int) string {
	c.Helper()
	binary.LittleEndian.PutUint64(c.in.Memory()[vectorAt:], uint64(size)<<32|bufferAt)
	c.want(0, "fd_read", fd, vectorAt, 1, outAt)
	return string(c.in.Memory()[bufferAt:][:c.out()])
}

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
}

func TestNoWayOutOfTheGrantedFiles(t *testing.T) {
	dir := t.TempDir()
	granted, secret := filepath.Join(dir, "granted"), filepath.Join(dir, "secret")
	must(t, os.WriteFile(secret, []byte("secret"), 0o600))
	must(t, os.CopyFS(granted, fstest.MapFS{"a": {Data: []byte("apple")}, "sub/b": {Data: []byte("pear")}}))
	must(t, os.Symlink("..", filepath.Join(granted, "sub", "up")))
	bin := wasiGuest(t)
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		c := newCaller(t, load(t, newTenant(t, config, runtime.Limits{}), bin, runtime.WithFiles(os.DirFS(granted))))
		sub, file := c.open(root, "sub"), c.open(root, "sub/up/sub/../a")
		for name, code := range map[string]int{
			"..": notCapable, "../secret": notCapable, "./../granted/a": notCapable, "sub/../../secret": notCapable, "sub/up/../secret": notCapable,
			secret: notCapable, "/a": notCapable, "//a": notCapable, "sub//..//../secret": notCapable,
			`..\secret`: noEntry, "a\x00": noEntry, "": noEntry, "A": noEntry, "a/": notFolder, "a/..": notFolder,
			strings.Repeat("./", 2048) + "a": nameTooLong, strings.Repeat("sub/up/", 41) + "a": linkLoop,
		} {
			c.want(code, "path_open", root, follow, name, 0, 0, 0, 0, outAt)
			c.want(code, "path_filestat_get", root, follow, name, outAt)
			c.want(code, "path_readlink", root, name, bufferAt, 100, outAt)
		}
		c.want(notCapable, "path_open", sub, follow, "../../secret", 0, 0, 0, 0, outAt)
		c.want(notFolder, "path_open", file, follow, "..", 0, 0, 0, 0, outAt)
		c.want(linkLoop, "path_open", sub, 0, "up", 0, 0, 0, 0, outAt)
		for fd, code := range map[int]int{0: unsupported, 2: unsupported, 6: badFile, 1 << 20: badFile, -1: badFile, -100: badFile} {
			c.want(code, "path_open", fd, follow, "a", 0, 0, 0, 0, outAt)
			c.want(code, "fd_read", fd, vectorAt, 1, outAt)
		}

		const create, truncate, write, appending = 1, 8, 1 << 6, 1
		for _, how := range [][3]int{{create, 0, 0}, {truncate, 0, 0}, {0, write, 0}, {0, 0, appending}} {
			c.want(readOnly, "path_open", root, follow, "a", how[0], how[1], 0, how[2], outAt)
		}
		c.want(readOnly, "path_create_directory", root, "new")
		c.want(readOnly, "path_remove_directory", root, "sub")
		c.want(readOnly, "path_unlink_file", root, "a")
		c.want(readOnly, "path_rename", root, "a", root, "../taken")
		c.want(readOnly, "path_link", root, 0, "../secret", root, "hard")
		c.want(readOnly, "path_symlink", secret, root, "soft")
		c.want(readOnly, "path_filestat_set_times", root, 0, "a", 0, 0, 0)
		c.want(readOnly, "fd_filestat_set_size", file, 0)
		c.want(readOnly, "fd_filestat_set_times", file, 0, 0, 0)
		c.want(readOnly, "fd_allocate", file, 0, 100)
		c.want(unsupported, "fd_fdstat_set_rights", file, -1, -1)
		c.want(unsupported, "fd_renumber", file, 1)
		c.want(0, "fd_fdstat_set_flags", file, appending)
		c.want(badFile, "fd_write", file, 24, 1, outAt)
		c.want(badFile, "fd_pwrite", file, 24, 1, 0, outAt)
		if got := c.read(file, 100); got != "apple" {
			t.Errorf("the file now holds %q", got)
		}
	})
}

func TestReadingSideFiles(t *testing.T) {
	bin := wasiGuest(t)
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		files := fstest.MapFS{"a": {Data: []byte("0123456789")}}
		mod := load(t, newTenant(t, config, runtime.Limits{}), bin, runtime.WithFiles(files))
		copy(files["a"].Data, "changed")
		c, other := newCaller(t, mod), newCaller(t, mod)
		file := c.open(root, "a")
		other.want(badFile, "fd_tell", file, outAt)
		got := c.read(file, 3)
		c.want(0, "fd_seek", file, -2, 2, outAt)
		got += c.read(file, 5) + c.read(file, 5)
		c.want(0, "fd_pread", file, vectorAt, 1, 4, outAt)
		if got += string(c.in.Memory()[bufferAt:][:c.out()]); got != "0128945678" {
			t.Errorf("read %q", got)
		}
		c.want(invalid, "fd_seek", file, -11, 1, outAt)
		c.want(invalid, "fd_seek", file, 1<<63-1, 2, outAt)
		c.want(invalid, "fd_seek", file, 0, 3, outAt)
		c.want(invalid, "fd_pread", file, vectorAt, 1, -1, outAt)
		c.want(0, "fd_seek", file, 1<<63-1, 0, outAt)
		if got := c.read(file, 5); got != "" {
			t.Errorf("read %q past the end", got)
		}
		c.want(isFolder, "fd_read", root, vectorAt, 1, outAt)
		c.want(notFolder, "fd_readdir", file, bufferAt, 100, 0, outAt)
		c.want(0, "fd_readdir", root, bufferAt, 100, -1, outAt)
		c.want(badAddress, "fd_readdir", root, bufferAt, -1, 0, outAt)
		c.want(badAddress, "fd_read", file, -4, 1, outAt)
		c.want(badAddress, "fd_filestat_get", file, 1<<16-8)
		c.want(badAddress, "path_open", root, follow, -1, 5, 0, 0, 0, 0, outAt)
		c.want(badAddress, "path_open", root, follow, "a", 0, 0, 0, 0, -1)

		opened := 2
		for ; c.call("path_open", root, follow, "a", 0, 0, 0, 0, outAt) == 0; opened++ {
		}
		if opened != 1024 || result(c.in) != tooManyOpen {
			t.Errorf("got error %d after %d files", result(c.in), opened)
		}
		c.want(0, "fd_close", file)
		c.want(badFile, "fd_close", file)
		if again := c.open(root, "a"); again != file || c.read(again, 1) != "0" {
			t.Errorf("a file that is opened again has the number %d, or is not at its start", again)
		}
	})
}

func TestSideFilesBelongToOneLoad(t *testing.T) {
	bin := wasiGuest(t)
	eachEngine(t, func(t *testing.T, config runtime.Config) {
		rt := newRuntime(t, config)
		acme, err := rt.Tenant("acme", runtime.Limits{})
		must(t, err)
		rival, err := rt.Tenant("rival", runtime.Limits{})
		must(t, err)
		const size = 1 << 20
		first := load(t, acme, bin, runtime.WithFiles(fstest.MapFS{"a": {Data: []byte(strings.Repeat("1", size))}}))
		compiled := acme.Usage().CompileTime
		for range 8 {
			c := newCaller(t, first)
			c.read(c.open(root, "a"), 1)
		}
		if held := acme.Usage().HostMemory; held < size || held > size+1000 {
			t.Errorf("eight instances make the host hold %d bytes", held)
		}
		second := newCaller(t, load(t, acme, bin, runtime.WithFiles(fstest.MapFS{"a": {Data: []byte("2")}})))
		if got := second.read(second.open(root, "a"), 5); got != "2" || acme.Usage().CompileTime != compiled {
			t.Errorf("with another file it read %q, or was compiled again", got)
		}
		blind := newCaller(t, load(t, rival, bin))
		blind.want(noEntry, "path_open", root, follow, "a", 0, 0, 0, 0, outAt)
		blind.want(badFile, "fd_read", root+1, vectorAt, 1, outAt)
		must(t, acme.Close())
		if held := acme.Usage().HostMemory + rival.Usage().HostMemory; held != 0 {
			t.Errorf("%d bytes are still charged", held)
		}
	})
}

// unreadable has files that can be listed, and not opened.
type unreadable struct{ fstest.MapFS }

func (unreadable) Open(string) (fs.File, error) { return nil, fs.ErrPermission }

func TestSideFilesThatAreRefused(t *testing.T) {
	bin, big := wat{}.bin(t), &fstest.MapFile{Data: make([]byte, 600)}
	for _, c := range []struct {
		files fs.FS
		code  runtime.Code
		want  string
	}{
		{fstest.MapFS{"l": link("../secret")}, runtime.ErrInput, "l is a link to ../secret, which is not among the files"},
		{fstest.MapFS{"a": big, "l": link("/a")}, runtime.ErrInput, "l is a link to /a"},
		{fstest.MapFS{"l": link("m"), "m": link("l")}, runtime.ErrInput, "l is a link to m"},
		{fstest.MapFS{"l": link(strings.Repeat("./", 1<<20))}, runtime.ErrInput, "l is a link whose target is too long"},
		{fstest.MapFS{"d/p": {Mode: fs.ModeNamedPipe}}, runtime.ErrInput, "d/p is a pipe"},
		{unreadable{fstest.MapFS{"a": big}}, runtime.ErrInput, "permission denied"},
		{unreadable{fstest.MapFS{"a": big, "b": big}}, runtime.ErrLimit, "more than 1000 bytes (Limits.FileBytes)"},
		{unreadable{fstest.MapFS{"a/b/c/d": {}}}, runtime.ErrLimit, "more than 3 side files and folders (Limits.Files)"},
		{unreadable{fstest.MapFS{"a": big, "b": {}}}, runtime.ErrHostMemory, "Limits.HostMemory"},
	} {
		tenant := newTenant(t, runtime.Config{}, runtime.Limits{Files: 3, FileBytes: 1000, HostMemory: 800})
		_, err := tenant.Load(t.Context(), bin, runtime.WithFiles(c.files))
		wantError(t, err, c.code, c.want)
		if held := tenant.Usage().HostMemory; held != 0 {
			t.Errorf("%s: %d bytes are still charged", c.want, held)
		}
	}
}
