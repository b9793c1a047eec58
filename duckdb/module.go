//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/wasmudf/wasmudf/runtime"
	"github.com/wasmudf/wasmudf/runtime/wasmtime"
)

// ownPath is found as the extension is loaded, before the process can change its folder.
var ownPath, _ = filepath.Abs(C.GoString(C.own_path()))

// command finds wasmudf, which compiles and builds in a process of its own. A wheel has it under another name.
func command() (string, error) {
	folder := filepath.Dir(ownPath)
	for _, name := range []string{filepath.Join(folder, "wasmudf-host"), filepath.Join(folder, "wasmudf"), "wasmudf"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("the extension needs the command wasmudf of the same version, in %s or on PATH", folder)
}

// runtimes has one for each engine, which the process's databases share.
var runtimes = func() map[string]*sharedRuntime {
	fast := &sharedRuntime{engine: wasmtime.EngineWithoutSignals()}
	return map[string]*sharedRuntime{"auto": fast, "wasmtime": fast, "wazero": {}}
}()

type sharedRuntime struct {
	engine  runtime.Engine
	mu      sync.Mutex
	runtime *runtime.Runtime
}

func (s *sharedRuntime) get() (_ *runtime.Runtime, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.runtime != nil {
		return s.runtime, nil
	}
	config := runtime.Config{Engine: s.engine, CacheDir: runtime.UserCacheDir(), Logger: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	if config.CompileHelper, err = command(); err != nil {
		return nil, err
	}
	if s.runtime, err = runtime.New(config); err != nil {
		config.CacheDir = "" // the cache only saves time
		s.runtime, err = runtime.New(config)
	}
	return s.runtime, err
}

// build has the command build a guest's source. A Python guest is imported then, so the limits apply.
func build(path string, limits runtime.Limits) ([]byte, error) {
	program, err := command()
	if err != nil {
		return nil, err
	}
	args := []string{"build", "-o", "-"}
	if limits.Memory > 0 {
		args = append(args, fmt.Sprint("--memory=", limits.Memory))
	}
	if limits.Timeout > 0 {
		args = append(args, fmt.Sprint("--timeout=", limits.Timeout))
	}
	var messages strings.Builder
	cmd := exec.Command(program, append(args, "--", path)...)
	cmd.Stderr = &messages
	wasm, err := cmd.Output()
	if err != nil && messages.Len() > 0 {
		return nil, errors.New(strings.TrimPrefix(strings.TrimSpace(messages.String()), "wasmudf: "))
	}
	return wasm, err
}

// module is one load, with a tenant of its own.
type module struct {
	path, prefix string
	tenant       *runtime.Tenant
	loaded       *runtime.Module
	functions    []*function
}

func (m *module) load(ctx context.Context, engine string, limits runtime.Limits, wasm []byte, options ...runtime.LoadOption) error {
	shared, err := runtimes[engine].get()
	if err == nil {
		m.tenant, err = shared.Tenant(filepath.Base(m.path)+" "+rand.Text()[:8], limits)
	}
	if err != nil {
		return err
	}
	if m.loaded, err = m.tenant.Load(ctx, wasm, options...); err != nil {
		m.close()
		return err
	}
	for _, spec := range m.loaded.Manifest().Functions {
		guest, _ := m.loaded.Func(spec.Name) // which is in its manifest
		m.functions = append(m.functions, newFunction(m, guest))
	}
	return nil
}

func (m *module) closeUnusedBindings() {
	for _, f := range m.functions {
		f.bindings.sweep(true)
	}
}

// retire closes the module once the queries that use it have ended.
func (m *module) retire() {
	closed := m.loaded.Retire()
	m.closeUnusedBindings()
	go func() {
		<-closed
		m.close()
	}()
}

func (m *module) close() {
	m.closeUnusedBindings()
	_ = m.tenant.Close() // it has nothing to write
}
