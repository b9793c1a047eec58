package pyhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/wasmudf/wasmudf/internal/fault"
	"github.com/wasmudf/wasmudf/internal/format/files"
	"github.com/wasmudf/wasmudf/internal/job"
)

// request asks for a module to be loaded, for a job, or for a cast.
type request struct {
	// Options are the keys of a job.Sandbox, or of a job.Spec.
	Options map[string]json.RawMessage `json:"options"`
	// Name is the module's.
	Name string `json:"name"`
	// Snapshot is the descriptor of the module's side files, or 0. With the option "files", it is yet to be written.
	Snapshot uintptr `json:"snapshot"`
	// Streams are those that come with a job.
	Streams []int `json:"streams"`
	// Paths stand in the place of some streams, by their numbers.
	Paths map[int][]string `json:"paths"`
	// Folder is the one that they start from. A host does one job at a time, so it can go there.
	Folder string `json:"folder"`
	// PlanOnly ends the job before it reads a row.
	PlanOnly bool          `json:"plan_only"`
	Key      *job.KeyState `json:"key"`
	Cast     bool          `json:"cast"`
}

// readOptions decodes the options one by one, so that an error can name its own.
func (r *request) readOptions(into any) error {
	for _, name := range slices.Sorted(maps.Keys(r.Options)) {
		decoder := json.NewDecoder(strings.NewReader(fmt.Sprintf("{%q:%s}", name, r.Options[name])))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(into)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("it cannot take a %s", mismatch.Value)
		}
		if err == nil && string(r.Options[name]) == `""` && name != "state_name" {
			err = errors.New("it must not be empty")
		}
		if err != nil {
			return r.badOption(name, err)
		}
	}
	return nil
}

func (r *request) badOption(name string, err error) error {
	return fault.Errorf(fault.ErrUsage, "%s%.200s: %v", job.Keywords.Option(name), r.Options[name], err)
}

// spec describes the job, whose inputs are pulled from the client until ctx ends.
func (r *request) spec(ctx context.Context, x *exchange) (*job.Spec, error) {
	spec := &job.Spec{Naming: job.Keywords}
	if err := r.readOptions(spec); err != nil {
		return nil, err
	}
	if r.Folder != "" {
		if err := os.Chdir(r.Folder); err != nil {
			return nil, fault.Errorf(fault.ErrInput, "cannot read the input: %v", err)
		}
	}
	for stream, in := range [...]struct {
		name  string
		input *job.Input
	}{
		streamInput:   {"the input", &spec.Input},
		streamRight:   {"the right input", &spec.Right},
		streamInitial: {"the initial state", &spec.Initial},
	} {
		in.input.Paths = r.Paths[stream]
		in.input.Text.FlagAdvice = "only the command has such flags, so run it, or read the file with PyArrow and pass the table"
		if slices.Contains(r.Streams, stream) {
			pulled := &pulledStream{ctx: ctx, x: x, stream: byte(stream)}
			*in.input = job.Input{Paths: []string{"-"}, Stream: pulled, Name: in.name, Format: files.ArrowStream}
		}
	}
	if r.Key == nil {
		return spec, nil
	}
	var err error
	spec.Key = r.Key
	spec.Key.Pack, err = x.whole(ctx, streamPack)
	return spec, err
}
