//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/wasmudf/wasmudf/runtime"
)

// request is a call of wasmudf_load.
type request struct {
	db *database
	// context is that of the caller's connection, which outlives its statements.
	context        C.duckdb_client_context
	path           string
	options, files map[string]string
}

func newRequest(db *database, info C.duckdb_bind_info) *request {
	r := &request{db: db, path: takeText(C.duckdb_bind_get_parameter(info, 0)), options: map[string]string{}, files: map[string]string{}}
	var client C.duckdb_client_context
	C.duckdb_table_function_get_client_context(info, &client)
	r.context = client
	for _, option := range textOptions {
		r.options[option] = takeText(C.duckdb_bind_get_named_parameter(info, cString(option)))
	}
	if files := C.duckdb_bind_get_named_parameter(info, cString("files")); files != nil {
		for i := range C.duckdb_get_map_size(files) {
			r.files[takeText(C.duckdb_get_map_key(files, i))] = takeText(C.duckdb_get_map_value(files, i))
		}
		C.duckdb_destroy_value(&files)
	}
	return r
}

func (r *request) free() {
	client := r.context
	C.duckdb_destroy_client_context(&client)
}

// takeText destroys a value. One that is absent or null gives "".
func takeText(value C.duckdb_value) string {
	defer C.duckdb_destroy_value(&value)
	if value == nil || C.duckdb_is_null_value(value) {
		return ""
	}
	return takeString(C.duckdb_get_varchar(value))
}

func (r *request) list() (functions []*function, err error) {
	err = r.db.connected(func(con connection) error {
		m, err := r.load(con)
		if err != nil {
			return fmt.Errorf("cannot load %s: %w", r.path, err)
		}
		functions = m.functions
		return r.db.install(con, m)
	})
	return functions, err
}

func (r *request) load(con connection) (*module, error) {
	limits, err := r.limits(con)
	if err != nil {
		return nil, err
	}
	engine := cmp.Or(r.options["engine"], "auto")
	if runtimes[engine] == nil {
		return nil, errors.New("engine must be auto, wazero or wasmtime")
	}
	if len(r.files) > 0 {
		if err := r.mayUseThisMachine("side files"); err != nil {
			return nil, err
		}
	}
	files, err := runtime.Mount(r.files)
	if err != nil {
		return nil, err
	}
	wasm, err := r.readModule(limits)
	if err != nil {
		return nil, err
	}
	m := &module{path: r.path, prefix: r.options["prefix"]}
	return m, m.load(context.Background(), engine, limits, wasm, runtime.WithFiles(files))
}

// limits leaves in force what has an option, and what keeps a module from taking the process down.
func (r *request) limits(con connection) (limits runtime.Limits, err error) {
	const vast = 1 << 60
	limits = runtime.Limits{
		TotalTime: vast, Output: vast, TotalMemory: vast, Instances: 4096, Concurrency: 4096, Files: 100_000, FileBytes: 8 << 30,
		CompileMemory: 2 << 30, CompileTime: 2 * time.Minute, // DuckDB cannot interrupt it
	}
	if text := r.options["memory"]; text != "" {
		if limits.Memory = con.bytesIn(text); limits.Memory <= 0 {
			return limits, errors.New("memory must be a size above zero, such as '256MiB'")
		}
	}
	if text := r.options["timeout"]; text != "" {
		if seconds, err := strconv.ParseFloat(text, 64); err == nil {
			text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
		}
		if limits.Timeout, err = time.ParseDuration(text); err != nil || limits.Timeout <= 0 {
			return limits, errors.New("timeout must be seconds above zero, or a time such as '500ms'")
		}
	}
	limits.HostMemory = cmp.Or(con.bytesIn(r.setting("memory_limit")), vast)
	return limits, nil
}

// bytesIn reads a size as DuckDB does, and gives 0 for anything else.
func (con connection) bytesIn(text string) int64 {
	if sizes, err := con.texts("SELECT system.main.parse_formatted_bytes('" + strings.ReplaceAll(text, "'", "''") + "')::VARCHAR"); err == nil {
		text = sizes[0]
	}
	if size, err := strconv.ParseInt(text, 10, 63); err == nil {
		return size
	}
	return 0
}

func (r *request) setting(name string) string {
	return takeText(C.duckdb_client_context_get_config_option(r.context, cString(name), nil))
}

// mayUseThisMachine guards what does not go through DuckDB's file system. To open our own file there shows that it is not disabled.
func (r *request) mayUseThisMachine(what string) error {
	if r.setting("enable_external_access") != "true" {
		return fmt.Errorf("enable_external_access is off, which rules out %s", what)
	}
	return r.withFile(ownPath, func(io.Reader) error { return nil })
}

func (r *request) readModule(limits runtime.Limits) (wasm []byte, err error) {
	const mostBytes = 256 << 20 // which keeps a data file, given by mistake, out of memory
	if filepath.Ext(r.path) != ".wasm" {
		if err := r.mayUseThisMachine("anything but a .wasm file"); err != nil {
			return nil, err
		}
		if info, err := os.Stat(r.path); err == nil && (info.IsDir() || filepath.Ext(r.path) == ".py") {
			return build(r.path, limits)
		}
	}
	err = r.withFile(r.path, func(file io.Reader) (err error) {
		wasm, err = io.ReadAll(io.LimitReader(file, mostBytes))
		return err
	})
	return wasm, err
}

// withFile opens a file through DuckDB, whose settings say what may be read, and which knows URLs.
func (r *request) withFile(path string, use func(io.Reader) error) error {
	system, options := C.duckdb_client_context_get_file_system(r.context), C.duckdb_create_file_open_options()
	defer C.duckdb_destroy_file_system(&system)
	defer C.duckdb_destroy_file_open_options(&options)
	C.duckdb_file_open_options_set_flag(options, C.DUCKDB_FILE_FLAG_READ, true)
	var handle C.duckdb_file_handle
	if C.duckdb_file_system_open(system, cString(path), options, &handle) != 0 {
		return takeError(C.duckdb_file_system_error_data(system))
	}
	defer C.duckdb_destroy_file_handle(&handle)
	return use(file{handle})
}

type file struct{ handle C.duckdb_file_handle }

func (f file) Read(p []byte) (int, error) {
	switch n := C.duckdb_file_handle_read(f.handle, unsafe.Pointer(unsafe.SliceData(p)), C.int64_t(len(p))); {
	case n < 0:
		return 0, takeError(C.duckdb_file_handle_error_data(f.handle))
	case n == 0:
		return 0, io.EOF
	default:
		return int(n), nil
	}
}

func takeError(data C.duckdb_error_data) error {
	defer C.duckdb_destroy_error_data(&data)
	return errors.New(C.GoString(C.duckdb_error_data_message(data)))
}
