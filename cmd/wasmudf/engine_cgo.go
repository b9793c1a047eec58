//go:build cgo

package main

import (
	"github.com/wasmudf/wasmudf/runtime"
	"github.com/wasmudf/wasmudf/runtime/wasmtime"
)

const hasWasmtime = true

func useWasmtime(config *runtime.Config) { config.Engine = wasmtime.Engine() }
