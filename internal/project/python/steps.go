package python

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/wasmudf/wasmudf/guests"
	"github.com/wasmudf/wasmudf/internal/project/interpreter"
	"github.com/wasmudf/wasmudf/internal/project/memo"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/sandbox/wasm"
	"github.com/wasmudf/wasmudf/runtime"
)

// stepCache holds images, and no whole modules. It is apart from other languages' builds, which it would crowd out.
var stepCache = memo.Store{Folder: "build-python", Bytes: 384 << 20}

// Sandbox is where a build runs Python.
type Sandbox struct {
	Runtime *runtime.Runtime
	// Limits are for the user's imports.
	Limits runtime.Limits
	// last keeps the interpreter's compiled code loaded, for the next step and for the module that was built.
	last *runtime.Tenant
}

// Close frees what the last step left.
func (s *Sandbox) Close() {
	if s.last != nil {
		_ = s.last.Close() // it has written nothing
		s.last = nil
	}
}

// start gives a module's memory after its start-up. The world is fixed, so that the same source gives the same bytes.
func (s *Sandbox) start(ctx context.Context, module []byte, limits runtime.Limits) ([]byte, error) {
	tenant, err := s.Runtime.Tenant("build-"+rand.Text(), limits)
	if err != nil {
		return nil, err
	}
	loaded, err := tenant.Load(ctx, module, runtime.WithFixedWorld(time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC), 0))
	s.Close()
	if s.last = tenant; err != nil {
		return nil, err
	}
	return guest.MemoryAtStart(ctx, loaded)
}

// ownLimits are for the steps that run only our code, which a tight limit for the guest must not fail.
func (s *Sandbox) ownLimits() runtime.Limits {
	return runtime.Limits{Memory: 1 << 30, Timeout: 5 * time.Minute, Files: 100_000, CompileMemory: s.Limits.CompileMemory, CompileTime: s.Limits.CompileTime}
}

type request struct {
	Step      string     `json:"step"`
	Files     []string   `json:"files,omitempty"`
	Modules   []string   `json:"modules,omitempty"`
	Libraries []string   `json:"libraries,omitempty"`
	Ahead     [][]string `json:"ahead,omitempty"`
}

type reply struct {
	// Libraries says of each name in Python's standard library whether the interpreter has it.
	Libraries map[string]bool
	Compiled  map[string]compiled

	Done, Empty    bool
	Error, Missing string
	// Ahead lists ever smaller sets of modules to try, as the whole guest cannot be in the snapshot.
	Ahead [][]string
}

// steps runs those of a build on one interpreter.
type steps struct {
	sandbox *Sandbox
	home    string
	numpy   bool
	code    []byte
	// fixed has the libraries and the SDK, and identity names them and the code.
	fixed    files
	identity string
	base     []byte // nil until it is needed
}

func newSteps(sandbox *Sandbox, home string, numpy bool) (*steps, error) {
	sdk, err := sdkFiles()
	if err != nil {
		return nil, err
	}
	code, libraries := interpreter.Wasm, []string{interpreter.Stdlib}
	if numpy {
		code, libraries = interpreter.NumPyWasm, append(libraries, interpreter.NumPy)
	}
	st := &steps{sandbox: sandbox, home: home, numpy: numpy, fixed: sdk, identity: fmt.Sprint(filepath.Base(home), code, sdk.digest())}
	for _, name := range libraries {
		if st.fixed[name], err = os.ReadFile(filepath.Join(home, name)); err != nil {
			return nil, err
		}
	}
	st.code, err = os.ReadFile(filepath.Join(home, code))
	return st, err
}

func sdkFiles() (files, error) {
	sdk := files{}
	return sdk, fs.WalkDir(guests.Source, "python", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == ".py" {
			sdk[sdkFolder+strings.TrimPrefix(name, "python/")], err = guests.Source.ReadFile(name)
		}
		return err
	})
}

func (f files) digest() string {
	sum := sha256.New()
	for _, name := range f.paths() {
		sum.Write(fmt.Appendf(nil, "%q %d\n", name, len(f[name])))
		sum.Write(f[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (r request) text() []byte {
	text, _ := json.Marshal(r) // it has only text
	return text
}

func (st *steps) key(r request, own files) []string {
	return []string{st.identity, string(r.text()), own.digest()}
}

func imageSection(memory []byte) []byte { return wasm.Attach(nil, nil, memory) }

func (st *steps) module(own files, image []byte) []byte {
	return append(wasm.Attach(st.code, joined(st.fixed, own), nil), image...)
}

// run takes a step from the base image.
func (st *steps) run(ctx context.Context, r request, own files, limits runtime.Limits) (_ reply, memory []byte, err error) {
	if st.base == nil {
		first := request{Step: "base"}
		st.base, err = stepCache.Cached(st.key(first, nil), func() ([]byte, error) {
			_, memory, err := st.runFrom(ctx, nil, first, nil, st.sandbox.ownLimits())
			return imageSection(memory), err
		})
		if err != nil {
			return reply{}, nil, err
		}
	}
	return st.runFrom(ctx, st.base, r, own, limits)
}

func (st *steps) runFrom(ctx context.Context, image []byte, r request, own files, limits runtime.Limits) (answer reply, memory []byte, err error) {
	if memory, err = st.sandbox.start(ctx, st.module(joined(own, files{"request.json": r.text()}), image), limits); err != nil {
		return answer, nil, err
	}
	// watch.c has left the reply's address and length here, unless the user's code has written over them.
	at, size := uint64(binary.LittleEndian.Uint32(memory[8:])), uint64(binary.LittleEndian.Uint32(memory[12:]))
	if at+size > uint64(len(memory)) || json.Unmarshal(memory[at:at+size], &answer) != nil {
		return answer, nil, errors.New("the interpreter gave no answer")
	}
	return answer, memory, nil
}

// ask takes a step that runs only our code, and whose reply is all that is wanted of it.
func (st *steps) ask(ctx context.Context, r request, own files) (reply, error) {
	return memo.Value(stepCache, st.key(r, own), func() (reply, error) {
		answer, _, err := st.run(ctx, r, own, st.sandbox.ownLimits())
		return answer, err
	})
}
