package gogen

import (
	"errors"
	"fmt"
	"go/types"
	"slices"

	"github.com/wasmudf/wasmudf/abi"
)

// statefulShape is the shape of a type, so it is not among the shapes of functions.
var statefulShape = shape{
	title: "a stateful function",
	example: "a struct of udf.Value, udf.List and udf.Map fields with these methods, of which only the first is needed:\n" +
		"\t\tRows(ctx udf.Context, key K, rows iter.Seq[In]) iter.Seq[Out]\n" +
		"\t\tInitialState(ctx udf.Context, key K, row Init)\n" +
		"\t\tTimer(ctx udf.Context, key K, at time.Time) iter.Seq[Out]",
}

// stateful is a stateful function whose glue is being written.
type stateful struct {
	*function
	self      string // the user's struct, which lives as long as the binding
	key       *key
	variables []string // those that have a Commit method

	// The method Timer shares these with Rows.
	constants []constant
	out       *rowsResult
}

func generateStateful(g *function, t *types.Named) error {
	g.manifest.EvalType = abi.Stateful
	rows, err := g.keyedMethod(t, "Rows")
	if err != nil {
		return err
	}
	initial, err := g.keyedMethod(t, "InitialState")
	if err != nil {
		return err
	}
	timer, err := g.keyedMethod(t, "Timer")
	if err != nil {
		return err
	}

	s := &stateful{function: g, self: g.field("self", g.typeName(t))}
	if s.variables, err = g.declareVariables(s.self, t); err != nil {
		return err
	}
	var loops []func()
	rowsLoop, err := s.rowsLoop(rows)
	if err != nil {
		return fmt.Errorf("method Rows: %w", err)
	}
	if initial != nil {
		loop, err := s.initialLoop(initial)
		if err != nil {
			return fmt.Errorf("method InitialState: %w", err)
		}
		loops = append(loops, loop)
	}
	// A task must read every stream to its end, even that of timers, which is empty without any.
	timerLoop := func() { timerGroups.loop(g, "_glue.Reuse", func() {}, func() {}) }
	if timer != nil {
		if timerLoop, err = s.timerLoop(timer); err != nil {
			return fmt.Errorf("method Timer: %w", err)
		}
	}
	loops = append(loops, rowsLoop, timerLoop)

	g.groupedTask(func() {
		g.line("_ctx := _glue.Context(_c)")
		for _, loop := range loops {
			loop()
		}
	})
	return nil
}

// keyedMethod returns the signature of t's method, or nil if it has none with that name. Its
// parameters are a udf.Context, a key, and at least one more.
func (g *function) keyedMethod(t types.Type, name string) (*signature, error) {
	method := g.methodOf(t, name)
	if method == nil {
		return nil, nil
	}
	sig, err := newSignature(method.Signature())
	if err == nil && (len(sig.params) < 3 || qualifiedName(sig.params[0].typ) != udfPath+".Context") {
		err = errors.New("it must take a udf.Context, the key and then its input")
	}
	if err != nil {
		return nil, fmt.Errorf("method %s: %w", name, err)
	}
	return sig, nil
}

// rowsLoop declares the method Rows, and returns what writes its loop.
func (s *stateful) rowsLoop(sig *signature) (func(), error) {
	var err error
	if s.key, err = s.declareKey(sig.params[1]); err != nil {
		return nil, err
	}
	in, err := s.rowsInput(sig.params[2], inputGroups)
	if err != nil {
		return nil, err
	}
	if in.whole {
		return nil, fmt.Errorf("parameter %s must be an iter.Seq, as a key's rows come in pieces", sig.params[2].name)
	}
	s.manifest.Input = in.field
	if s.constants, err = s.declare(nil, sig.params[3:]); err != nil {
		return nil, err
	}
	if s.out, err = s.rowsResult(sig, s.constants); err != nil {
		return nil, err
	}
	return func() {
		s.keyLoop(in, func(key string) {
			s.out.putCall(call(s.self+".Rows", withConstants(s.constants, "_ctx", key, in.argument())...))
		})
	}, nil
}

// initialLoop declares the method InitialState, and returns what writes its loop.
func (s *stateful) initialLoop(sig *signature) (func(), error) {
	if len(sig.params) > 3 || sig.result.form != noForm {
		return nil, errors.New("it must take one row after the key, and return nothing or an error")
	}
	if err := s.checkKey(sig); err != nil {
		return nil, err
	}
	in, err := s.newInput(sig.params[2].name, sig.params[2].typ, initialGroups)
	if err != nil {
		return nil, err
	}
	s.manifest.EvalType, s.manifest.Initial = abi.StatefulInit, in.field
	return func() {
		s.keyLoop(in, func(key string) {
			in.eachRow(func(row string) { s.callForEffect(sig, call(s.self+".InitialState", "_ctx", key, row)) })
		})
	}, nil
}

// timerLoop declares the method Timer, and returns what writes its loop.
func (s *stateful) timerLoop(sig *signature) (func(), error) {
	if err := s.checkKey(sig); err != nil {
		return nil, err
	}
	if at := sig.params[2]; qualifiedName(at.typ) != "time.Time" {
		return nil, fmt.Errorf("parameter %s must be a time.Time, not %s", at.name, show(at.typ))
	}
	var constants []constant
	if len(sig.params) > 3 {
		constants = s.constants
	}
	if !slices.EqualFunc(sig.params[3:], constants, func(p param, c constant) bool { return types.Identical(p.typ, c.typ) }) {
		return nil, errors.New("after the time it must take all the constants of Rows, or none")
	}
	put := func(method string) { s.callForEffect(sig, method) }
	if sig.result.form != noForm {
		item, err := rowItem(sig)
		if err != nil {
			return nil, err
		}
		if !types.Identical(item, s.out.item) {
			return nil, fmt.Errorf("it gives rows of %s, but Rows gives %s", show(item), show(s.out.item))
		}
		out := *s.out
		out.sig = sig
		put = out.putCall
	}

	s.manifest.Timers = true
	s.line("_c.EnableTimers()")
	times := s.field("r", "_glue.FixedReader[int64]")
	return func() {
		s.key.loopOver(s.function, timerGroups, "_glue.Reuse", func() { s.line("%s.Load(%s)", times, child("_rows", 0)) }, func(key string) {
			at := fmt.Sprintf("%s.UnixMilli(%s.Values[_g.Row]).UTC()", s.importName("time"), times)
			put(call(s.self+".Timer", withConstants(constants, "_ctx", key, at)...))
			s.commit()
		})
	}, nil
}

func (s *stateful) checkKey(sig *signature) error {
	if got, want := sig.params[1].typ, s.key.codec.goType(); !types.Identical(got, want) {
		return fmt.Errorf("its key is %s, but that of Rows is %s", show(got), show(want))
	}
	return nil
}

// callForEffect writes the call of a method that returns nothing or an error.
func (s *stateful) callForEffect(sig *signature, method string) {
	if sig.fails {
		s.line("if _err := %s; _err != nil {\n_c.Fail(_err)\n}", method)
	} else {
		s.line("%s", method)
	}
}

// keyLoop writes the loop over the groups of in. body writes one key's turn.
func (s *stateful) keyLoop(in *input, body func(key string)) {
	s.key.loop(in, func(key string) {
		body(key)
		s.commit()
	})
}

// commit ends a key's turn.
func (s *stateful) commit() {
	for _, v := range s.variables {
		s.line("%s.Commit()", v)
	}
}
