// The callbacks of DuckDB's C API. The test that includes this after DuckDB's header shows that the types are the same.

typedef void (*duckdb_delete_callback_t)(void *);
typedef void (*duckdb_scalar_function_t)(duckdb_function_info, duckdb_data_chunk, duckdb_vector);
typedef void (*duckdb_table_function_bind_t)(duckdb_bind_info);
typedef void (*duckdb_table_function_init_t)(duckdb_init_info);
typedef void (*duckdb_table_function_t)(duckdb_function_info, duckdb_data_chunk);
typedef idx_t (*duckdb_aggregate_state_size)(duckdb_function_info);
typedef void (*duckdb_aggregate_init_t)(duckdb_function_info, duckdb_aggregate_state);
typedef void (*duckdb_aggregate_update_t)(duckdb_function_info, duckdb_data_chunk, duckdb_aggregate_state *);
typedef void (*duckdb_aggregate_combine_t)(duckdb_function_info, duckdb_aggregate_state *, duckdb_aggregate_state *, idx_t);
typedef void (*duckdb_aggregate_finalize_t)(duckdb_function_info, duckdb_aggregate_state *, duckdb_vector, idx_t, idx_t);
typedef void (*duckdb_aggregate_destroy_t)(duckdb_aggregate_state *, idx_t);

typedef struct {
  void (*set_error)(duckdb_extension_info, const char *);
  duckdb_database *(*get_database)(duckdb_extension_info);
  const void *(*get_api)(duckdb_extension_info, const char *);
} extension_access;
