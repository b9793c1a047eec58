package main

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/wasmudf/wasmudf/handlers"
	"github.com/wasmudf/wasmudf/handlers/calls"
)

const (
	maxCommand = 16 << 10 // bytes
	workers    = 2        // instances for each call of a stream
)

// command is the JSON in an exchange's descriptor. Its fields are the flags of `wasmudf run`.
type command struct {
	Module  string   `json:"module"`
	Calls   []string `json:"calls"`
	GroupBy []string `json:"group_by"`
	Sorted  bool     `json:"sorted"`
	OrderBy []string `json:"order_by"`
	Keep    []string `json:"keep"`
	OnError string   `json:"on_error"`
}

// DoExchange evaluates a command over the client's batches, and sends results as they are ready.
func (s *service) DoExchange(stream flight.FlightService_DoExchangeServer) error {
	// The stream's context ends when the client goes away, and that stops the guests.
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	t := tenantOf(ctx)

	first, err := stream.Recv()
	if err != nil && err != io.EOF {
		return err
	}
	var cmd command
	if text := first.GetFlightDescriptor().GetCmd(); len(text) > maxCommand {
		return status.Errorf(codes.ResourceExhausted, "the command is over the limit of %d bytes", maxCommand)
	} else if err := decodeJSON(text, &cmd); err != nil {
		return status.Errorf(codes.InvalidArgument, "the descriptor has no valid JSON command: %.200s", err)
	}
	m, err := t.acquire(cmd.Module)
	if err != nil {
		return err
	}
	defer m.release()
	plan, err := cmd.plan(m)
	if err != nil {
		return err
	}
	plan.Workers, plan.GroupMemory = workers, t.groupMemory

	input, err := openInput(ctx, first, stream)
	if err != nil {
		return err
	}
	defer input.Release()
	out, err := handlers.Run(ctx, plan, input)
	if err != nil {
		return err
	}
	defer func() {
		cancel() // or Close would wait for the client's next batch
		_ = out.Close()
	}()

	writer := flight.NewRecordWriter(stream, ipc.WithSchema(out.Schema()))
	for out.Next() {
		if err := writer.Write(out.RecordBatch()); err != nil {
			return err
		}
	}
	if err := out.Err(); err != nil {
		return err
	}
	return writer.Close()
}

func (c command) plan(m *module) (handlers.Plan, error) {
	plan := handlers.Plan{GroupBy: c.GroupBy, Keep: c.Keep, NullOnError: c.OnError == "null"}
	if c.OnError != "" && c.OnError != "fail" && c.OnError != "null" {
		return plan, status.Error(codes.InvalidArgument, `on_error must be "fail" or "null"`)
	}
	if c.Sorted {
		plan.KeyOrder = handlers.Sorted
	}
	for _, text := range c.OrderBy {
		plan.OrderBy = append(plan.OrderBy, calls.ParseOrder(text))
	}
	for _, text := range c.Calls {
		call, err := calls.Parse(text, m.Func)
		if err != nil {
			return plan, err
		}
		if len(call.Func.Spec().State) > 0 || call.Func.Spec().Timers {
			return plan, status.Errorf(codes.InvalidArgument, "%s is stateful, and this service keeps no state", call.Func.Name())
		}
		plan.Calls = append(plan.Calls, call)
	}
	return plan, nil
}
