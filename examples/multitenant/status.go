package main

import (
	"context"
	"errors"
	"log/slog"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/wasmudf/wasmudf/runtime"
)

// toStatus gives an error the gRPC code of its class.
func toStatus(t *tenant, err error) error {
	if _, ok := status.FromError(err); ok {
		return err // nil, or it has a code
	}
	var code codes.Code
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return status.FromContextError(err).Err()
	case errors.Is(err, runtime.ErrTimeout):
		code = codes.DeadlineExceeded
	case errors.Is(err, runtime.ErrLimit):
		code = codes.ResourceExhausted
	case errors.Is(err, runtime.ErrInput):
		code = codes.InvalidArgument
	case errors.Is(err, runtime.ErrFunction):
		code = codes.Aborted
	default:
		// The details are the host's, not the tenant's.
		slog.Error("request failed", "tenant", t.Name(), "error", err)
		return status.Error(codes.Internal, "internal error")
	}
	kind, _ := errors.AsType[runtime.Code](err)
	// The text travels in a header, and clients refuse long ones.
	return status.Errorf(code, "%v: %.500s", kind, err)
}
