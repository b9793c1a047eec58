// Package python builds a module from a Python file or project, and runs none of its code outside the sandbox.
//
// A build is a series of steps, each a start of the interpreter with a request for wasmudf.guest._snapshot:
//
//	base       imports the SDK, and gives the image that the other steps start from
//	libraries  lists the modules of the standard library
//	compile    gives the bytecode of some files, and their imports
//	snapshot   imports the user's modules, and gives the image that instances start from
//
// Each is cached by all that it reads, so an edit repeats one compile and the snapshot.
package python

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/project/interpreter"
	"github.com/wasmudf/wasmudf/internal/project/wheels"
)

// files are by their paths within /wasmudf.
type files map[string][]byte

// The folders of /wasmudf that modules are imported from.
const (
	sdkFolder  = "sdk/"
	srcFolder  = "src/"
	siteFolder = "site/"
)

func joined(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func (f files) paths() []string { return slices.Sorted(maps.Keys(f)) }

// Build builds a .py file, or the project in a folder. Its errors are text for the guest's author, but for those of a limit.
func (s *Sandbox) Build(ctx context.Context, path string) ([]byte, error) {
	home, err := interpreter.Find()
	if err != nil {
		return nil, err
	}
	src, err := readSource(path)
	if err != nil {
		return nil, err
	}
	installed, err := wheels.Fetch(ctx, src.requirements, src.prefersUV)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.settingsFile, err)
	}
	site := files{}
	for name, content := range installed.Files {
		site[siteFolder+name] = content
	}

	// Either interpreter can compile. The guess spares most users the wait for the other's own compile.
	mentionsNumPy := slices.ContainsFunc(slices.Collect(maps.Values(src.files)), func(text []byte) bool { return bytes.Contains(text, []byte("numpy")) })
	st, err := newSteps(s, home, mentionsNumPy)
	if err != nil {
		return nil, err
	}
	g := &graph{steps: st, source: src, site: site, requiresNumPy: installed.RequiresNumPy}
	if err := g.follow(ctx); err != nil {
		return nil, err
	}
	module, err := g.snapshot(ctx, g.needsNumPy)
	if failed, ok := errors.AsType[*importError](err); ok && failed.missing == "numpy" && !g.needsNumPy {
		module, err = g.snapshot(ctx, true) // its name was computed
	}
	return module, err
}

// importError is an exception at import.
type importError struct{ text, missing string }

func (e *importError) Error() string { return e.text }

// snapshot imports the guest in the sandbox, and gives the module.
func (g *graph) snapshot(ctx context.Context, numpy bool) (_ []byte, err error) {
	st := g.steps
	if numpy != st.numpy {
		if st, err = newSteps(st.sandbox, st.home, numpy); err != nil {
			return nil, err
		}
	}
	own := g.packed()
	request := request{Step: "snapshot", Modules: g.searched, Libraries: slices.Sorted(maps.Keys(g.libraries))}
	image, err := stepCache.Cached(st.key(request, own), func() ([]byte, error) {
		for {
			reply, memory, err := st.run(ctx, request, own, st.sandbox.Limits)
			switch {
			case err != nil:
				return nil, fmt.Errorf("importing %s: %w", g.source.given, err)
			case reply.Done:
				return imageSection(memory), nil
			case reply.Error != "":
				return nil, g.explain(reply)
			case reply.Empty:
				return nil, fmt.Errorf("%s exports no function: put @export, from wasmudf.guest, or PySpark's @udf above one. These modules were searched: %s",
					g.source.given, strings.Join(g.searched, ", "))
			case len(reply.Ahead) == 0 || request.Ahead != nil && len(reply.Ahead) >= len(request.Ahead):
				return nil, fmt.Errorf("importing %s left nothing to start from", g.source.given)
			}
			request.Ahead = reply.Ahead
		}
	})
	if err != nil {
		return nil, err
	}
	return st.module(own, image), nil
}

func (g *graph) explain(r reply) error {
	text := g.source.show(strings.TrimSpace(r.Error))
	last := r.Error[strings.LastIndexByte(strings.TrimSpace(r.Error), '\n')+1:]
	switch {
	case r.Missing != "":
		text += fmt.Sprintf("\n%s %s", r.Missing, g.whyMissing(r.Missing))
	case strings.HasPrefix(last, "FileNotFoundError") && strings.Contains(last, "/wasmudf/"+srcFolder):
		text += "\nto put a file into the module, list it in data under [tool.wasmudf] in " + g.source.settingsFile
	}
	return &importError{text, r.Missing}
}
