//go:build !cgo

package runtime_test

import (
	"testing"

	"github.com/wasmudf/wasmudf/runtime"
)

var engines = map[string]runtime.Engine{"wazero": nil}

func assemble(t testing.TB, _ string) []byte {
	t.Skip("assembling WAT needs cgo")
	return nil
}
