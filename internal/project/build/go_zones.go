package build

import (
	"bytes"
	"context"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/wasmudf/wasmudf/internal/project/gogen"
)

// linkWithZones links the guest, with the toolchain's time zones if it asks for one.
func linkWithZones(ctx context.Context, dir string, guest *packages.Package, generated *gogen.Guest) ([]byte, error) {
	target, files := addedFiles(guest, generated)
	if !generated.NeedsZones {
		if wasm, err := linkGo(ctx, dir, target, files); err != nil || !asksForZones(wasm) {
			return wasm, err
		}
	}
	// The flag replaces the tags in GOFLAGS, so they are given again.
	tags, err := runGo(ctx, dir, "list", "-f", "{{range context.BuildTags}}{{.}},{{end}}", "unsafe")
	if err != nil {
		return nil, err
	}
	// With this tag, package time imports the zones. An import of ours would compile less, but they
	// would come too late for a dependency that loads one as it is initialised.
	return linkGo(ctx, dir, target, files, "-tags="+strings.TrimSpace(string(tags))+"timetzdata")
}

// asksForZones says whether the linker kept a call of time.LoadLocation, or an import of time/tzdata.
// It looks in the runtime's table of function names, which even a stripped module has.
func asksForZones(wasm []byte) bool {
	return bytes.Contains(wasm, []byte("\x00time.LoadLocation\x00")) || bytes.Contains(wasm, []byte("\x00time/tzdata."))
}
