package runtime

import (
	"context"
	"os"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/cache"
)

// Compile checks and compiles a module as [Tenant.Load] does, and returns its compiled form for
// [Tenant.LoadCompiled]. It runs none of the guest's code, and so does not check the manifest.
func (t *Tenant) Compile(ctx context.Context, wasm []byte) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	from := sourceOf(wasm)
	p, err := t.compile(ctx, sourceToForm, from.code)
	if err != nil {
		return nil, err
	}
	defer t.runtime.programs.release(p)
	return cache.Join(p.form, wasm[from.offset:]), nil
}

// LoadCompiled is [Tenant.Load] for what [Tenant.Compile] returned, and compiles nothing. A form
// that is damaged, or is for another engine, version or processor, is an [ErrModule] that says which.
//
// The form is machine code, which the host runs unchecked. Whoever can write it can take over the
// process, so it must never come from a tenant.
func (t *Tenant) LoadCompiled(ctx context.Context, trusted []byte, opts ...LoadOption) (*Module, error) {
	form, attached, err := cache.Part(trusted)
	if err != nil {
		return nil, t.countFault(fault.Errorf(ErrModule, "%v", err))
	}
	return t.load(ctx, source{kind: formToCode, code: form, whole: attached}, opts)
}

func (ps *programs) loadForm(p *program, form []byte) *Error {
	files, err := cache.Unpack(ps.id, form)
	if err != nil {
		return fault.Errorf(ErrModule, "%v", err)
	}
	var refusal error
	err = cache.WithTempDir(func(dir string) error {
		err := os.CopyFS(dir, files)
		if err == nil {
			refusal = ps.read(p, dir)
		}
		return err
	})
	switch {
	case err != nil:
		return errNoRoomForCode(err)
	case refusal != nil:
		return fault.Errorf(ErrModule, "%s refused the compiled form: %s", ps.id.Name, clip(refusal.Error(), maxLine))
	}
	return nil
}
