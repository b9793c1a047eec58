// Package pyhost is the Python package's end of the host: a child process that loads one module, and
// then runs one job at a time. Its protocol is private.
package pyhost

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/wasmudf/wasmudf/internal/format/ipc"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/wasmudf/wasmudf/abi"
	"github.com/wasmudf/wasmudf/internal/column/types"
	"github.com/wasmudf/wasmudf/internal/evaltype"
	"github.com/wasmudf/wasmudf/internal/job"
)

type server struct {
	log    io.Writer
	module *job.Module
	// table is the buffer for each table that is sent.
	table bytes.Buffer
}

// Serve answers requests until in ends, which also stops a job that is under way. What guests log goes to log.
func Serve(ctx context.Context, in io.Reader, out, log io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	l, exchanges := &link{out: bufio.NewWriterSize(out, 64<<10)}, make(chan *exchange, 1)
	go func() {
		l.receive(in, exchanges)
		cancel()
	}()
	s := &server{log: log}
	for {
		select {
		case <-ctx.Done():
			if s.module != nil {
				s.module.Close()
			}
			return nil
		case x := <-exchanges:
			if err := s.answer(ctx, x); err != nil {
				return err
			}
		}
	}
}

// answer ends with a reply or a failure.
func (s *server) answer(ctx context.Context, x *exchange) error {
	ctx, cancel := context.WithCancel(ctx)
	reply, err := s.handle(ctx, x)
	cancel()
	x.pulling.Lock()
	defer x.pulling.Unlock()
	if err != nil {
		return x.sendJSON(packetFailure, describeFailure(err))
	}
	return x.sendJSON(packetReply, reply)
}

// handle takes the first request for the module, and each later one for a job or a cast.
func (s *server) handle(ctx context.Context, x *exchange) (reply any, err error) {
	var r request
	if err := json.Unmarshal(x.request, &r); err != nil {
		return nil, err
	}
	if r.Cast {
		return finished{}, s.cast(ctx, x)
	}
	if s.module != nil {
		return s.run(ctx, x, &r)
	}
	if s.module, err = s.load(ctx, x, &r); err != nil {
		return nil, err
	}
	return s.describe(x)
}

func (s *server) load(ctx context.Context, x *exchange, r *request) (*job.Module, error) {
	sandbox := job.Sandbox{Naming: job.Keywords}
	if err := r.readOptions(&sandbox); err != nil {
		return nil, err
	}
	wasm, err := x.whole(ctx, streamInput)
	if err != nil {
		return nil, err
	}
	if r.Snapshot != 0 {
		snapshot := os.NewFile(r.Snapshot, "the snapshot")
		defer func() { _ = snapshot.Close() }()
		if sandbox.FS, err = r.sideFiles(sandbox.Files, snapshot); err != nil {
			return nil, err
		}
	}
	return sandbox.Load(ctx, r.Name, wasm, s.log)
}

// describe sends, for each function, the types of its result, its three kinds of row, its parameters and
// its keys. One that it lacks, or that is only settled at bind time, is the null type there.
func (s *server) describe(x *exchange) (any, error) {
	type function struct {
		abi.Function
		Signature string `json:"signature"`
		Volatile  bool   `json:"volatile"`
		// Traits are zero for an eval type that this host cannot run.
		Traits evaltype.Traits `json:"traits"`
	}
	var functions []function
	var fields []arrow.Field
	for _, f := range s.module.Manifest().Functions {
		traits, _ := evaltype.Of(f.EvalType)
		functions = append(functions, function{f, types.Signature(f), f.IsVolatile(), traits})
		var parts []arrow.Field
		none := &abi.Field{Format: abi.AnyFormat}
		fixed := []abi.Field{f.Result, *cmp.Or(f.Input, none), *cmp.Or(f.Right, none), *cmp.Or(f.Initial, none)}
		for _, declared := range slices.Concat(fixed, f.Args, f.Constants, f.Key) {
			part, err := types.FromField(declared)
			if err != nil {
				part = arrow.Field{Type: arrow.Null, Nullable: true}
			}
			parts = append(parts, part)
		}
		fields = append(fields, arrow.Field{Name: f.Name, Type: arrow.StructOf(parts...)})
	}
	return map[string]any{"functions": functions}, s.sendTable(x, arrow.NewSchema(fields, nil), nil)
}

// sendTable sends a batch, or if that is nil the schema alone.
func (s *server) sendTable(x *exchange, schema *arrow.Schema, batch arrow.RecordBatch) error {
	s.table.Reset()
	if err := ipc.WriteStream(&s.table, schema, batch); err != nil {
		return err
	}
	x.send(packet{kind: packetTable, body: s.table.Bytes()}, batch != nil)
	return nil
}
