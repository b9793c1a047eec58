//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/wasmudf/wasmudf/abi"
)

// database is what the extension knows of one of DuckDB's.
type database struct {
	weak *C.weak_database

	mu sync.Mutex
	// entries go by their names in lower case.
	entries map[string]*entry
}

// entry is a function in DuckDB's catalog. None can be removed there, and no aggregate replaced, so it stands for
// whichever function was loaded last.
type entry struct {
	name        string
	isAggregate bool
	result      string
	volatile    bool
	// mostArguments is that of an aggregate, which has a signature for each count.
	mostArguments int
	current       atomic.Pointer[function]
}

func (e *entry) function() (*function, error) {
	switch f := e.current.Load(); {
	case f == nil:
		return nil, fmt.Errorf("%s was removed, or changed its type, when its module was loaded again", e.name)
	case f.problem != "":
		return nil, errors.New(f.problem)
	default:
		return f, nil
	}
}

func open(weak *C.weak_database) error {
	db := &database{weak: weak, entries: map[string]*entry{}}
	return db.connected(db.registerListings)
}

// free is called as the database closes, when no query is left.
func (db *database) free() {
	for _, m := range db.modules() {
		m.close()
	}
	C.free(unsafe.Pointer(db.weak))
}

type connection struct{ c C.duckdb_connection }

func (db *database) connected(work func(connection) error) error {
	var con connection
	if C.weak_connect(db.weak, &con.c) != 0 {
		return errors.New("DuckDB gave no connection")
	}
	defer C.duckdb_disconnect(&con.c)
	return work(con)
}

// texts runs a query that gives one column of text.
func (con connection) texts(query string) (texts []string, err error) {
	var result C.duckdb_result
	defer C.duckdb_destroy_result(&result)
	if C.duckdb_query(con.c, cString(query), &result) != 0 {
		return nil, errors.New(C.GoString(C.duckdb_result_error(&result)))
	}
	for chunk := C.duckdb_fetch_chunk(result); chunk != nil; chunk = C.duckdb_fetch_chunk(result) {
		_, data, err := read(C.duckdb_data_chunk_get_vector(chunk, 0), "", abi.Field{}, rows{count: int(C.duckdb_data_chunk_get_size(chunk))})
		if C.duckdb_destroy_data_chunk(&chunk); err != nil {
			return nil, err
		}
		for column, i := array.NewStringData(data), 0; i < column.Len(); i++ {
			texts = append(texts, column.Value(i))
		}
	}
	return texts, nil
}

func (db *database) functions() (all []*function) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(db.entries)) {
		if f := db.entries[name].current.Load(); f != nil {
			all = append(all, f)
		}
	}
	return all
}

func (db *database) modules() (all []*module) {
	for _, f := range db.functions() {
		if !slices.Contains(all, f.module) {
			all = append(all, f.module)
		}
	}
	return all
}

// takenNames are those of functions and macros, and those that the parser does not take for a function's.
const takenNames = `SELECT lower(function_name) FROM system.main.duckdb_functions() WHERE function_type NOT IN ('pragma', 'table', 'table_macro')
	UNION ALL SELECT keyword_name FROM system.main.duckdb_keywords() WHERE keyword_category IN ('reserved', 'column_name')
	UNION ALL SELECT unnest(['ifnull', 'unnest', 'unlist', 'try', 'date', 'unpack'])`

// install takes a module, and makes its functions those of their names. It replaces all of a module with the same path and prefix.
func (db *database) install(con connection, m *module) error {
	taken, err := con.texts(takenNames)
	db.mu.Lock()
	defer db.mu.Unlock()
	if err = cmp.Or(err, db.check(m, taken)); err != nil {
		m.close()
		return err
	}
	modules := map[*module]bool{m: true}
	for _, e := range db.entries {
		if f := e.current.Load(); f != nil {
			modules[f.module] = true
		}
	}
	for i := 0; i < len(m.functions) && err == nil; i++ {
		err = db.register(con, m.functions[i])
	}
	for _, e := range db.entries {
		if f := e.current.Load(); f != nil && f.module != m && f.module.path == m.path && f.module.prefix == m.prefix {
			e.current.Store(nil)
		} else if f != nil {
			delete(modules, f.module)
		}
	}
	for unused := range modules {
		unused.retire()
	}
	return err
}

