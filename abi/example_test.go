package abi_test

import (
	"fmt"

	"github.com/wasmudf/wasmudf/abi"
)

// An SDK's tests can check its manifests without a host.
func ExampleParseManifest() {
	manifest, err := abi.ParseManifest([]byte(`{"functions": [
		{"name": "twice", "eval_type": "scalar", "args": [{"name": "n", "format": "l"}], "result": {"format": "l"}}
	]}`))
	fmt.Println(manifest.Functions[0].EvalType == abi.Scalar, err)
	// Output: true <nil>
}
