package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/wasmudf/wasmudf/runtime"
)

// inputError blames the named input for err. Cancellation passes through.
func inputError(name string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	out := runtime.Error{Message: cause(err)}
	if placed, ok := errors.AsType[*runtime.Error](err); ok {
		out = *placed
	}
	out.Code = runtime.ErrInput
	out.Message = "cannot read " + name + ": " + out.Message
	return &out
}

// cause gives an error's text on one line, without a path that the caller names anyway.
func cause(err error) string {
	switch e := err.(type) {
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	return text
}

// damaged words an error that a decoder found.
func damaged(what string, err error) error {
	return fmt.Errorf("the %s is damaged, cut off or unsupported (%s)", what, strings.ReplaceAll(cause(err), "arrow/ipc: ", ""))
}

// guard runs f and turns a panic into an error: arrow-go panics on many kinds of bad data.
func guard[T any](f func() (T, error)) (out T, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return f()
}
