//go:build cgo && unix

// The extension's entry, and the callbacks that DuckDB makes. Each enters Go only if that is safe.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "_cgo_export.h"  // includes api.h

void *const *duckdb_api;

// Go's threads do not survive a fork, so in the child a call into Go would hang.
static bool forked;
static const char after_fork[] =
    "wasmudf cannot run in a process that was forked after the extension was loaded; start the process by spawn or forkserver";

static void note_fork(void) { forked = true; }

// Go gives an error as text for us to free, or null.
#define GUARDED(set_error, info, call)         \
  do {                                         \
    char *error = forked ? NULL : call;        \
    if (forked) set_error(info, after_fork);   \
    if (error) set_error(info, error);         \
    free(error);                               \
  } while (0)

static void free_cell(void *cell) {
  if (!forked) wasmudfFree(cell);
}

static void scalar(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
  GUARDED(duckdb_scalar_function_set_error, info, wasmudfScalar(duckdb_scalar_function_get_extra_info(info), input, output));
}

void connect_scalar(duckdb_scalar_function function, void *cell) {
  duckdb_scalar_function_set_extra_info(function, cell, free_cell);
  duckdb_scalar_function_set_function(function, scalar);
}

static idx_t state_size(duckdb_function_info info) { return STATE_BYTES; }

static void start_state(duckdb_function_info info, duckdb_aggregate_state state) { memset(state, 0, STATE_BYTES); }

static void update(duckdb_function_info info, duckdb_data_chunk input, duckdb_aggregate_state *states) {
  GUARDED(duckdb_aggregate_function_set_error, info, wasmudfUpdate(duckdb_aggregate_function_get_extra_info(info), input, states));
}

static void combine(duckdb_function_info info, duckdb_aggregate_state *from, duckdb_aggregate_state *into, idx_t count) {
  GUARDED(duckdb_aggregate_function_set_error, info, wasmudfCombine(from, into, count));
}

static void finalize(duckdb_function_info info, duckdb_aggregate_state *states, duckdb_vector output, idx_t count, idx_t at) {
  GUARDED(duckdb_aggregate_function_set_error, info,
          wasmudfFinalize(duckdb_aggregate_function_get_extra_info(info), states, count, output, at));
}

static void destroy(duckdb_aggregate_state *states, idx_t count) {
  if (!forked) wasmudfDestroy(states, count);
}

void connect_aggregate(duckdb_aggregate_function function, void *cell) {
  duckdb_aggregate_function_set_extra_info(function, cell, free_cell);
  duckdb_aggregate_function_set_functions(function, state_size, start_state, update, combine, finalize);
  duckdb_aggregate_function_set_destructor(function, destroy);
}

static void bind_table(duckdb_bind_info info) { GUARDED(duckdb_bind_set_error, info, wasmudfBind(info)); }

static void start_table(duckdb_init_info info) { GUARDED(duckdb_init_set_error, info, wasmudfStart(info)); }

static void scan_table(duckdb_function_info info, duckdb_data_chunk output) {
  GUARDED(duckdb_function_set_error, info, wasmudfScan(duckdb_function_get_init_data(info), output));
}

void connect_table(duckdb_table_function function, void *cell) {
  duckdb_table_function_set_extra_info(function, cell, free_cell);
  duckdb_table_function_set_bind(function, bind_table);
  duckdb_table_function_set_init(function, start_table);
  duckdb_table_function_set_function(function, scan_table);
}

void keep_bind_data(duckdb_bind_info info, void *cell) { duckdb_bind_set_bind_data(info, cell, free_cell); }

void keep_init_data(duckdb_init_info info, void *cell) { duckdb_init_set_init_data(info, cell, free_cell); }

void assign_strings(duckdb_vector vector, idx_t at, const int32_t *offsets, const char *bytes, idx_t count) {
  for (idx_t i = 0; i < count; i++) {
    duckdb_unsafe_vector_assign_string_element_len(vector, at + i, bytes ? bytes + offsets[i] : "", offsets[i + 1] - offsets[i]);
  }
}

const char *own_path(void) {
  Dl_info info;
  return dladdr(&forked, &info) ? info.dli_fname : "";
}

// Functions are registered through a connection, and one that we kept would keep the database and its file open for good.
// The API has no weak handle, and this is the one place that goes beyond it. A database's handle is a shared pointer to
// an object that starts with a shared pointer to the instance. Copies of the two own nothing, and serve to connect.
struct weak_database {
  void *handle[2], *object[2];
};

// The information about a load also starts with the instance's address, which shows that the layout is as we take it.
static weak_database *weaken(duckdb_database database, duckdb_extension_info info) {
  void **object = *(void ***)database;
  weak_database *weak = object[0] == *(void **)info ? malloc(sizeof *weak) : NULL;
  if (weak) *weak = (weak_database){{weak->object}, {object[0], object[1]}};
  return weak;
}

duckdb_state weak_connect(weak_database *database, duckdb_connection *connection) {
  return duckdb_connect((duckdb_database)database->handle, connection);
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

static bool refuse(duckdb_extension_info info, extension_access *access, const char *why) {
  char text[256];
  snprintf(text, sizeof text, "wasmudf cannot be loaded into DuckDB %.40s: %s", duckdb_library_version(), why);
  access->set_error(info, text);
  return false;
}

__attribute__((visibility("default"))) bool wasmudf_init_c_api(duckdb_extension_info info, extension_access *access) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static void *api[API_PLACES];
  pthread_once(&once, watch_forks);
  const void *given = access->get_api(info, "v1.5.6");
  if (!given) return false;
  if (duckdb_api && memcmp(api, given, sizeof api)) return refuse(info, access, "this process has loaded it into another copy of DuckDB");
  if (!duckdb_api) duckdb_api = memcpy(api, given, sizeof api);

  // Earlier releases crash on an aggregate over a window.
  if (atoi(duckdb_library_version() + 1) < 2) return refuse(info, access, "it needs 2.0 or later");
  if (forked) return refuse(info, access, after_fork);
  duckdb_database *database = access->get_database(info);
  if (!database) return false;
  weak_database *weak = weaken(*database, info);
  if (!weak) return refuse(info, access, "that release needs a newer wasmudf");
  char *error = wasmudfLoaded(weak);
  bool loaded = !error || refuse(info, access, error);
  free(error);
  return loaded;
}