// check comes first, so that a module is installed whole or not at all.
func (db *database) check(m *module, taken []string) error {
	var clashes []string
	own := map[string]bool{}
	slices.Sort(taken)
	for _, f := range m.functions {
		name := strings.ToLower(f.name)
		_, isTaken := slices.BinarySearch(taken, name)
		switch e := db.entries[name]; {
		case own[name]:
			return fmt.Errorf("SQL cannot tell %s from another function of the module, which differs only in case", f.name)
		case e == nil && isTaken:
			clashes = append(clashes, f.name)
		case e != nil && f.problem == "" && (e.isAggregate != f.isAggregate || e.isAggregate && (e.result != f.result.name || e.mostArguments < f.mostArguments())):
			return fmt.Errorf("%s has changed its kind or type, which DuckDB does not allow where an aggregate is concerned; "+
				"load it with another prefix, or open the database again", f.name)
		}
		own[name] = true
	}
	if clashes != nil {
		return fmt.Errorf("DuckDB already has %s; load the module with a prefix, as in prefix := 'udf_'", strings.Join(clashes, ", "))
	}
	return nil
}

// mostArguments leaves room for repeated arguments, and for a later version's.
func (f *function) mostArguments() int { return max(len(f.columns)+len(f.spec.Constants), 16) }

// register declares every parameter as ANY, so that arguments get wasmudf's safe casts and a new version has the same signature.
func (db *database) register(con connection, f *function) error {
	name := strings.ToLower(f.name)
	old := db.entries[name]
	if old != nil && (old.isAggregate || old.result == f.result.name && old.volatile == f.spec.IsVolatile()) {
		old.current.Store(f)
		return nil
	}
	e := &entry{name: f.name, isAggregate: f.isAggregate, result: f.result.name, volatile: f.spec.IsVolatile(), mostArguments: f.mostArguments()}
	e.current.Store(f)
	result, anything := f.result.create(), C.duckdb_create_logical_type(C.DUCKDB_TYPE_ANY)
	defer destroyType(result)
	defer destroyType(anything)
	add := con.addScalar
	if f.isAggregate {
		add = con.addAggregate
	}
	if add(e, anything, result) != 0 {
		return fmt.Errorf("DuckDB refused the function %s", f.name)
	}
	if db.entries[name] = e; old != nil {
		old.current.Store(nil) // a prepared statement may still have it, with the old type
	}
	return nil
}

func (con connection) addScalar(e *entry, anything, result C.duckdb_logical_type) C.duckdb_state {
	scalar := C.duckdb_create_scalar_function()
	defer C.duckdb_destroy_scalar_function(&scalar)
	C.duckdb_scalar_function_set_name(scalar, cString(e.name))
	C.duckdb_scalar_function_set_varargs(scalar, anything)
	C.duckdb_scalar_function_set_return_type(scalar, result)
	C.duckdb_scalar_function_set_special_handling(scalar) // of nulls, which a function may take
	if e.volatile {
		C.duckdb_scalar_function_set_volatile(scalar)
	}
	C.connect_scalar(scalar, newCell(e))
	return C.duckdb_register_scalar_function(con.c, scalar)
}

func (con connection) addAggregate(e *entry, anything, result C.duckdb_logical_type) C.duckdb_state {
	set := C.duckdb_create_aggregate_function_set(cString(e.name))
	defer C.duckdb_destroy_aggregate_function_set(&set)
	for count := 1; count <= e.mostArguments; count++ {
		aggregate := C.duckdb_create_aggregate_function()
		C.duckdb_aggregate_function_set_name(aggregate, cString(e.name))
		for range count {
			C.duckdb_aggregate_function_add_parameter(aggregate, anything)
		}
		C.duckdb_aggregate_function_set_return_type(aggregate, result)
		C.duckdb_aggregate_function_set_special_handling(aggregate)
		C.connect_aggregate(aggregate, newCell(e))
		C.duckdb_add_aggregate_function_to_set(set, aggregate)
		C.duckdb_destroy_aggregate_function(&aggregate)
	}
	return C.duckdb_register_aggregate_function_set(con.c, set)
}
