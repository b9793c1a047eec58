// Package wasmtime runs guests on wasmtime, which is faster than the default engine and needs cgo.
// Without cgo the package is empty.
//
//	rt, err := runtime.New(runtime.Config{Engine: wasmtime.Engine()})
package wasmtime
