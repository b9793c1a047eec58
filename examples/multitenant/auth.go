package main

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"runtime/debug"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// authenticate finds the tenant whose bearer token the call carries.
func (s *service) authenticate(ctx context.Context) (*tenant, error) {
	var found *tenant
	if values := metadata.ValueFromIncomingContext(ctx, "authorization"); len(values) == 1 {
		scheme, token, _ := strings.Cut(values[0], " ")
		// Hashes are of one length and all are compared, so the time taken tells nothing.
		hash := sha256.Sum256([]byte(token))
		for _, t := range s.tenants {
			if subtle.ConstantTimeCompare(hash[:], t.tokenHash[:]) == 1 && strings.EqualFold(scheme, "Bearer") {
				found = t
			}
		}
	}
	if found == nil {
		return nil, status.Error(codes.Unauthenticated, "the bearer token is missing or wrong")
	}
	return found, nil
}

func (s *service) admitUnary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	if _, err := s.authenticate(ctx); err != nil {
		return nil, err
	}
	return handle(ctx, request)
}

// admitStream runs around every action and exchange, before their first message is read.
func (s *service) admitStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	t, err := s.authenticate(stream.Context())
	if err != nil {
		return err
	}
	select {
	case t.streams <- struct{}{}:
		defer func() { <-t.streams }()
	default:
		return status.Errorf(codes.ResourceExhausted, "the limit of %d streams is reached", cap(t.streams))
	}
	// gRPC does not recover, and one tenant's request must not end the process.
	defer func() {
		if p := recover(); p != nil {
			slog.Error("request panicked", "tenant", t.Name(), "panic", p, "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "internal error")
		}
	}()
	ctx := context.WithValue(stream.Context(), tenantKey{}, t)
	return toStatus(t, handle(server, tenantStream{stream, ctx}))
}

type tenantKey struct{}

func tenantOf(ctx context.Context) *tenant { return ctx.Value(tenantKey{}).(*tenant) }

type tenantStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s tenantStream) Context() context.Context { return s.ctx }
