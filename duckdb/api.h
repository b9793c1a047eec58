// The part of DuckDB's stable C API that we use, and what shim.c adds to it. Nothing of DuckDB's is linked.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef uint64_t idx_t;
typedef int duckdb_state, duckdb_type, duckdb_file_flag, duckdb_config_option_scope;

#define HANDLE(name) typedef struct name##_s *duckdb_##name;
HANDLE(database) HANDLE(connection) HANDLE(client_context) HANDLE(value) HANDLE(error_data)
HANDLE(logical_type) HANDLE(data_chunk) HANDLE(vector)
HANDLE(scalar_function) HANDLE(aggregate_function) HANDLE(aggregate_function_set) HANDLE(aggregate_state) HANDLE(table_function)
HANDLE(bind_info) HANDLE(init_info) HANDLE(function_info) HANDLE(extension_info)
HANDLE(file_system) HANDLE(file_handle) HANDLE(file_open_options)

typedef struct {
  uint64_t opaque[6];
} duckdb_result;

#include "callbacks.h"

#define CONSTANT(name, value) name = value,
enum {
#include "constants.h"
};

// Go cannot call through a pointer, so each entry of the API's struct gets a function.
enum { API_PLACES = 546 };
extern void *const *duckdb_api;
#define FUNCTION(place, result, name, parameters, arguments) \
  static inline result duckdb_##name parameters { return ((result(*) parameters)duckdb_api[place])arguments; }
#include "functions.h"

// An aggregate's state has this size. It starts as zeros.
enum { STATE_BYTES = 8 };

// A way to connect to a database that does not keep it open.
typedef struct weak_database weak_database;
// The database must be known to be open, as it is during one of its queries.
duckdb_state weak_connect(weak_database *database, duckdb_connection *connection);

// Each of these gives a function our callbacks. `cell` is from new_cell, and DuckDB frees it.
void connect_scalar(duckdb_scalar_function function, void *cell);
void connect_aggregate(duckdb_aggregate_function function, void *cell);
void connect_table(duckdb_table_function function, void *cell);
void keep_bind_data(duckdb_bind_info info, void *cell);
void keep_init_data(duckdb_init_info info, void *cell);

// Copies the strings of an Arrow array into a vector's rows from `at` on.
void assign_strings(duckdb_vector vector, idx_t at, const int32_t *offsets, const char *bytes, idx_t count);

// The path of this extension's file.
const char *own_path(void);
