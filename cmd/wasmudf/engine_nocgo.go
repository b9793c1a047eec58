//go:build !cgo

package main

import "github.com/wasmudf/wasmudf/runtime"

const hasWasmtime = false

// useWasmtime leaves the default engine: there is no other in this build.
func useWasmtime(*runtime.Config) {}
