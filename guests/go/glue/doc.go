// Package glue is the guest's side of docs/reference/abi.md. Only code that `wasmudf build` generates may use
// it: it changes together with the generator, and is empty outside WebAssembly.
//
// Whatever runs for each row is small enough to inline. A call costs about 10 ns in a Go guest, and
// so does a short copy or clear.
package glue
