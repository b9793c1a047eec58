package main

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var moduleName = regexp.MustCompile(`^[\w.-]{1,64}$`)

// DoAction manages the calling tenant's modules.
func (s *service) DoAction(action *flight.Action, stream flight.FlightService_DoActionServer) error {
	t := tenantOf(stream.Context())
	switch action.Type {
	case "upload":
		name, wasm, _ := bytes.Cut(action.Body, []byte("\n"))
		if !moduleName.Match(name) {
			return status.Errorf(codes.InvalidArgument, "an upload is a name that matches %v, a newline and the module", moduleName)
		}
		return t.upload(stream.Context(), string(name), wasm)
	case "list":
		body, err := json.Marshal(t.functions())
		if err != nil {
			return err
		}
		return stream.Send(&flight.Result{Body: body})
	case "delete":
		return t.delete(string(action.Body))
	}
	return status.Errorf(codes.InvalidArgument, "there is no action %.64q; there are upload, list and delete", action.Type)
}
