package gogen

import (
	"errors"
	"fmt"
	"go/types"

	"github.com/wasmudf/wasmudf/abi"
)

// statefulShape is the only shape of a type, so it is not among the shapes of functions.
var statefulShape = shape{
	title: "a stateful function",
	example: "a struct of udf.Value fields with these methods, of which the second is optional:\n" +
		"\t\tRows(ctx udf.Context, key K, rows iter.Seq[In]) iter.Seq[Out]\n" +
		"\t\tInitialState(ctx udf.Context, key K, row Init)",
}

// stateful is a stateful function whose glue is being written.
type stateful struct {
	*function
	self      string // the user's struct, which lives as long as the binding
	key       *key
	variables []string // each has a Commit method
}

func generateStateful(g *function) error {
	g.manifest.EvalType = abi.Stateful
	t, ok := types.Unalias(g.export.object.Type()).(*types.Named)
	if !ok || !isStruct(t) || t.TypeParams().Len() > t.TypeArgs().Len() {
		return errors.New("an exported type must be a struct without type parameters")
	}
	if timer, err := g.keyedMethod(t, "Timer"); timer != nil || err != nil {
		return errors.New("method Timer: timers are not supported")
	}
	rows, err := g.keyedMethod(t, "Rows")
	if err != nil {
		return err
	}
	if rows == nil {
		return errors.New("it has no method Rows")
	}
	initial, err := g.keyedMethod(t, "InitialState")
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
	// A run must read every stream to its end, even that of timers, which is empty without any.
	loops = append(loops, rowsLoop, func() { timerGroups.loop(g, "_glue.Reuse", func() {}, func() {}) })

	g.groupedRun(func() {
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
	object, _, _ := types.LookupFieldOrMethod(t, true, g.pkg, name)
	method, ok := object.(*types.Func)
	if !ok {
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
	constants, err := s.declare(nil, sig.params[3:])
	if err != nil {
		return nil, err
	}
	out, err := s.rowsResult(sig, constants)
	if err != nil {
		return nil, err
	}
	return func() {
		s.keyLoop(in, func(key string) {
			out.putCall(call(s.self+".Rows", withConstants(constants, "_ctx", key, in.argument())...))
		})
	}, nil
}

// initialLoop declares the method InitialState, and returns what writes its loop.
func (s *stateful) initialLoop(sig *signature) (func(), error) {
	if len(sig.params) > 3 || sig.result.form != noForm {
		return nil, errors.New("it must take one row after the key, and return nothing or an error")
	}
	if got, want := sig.params[1].typ, s.key.codec.goType(); !types.Identical(got, want) {
		return nil, fmt.Errorf("its key is %s, but that of Rows is %s", show(got), show(want))
	}
	in, err := s.newInput(sig.params[2].name, sig.params[2].typ, initialGroups)
	if err != nil {
		return nil, err
	}
	s.manifest.EvalType, s.manifest.Initial = abi.StatefulInit, in.field
	return func() {
		s.keyLoop(in, func(key string) {
			in.eachRow(func(row string) {
				if method := call(s.self+".InitialState", "_ctx", key, row); sig.fails {
					s.line("if _err := %s; _err != nil {\n_c.Fail(_err)\n}", method)
				} else {
					s.line("%s", method)
				}
			})
		})
	}, nil
}

// keyLoop writes the loop over the groups of in. body writes one key's turn.
func (s *stateful) keyLoop(in *input, body func(key string)) {
	s.key.loop(in, func(key string) {
		body(key)
		for _, v := range s.variables {
			s.line("%s.Commit()", v)
		}
	})
}
