//go:build unix && cgo

// Timer is the wasmudf side of bench/run.py. It loads one module, and then times the jobs that
// arrive on standard input, one JSON object a line, answering each with a line of its own.
//
//	timer wazero|wasmtime MODULE
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	"github.com/wasmudf/wasmudf/runtime"
	"github.com/wasmudf/wasmudf/runtime/wasmtime"
)

// maxWorkers is the most that a job asks for.
const maxWorkers = 2

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 || os.Args[1] != "wazero" && os.Args[1] != "wasmtime" {
		log.Fatal("usage: timer wazero|wasmtime MODULE")
	}
	if err := serve(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, engine, path string) error {
	wasm, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var config runtime.Config // no cache, which could hide a change to the host
	if engine == "wasmtime" {
		config.Engine = wasmtime.Engine()
	}
	rt, err := runtime.New(config)
	if err != nil {
		return err
	}
	defer func() { _ = rt.Close() }()
	tenant, err := rt.Tenant("bench", runtime.Limits{Concurrency: maxWorkers})
	if err != nil {
		return err
	}
	module, err := tenant.Load(ctx, wasm)
	if err != nil {
		return err
	}

	jobs, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	jobs.DisallowUnknownFields()
	for {
		var j job
		if err := jobs.Decode(&j); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		s, err := j.measure(ctx, module)
		if err != nil {
			return err
		}
		if err := answers.Encode(s); err != nil {
			return err
		}
	}
}
