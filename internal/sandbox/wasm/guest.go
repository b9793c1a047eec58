package wasm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wasmudf/wasmudf/internal/sandbox/wasi"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// identify refuses a module that was not built as a guest of this host.
func (m *module) identify() error {
	for _, im := range m.imports {
		digits, ours := strings.CutPrefix(im.module, "wasmudf_v")
		if version, err := strconv.ParseUint(digits, 10, 32); ours && err == nil && version != wire.Version {
			return fmt.Errorf("the module was built for ABI version %d, and this host speaks version %d", version, wire.Version)
		}
	}
	_, guest := m.exports[wire.ExportManifest]
	_, start := m.exports["_start"]
	_, initialize := m.exports[wire.ExportInitialize]
	switch command := start && !initialize; {
	case command && !guest:
		return errors.New("the module is a program and not a wasmudf guest: make one with `wasmudf build`")
	case command:
		return errors.New("the module has _start and no _initialize, as when Go builds without -buildmode=c-shared: use `wasmudf build`")
	case !guest:
		return fmt.Errorf("the module is not a wasmudf guest: it does not export %s; make one with `wasmudf build`", wire.ExportManifest)
	}
	return nil
}

// checkImports lets the parse go on past a refused function, so that its callers can be found.
func (m *module) checkImports() error {
	for i, im := range m.imports {
		err := m.checkImport(im)
		if err != nil && im.kind == kindFunc && findImport(im) < addedImports {
			m.refused = append(m.refused, uint32(i))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func findImport(im imported) int {
	return slices.IndexFunc(Imports, func(f HostFunc) bool { return f.Module == im.module && f.Name == im.name })
}

func (m *module) checkImport(im imported) error {
	switch i := findImport(im); {
	case im.module != wire.ImportModule && im.module != wasi.Module:
		return fmt.Errorf("the module imports %.80q from %.80q, and a guest may import only from %s and %s",
			im.name, im.module, wire.ImportModule, wasi.Module)
	case i < 0:
		return fmt.Errorf("the module imports %.80q, which %s does not have", im.name, im.module)
	case im.kind != kindFunc:
		return fmt.Errorf("the module imports %s.%s as something other than a function", im.module, im.name)
	case m.types[im.typ] != Imports[i].Signature:
		return fmt.Errorf("the module imports %s.%s as %v, and its type is %v", im.module, im.name, m.types[im.typ], Imports[i].Signature)
	}
	return nil
}

func (m *module) checkExports() (err error) {
	if !m.has(sectionMemory) || m.exports[wire.ExportMemory] != (export{kindMemory, 0}) {
		return fmt.Errorf("the module does not export its memory as %q", wire.ExportMemory)
	}
	for e := EntryManifest; int(e) < len(Entries); e++ {
		if m.entries[e], err = m.exported(Entries[e].Name, Entries[e].Signature); err != nil {
			return err
		}
	}
	if _, ok := m.exports[wire.ExportInitialize]; ok {
		f, err := m.exported(wire.ExportInitialize, Signature{})
		m.startup = append(m.startup, f)
		return err
	}
	return nil
}

// exported returns the index of an exported function.
func (m *module) exported(name string, want Signature) (uint32, error) {
	e, ok := m.exports[name]
	if !ok {
		return 0, fmt.Errorf("the module does not export %s", name)
	}
	if e.kind != kindFunc || e.index < uint32(len(m.imports)) || e.index >= uint32(len(m.funcs)) {
		return 0, fmt.Errorf("the module's export %s is not one of its own functions", name)
	}
	if got := m.types[m.funcs[e.index]]; got != want {
		return 0, fmt.Errorf("the module exports %s as %v, and its type must be %v", name, got, want)
	}
	return e.index, nil
}
