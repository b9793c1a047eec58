package driver

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/cast"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/exec/transfer"
	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/sandbox/guest"
	"github.com/wasmudf/wasmudf/internal/wire"
)

// Bind binds the call's first session, and settles Result. The constants have one row each, with
// nothing behind nulls, and must outlive the call.
func (c *Call) Bind(constants []arrow.ArrayData) (err error) {
	c.Request.Function, c.Request.FailFast, c.Request.Constants = c.fn.Index, !c.NullOnError && !c.Traits.Mergeable, constants
	c.Request.BatchRows, c.Request.BatchBytes = c.env.Limits.Rows, c.env.Limits.Bytes
	c.Request.LocalZone, c.Request.SessionZone = c.env.LocalZone, c.env.SessionZone
	c.Request.MemoryLimit = c.env.Tenant.Limits().Memory
	if c.emits, err = c.first.bind(c.env.Context); err != nil {
		return err
	}
	if c.Traits.Mergeable {
		if c.Partial, err = c.Declared(*c.Spec.Partial); err != nil {
			return err
		}
		c.Partial.Name, c.Partial.Nullable = c.resultName(), true
	}
	if c.Traits.EmitsRows() {
		if c.emits.Type.ID() != arrow.STRUCT {
			return c.Errorf(fault.ErrModule, "a %s function's result must be a struct", c.Spec.EvalType)
		}
		c.emits.Nullable = false
	}
	// An SDK may answer a scalar's null argument with null, whatever the function declares.
	c.emits.Name, c.emits.Nullable = c.resultName(), c.emits.Nullable || c.Traits.IsScalar()
	c.plain = c.emits
	c.plain.Nullable = c.emits.Nullable || c.NullOnError
	if c.Type != nil {
		err = c.bindType()
	}
	if err == nil {
		c.Result = types.Extended(c.plain)
		if c.Traits.EmitsRows() && c.Result.Type.ID() != arrow.STRUCT {
			c.Result = c.plain // rows are no value of an extension
		}
		c.extended = !arrow.TypeEqual(c.Result.Type, c.plain.Type)
	}
	return err
}

// bindType gives the result the type that was asked for.
func (c *Call) bindType() error {
	c.plain.Type, c.plain.Metadata = c.Type, arrow.Metadata{}
	if c.Traits.EmitsRows() && c.Type.ID() != arrow.STRUCT {
		return c.Errorf(fault.ErrUsage, "it emits rows, so the type asked of it must be a struct")
	}
	if plain, err := types.Plain(c.plain); err == nil && arrow.TypeEqual(types.Extended(plain).Type, c.Type) {
		c.plain = plain
	}
	return fault.Amend(cast.CheckField(c.emits, c.plain), func(e *fault.Error) {
		e.Func, e.Message = c.Spec.Name, "its result: "+e.Message
	})
}

// bind returns the function's result field.
func (s *session) bind(ctx context.Context) (arrow.Field, error) {
	c := s.call
	at, err := s.instance.Bind(ctx, &binding{offer: offer{session: s}})
	if err != nil {
		return arrow.Field{}, c.Named(err)
	}
	defer s.instance.Park()
	atBind := c.Spec.Result.Format == abi.AnyFormat
	handle, result, err := transfer.ReadReply(s.instance.Memory(), at, atBind, transfer.Size(&c.Request))
	if err != nil {
		err = c.Broke("the reply to bind is malformed: %v", err)
		s.instance.Discard(err)
		return result, err
	}
	s.handle, s.bound = handle, true
	if atBind {
		return result, nil
	}
	return c.Declared(c.Spec.Result)
}

// binding answers a guest's imports during bind.
type binding struct {
	offer
	announced bool
}

func (b *binding) Next(stream wire.Stream, _ uint64) (uint32, error) {
	c := b.session.call
	if stream != wire.StreamRequest {
		return 0, c.Broke("it called next on stream %d during bind", stream)
	}
	b.block = nil
	if b.announced {
		return 0, nil
	}
	b.announced = true
	size, err := b.announce(stream, &c.Request)
	if err != nil {
		return 0, c.Errorf(fault.ErrMemory, "its constants are %v", err)
	}
	return size, nil
}

func (b *binding) Emit(uint32) (uint32, error) {
	return 0, b.session.call.Broke("it called emit during bind")
}

func (b *binding) State() guest.State { return nil }
