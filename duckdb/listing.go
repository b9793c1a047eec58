//go:build cgo && unix

package main

// #include "api.h"
import "C"

import (
	"errors"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// lister is one of our two table functions. Both give a row for each of some functions.
type lister struct {
	db *database
	// loads is set for wasmudf_load, which also frees the database.
	loads bool
}

func (l lister) free() {
	if l.loads {
		l.db.free()
	}
}

var textOptions = []string{"prefix", "engine", "memory", "timeout"}

func (db *database) registerListings(con connection) error {
	text := varchar.create()
	defer destroyType(text)
	files := C.duckdb_create_map_type(text, text)
	defer destroyType(files)
	for name, loads := range map[string]bool{"wasmudf_load": true, "wasmudf_functions": false} {
		table := C.duckdb_create_table_function()
		defer C.duckdb_destroy_table_function(&table)
		C.duckdb_table_function_set_name(table, cString(name))
		if loads {
			C.duckdb_table_function_add_parameter(table, text)
			for _, option := range textOptions {
				C.duckdb_table_function_add_named_parameter(table, cString(option), text)
			}
			C.duckdb_table_function_add_named_parameter(table, cString("files"), files)
		}
		C.connect_table(table, newCell(lister{db, loads}))
		if C.duckdb_register_table_function(con.c, table) != 0 {
			return errors.New("DuckDB refused the function " + name)
		}
	}
	return nil
}

// listingColumns give text, or "" for null.
var listingColumns = []struct {
	name  string
	kind  resultType
	value func(*function) string
}{
	{"name", varchar, func(f *function) string { return f.name }},
	{"kind", varchar, func(f *function) string {
		return f.ifCallable(map[bool]string{false: "scalar", true: "aggregate"}[f.isAggregate])
	}},
	{"parameters", varchar, func(f *function) string { return f.ifCallable(strings.Join(f.parameters(), ", ")) }},
	{"return_type", varchar, func(f *function) string { return f.ifCallable(f.result.name) }},
	{"volatile", boolean, func(f *function) string { return strconv.FormatBool(f.spec.IsVolatile()) }},
	{"eval_type", varchar, func(f *function) string { return string(f.spec.EvalType) }},
	{"description", varchar, func(f *function) string { return f.spec.Doc }},
	{"module", varchar, func(f *function) string { return f.module.path }},
	{"problem", varchar, func(f *function) string { return f.problem }},
}

func (f *function) ifCallable(text string) string {
	if f.problem != "" {
		return ""
	}
	return text
}

// source gives the functions to list. It runs with the query, as DuckDB also binds one that it only describes.
type source interface{ list() ([]*function, error) }

func (l lister) list() ([]*function, error) { return l.db.functions(), nil }

func bindListing(info C.duckdb_bind_info) {
	for _, column := range listingColumns {
		t := column.kind.create()
		C.duckdb_bind_add_result_column(info, cString(column.name), t)
		destroyType(t)
	}
	l := inCell[lister](C.duckdb_bind_get_extra_info(info))
	if l.loads {
		C.keep_bind_data(info, newCell(newRequest(l.db, info)))
	} else {
		C.keep_bind_data(info, newCell(l))
	}
}

// listing has the rows that are left.
type listing struct{ functions []*function }

func startListing(info C.duckdb_init_info) error {
	functions, err := inCell[source](C.duckdb_init_get_bind_data(info)).list()
	if err == nil {
		C.keep_init_data(info, newCell(&listing{functions}))
	}
	return err
}

func (l *listing) scan(output C.duckdb_data_chunk) error {
	count := min(len(l.functions), int(C.duckdb_vector_size()))
	for i, column := range listingColumns {
		values := array.NewBuilder(memory.DefaultAllocator, column.kind.arrow)
		for _, f := range l.functions[:count] {
			if text := column.value(f); text == "" {
				values.AppendNull()
			} else if err := values.AppendValueFromString(text); err != nil {
				return err
			}
		}
		if err := column.kind.write(C.duckdb_data_chunk_get_vector(output, C.idx_t(i)), 0, whole(values.NewArray().Data())); err != nil {
			return err
		}
	}
	l.functions = l.functions[count:]
	C.duckdb_data_chunk_set_size(output, C.idx_t(count))
	return nil
}
