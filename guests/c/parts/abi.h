// The host's imports, and the structs that pass between host and guest.

#ifdef __wasm__
#define WUDF__IMPORT(name) __attribute__((import_module("wasmudf_v1"), import_name(name)))
#define WUDF__EXPORT(name) __attribute__((weak, export_name(name)))
#else
#define WUDF__IMPORT(name)
#define WUDF__EXPORT(name) WUDF__SHARED
#endif

typedef struct wudf__array {
    int64_t length, null_count, offset, buffer_count, child_count;
    const void **buffers;
    struct wudf__array **children;
    void *unused[4];
} wudf__array;

typedef struct {
    uint32_t size, function, flags, batch_rows, batch_bytes, time_mode;
    uint64_t memory_limit;
    const wudf_type *schemas[3], *key; // only the ArrowSchema part of each is there
    const wudf__array *constants;
    int64_t processing_time, watermark;
} wudf__request;

typedef struct {
    uint32_t size, unfinished : 1, : 31;
    const wudf__array *rows;
    uint32_t group_count;
    int64_t first_group;
    const uint32_t *starts, *ends;
    int64_t first_row;
    const wudf__array *keys;
} wudf__batch;

typedef struct { uint32_t size; void *handle; const wudf_type *result; } wudf__reply;
typedef struct { uint32_t row; wudf_str text; } wudf__row_error;
typedef struct { uint32_t size; const wudf__array *rows; const void *parents; size_t error_count; const void *errors; } wudf__emit;

enum { WUDF__INPUT, WUDF__RIGHT, WUDF__INITIAL, WUDF__TIMERS, WUDF__REQUEST, WUDF__CONFIG };
enum { WUDF__ADD_PHASE = 1, WUDF__NUMBER_PHASE, WUDF__MERGE_PHASE, WUDF__FINISH_PHASE, WUDF__KEEP_PHASE };
enum { WUDF__RETURNED = 1, WUDF__PANIC };
enum { WUDF__NULLABLE = 2 };

WUDF__IMPORT("next") uint32_t wudf__host_next(int stream, int64_t group);
WUDF__IMPORT("read") void wudf__host_read(int stream, void *at);
WUDF__IMPORT("emit") int wudf__host_emit(const wudf__emit *emit);
WUDF__IMPORT("fail") _Noreturn void wudf__host_fail(int kind, int64_t place, const char *text, size_t len);
WUDF__IMPORT("log") void wudf__host_log(int level, const char *text, size_t len);
WUDF__IMPORT("state_get") int wudf__host_get(int64_t group, int var, const void *key, size_t key_len, void *buf, size_t cap);
WUDF__IMPORT("state_put") void wudf__host_put(int64_t group, int var, const void *key, size_t key_len, const void *value, size_t len);
WUDF__IMPORT("state_delete") void wudf__host_delete(int64_t group, int var, const void *key, size_t key_len);
WUDF__IMPORT("state_scan") int wudf__host_scan(int64_t group, int var, const void *after, size_t after_len, void *buf, size_t cap);
WUDF__IMPORT("timer_set") void wudf__host_timer_set(int64_t group, int64_t time);
WUDF__IMPORT("timer_delete") void wudf__host_timer_delete(int64_t group, int64_t time);
WUDF__IMPORT("timer_list") size_t wudf__host_timer_list(int64_t group, void *buf, size_t cap);
