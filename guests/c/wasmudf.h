// Code generated from wasmudf's guests/c/parts by `make header`. DO NOT EDIT.

// wasmudf.h is the C SDK of wasmudf, for guest ABI 1. Include it from any number of files; there
// is nothing to define or link. docs/c.md is the guide.
//
// The interface comes first. Names that start with wudf__ or WUDF__, and fields that end in _, are
// private and may change.
#ifndef WUDF__H
#define WUDF__H

// ==== interface.h ====
// All that a guest's author may use.

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Every file that includes this header defines the SDK, and the linker keeps one copy.
#define WUDF__SHARED __attribute__((weak))
#define WUDF__INLINE static inline __attribute__((unused))
#define WUDF__UNUSED __attribute__((unused))
#define WUDF__PRINTF(n) __attribute__((format(printf, n, n + 1)))

// ---- Declaring functions ----
//
// Each macro is followed by the function's body, which has the parameters named here.

// A scalar as a plain C function of up to 8 arguments: WUDF_ROW(int64, twice, "doc", (int64, n)).
// The types are bool, string, binary, and the numbers below. A null argument gives null.
#define WUDF_ROW(result, name, doc, ...) WUDF__ROW(result, name, doc, __VA_ARGS__)

// wudf_col in, wudf_out *out
#define WUDF_SCALAR(name, signature, doc) WUDF__DECLARE(WUDF__SCALAR, WUDF__BATCH, name, signature, doc)
#define WUDF_TABLE(name, signature, doc) WUDF__DECLARE(WUDF__TABLE, WUDF__BATCH, name, signature, doc)
#define WUDF_GROUPED_AGG(name, signature, doc) WUDF__DECLARE(WUDF__AGG, WUDF__BATCH, name, signature, doc)
// wudf_stream *in, wudf_out *out
#define WUDF_SCALAR_ITER(name, signature, doc) WUDF__DECLARE(WUDF__SCALAR_ITER, WUDF__ITER, name, signature, doc)
#define WUDF_MAP_ITER(name, signature, doc) WUDF__DECLARE(WUDF__MAP_ITER, WUDF__ITER, name, signature, doc)
#define WUDF_GROUPED_AGG_ITER(name, signature, doc) WUDF__DECLARE(WUDF__AGG_ITER, WUDF__ITER, name, signature, doc)
// wudf_col key, wudf_col in, wudf_out *out
#define WUDF_GROUPED_MAP(name, signature, doc) WUDF__DECLARE(WUDF__GROUP, WUDF__KEY_BATCH, name, signature, doc)
// wudf_col key, wudf_stream *in, wudf_out *out
#define WUDF_GROUPED_MAP_ITER(name, signature, doc) WUDF__DECLARE(WUDF__GROUP_ITER, WUDF__KEY_ITER, name, signature, doc)
#define WUDF_STATEFUL(name, signature, doc) WUDF__DECLARE(WUDF__STATEFUL, WUDF__KEY_ITER, name, signature, doc)
// wudf_col key, wudf_col left, wudf_col right, wudf_out *out
#define WUDF_COGROUPED_MAP(name, signature, doc) WUDF__DECLARE(WUDF__COGROUP, WUDF__TWO_BATCHES, name, signature, doc)
// wudf_col key, wudf_stream *left, wudf_stream *right, wudf_out *out
#define WUDF_COGROUPED_MAP_ITER(name, signature, doc) WUDF__DECLARE(WUDF__COGROUP_ITER, WUDF__TWO_ITERS, name, signature, doc)

// These add to a function that is declared earlier in the same file.

// Takes one row of initial state.
#define WUDF_ON_INITIAL(name) WUDF__HOOK(name, on_initial, void, (wudf_col key WUDF__UNUSED, wudf_col in WUDF__UNUSED))
// Handles a timer that is due. time is in milliseconds since 1970.
#define WUDF_ON_TIMER(name) \
    WUDF__HOOK(name, on_timer, void, (wudf_col key WUDF__UNUSED, int64_t time WUDF__UNUSED, wudf_out *out WUDF__UNUSED))
// Returns the type of a result that is declared as *. in is a struct of the input's columns.
#define WUDF_ON_BIND(name) WUDF__HOOK(name, on_bind, const wudf_type *, (const wudf_type *in WUDF__UNUSED))
// Say whether a result can depend on more than the arguments. They take a semicolon, and no body.
#define WUDF_VOLATILE(name) WUDF__VOLATILITY(name, "true")
#define WUDF_PURE(name) WUDF__VOLATILITY(name, "false")

// ---- Declaring mergeable aggregates ----
//
// A declaration takes a semicolon. Its steps follow it in the same file, each with a body that gets
// self, a pointer to a partial result that starts as zeros.

// The partial is up to 8 fields, each a bool or a number: (float64, sum), (int64, n).
#define WUDF_MERGEABLE_AGG(name, signature, doc, ...) WUDF__PLAIN_MERGEABLE(name, signature, doc, __VA_ARGS__)
// The partial is any C type. The signature's partial(...) has the fields that it is saved as.
#define WUDF_MERGEABLE_AGG_OF(type, name, signature, doc) WUDF__DECLARE_MERGEABLE(type, name, signature, doc, NULL)

// Adds one row. It names arguments as WUDF_ROW does, and (wudf_col, v) gives any type as one row.
#define WUDF_ON_ADD(name, ...) WUDF__ADD_ROW(name, __VA_ARGS__)
// Adds many rows, in the place of WUDF_ON_ADD.
#define WUDF_ON_ADD_BATCH(name) WUDF__STEP(name, add, (WUDF__SELF(name), wudf_col in WUDF__UNUSED))
// Takes in the partial of later rows. It may move memory out of later, which is freed next.
#define WUDF_ON_MERGE(name) WUDF__STEP(name, merge, (WUDF__SELF(name), wudf__partial_##name *later WUDF__UNUSED))
// Gives one value.
#define WUDF_ON_RESULT(name) WUDF__STEP(name, result, (WUDF__SELF(name), wudf_out *out WUDF__UNUSED))

// For WUDF_MERGEABLE_AGG_OF: put each field of partial(...), and fill in a zero self from one row of them.
#define WUDF_ON_SAVE(name) WUDF__STEP(name, save, (WUDF__SELF(name), wudf_out *out WUDF__UNUSED))
#define WUDF_ON_LOAD(name) WUDF__STEP(name, load, (WUDF__SELF(name), wudf_col in WUDF__UNUSED))
// Optional. Frees what self points to. It gets every partial, even one that is zero or has failed.
#define WUDF_ON_FREE(name) WUDF__STEP(name, free, (WUDF__SELF(name)))

// ---- Types ----

// Bytes that belong to someone else, with no NUL after them.
typedef struct {
    const char *ptr;
    size_t len;
} wudf_str;

// A field's type. It is laid out as an ArrowSchema, and lasts as long as the binding.
typedef struct wudf_type {
    const char *format; // as in the Arrow C Data Interface
    const char *name;
    const char *metadata_;
    int64_t flags_;
    int64_t child_count;
    const struct wudf_type **children;
    void *unused_[4];
    int kind_;
    uint32_t width_;
} wudf_type;

// A view of len values, or of len rows if its type is a struct. It copies nothing, so it is valid
// only until the body returns, or until wudf_next is called again on the stream that gave it.
typedef struct {
    const wudf_type *type;
    size_t len;
    size_t start_;
    const struct wudf__array *array_;
} wudf_col;

typedef struct wudf_stream wudf_stream; // gives rows a batch at a time
typedef struct wudf_out wudf_out;       // takes values, in order
typedef struct wudf_var wudf_var;       // a state variable of the current key

// For WUDF_ON_BIND: a type spelled as in a signature, and a struct with one more field.
WUDF__SHARED const wudf_type *wudf_type_parse(const char *text);
WUDF__SHARED const wudf_type *wudf_type_with(const wudf_type *fields, const char *name, const wudf_type *type);

// ---- Reading ----
//
// A wrong type, name or index fails the call. A null reads as zero or empty.

// Sets rows to the next batch, which is never empty. It returns false at the end.
WUDF__SHARED bool wudf_next(wudf_stream *stream, wudf_col *rows);

WUDF__SHARED wudf_col wudf_field(wudf_col rows, const char *name);
WUDF__INLINE wudf_col wudf_field_at(wudf_col rows, size_t index);
WUDF__SHARED wudf_col wudf_slice(wudf_col col, size_t from, size_t to);
WUDF__SHARED wudf_col wudf_constant(const char *name); // one row
WUDF__SHARED wudf_str wudf_config(void);               // given at load; lasts as long as the instance

WUDF__INLINE bool wudf_is_null(wudf_col col, size_t i);
WUDF__INLINE bool wudf_get_bool(wudf_col col, size_t i);
WUDF__INLINE wudf_str wudf_get_string(wudf_col col, size_t i);
WUDF__INLINE wudf_str wudf_get_binary(wudf_col col, size_t i); // also a decimal's or an interval's bytes
WUDF__SHARED wudf_col wudf_get_list(wudf_col col, size_t i);   // a list's items, or a map's (key, value) rows

// ---- Writing ----
//
// Every put copies. A wrong type or a wrong number of values fails the call.

WUDF__SHARED void wudf_put_null(wudf_out *out);
WUDF__SHARED void wudf_put_bool(wudf_out *out, bool value);
WUDF__SHARED void wudf_put_string(wudf_out *out, wudf_str value);
WUDF__SHARED void wudf_put_binary(wudf_out *out, wudf_str value);
WUDF__SHARED void wudf_put_value(wudf_out *out, wudf_col col, size_t i); // of any type, null or not
WUDF__SHARED void wudf_put_all(wudf_out *out, wudf_col col);

// Between these go a row's or struct's fields, a list's items, or a map's keys and values in turn.
WUDF__SHARED void wudf_begin(wudf_out *out);
WUDF__SHARED void wudf_end(wudf_out *out);

// Whether the caller wants no more output. Only a loop that does not call wudf_next need ask.
WUDF__INLINE bool wudf_stopped(void);

// ---- Numbers ----
//
// Dates, times, timestamps and durations are the int32 or int64 that Arrow stores, and a float16
// is a uint16. wudf_values_T gives col.len values in place. wudf_reserve_T adds n results at once,
// for the caller to fill in before its next call that takes out or a stream.
#define WUDF__NUMBERS(X)                                                                     \
    X(int8, int8_t) X(int16, int16_t) X(int32, int32_t) X(int64, int64_t) X(uint8, uint8_t)  \
    X(uint16, uint16_t) X(uint32, uint32_t) X(uint64, uint64_t) X(float32, float) X(float64, double)
#define WUDF__X(T, C)                                    \
    WUDF__INLINE C wudf_get_##T(wudf_col col, size_t i); \
    WUDF__INLINE const C *wudf_values_##T(wudf_col col); \
    WUDF__INLINE void wudf_put_##T(wudf_out *out, C value); \
    WUDF__INLINE C *wudf_reserve_##T(wudf_out *out, size_t n);
WUDF__NUMBERS(WUDF__X)
#undef WUDF__X

// ---- State and timers ----

WUDF__SHARED wudf_var *wudf_state(const char *name);
// Takes a key, which chooses the entry of a map that get, put and delete act on.
WUDF__SHARED wudf_out *wudf_state_key(wudf_var *map);
// Gives one value, or none if it is absent. It is valid until the next get from this variable.
WUDF__SHARED wudf_col wudf_state_get(wudf_var *var);
// Takes what replaces a value or a map's entry, or is appended to a list.
WUDF__SHARED wudf_out *wudf_state_put(wudf_var *var);
WUDF__SHARED void wudf_state_delete(wudf_var *map);
WUDF__SHARED void wudf_state_clear(wudf_var *var);
// Streams a list's items, or a map's (key, value) rows. It restarts any scan of this variable.
WUDF__SHARED wudf_stream *wudf_state_scan(wudf_var *var);

// Times are milliseconds since 1970. A clock that is not running reads INT64_MIN.
WUDF__SHARED void wudf_timer_set(int64_t time);
WUDF__SHARED void wudf_timer_delete(int64_t time);
WUDF__SHARED size_t wudf_timer_list(const int64_t **times); // ascending; valid until the next list
WUDF__SHARED int64_t wudf_processing_time(void);
WUDF__SHARED int64_t wudf_watermark(void);

// ---- Text, errors and logging ----
//
// Formats know %s, %c, %d, %i, %u, %x, %f and %%, with a width, 0, a precision, and l, ll or z.

#define WUDF_STR(literal) ((wudf_str){"" literal, sizeof(literal) - 1})
#define WUDF_ARG(str) (int)(str).len, (str).ptr // for %.*s

// Each result is valid until the next call of the same function has returned, or the binding ends.
WUDF__SHARED WUDF__PRINTF(1) wudf_str wudf_format(const char *format, ...);
WUDF__SHARED void *wudf_scratch(size_t size);

// Gives an error in place of the next result, and drops any part of it that was written. Where the
// eval type has no row errors, or the caller does not take them, it fails the call. In any step of a
// mergeable aggregate, it is the group's error.
WUDF__SHARED WUDF__PRINTF(1) void wudf_error(const char *format, ...);
// Fails the call, with this file and line.
#define WUDF_FAIL(...) wudf__fail_at(__FILE__, __LINE__, __VA_ARGS__)

typedef enum { WUDF_DEBUG = -4, WUDF_INFO = 0, WUDF_WARNING = 4, WUDF_ERROR = 8 } wudf_level;
WUDF__SHARED WUDF__PRINTF(2) void wudf_log(wudf_level level, const char *format, ...);

// ---- The little there is of libc ----

#ifdef __wasm__
WUDF__SHARED void *malloc(size_t size);
WUDF__SHARED void *calloc(size_t count, size_t size);
WUDF__SHARED void *realloc(void *ptr, size_t size);
WUDF__SHARED void free(void *ptr);
WUDF__SHARED void *memcpy(void *restrict to, const void *restrict from, size_t size);
WUDF__SHARED void *memmove(void *to, const void *from, size_t size);
WUDF__SHARED void *memset(void *to, int byte, size_t size);
WUDF__SHARED int memcmp(const void *a, const void *b, size_t size);
WUDF__SHARED size_t strlen(const char *text);
WUDF__SHARED int strcmp(const char *a, const char *b);
#else
#include <stdlib.h>
#include <string.h>
#endif

// ======== Everything below is private. Each part may use those before it. ========

// ==== abi.h ====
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

// ==== data.h ====
// The SDK's own structs, and its one global.

// How a type is stored. The numbers are in the order of WUDF__NUMBERS.
enum {
    WUDF__int8, WUDF__int16, WUDF__int32, WUDF__int64, WUDF__uint8, WUDF__uint16, WUDF__uint32, WUDF__uint64,
    WUDF__float32, WUDF__float64, WUDF__FIXED, WUDF__BOOL, WUDF__STRING, WUDF__BINARY, WUDF__NULL, WUDF__ANY,
    WUDF__LIST, WUDF__MAP, WUDF__FIXED_LIST, WUDF__STRUCT
};

// Those up to AGG_ITER take arguments and have row errors; those from AGG on, but for MAP_ITER, take groups.
enum {
    WUDF__SCALAR, WUDF__SCALAR_ITER, WUDF__TABLE, WUDF__AGG, WUDF__MERGEABLE, WUDF__AGG_ITER, WUDF__MAP_ITER,
    WUDF__GROUP, WUDF__GROUP_ITER, WUDF__COGROUP, WUDF__COGROUP_ITER, WUDF__STATEFUL
};

// What a mergeable aggregate's code is called for. Those from SAVE on write a value.
typedef enum { WUDF__ADD, WUDF__LOAD, WUDF__MERGE, WUDF__FREE, WUDF__SAVE, WUDF__RESULT } wudf__step;

typedef struct { char *ptr; size_t len, cap; } wudf__buf;

// A column being written. Its array comes first, so that a list of nodes is one of arrays too.
typedef struct wudf__node {
    wudf__array array;
    const void *buffers[3];
    const wudf_type *type;
    struct wudf__node **children, *outer;
    size_t len, written; // written counts the parts of the value that is open
    wudf__buf valid;     // bits up to the last null; those past its len are 1
    wudf__buf values, bytes;
} wudf__node;

struct wudf_out {
    wudf__node *root, *open;
    size_t bytes;
    void (*on_value)(wudf_out *); // if set, it is told of each whole value
    wudf_var *var;
};

struct wudf_stream {
    int number;
    const wudf_type *type;
    const wudf__batch *batch;
    wudf__buf block, held; // held keeps the current key alive while its group goes on
    size_t at, end;
    bool entering, more, has_key;
    wudf_var *var; // set for a scan
};

typedef struct { const char *name; const wudf_type *key, *value, *item; bool list; int64_t ttl; } wudf__variable;

struct wudf_var {
    const wudf__variable *declared;
    int index;
    bool has_key;
    wudf_out key, put, got, scanned;
    wudf__buf key_bytes, after;
    wudf_stream scan;
};

typedef struct { wudf_col key, rows[2]; wudf_stream *streams; wudf_out *out; } wudf__args;

typedef struct {
    size_t size;        // of a partial in C
    const char *fields; // those of WUDF_MERGEABLE_AGG, spelled as in a signature
    bool by_row, has_add, has_merge, has_result, has_save, has_load, has_free;
    const wudf_type *partial, *merged; // merged is the input of the phases that merge
} wudf__mergeable;

typedef struct wudf__function {
    const char *name, *signature, *doc, *file;
    int line, shape;
    const char *volatility; // what the author says, as JSON
    void (*call)(const wudf__args *);
    void (*on_initial)(wudf_col, wudf_col);
    void (*on_timer)(wudf_col, int64_t, wudf_out *);
    const wudf_type *(*on_bind)(const wudf_type *);
    const wudf_type *inputs[3], *key, *constants, *result;
    wudf__variable *vars;
    size_t var_count;
    wudf__mergeable agg;
    struct wudf__function *next;
} wudf__function;

typedef struct {
    const wudf__function *fn;
    const wudf__request *request;
    wudf__buf block;
    void *owned; // a chain of what wudf__own gave
    const wudf_type *inputs[3];
    wudf_out out, saved, filtered; // saved takes partials
    wudf_var *vars;
    wudf__reply reply;
} wudf__binding;

WUDF__SHARED struct wudf__globals {
    wudf__function *functions;
    const wudf__function *fn; // the one that messages name
    wudf__binding *binding;
    bool parsed, running, stopped;
    int64_t group, first_row, sent; // sent counts the results that this task has emitted
    uint32_t parent;                // the row of its batch that a table function or WUDF_ON_ADD has
    int phase;
    wudf__step step;
    size_t number;           // of the partial that the step is for
    const uint32_t *numbers; // in its place, one for each row of the batch that is being added by number
    wudf__buf partials, failures; // by number: the author's structs, and each one's error as a wudf_str
    size_t kept;                  // how many of those last from one task to the next
    wudf_out *out;
    size_t batch_rows, batch_bytes;
    wudf_stream streams[4];
    wudf__buf parents, errors, error_text, message, formats[2], scratch, state, timers, config_block, json;
    wudf_str config, manifest;
} wudf__g;

WUDF__SHARED _Noreturn WUDF__PRINTF(3) void wudf__fail_at(const char *file, int line, const char *format, ...);

// Fails for a misuse of the SDK, at the function's declaration.
#define WUDF__MISUSE(...) wudf__fail_at(NULL, 0, __VA_ARGS__)

// ==== libc.h ====
// The functions of libc for bytes and strings, and what clang itself calls.

#ifdef __wasm__
// Without bulk memory, each of these would compile to a call of itself.
#define WUDF__BULK __attribute__((target("bulk-memory")))
WUDF__BULK void *memcpy(void *restrict to, const void *restrict from, size_t size) { return __builtin_memcpy(to, from, size); }
WUDF__BULK void *memmove(void *to, const void *from, size_t size) { return __builtin_memmove(to, from, size); }
WUDF__BULK void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

int memcmp(const void *a, const void *b, size_t size) {
    for (const unsigned char *x = a, *y = b; size; size--, x++, y++)
        if (*x != *y) return *x - *y;
    return 0;
}

size_t strlen(const char *text) {
    size_t n = 0;
    while (text[n]) n++;
    return n;
}

int strcmp(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return (unsigned char)*a - (unsigned char)*b;
}

// clang calls this for 128-bit products, which it also makes out of plain 64-bit loops.
__extension__ typedef unsigned __int128 wudf__u128;
WUDF__SHARED wudf__u128 __multi3(wudf__u128 a, wudf__u128 b) {
    uint64_t x = (uint64_t)a, y = (uint64_t)b, x0 = (uint32_t)x, y0 = (uint32_t)y;
    uint64_t first = (x >> 32) * y0 + (x0 * y0 >> 32), second = x0 * (y >> 32) + (uint32_t)first;
    uint64_t high = (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
    return (wudf__u128)(high + (uint64_t)(a >> 64) * y + x * (uint64_t)(b >> 64)) << 64 | x * y;
}
#endif

// ==== heap.h ====
// malloc and its kin.

#ifdef __wasm__
// The heap is a row of chunks that ends in a used one of size 0. Free neighbours are always
// merged, and free chunks are listed by the highest bit of their size.
typedef struct __attribute__((may_alias)) wudf__chunk {
    size_t before, size;             // before is the size of the chunk before, or 0; bit 0 of size means used
    struct wudf__chunk *next, *prev; // only when free: the user's bytes start here
} wudf__chunk;

WUDF__SHARED struct wudf__heap { wudf__chunk *bins[32], *last; } wudf__heap;

WUDF__INLINE wudf__chunk *wudf__chunk_at(void *base, ptrdiff_t offset) { return (wudf__chunk *)((char *)base + offset); }
WUDF__INLINE wudf__chunk **wudf__bin(size_t size) { return &wudf__heap.bins[31 - __builtin_clz(size)]; }
WUDF__INLINE size_t wudf__chunk_size(size_t size) { return (size + 8 + 15) & ~(size_t)15; }

WUDF__INLINE void wudf__unlist(wudf__chunk *c) {
    *(c->prev ? &c->prev->next : wudf__bin(c->size)) = c->next;
    if (c->next) c->next->prev = c->prev;
}

// Frees c, and returns the chunk that it has become part of.
WUDF__SHARED wudf__chunk *wudf__release(wudf__chunk *c) {
    size_t size = c->size & ~(size_t)1;
    wudf__chunk *after = wudf__chunk_at(c, size), *before = wudf__chunk_at(c, -c->before);
    if (!(after->size & 1)) wudf__unlist(after), size += after->size;
    if (c->before && !(before->size & 1)) wudf__unlist(before), size += before->size, c = before;
    wudf__chunk_at(c, size)->before = c->size = size;
    c->prev = NULL;
    if ((c->next = *wudf__bin(size))) c->next->prev = c;
    return *wudf__bin(size) = c;
}

// Uses need of the have bytes at c, and frees the rest.
WUDF__SHARED void *wudf__carve(wudf__chunk *c, size_t have, size_t need) {
    wudf__chunk *rest = wudf__chunk_at(c, need);
    c->size = need | 1;
    rest->before = need;
    if (have > need) rest->size = have - need, wudf__release(rest);
    return &c->next;
}

WUDF__SHARED wudf__chunk *wudf__grow_heap(size_t need) {
    wudf__chunk *c = wudf__heap.last;
    bool joined = c && (uintptr_t)c + 8 == __builtin_wasm_memory_size(0) << 16;
    size_t spare = joined && !(wudf__chunk_at(c, -c->before)->size & 1) ? c->before : 0;
    if (spare >= need) return wudf__chunk_at(c, -spare);
    size_t pages = (need - spare + 16 + 0xffff) >> 16, first = __builtin_wasm_memory_grow(0, pages);
    if (first == SIZE_MAX) return NULL;
    if (!joined) c = (wudf__chunk *)((first << 16) + 8), c->before = 0;
    wudf__heap.last = (wudf__chunk *)(((first + pages) << 16) - 8);
    wudf__heap.last->size = 1;
    c->size = (uintptr_t)wudf__heap.last - (uintptr_t)c;
    return wudf__release(c);
}

void *malloc(size_t size) {
    if (size > PTRDIFF_MAX) return NULL;
    size_t need = wudf__chunk_size(size);
    wudf__chunk **bin = wudf__bin(need), *c = *bin;
    // A few tries in the bin of this size keep the time constant. Any chunk of a later bin fits.
    for (int tries = 0; c && c->size < need; tries++) c = tries < 16 ? c->next : NULL;
    while (!c && ++bin < wudf__heap.bins + 32) c = *bin;
    if (!c && !(c = wudf__grow_heap(need))) return NULL;
    wudf__unlist(c);
    return wudf__carve(c, c->size, need);
}

void free(void *ptr) {
    if (!ptr) return;
    wudf__chunk *c = wudf__chunk_at(ptr, -8);
    if (!(c->size & 1)) WUDF__MISUSE("memory is freed twice, or did not come from malloc");
    c->size--; // merging may leave this header behind, where it must not look used
    wudf__release(c);
}

void *calloc(size_t count, size_t size) {
    void *ptr = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
    return ptr ? memset(ptr, 0, size) : NULL;
}

void *realloc(void *ptr, size_t size) {
    if (!ptr || size > PTRDIFF_MAX) return malloc(size);
    wudf__chunk *c = wudf__chunk_at(ptr, -8);
    size_t have = c->size - 1, need = wudf__chunk_size(size);
    wudf__chunk *after = wudf__chunk_at(c, have);
    if (have < need && !(after->size & 1) && have + after->size >= need) wudf__unlist(after), have += after->size;
    if (have >= need) return wudf__carve(c, have, need);
    void *moved = malloc(size);
    if (moved) memcpy(moved, ptr, have - 8), free(ptr);
    return moved;
}
#endif

// ==== memory.h ====
// Buffers that grow, and memory that a binding owns. Running out fails the task.

WUDF__SHARED int64_t wudf__place(void) {
    if (!wudf__g.running || wudf__g.fn->shape == WUDF__MAP_ITER) return -1;
    if (wudf__g.phase == WUDF__NUMBER_PHASE) return wudf__g.numbers ? wudf__g.first_row + wudf__g.parent : -1;
    if (wudf__g.fn->shape >= WUDF__AGG) return wudf__g.group;
    if (wudf__g.fn->shape == WUDF__TABLE) return wudf__g.first_row + wudf__g.parent;
    int64_t row = wudf__g.sent + (int64_t)wudf__g.out->root->len;
    const wudf__batch *last = wudf__g.streams[WUDF__INPUT].batch;
    return last && wudf__g.first_row + row < last->first_row + last->rows->length ? wudf__g.first_row + row : -1;
}

WUDF__SHARED void *wudf__allocated(void *ptr) {
    if (!ptr) wudf__host_fail(WUDF__PANIC, wudf__place(), "out of memory", 13);
    return ptr;
}

WUDF__SHARED void wudf__grow(wudf__buf *b, size_t size) {
    b->cap = size > b->cap * 2 ? size : b->cap * 2;
    b->ptr = wudf__allocated(realloc(b->ptr, b->cap));
}

// Makes b hold at least size bytes, and keeps those that it has.
WUDF__INLINE void *wudf__room(wudf__buf *b, size_t size) {
    if (__builtin_expect(size > b->cap, 0)) wudf__grow(b, size);
    return b->ptr;
}

WUDF__INLINE void wudf__append(wudf__buf *b, const void *bytes, size_t n) {
    if (n) __builtin_memcpy((char *)wudf__room(b, b->len + n) + b->len, bytes, n);
    b->len += n;
}

// Lengthens b with zeros until it has count items of this size.
WUDF__SHARED void *wudf__pad(wudf__buf *b, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) wudf__allocated(NULL);
    if (size > b->len) memset((char *)wudf__room(b, size) + b->len, 0, size - b->len), b->len = size;
    return b->ptr;
}

// Gives zeroed memory that lasts as long as the binding, or outside of one, for good.
WUDF__SHARED void *wudf__own(size_t size) {
    void **link = wudf__allocated(calloc(1, 16 + size));
    if (wudf__g.binding) *link = wudf__g.binding->owned, wudf__g.binding->owned = link;
    return (char *)link + 16;
}

WUDF__SHARED char *wudf__own_text(wudf_str text) { return memcpy(wudf__own(text.len + 1), text.ptr, text.len); }

void *wudf_scratch(size_t size) { return wudf__room(&wudf__g.scratch, size); }

// ==== format.h ====
// Formatting, as printf does it, and logging.

// Writes at least count digits that end at end, and returns their start.
WUDF__SHARED char *wudf__digits(char *end, uint64_t n, unsigned base, int count) {
    for (; n || count > 0; n /= base, count--) *--end = "0123456789abcdef"[n % base];
    return end;
}

// The greatest double has 309 digits. With the most places, that fits 36 limbs of 32 bits.
enum { WUDF__PLACES = 30, WUDF__NUMBER_TEXT = 309 + 1 + WUDF__PLACES, WUDF__LIMBS = 36 };

typedef struct { uint32_t limbs[WUDF__LIMBS]; int len; } wudf__big;

WUDF__SHARED void wudf__big_multiply(wudf__big *n, uint32_t by, uint64_t plus) {
    for (int i = 0; i < n->len; i++) plus += (uint64_t)n->limbs[i] * by, n->limbs[i] = (uint32_t)plus, plus >>= 32;
    for (; plus; plus >>= 32) n->limbs[n->len++] = (uint32_t)plus;
}

// Returns the remainder.
WUDF__SHARED uint32_t wudf__big_divide(wudf__big *n, uint32_t by) {
    uint64_t rest = 0;
    for (int i = n->len; i--;) rest = rest << 32 | n->limbs[i], n->limbs[i] = (uint32_t)(rest / by), rest %= by;
    while (n->len && !n->limbs[n->len - 1]) n->len--;
    return (uint32_t)rest;
}

// Writes a value's magnitude so that it ends at end. Arithmetic on doubles would round twice, so
// this scales its exact integer, and takes a tie to the even digit.
WUDF__SHARED char *wudf__decimals(char *end, double value, int places) {
    if (value - value != 0) return memcpy(end - 3, value == value ? "inf" : "nan", 3);
    uint64_t bits, one = 1ull << 52;
    memcpy(&bits, &value, sizeof bits);
    int exponent = bits >> 52 & 0x7ff, shift = (exponent ? exponent : 1) - 1075;
    wudf__big n;
    n.len = 0;
    wudf__big_multiply(&n, 0, bits % one + (exponent ? one : 0));
    for (int i = 0; i < places; i++) wudf__big_multiply(&n, 10, 0);
    for (int step; shift > 0; shift -= step) step = shift < 31 ? shift : 31, wudf__big_multiply(&n, 1u << step, 0);
    if (shift < 0) {
        bool beyond_half = false;
        for (int step; shift < -1; shift += step) step = shift > -32 ? -1 - shift : 31, beyond_half |= wudf__big_divide(&n, 1u << step) != 0;
        if (wudf__big_divide(&n, 2) && (beyond_half || (n.len && n.limbs[0] % 2))) wudf__big_multiply(&n, 1, 1);
    }
    for (int i = 0; n.len || i <= places; i++) {
        if (i && i == places) *--end = '.';
        *--end = (char)('0' + wudf__big_divide(&n, 10));
    }
    return end;
}

WUDF__SHARED void wudf__vprint(wudf__buf *b, const char *f, va_list args) {
    wudf__room(b, 64);
    for (;; f++) {
        const char *text = f;
        while (*f && *f != '%') f++;
        wudf__append(b, text, (size_t)(f - text));
        if (!*f++) return;
        char digits[WUDF__NUMBER_TEXT], *end = digits + sizeof digits, pad = *f == '0' ? '0' : ' ';
        int width = 0, precision = -1, longs = 0;
        while (*f >= '0' && *f <= '9') width = width * 10 + *f++ - '0';
        bool counted = f[0] == '.' && f[1] == '*', minus = false;
        if (counted) precision = va_arg(args, int), f += 2;
        else if (*f == '.') for (precision = 0, f++; *f >= '0' && *f <= '9'; f++) precision = precision * 10 + *f - '0';
        for (; *f == 'l' || *f == 'z'; f++) longs++;
        size_t len = 0;
        if (*f == 's') {
            text = va_arg(args, const char *);
            // %.*s takes all of its bytes, since a wudf_str may hold a NUL.
            if (counted && precision >= 0) len = (size_t)precision;
            else while (len != (size_t)precision && text[len]) len++;
        } else {
            if (precision > WUDF__PLACES) WUDF__MISUSE("a number's precision is at most %d, not %d", WUDF__PLACES, precision);
            if (*f == 'd' || *f == 'i') {
                int64_t n = longs > 1 ? va_arg(args, long long) : longs ? va_arg(args, long) : va_arg(args, int);
                minus = n < 0;
                text = wudf__digits(end, minus ? -(uint64_t)n : (uint64_t)n, 10, precision < 1 ? 1 : precision);
            } else if (*f == 'u' || *f == 'x') {
                uint64_t n = longs > 1 ? va_arg(args, unsigned long long) : longs ? va_arg(args, unsigned long) : va_arg(args, unsigned);
                text = wudf__digits(end, n, *f == 'x' ? 16 : 10, precision < 1 ? 1 : precision);
            } else if (*f == 'f') {
                double value = va_arg(args, double);
                minus = value == value && __builtin_signbit(value);
                text = wudf__decimals(end, value, precision < 0 ? 6 : precision);
            } else if (*f == 'c' || *f == '%') {
                end[-1] = *f == 'c' ? (char)va_arg(args, int) : '%';
                text = end - 1;
            } else {
                WUDF__MISUSE("a format has '%c' after %%; use %%s, %%c, %%d, %%u, %%x or %%f", *f ? *f : ' ');
            }
            len = (size_t)(end - text);
        }
        if (minus && pad == '0') wudf__append(b, "-", 1);
        for (size_t n = len + minus; n < (size_t)width; n++) wudf__append(b, &pad, 1);
        if (minus && pad == ' ') wudf__append(b, "-", 1);
        wudf__append(b, text, len);
    }
}

// Appends the calling function's own format and arguments to b.
#define WUDF__VPRINT(b, format) \
    do { va_list args; va_start(args, format); wudf__vprint(b, format, args); va_end(args); } while (0)

WUDF__SHARED WUDF__PRINTF(2) void wudf__print(wudf__buf *b, const char *format, ...) { WUDF__VPRINT(b, format); }

wudf_str wudf_format(const char *format, ...) {
    // The last result may be an argument, so the two buffers take turns.
    wudf__buf *both = wudf__g.formats, b = both[1];
    b.len = 0;
    WUDF__VPRINT(&b, format);
    both[1] = both[0], both[0] = b;
    return (wudf_str){b.ptr, b.len};
}

void wudf_log(wudf_level level, const char *format, ...) {
    wudf__g.message.len = 0;
    WUDF__VPRINT(&wudf__g.message, format);
    wudf__host_log(level, wudf__g.message.ptr, wudf__g.message.len);
}

// ==== fail.h ====
// Failing with a message that names the function and the remedy.

void wudf__fail_at(const char *file, int line, const char *format, ...) {
    wudf__buf b = {0};
    if (file) wudf__print(&b, "%s:%d: ", file, line);
    else if (wudf__g.fn) wudf__print(&b, "%s:%d: %s: ", wudf__g.fn->file, wudf__g.fn->line, wudf__g.fn->name);
    WUDF__VPRINT(&b, format);
    wudf__host_fail(WUDF__PANIC, wudf__place(), b.ptr, b.len);
}

WUDF__SHARED const char *wudf__kind_name(int kind) {
    static const char *const names[] = {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32",
        "float64", "fixed-size binary", "bool", "string", "binary", "null", "*", "list", "map", "fixed-size list", "struct"};
    return names[kind];
}

WUDF__SHARED const char *wudf__label(const wudf_type *t) { return *t->name ? t->name : "the value"; }

WUDF__SHARED _Noreturn void wudf__wrong_type(const wudf_type *t, const char *verb, int kind) {
    bool read = !strcmp(verb, "read");
    const char *is = wudf__kind_name(t->kind_), *call = read ? "wudf_get_" : "wudf_put_", *ending = is;
    if (t->kind_ == WUDF__FIXED) ending = "binary";
    else if (t->kind_ == WUDF__NULL) call = read ? "wudf_is_" : call;
    else if (t->kind_ == WUDF__STRUCT && read) call = "wudf_", ending = "field";
    else if (t->kind_ >= WUDF__LIST) call = read ? call : "wudf_", ending = read ? "list" : "begin";
    WUDF__MISUSE("%s is stored as %s, but is %s as %s; use %s%s, or change the signature",
                 wudf__label(t), is, verb, wudf__kind_name(kind), call, ending);
}

WUDF__SHARED _Noreturn void wudf__wrong_index(const wudf_type *t, size_t i, size_t len) {
    WUDF__MISUSE("index %zu is out of range for %s, whose length is %zu", i, wudf__label(t), len);
}

// ==== types.h ====
// Making types from Arrow formats, and from the host's schemas.

WUDF__SHARED uint32_t wudf__number(const char **text) {
    uint32_t n = 0;
    while (**text >= '0' && **text <= '9' && n < 200000000) n = n * 10 + (uint32_t)(*(*text)++ - '0');
    return n;
}

WUDF__SHARED wudf_type *wudf__new_type(const char *format) {
    static const char letters[] = "csilCSILfg?buzn*"; // in the order of the kinds
    static const uint8_t widths[sizeof letters] = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    wudf_type *t = wudf__own(sizeof *t);
    t->format = format, t->name = "";
    const char *f = format;
    char letter = *f == 'e' ? 'S' : *f;
    if (*f == 't') {
        bool narrow = (f[1] == 'd' && f[2] == 'D') || (f[1] == 't' && (f[2] == 's' || f[2] == 'm')) || f[2] == 'M';
        letter = narrow ? 'i' : f[1] == 'i' ? '?' : 'l';
        if (letter == '?') t->width_ = f[2] == 'D' ? 8 : 16;
    } else if (*f == 'w') {
        letter = '?', f += 2, t->width_ = wudf__number(&f);
    } else if (*f == 'd') {
        int commas = 0;
        while (*f && commas < 2) commas += *f++ == ',';
        letter = '?', t->width_ = commas == 2 ? wudf__number(&f) / 8 : 16;
    } else if (*f == '+') {
        t->kind_ = f[1] == 'l' ? WUDF__LIST : f[1] == 'm' ? WUDF__MAP : f[1] == 's' ? WUDF__STRUCT : WUDF__FIXED_LIST;
        if (f[1] == 'w') f += 3, t->width_ = wudf__number(&f);
        return t;
    }
    while (letters[t->kind_] != letter)
        if (!letters[++t->kind_]) WUDF__MISUSE("the Arrow format %s is not supported", format);
    if (letter != '?') t->width_ = widths[t->kind_];
    return t;
}

WUDF__SHARED wudf_type *wudf__named(const wudf_type *t, const char *name) {
    wudf_type *copy = memcpy(wudf__own(sizeof *t), t, sizeof *t);
    copy->name = name;
    return copy;
}

WUDF__SHARED wudf_type *wudf__add(wudf_type *t, const wudf_type *child) {
    size_t n = (size_t)t->child_count++;
    const wudf_type **children = wudf__own((n + 1) * sizeof *children);
    for (size_t i = 0; i < n; i++) children[i] = t->children[i];
    children[n] = child;
    t->children = children;
    return t;
}

// Types last as long as the binding, so making them for each batch would leak.
WUDF__INLINE void wudf__need_bind(void) {
    if (wudf__g.running) WUDF__MISUSE("types can be made only in WUDF_ON_BIND");
}

const wudf_type *wudf_type_with(const wudf_type *fields, const char *name, const wudf_type *type) {
    wudf__need_bind();
    if (fields->kind_ != WUDF__STRUCT) WUDF__MISUSE("wudf_type_with takes a struct, not %s", wudf__kind_name(fields->kind_));
    return wudf__add(wudf__named(fields, fields->name), wudf__named(type, wudf__own_text((wudf_str){name, strlen(name)})));
}

// Copies a schema from the host.
WUDF__SHARED wudf_type *wudf__import(const wudf_type *schema) {
    wudf_type *t = wudf__new_type(schema->format);
    if (schema->name) t->name = schema->name;
    t->metadata_ = schema->metadata_, t->flags_ = schema->flags_, t->child_count = schema->child_count;
    t->children = wudf__own((size_t)t->child_count * sizeof *t->children);
    for (int i = 0; i < t->child_count; i++) t->children[i] = wudf__import(schema->children[i]);
    return t;
}

// Replaces each * in a declared input with the host's type.
WUDF__SHARED const wudf_type *wudf__resolve(const wudf_type *declared, const wudf_type *schema) {
    if (declared->kind_ == WUDF__ANY) return wudf__import(schema);
    wudf_type *fields = wudf__new_type("+s");
    for (int i = 0; i < declared->child_count; i++) {
        const wudf_type *field = declared->children[i];
        if (field->kind_ == WUDF__ANY) {
            wudf_type *given = wudf__import(schema->children[i]);
            given->name = field->name, given->flags_ = (given->flags_ & ~WUDF__NULLABLE) | field->flags_;
            field = given;
        }
        wudf__add(fields, field);
    }
    return fields;
}

// ==== signature.h ====
// Parsing and checking a function's signature. The functions here take the text that is left, and
// move past what they use.

WUDF__SHARED _Noreturn void wudf__expected(const char *at, const char *what) {
    if (!*at) WUDF__MISUSE("expected %s at the end of the signature", what);
    WUDF__MISUSE("expected %s at \"%.40s\" in the signature", what, at);
}

WUDF__INLINE bool wudf__is_letter(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || (c & 0x80);
}

WUDF__SHARED bool wudf__accept(const char **p, const char *token) {
    while (**p == ' ' || **p == '\n' || **p == '\t') ++*p;
    const char *at = *p;
    for (; *token; token++)
        if (*at++ != *token) return false;
    if (at != *p && wudf__is_letter(at[-1]) && wudf__is_letter(*at)) return false;
    *p = at;
    return true;
}

WUDF__SHARED void wudf__expect(const char **p, const char *token) {
    if (!wudf__accept(p, token)) wudf__expected(*p, wudf__own_text(wudf_format("\"%s\"", token)));
}

// A name that is not a plain word goes in single quotes.
WUDF__SHARED const char *wudf__parse_name(const char **p) {
    bool quoted = wudf__accept(p, "'");
    const char *start = *p;
    while (quoted ? **p && **p != '\'' : wudf__is_letter(**p)) ++*p;
    if (*p == start) wudf__expected(start, "a name");
    const char *name = wudf__own_text((wudf_str){start, (size_t)(*p - start)});
    if (quoted) wudf__expect(p, "'");
    return name;
}

WUDF__SHARED uint32_t wudf__parse_number(const char **p) {
    wudf__accept(p, "");
    if (**p < '0' || **p > '9') wudf__expected(*p, "a number");
    return wudf__number(p);
}

// Returns the index of the word that comes next, in a list that ends with NULL.
WUDF__SHARED int wudf__parse_choice(const char **p, const char *const *words, const char *what) {
    for (int i = 0; words[i]; i++)
        if (wudf__accept(p, words[i])) return i;
    wudf__expected(*p, what);
}

// Parses a type that has no children, and returns its Arrow format.
WUDF__SHARED const char *wudf__parse_format(const char **p) {
    static const char *const names[] = {"time", "timestamp", "duration", "interval", "decimal", "binary", "string", "null",
        "bool", "_Bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32",
        "float64", "date32", "date64", NULL};
    static const char *const formats[] = {"tt", "ts", "tD", "ti", "d", "z", "u", "n",
        "b", "b", "c", "s", "i", "l", "C", "S", "I", "L", "e", "f", "g", "tdD", "tdm"};
    static const char *const units[] = {"s", "ms", "us", "ns", NULL};
    static const char *const intervals[] = {"month", "day_time", "month_day_nano", NULL};
    enum { time, timestamp, duration, interval, decimal, binary };
    int which = wudf__parse_choice(p, names, "a type such as int64, float64, string or list<int32>");
    if (which > binary || (which == binary && !wudf__accept(p, "["))) return formats[which];
    if (which != binary) wudf__expect(p, "[");
    wudf_str f;
    if (which == binary) {
        f = wudf_format("w:%u", wudf__parse_number(p));
    } else if (which == decimal) {
        uint32_t precision = wudf__parse_number(p);
        wudf__expect(p, ",");
        uint32_t scale = wudf__parse_number(p);
        if (precision < 1 || precision > 76) WUDF__MISUSE("a decimal's precision is 1 to 76, not %u", precision);
        f = wudf_format("d:%u,%u%s", precision, scale, precision > 38 ? ",256" : "");
    } else if (which == interval) {
        f = wudf_format("ti%c", "MDn"[wudf__parse_choice(p, intervals, "month, day_time or month_day_nano")]);
    } else {
        f = wudf_format("%s%c", formats[which], "smun"[wudf__parse_choice(p, units, "s, ms, us or ns")]);
        if (which == timestamp) {
            bool zoned = wudf__accept(p, ",") && wudf__accept(p, "");
            const char *zone = *p;
            while (zoned && **p && **p != ']' && **p != ' ') ++*p;
            f = wudf_format("%.*s:%.*s", WUDF_ARG(f), (int)(*p - zone), zone);
        }
    }
    wudf__expect(p, "]");
    return wudf__own_text(f);
}

WUDF__SHARED wudf_type *wudf__parse_type(const char **p);

WUDF__SHARED wudf_type *wudf__parse_any(const char **p) {
    if (!wudf__accept(p, "*")) return wudf__parse_type(p);
    wudf_type *t = wudf__new_type("*");
    if (wudf__accept(p, "?")) t->flags_ = WUDF__NULLABLE;
    return t;
}

WUDF__SHARED wudf_type *wudf__parse_fields(const char **p, bool allow_any) {
    wudf_type *t = wudf__new_type("+s");
    wudf__expect(p, "(");
    while (!wudf__accept(p, ")")) {
        const char *name = wudf__parse_name(p);
        for (int i = 0; i < t->child_count; i++)
            if (!strcmp(t->children[i]->name, name)) WUDF__MISUSE("%s is declared twice", name);
        wudf__add(t, wudf__named(allow_any ? wudf__parse_any(p) : wudf__parse_type(p), name));
        if (!wudf__accept(p, ",") && **p != ')') wudf__expected(*p, "\",\" or \")\"");
    }
    return t;
}

wudf_type *wudf__parse_type(const char **p) {
    wudf_type *t;
    if (wudf__accept(p, "list")) {
        wudf__expect(p, "<");
        const wudf_type *item = wudf__named(wudf__parse_type(p), "item");
        const char *format = wudf__accept(p, ",") ? wudf__own_text(wudf_format("+w:%u", wudf__parse_number(p))) : "+l";
        t = wudf__add(wudf__new_type(format), item);
        wudf__expect(p, ">");
    } else if (wudf__accept(p, "map")) {
        wudf__expect(p, "<");
        wudf_type *entries = wudf__add(wudf__named(wudf__new_type("+s"), "entries"), wudf__named(wudf__parse_type(p), "key"));
        if (entries->children[0]->flags_) WUDF__MISUSE("a map's key cannot be null; drop its ?");
        wudf__expect(p, ",");
        t = wudf__add(wudf__new_type("+m"), wudf__add(entries, wudf__named(wudf__parse_type(p), "value")));
        wudf__expect(p, ">");
    } else {
        t = **p == '(' ? wudf__parse_fields(p, false) : wudf__new_type(wudf__parse_format(p));
    }
    if (wudf__accept(p, "?") || t->kind_ == WUDF__NULL) t->flags_ = WUDF__NULLABLE;
    return t;
}

const wudf_type *wudf_type_parse(const char *text) {
    wudf__need_bind();
    const wudf_type *t = wudf__parse_type(&text);
    if (wudf__accept(&text, "") && *text) wudf__expected(text, "nothing more");
    return t;
}

WUDF__SHARED void wudf__parse_state(const char **p, wudf__function *fn) {
    static const char *const units[] = {"ms", "s", "m", "h", "d", NULL};
    static const int64_t millis[] = {1, 1000, 60000, 3600000, 86400000};
    wudf__expect(p, "(");
    while (!wudf__accept(p, ")")) {
        wudf__variable v = {.name = wudf__parse_name(p)};
        for (size_t i = 0; i < fn->var_count; i++)
            if (!strcmp(fn->vars[i].name, v.name)) WUDF__MISUSE("%s is declared twice", v.name);
        const wudf_type *t = NULL;
        if (wudf__accept(p, "value")) {
            wudf__expect(p, "<");
            v.value = wudf__parse_type(p);
            wudf__expect(p, ">");
        } else if ((t = wudf__parse_type(p))->kind_ == WUDF__LIST) {
            v.list = true, v.value = v.item = t->children[0];
        } else if (t->kind_ == WUDF__MAP) {
            v.item = t->children[0], v.key = v.item->children[0], v.value = v.item->children[1];
        } else {
            WUDF__MISUSE("the state %s must be a value<T>, list<T> or map<K, V>", v.name);
        }
        if (v.value->flags_ || (t && t->flags_)) WUDF__MISUSE("the state %s cannot hold nulls; drop its ?", v.name);
        if (wudf__accept(p, "ttl")) {
            v.ttl = wudf__parse_number(p);
            v.ttl *= millis[wudf__parse_choice(p, units, "ms, s, m, h or d")];
        }
        fn->vars = wudf__allocated(realloc(fn->vars, (fn->var_count + 1) * sizeof v));
        fn->vars[fn->var_count++] = v;
        if (!wudf__accept(p, ",") && **p != ')') wudf__expected(*p, "\"ttl\", \",\" or \")\"");
    }
}

WUDF__SHARED const wudf_type *wudf__parse_rows(const char **p) {
    return wudf__accept(p, "*") ? wudf__new_type("*") : wudf__parse_fields(p, false);
}

// Checks that a mergeable aggregate has all of its parts, and makes the type of what it merges.
WUDF__SHARED void wudf__complete_mergeable(wudf__function *fn) {
    wudf__mergeable *agg = &fn->agg;
    if (!agg->partial || !agg->partial->child_count) WUDF__MISUSE("it needs partial(...), with at least one field, before \"->\"");
    if (fn->result->kind_ == WUDF__ANY) WUDF__MISUSE("a mergeable aggregate's result cannot be *");
    const char *missing = !agg->has_add ? "ADD" : !agg->has_merge ? "MERGE" : !agg->has_result ? "RESULT"
                          : !agg->has_save ? "SAVE" : !agg->has_load ? "LOAD" : NULL;
    if (missing) WUDF__MISUSE("it needs a WUDF_ON_%s after its declaration", missing);
    wudf_type *partial = wudf__named(agg->partial, "partial"), *error = wudf__new_type("u");
    partial->flags_ = error->flags_ = WUDF__NULLABLE;
    agg->merged = wudf__add(wudf__add(wudf__new_type("+s"), partial), error);
}

WUDF__SHARED void wudf__parse_signature(wudf__function *fn) {
    const char *p = fn->signature;
    bool args = fn->shape <= WUDF__AGG_ITER, stateful = fn->shape == WUDF__STATEFUL;
    bool cogroup = fn->shape == WUDF__COGROUP || fn->shape == WUDF__COGROUP_ITER;
    if (fn->agg.fields) fn->agg.partial = wudf_type_parse(fn->agg.fields);
    bool mergeable = fn->shape == WUDF__MERGEABLE;
    const wudf_type **in = fn->inputs;
    in[WUDF__INPUT] = args ? wudf__parse_fields(&p, true) : wudf__parse_rows(&p);
    while (!wudf__accept(&p, "->")) {
        if (!fn->constants && wudf__accept(&p, "const")) fn->constants = wudf__parse_fields(&p, false);
        else if (fn->shape >= WUDF__GROUP && !fn->key && wudf__accept(&p, "key")) fn->key = wudf__parse_fields(&p, false);
        else if (mergeable && !fn->agg.partial && wudf__accept(&p, "partial")) fn->agg.partial = wudf__parse_fields(&p, false);
        else if (cogroup && !in[WUDF__RIGHT] && wudf__accept(&p, "right")) in[WUDF__RIGHT] = wudf__parse_rows(&p);
        else if (stateful && !in[WUDF__INITIAL] && wudf__accept(&p, "initial")) in[WUDF__INITIAL] = wudf__parse_rows(&p);
        else if (stateful && wudf__accept(&p, "state")) wudf__parse_state(&p, fn);
        else wudf__expected(p, stateful ? "key, initial, state, const or \"->\"" : cogroup ? "key, right, const or \"->\""
                               : fn->shape >= WUDF__GROUP ? "key, const or \"->\""
                               : mergeable && !fn->agg.partial ? "partial, const or \"->\"" : "const or \"->\"");
    }
    fn->result = wudf__parse_any(&p);
    if (wudf__accept(&p, "") && *p) wudf__expected(p, "nothing more");
    if (!fn->key) fn->key = wudf__new_type("+s");
    if (!fn->constants) fn->constants = wudf__new_type("+s");

    if (mergeable) wudf__complete_mergeable(fn);
    bool any = fn->result->kind_ == WUDF__ANY;
    if ((!args || fn->shape == WUDF__TABLE) && !any && fn->result->kind_ != WUDF__STRUCT)
        WUDF__MISUSE("it gives rows, so its result must be fields, as in -> (n int64)");
    if (any != !!fn->on_bind) WUDF__MISUSE("a result of * and WUDF_ON_BIND(%s) go together", fn->name);
    if (!in[WUDF__INITIAL] != !fn->on_initial) WUDF__MISUSE("initial(...) and WUDF_ON_INITIAL(%s) go together", fn->name);
    if (cogroup && !in[WUDF__RIGHT]) WUDF__MISUSE("a cogroup needs right(...) before \"->\"");
    if (fn->on_timer && !stateful) WUDF__MISUSE("only a WUDF_STATEFUL function has timers");
    for (int i = 0; args && i < in[WUDF__INPUT]->child_count; i++) {
        const wudf_type *arg = in[WUDF__INPUT]->children[i];
        if (fn->shape == WUDF__SCALAR_ITER && !arg->flags_) WUDF__MISUSE("it sees every row, so the type of %s needs a ?", arg->name);
        for (int j = 0; j < fn->constants->child_count; j++)
            if (!strcmp(fn->constants->children[j]->name, arg->name)) WUDF__MISUSE("%s is declared twice", arg->name);
    }
}

// ==== manifest.h ====
// The list of the module's functions, and the manifest that describes them.

WUDF__SHARED void wudf__register(wudf__function *fn) {
    wudf__function **end = &wudf__g.functions;
    while (*end) end = &(*end)->next;
    *end = fn;
}

// This waits for the host's first call, when every constructor has added its hook.
WUDF__SHARED void wudf__parse_all(void) {
    wudf__g.binding = NULL;
    for (wudf__function *fn = wudf__g.functions; fn && !wudf__g.parsed; fn = fn->next) {
        wudf__g.fn = fn;
        for (const wudf__function *other = wudf__g.functions; other != fn; other = other->next)
            if (!strcmp(other->name, fn->name)) WUDF__MISUSE("the name is already taken at %s:%d; rename one", other->file, other->line);
        wudf__parse_signature(fn);
    }
    wudf__g.parsed = true;
}

#define WUDF__JSON(...) wudf__print(&wudf__g.json, __VA_ARGS__)

WUDF__SHARED void wudf__json_text(const char *before, const char *text) {
    WUDF__JSON("%s\"", before);
    for (; *text; text++) WUDF__JSON((unsigned char)*text < ' ' || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
    WUDF__JSON("\"");
}

WUDF__SHARED void wudf__json_fields(const char *before, const wudf_type *t);

WUDF__SHARED void wudf__json_field(const char *before, const wudf_type *t, bool named) {
    if (!t) return;
    WUDF__JSON("%s", before);
    wudf__json_text("{\"format\":", t->format);
    if (named) wudf__json_text(",\"name\":", t->name);
    if (t->flags_) WUDF__JSON(",\"nullable\":true");
    wudf__json_fields(",\"children\":[", t);
    WUDF__JSON("}");
}

void wudf__json_fields(const char *before, const wudf_type *t) {
    for (int i = 0; i < t->child_count; i++) wudf__json_field(i ? "," : before, t->children[i], true);
    if (t->child_count) WUDF__JSON("]");
}

WUDF__EXPORT("wasmudf_manifest") const wudf_str *wudf__manifest(void) {
    static const char *const eval_types[] = {"scalar", "scalar_iter", "table", "grouped_agg", "mergeable_agg", "grouped_agg_iter",
        "map_iter", "grouped_map", "grouped_map_iter", "cogrouped_map", "cogrouped_map", "stateful"};
    wudf__parse_all();
    if (!wudf__g.functions) WUDF__MISUSE("the module exports no function; declare one with WUDF_ROW or another such macro");
    wudf__g.json.len = 0;
    WUDF__JSON("{\"functions\":[");
    for (const wudf__function *fn = wudf__g.functions; fn; fn = fn->next) {
        wudf__json_text("{\"name\":", fn->name);
        wudf__json_text(",\"eval_type\":", fn->on_initial ? "stateful_init" : eval_types[fn->shape]);
        wudf__json_text(",\"doc\":", fn->doc);
        if (fn->shape <= WUDF__AGG_ITER) wudf__json_fields(",\"args\":[", fn->inputs[WUDF__INPUT]);
        else wudf__json_field(",\"input\":", fn->inputs[WUDF__INPUT], false);
        wudf__json_field(",\"right\":", fn->inputs[WUDF__RIGHT], false);
        wudf__json_field(",\"initial\":", fn->inputs[WUDF__INITIAL], false);
        wudf__json_fields(",\"key\":[", fn->key);
        wudf__json_fields(",\"constants\":[", fn->constants);
        wudf__json_field(",\"result\":", fn->result, false);
        wudf__json_field(",\"partial\":", fn->agg.partial, false);
        for (size_t i = 0; i < fn->var_count; i++) {
            const wudf__variable *v = &fn->vars[i];
            wudf__json_text(i ? ",{\"name\":" : ",\"state\":[{\"name\":", v->name);
            wudf__json_text(",\"kind\":", v->key ? "map" : v->list ? "list" : "value");
            wudf__json_field(",\"key\":", v->key, false);
            wudf__json_field(",\"value\":", v->value, false);
            WUDF__JSON(",\"ttl_ms\":%lld}%s", (long long)v->ttl, i + 1 == fn->var_count ? "]" : "");
        }
        if (fn->shape == WUDF__COGROUP || (fn->agg.partial && !fn->agg.by_row)) WUDF__JSON(",\"whole_groups\":true");
        if (fn->on_timer) WUDF__JSON(",\"timers\":true");
        if (fn->volatility) WUDF__JSON(",\"volatile\":%s", fn->volatility);
        WUDF__JSON("}%s", fn->next ? "," : "");
    }
    WUDF__JSON("]}");
    wudf__g.manifest = (wudf_str){wudf__g.json.ptr, wudf__g.json.len};
    return &wudf__g.manifest;
}

// ==== read.h ====
// Reading the values of a column.

WUDF__INLINE bool wudf__bit(const void *bits, size_t i) { return ((const uint8_t *)bits)[i / 8] >> i % 8 & 1; }

// Checks i, and returns its place in the array.
WUDF__INLINE size_t wudf__at(wudf_col col, size_t i) {
    if (i >= col.len) wudf__wrong_index(col.type, i, col.len);
    return col.start_ + i;
}

WUDF__INLINE const void *wudf__values(wudf_col col, int kind) {
    if (col.type->kind_ != kind) wudf__wrong_type(col.type, "read", kind);
    return col.array_->buffers[1];
}

WUDF__INLINE wudf_str wudf__get_bytes(wudf_col col, size_t i, int kind) {
    const uint32_t *offset = (const uint32_t *)wudf__values(col, kind) + wudf__at(col, i);
    return (wudf_str){(const char *)col.array_->buffers[2] + offset[0], offset[1] - offset[0]};
}

WUDF__INLINE wudf_str wudf__get_fixed(wudf_col col, size_t i) {
    return (wudf_str){(const char *)col.array_->buffers[1] + wudf__at(col, i) * col.type->width_, col.type->width_};
}

WUDF__INLINE bool wudf_is_null(wudf_col col, size_t i) {
    size_t at = wudf__at(col, i);
    return col.array_->null_count && (col.type->kind_ == WUDF__NULL || !wudf__bit(col.array_->buffers[0], at));
}

WUDF__INLINE bool wudf_get_bool(wudf_col col, size_t i) { return wudf__bit(wudf__values(col, WUDF__BOOL), wudf__at(col, i)); }
WUDF__INLINE wudf_str wudf_get_string(wudf_col col, size_t i) { return wudf__get_bytes(col, i, WUDF__STRING); }

WUDF__INLINE wudf_str wudf_get_binary(wudf_col col, size_t i) {
    return col.type->kind_ == WUDF__FIXED ? wudf__get_fixed(col, i) : wudf__get_bytes(col, i, WUDF__BINARY);
}

wudf_col wudf_get_list(wudf_col col, size_t i) {
    size_t len = col.type->width_, start = wudf__at(col, i) * len;
    if (col.type->kind_ != WUDF__FIXED_LIST) {
        const uint32_t *offsets = wudf__values(col, col.type->kind_ == WUDF__MAP ? WUDF__MAP : WUDF__LIST);
        start = offsets[col.start_ + i], len = offsets[col.start_ + i + 1] - start;
    }
    return (wudf_col){col.type->children[0], len, start, col.array_->children[0]};
}

WUDF__INLINE wudf_col wudf_field_at(wudf_col rows, size_t index) {
    if (rows.type->kind_ != WUDF__STRUCT) wudf__wrong_type(rows.type, "read", WUDF__STRUCT);
    if (index >= (size_t)rows.type->child_count) WUDF__MISUSE("there is no field %zu among %d", index, (int)rows.type->child_count);
    return (wudf_col){rows.type->children[index], rows.len, rows.start_, rows.array_->children[index]};
}

wudf_col wudf_field(wudf_col rows, const char *name) {
    if (rows.type->kind_ != WUDF__STRUCT) wudf__wrong_type(rows.type, "read", WUDF__STRUCT);
    size_t count = (size_t)rows.type->child_count;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(rows.type->children[i]->name, name)) return wudf_field_at(rows, i);
    wudf__buf names = {0};
    for (size_t i = 0; i < count; i++) wudf__print(&names, i ? ", %s" : "%s", rows.type->children[i]->name);
    WUDF__MISUSE("there is no \"%s\" among (%.*s)", name, WUDF_ARG(names));
}

wudf_col wudf_slice(wudf_col col, size_t from, size_t to) {
    if (from > to || to > col.len) WUDF__MISUSE("the slice %zu to %zu is out of range for a length of %zu", from, to, col.len);
    return (wudf_col){col.type, to - from, col.start_ + from, col.array_};
}

wudf_col wudf_constant(const char *name) {
    return wudf_field((wudf_col){wudf__g.fn->constants, 1, 0, wudf__g.binding->request->constants}, name);
}

// ==== node.h ====
// The buffers of a column that is being written.

WUDF__INLINE bool wudf__has_offsets(int kind) {
    return kind == WUDF__STRING || kind == WUDF__BINARY || kind == WUDF__LIST || kind == WUDF__MAP;
}

WUDF__INLINE uint32_t *wudf__offsets(wudf__node *n) { return wudf__room(&n->values, (n->len + 2) * 4); }

WUDF__SHARED wudf__node *wudf__new_node(const wudf_type *t) {
    if (!t) return NULL;
    wudf__node *n = wudf__own(sizeof *n);
    n->type = t;
    n->children = wudf__own((size_t)t->child_count * sizeof *n->children);
    for (int i = 0; i < t->child_count; i++) n->children[i] = wudf__new_node(t->children[i]);
    bool text = t->kind_ == WUDF__STRING || t->kind_ == WUDF__BINARY;
    n->array = (wudf__array){.buffer_count = t->kind_ == WUDF__NULL ? 0 : t->kind_ >= WUDF__FIXED_LIST ? 1 : text ? 3 : 2,
        .child_count = t->child_count, .buffers = n->buffers, .children = (wudf__array **)n->children};
    wudf__offsets(n)[0] = 0; // also keeps any other type's buffer from being null
    if (text) wudf__room(&n->bytes, 8);
    return n;
}

WUDF__SHARED void wudf__free_node(wudf__node *n) {
    if (!n) return;
    for (int i = 0; i < n->type->child_count; i++) wudf__free_node(n->children[i]);
    free(n->valid.ptr), free(n->values.ptr), free(n->bytes.ptr);
}

// Keeps the first len values, and drops any part of a later one.
WUDF__SHARED void wudf__truncate(wudf__node *n, size_t len) {
    n->len = len;
    if (n->valid.len > len / 8) {
        n->valid.ptr[len / 8] |= (char)(0xff << len % 8);
        n->valid.len = (len + 7) / 8;
    }
    int kind = n->type->kind_;
    size_t inner = wudf__has_offsets(kind) ? wudf__offsets(n)[len] : kind == WUDF__FIXED_LIST ? len * n->type->width_ : len;
    n->bytes.len = inner;
    for (int i = 0; i < n->type->child_count; i++) wudf__truncate(n->children[i], inner);
}

WUDF__SHARED wudf_out *wudf__reset(wudf_out *out) {
    wudf__truncate(out->root, 0);
    out->open = NULL, out->bytes = 0;
    return out;
}

WUDF__SHARED void wudf__cover_bits(wudf__node *n) {
    while (n->valid.len * 8 < n->len) wudf__append(&n->valid, "\xff", 1);
}

// Brings the node's array up to date. The view is valid until the node changes.
WUDF__SHARED wudf_col wudf__view(wudf__node *n) {
    if (n->valid.len) wudf__cover_bits(n);
    n->array.length = (int64_t)n->len;
    n->array.null_count = n->type->kind_ == WUDF__NULL ? n->array.length : n->valid.len ? -1 : 0;
    n->buffers[0] = n->valid.len ? n->valid.ptr : NULL, n->buffers[1] = n->values.ptr, n->buffers[2] = n->bytes.ptr;
    for (int i = 0; i < n->type->child_count; i++) wudf__view(n->children[i]);
    return (wudf_col){n->type, n->len, 0, &n->array};
}

// ==== emit.h ====
// Sending finished results to the host.

WUDF__SHARED void wudf__send(const wudf__array *rows) {
    wudf__row_error *errors = (wudf__row_error *)wudf__g.errors.ptr;
    wudf__emit emit = {sizeof emit, rows, wudf__g.parents.len ? wudf__g.parents.ptr : NULL, wudf__g.errors.len / sizeof *errors, errors};
    const char *text = wudf__g.error_text.ptr;
    for (size_t i = 0; i < emit.error_count; text += errors[i++].text.len) errors[i].text.ptr = text;
    if (!wudf__g.stopped && wudf__host_emit(&emit)) wudf__g.stopped = true;
    wudf__g.sent += rows->length;
    wudf__g.parents.len = wudf__g.errors.len = wudf__g.error_text.len = 0;
}

WUDF__SHARED void wudf__flush(void) {
    wudf_out *out = wudf__g.out;
    if (!out->root->len || out->open) return;
    wudf__send(wudf__view(out->root).array_);
    wudf__reset(out);
}

WUDF__INLINE bool wudf_stopped(void) { return wudf__g.stopped; }
WUDF__INLINE int64_t wudf__results(void) { return wudf__g.sent + (int64_t)wudf__g.out->root->len; }

// ==== failures.h ====
// The errors of a mergeable aggregate's partials, which wait until their groups are emitted.

WUDF__INLINE size_t wudf__number_of(size_t row) { return wudf__g.numbers ? wudf__g.numbers[row] : wudf__g.number; }

// Gives a partial's error, or NULL. The table is empty until there is one, so asking is cheap.
WUDF__INLINE wudf_str *wudf__failure(size_t number) {
    wudf_str *failures = (wudf_str *)wudf__g.failures.ptr;
    return number < wudf__g.failures.len / sizeof *failures && failures[number].ptr ? &failures[number] : NULL;
}

// Only a group's first error counts.
WUDF__SHARED void wudf__keep_failure(wudf_str text) {
    size_t number = wudf__number_of(wudf__g.parent);
    if (wudf__failure(number)) return;
    wudf_str *failures = wudf__pad(&wudf__g.failures, number + 1, sizeof *failures);
    failures[number] = (wudf_str){memcpy(wudf__allocated(malloc(text.len)), text.ptr, text.len), text.len};
}

WUDF__INLINE void wudf__drop_failure(size_t number) {
    wudf_str *text = wudf__failure(number);
    if (text) free((void *)text->ptr), text->ptr = NULL;
}

// ==== write.h ====
// Writing values, and errors in their place.

WUDF__SHARED wudf__node *wudf__inner_target(wudf__node *open) {
    if (open->type->kind_ == WUDF__MAP) return open->children[0]->children[open->written % 2];
    if (open->type->kind_ != WUDF__STRUCT) return open->children[0];
    if (open->written == (size_t)open->type->child_count) WUDF__MISUSE("all %zu fields are written; call wudf_end", open->written);
    return open->children[open->written];
}

// Returns the node of the next value. Results are flushed here, before a value rather than after
// it, so that what wudf_reserve_T gave has been filled in.
WUDF__INLINE wudf__node *wudf__target(wudf_out *out) {
    if (out->open) return wudf__inner_target(out->open);
    if ((out->root->len >= wudf__g.batch_rows || out->bytes >= wudf__g.batch_bytes) && out == wudf__g.out) wudf__flush();
    return out->root;
}

WUDF__INLINE wudf__node *wudf__typed(wudf__node *n, int kind) {
    if (n->type->kind_ == kind) return n;
    if (n->type->kind_ >= WUDF__LIST)
        WUDF__MISUSE("%s is a %s, so its parts go between wudf_begin and wudf_end", wudf__label(n->type), wudf__kind_name(n->type->kind_));
    wudf__wrong_type(n->type, "written", kind);
}

// Counts a value of about size bytes that has been added to its node.
WUDF__INLINE void wudf__added(wudf_out *out, size_t size) {
    wudf__node *open = out->open;
    out->bytes += size;
    if (!open) {
        if (out->on_value) out->on_value(out);
    } else if (++open->written % 2 == 0 && open->type->kind_ == WUDF__MAP) {
        open->children[0]->len++;
    }
}

WUDF__INLINE void *wudf__extend(wudf__node *n, size_t count, size_t width) {
    char *values = wudf__room(&n->values, (n->len + count) * width);
    n->len += count;
    return values + (n->len - count) * width;
}

// Adds a value of a type that has no children. A bool is one byte.
WUDF__SHARED void wudf__add_bytes(wudf__node *n, wudf_str value) {
    if (n->type->kind_ <= WUDF__FIXED) {
        memcpy(wudf__extend(n, 1, value.len), value.ptr, value.len);
    } else if (n->type->kind_ == WUDF__BOOL) {
        uint8_t *byte = (uint8_t *)wudf__room(&n->values, n->len / 8 + 1) + n->len / 8, bit = (uint8_t)(1 << n->len++ % 8);
        *byte = (*byte & (bit - 1)) | (*value.ptr ? bit : 0);
    } else {
        wudf__append(&n->bytes, value.ptr, value.len);
        uint32_t *offsets = wudf__offsets(n);
        offsets[++n->len] = (uint32_t)n->bytes.len;
    }
}

WUDF__INLINE void wudf__put_bytes(wudf_out *out, wudf__node *n, wudf_str value) {
    wudf__add_bytes(n, value);
    wudf__added(out, value.len + 4);
}

// Adds a zero or empty value, and returns its size.
WUDF__SHARED size_t wudf__add_blank(wudf__node *n, bool null) {
    size_t size = 4, width = n->type->width_;
    int kind = n->type->kind_;
    if (kind <= WUDF__FIXED) {
        memset(wudf__extend(n, 1, width), 0, size = width);
    } else if (kind <= WUDF__BINARY) {
        wudf__add_bytes(n, WUDF_STR(""));
    } else {
        if (wudf__has_offsets(kind)) wudf__offsets(n)[n->len + 1] = (uint32_t)n->children[0]->len;
        size_t parts = kind == WUDF__FIXED_LIST ? width : kind == WUDF__STRUCT ? (size_t)n->type->child_count : 0;
        for (size_t i = 0; i < parts; i++) {
            wudf__node *child = n->children[kind == WUDF__STRUCT ? i : 0];
            size += wudf__add_blank(child, child->type->flags_ & WUDF__NULLABLE);
        }
        n->len++;
    }
    if (null && kind != WUDF__NULL) {
        wudf__cover_bits(n);
        n->valid.ptr[(n->len - 1) / 8] &= (char)~(1 << (n->len - 1) % 8);
    }
    return size;
}

void wudf_put_null(wudf_out *out) {
    wudf__node *n = wudf__target(out);
    bool scalar = n == wudf__g.out->root && wudf__g.fn->shape <= WUDF__SCALAR_ITER;
    if (!scalar && !(n->type->flags_ & WUDF__NULLABLE)) WUDF__MISUSE("%s is null, but its type has no ?", wudf__label(n->type));
    wudf__added(out, wudf__add_blank(n, true));
}

void wudf_put_bool(wudf_out *out, bool value) {
    wudf__put_bytes(out, wudf__typed(wudf__target(out), WUDF__BOOL), (wudf_str){value ? "\1" : "", 1});
}

void wudf_put_string(wudf_out *out, wudf_str value) { wudf__put_bytes(out, wudf__typed(wudf__target(out), WUDF__STRING), value); }

void wudf_put_binary(wudf_out *out, wudf_str value) {
    wudf__node *n = wudf__target(out);
    if (n->type->kind_ != WUDF__FIXED) wudf__typed(n, WUDF__BINARY);
    else if (value.len != n->type->width_) WUDF__MISUSE("%s has %u bytes, not %zu", wudf__label(n->type), n->type->width_, value.len);
    wudf__put_bytes(out, n, value);
}

void wudf_begin(wudf_out *out) {
    wudf__node *n = wudf__target(out);
    if (n->type->kind_ < WUDF__LIST) wudf__wrong_type(n->type, "begun", WUDF__STRUCT);
    n->written = 0, n->outer = out->open, out->open = n;
}

void wudf_end(wudf_out *out) {
    wudf__node *n = out->open;
    if (!n) WUDF__MISUSE("wudf_end has no wudf_begin");
    int kind = n->type->kind_;
    size_t want = kind == WUDF__STRUCT ? (size_t)n->type->child_count : kind == WUDF__FIXED_LIST ? n->type->width_
                  : kind == WUDF__MAP  ? n->written + n->written % 2 : n->written;
    if (n->written != want) WUDF__MISUSE("%s ends after %zu of its %zu parts", wudf__label(n->type), n->written, want);
    if (wudf__has_offsets(kind)) wudf__offsets(n)[n->len + 1] = (uint32_t)n->children[0]->len;
    n->len++, out->open = n->outer;
    wudf__added(out, 4);
}

// The bytes of a value that has no children. A bool is one byte.
WUDF__SHARED wudf_str wudf__bytes_of(wudf_col col, size_t i) {
    if (col.type->kind_ == WUDF__BOOL) return (wudf_str){wudf_get_bool(col, i) ? "\1" : "", 1};
    return col.type->kind_ <= WUDF__FIXED ? wudf__get_fixed(col, i) : wudf__get_bytes(col, i, col.type->kind_);
}

WUDF__SHARED void wudf__put_fields(wudf_out *out, wudf_col rows, size_t i) {
    for (size_t f = 0; f < (size_t)rows.type->child_count; f++) wudf_put_value(out, wudf_field_at(rows, f), i);
}

void wudf_put_value(wudf_out *out, wudf_col col, size_t i) {
    wudf__node *n = wudf__target(out);
    int kind = col.type->kind_;
    if (n->type->kind_ != kind) wudf__wrong_type(wudf__typed(n, kind)->type, "written", kind);
    if (strcmp(n->type->format, col.type->format))
        WUDF__MISUSE("%s has the Arrow format %s, but is given %s", wudf__label(n->type), n->type->format, col.type->format);
    if (wudf_is_null(col, i)) {
        wudf_put_null(out);
    } else if (kind < WUDF__LIST) {
        wudf__put_bytes(out, n, wudf__bytes_of(col, i));
    } else {
        wudf_begin(out);
        if (kind == WUDF__STRUCT) {
            wudf__put_fields(out, col, i);
        } else {
            wudf_col items = wudf_get_list(col, i);
            for (size_t j = 0; j < items.len; j++) (kind == WUDF__MAP ? wudf__put_fields : wudf_put_value)(out, items, j);
        }
        wudf_end(out);
    }
}

WUDF__SHARED bool wudf__same_type(const wudf_type *a, const wudf_type *b) {
    bool same = !strcmp(a->format, b->format) && a->child_count == b->child_count;
    for (int i = 0; same && i < a->child_count; i++) same = wudf__same_type(a->children[i], b->children[i]);
    return same;
}

void wudf_put_all(wudf_out *out, wudf_col col) {
    // Many results go to the host as they are. A few are cheaper to copy than to emit alone.
    if (col.len >= 256 && out == wudf__g.out && !out->open && !out->on_value && wudf__same_type(out->root->type, col.type)) {
        wudf__array slice = *col.array_;
        slice.offset = (int64_t)col.start_, slice.length = (int64_t)col.len, slice.null_count = slice.null_count ? -1 : 0;
        wudf__flush();
        wudf__send(&slice);
        return;
    }
    for (size_t i = 0; i < col.len; i++) wudf_put_value(out, col, i);
}

WUDF__SHARED void *wudf__reserve(wudf_out *out, int kind, size_t count) {
    wudf__node *n = wudf__typed(wudf__target(out), kind), *open = out->open;
    if (open ? open->type->kind_ == WUDF__STRUCT || open->type->kind_ == WUDF__MAP : out != wudf__g.out)
        WUDF__MISUSE("only results and a list's items can be reserved");
    if (count > PTRDIFF_MAX / n->type->width_ - n->len) wudf__allocated(NULL);
    if (open) open->written += count;
    out->bytes += count * n->type->width_;
    return wudf__extend(n, count, n->type->width_);
}

#define WUDF__X(T, C)                                                                                       \
    typedef C wudf__c_##T;                                                                                  \
    WUDF__INLINE const C *wudf_values_##T(wudf_col col) { return (const C *)wudf__values(col, WUDF__##T) + col.start_; } \
    WUDF__INLINE C wudf_get_##T(wudf_col col, size_t i) { return ((const C *)wudf__values(col, WUDF__##T))[wudf__at(col, i)]; } \
    WUDF__INLINE C *wudf_reserve_##T(wudf_out *out, size_t n) { return wudf__reserve(out, WUDF__##T, n); }  \
    WUDF__INLINE void wudf_put_##T(wudf_out *out, C value) {                                                \
        *(C *)wudf__extend(wudf__typed(wudf__target(out), WUDF__##T), 1, sizeof value) = value;             \
        wudf__added(out, sizeof value);                                                                     \
    }
WUDF__NUMBERS(WUDF__X)
#undef WUDF__X

WUDF__SHARED void wudf__put_error(wudf_str text) {
    wudf_out *out = wudf__g.out;
    wudf__truncate(out->root, out->root->len);
    out->open = NULL;
    if (wudf__g.fn->shape > WUDF__AGG_ITER || wudf__g.binding->request->flags & 1) {
        wudf__flush();
        wudf__host_fail(WUDF__RETURNED, wudf__place(), text.ptr, text.len);
    }
    wudf__node *n = wudf__target(out);
    wudf__row_error error = {(uint32_t)n->len, {NULL, text.len}};
    wudf__append(&wudf__g.errors, &error, sizeof error);
    wudf__append(&wudf__g.error_text, text.ptr, text.len);
    wudf__added(out, wudf__add_blank(n, true) + text.len);
}

void wudf_error(const char *format, ...) {
    wudf__buf *text = &wudf__g.message;
    text->len = 0;
    WUDF__VPRINT(text, format);
    if (!wudf__g.running) wudf__host_fail(WUDF__RETURNED, -1, text->ptr, text->len);
    if (wudf__g.fn->shape == WUDF__MERGEABLE && wudf__g.step < WUDF__SAVE) wudf__keep_failure((wudf_str){text->ptr, text->len});
    else wudf__put_error((wudf_str){text->ptr, text->len});
}

// ==== encoding.h ====
// Values as the host stores them in state.

WUDF__SHARED void wudf__encode(wudf__buf *b, wudf_col col, size_t i) {
    int kind = col.type->kind_;
    if (col.type->flags_ & WUDF__NULLABLE) {
        wudf__append(b, wudf_is_null(col, i) ? "" : "\1", 1);
        if (wudf_is_null(col, i)) return;
    }
    if (kind == WUDF__STRUCT) {
        for (size_t f = 0; f < (size_t)col.type->child_count; f++) wudf__encode(b, wudf_field_at(col, f), i);
    } else if (kind >= WUDF__LIST) {
        wudf_col items = wudf_get_list(col, i);
        if (wudf__has_offsets(kind)) wudf__append(b, &items.len, 4);
        for (size_t j = 0; j < items.len; j++) wudf__encode(b, items, j);
    } else {
        wudf_str bytes = wudf__bytes_of(col, i);
        if (wudf__has_offsets(kind)) wudf__append(b, &bytes.len, 4);
        wudf__append(b, bytes.ptr, bytes.len);
    }
}

WUDF__INLINE uint32_t wudf__take_u32(const char **p) {
    uint32_t n;
    __builtin_memcpy(&n, *p, 4);
    *p += 4;
    return n;
}

// Writes one encoded value, which the host has checked, and returns its end.
WUDF__SHARED const char *wudf__decode(wudf_out *out, const char *p) {
    wudf__node *n = wudf__target(out);
    int kind = n->type->kind_;
    if (n->type->flags_ & WUDF__NULLABLE && !*p++) return wudf_put_null(out), p;
    size_t count = wudf__has_offsets(kind) ? wudf__take_u32(&p) : kind == WUDF__STRUCT ? (size_t)n->type->child_count
                   : kind == WUDF__BOOL    ? 1 : n->type->width_;
    if (kind < WUDF__LIST) return wudf__put_bytes(out, n, (wudf_str){p, count}), p + count;
    wudf_begin(out);
    for (count *= kind == WUDF__MAP ? 2 : 1; count; count--) p = wudf__decode(out, p);
    wudf_end(out);
    return p;
}

// ==== state.h ====
// State variables.

WUDF__SHARED void wudf__encode_only(wudf__buf *b, wudf_out *out) {
    b->len = 0;
    wudf__encode(b, wudf__view(out->root), 0);
    wudf__reset(out);
}

WUDF__SHARED void wudf__on_key(wudf_out *out) {
    wudf__encode_only(&out->var->key_bytes, out);
    out->var->has_key = true;
}

WUDF__SHARED void wudf__on_put(wudf_out *out) {
    wudf_var *v = out->var;
    wudf__encode_only(&wudf__g.state, out);
    wudf__host_put(wudf__g.group, v->index, v->key_bytes.ptr, v->key_bytes.len, wudf__g.state.ptr, wudf__g.state.len);
}

WUDF__SHARED void wudf__need(const wudf_var *v, bool ok, const char *problem) {
    if (!ok) WUDF__MISUSE("the state %s %s", v->declared->name, problem);
}

WUDF__INLINE void wudf__need_key(const wudf_var *v) {
    wudf__need(v, v->has_key || !v->declared->key, "is a map, so first put a key in wudf_state_key");
}

wudf_var *wudf_state(const char *name) {
    for (size_t i = 0; wudf__g.running && i < wudf__g.fn->var_count; i++)
        if (!strcmp(wudf__g.fn->vars[i].name, name)) return &wudf__g.binding->vars[i];
    WUDF__MISUSE("there is no \"%s\" in state(...)", name);
}

wudf_out *wudf_state_key(wudf_var *map) {
    wudf__need(map, map->declared->key, "is not a map, so it has no keys");
    map->has_key = false;
    return &map->key;
}

wudf_out *wudf_state_put(wudf_var *var) {
    wudf__need_key(var);
    return &var->put;
}

wudf_col wudf_state_get(wudf_var *var) {
    wudf__need(var, !var->declared->list, "is a list, so read it with wudf_state_scan");
    wudf__need_key(var);
    wudf__buf *b = &wudf__g.state;
    int len = 256;
    do {
        wudf__room(b, (size_t)len);
        len = wudf__host_get(wudf__g.group, var->index, var->key_bytes.ptr, var->key_bytes.len, b->ptr, b->cap);
    } while (len > (int)b->cap);
    wudf__reset(&var->got);
    if (len >= 0) wudf__decode(&var->got, b->ptr);
    return wudf__view(var->got.root);
}

void wudf_state_delete(wudf_var *map) {
    wudf__need(map, map->declared->key, "is not a map, so use wudf_state_clear");
    wudf__need_key(map);
    wudf__host_delete(wudf__g.group, map->index, map->key_bytes.ptr, map->key_bytes.len);
}

void wudf_state_clear(wudf_var *var) { wudf__host_delete(wudf__g.group, var->index, NULL, 0); }

wudf_stream *wudf_state_scan(wudf_var *var) {
    wudf__need(var, var->declared->item, "is a value, so read it with wudf_state_get");
    var->after.len = 0;
    return &var->scan;
}

WUDF__SHARED bool wudf__next_items(wudf_var *v, wudf_col *items) {
    wudf__buf *b = &wudf__g.state;
    int len = -16384;
    while (len < 0) {
        wudf__room(b, (size_t)-len);
        len = wudf__host_scan(wudf__g.group, v->index, v->after.ptr, v->after.len, b->ptr, b->cap);
    }
    if (!len) return false;
    wudf_out *out = wudf__reset(&v->scanned);
    wudf_str key = {0};
    for (const char *p = b->ptr; p < b->ptr + len;) {
        key.len = wudf__take_u32(&p), key.ptr = p;
        if (v->declared->key) wudf_begin(out), wudf__decode(out, key.ptr);
        p = wudf__decode(out, key.ptr + key.len + 4);
        if (v->declared->key) wudf_end(out);
    }
    v->after.len = 0;
    wudf__append(&v->after, key.ptr, key.len);
    *items = wudf__view(out->root);
    return true;
}

// ==== timers.h ====
// Timers and clocks.

WUDF__SHARED int64_t wudf__timer_group(void) {
    if (!wudf__g.fn->on_timer) WUDF__MISUSE("timers need a WUDF_ON_TIMER(%s)", wudf__g.fn->name);
    return wudf__g.group;
}

void wudf_timer_set(int64_t time) { wudf__host_timer_set(wudf__timer_group(), time); }
void wudf_timer_delete(int64_t time) { wudf__host_timer_delete(wudf__timer_group(), time); }
int64_t wudf_processing_time(void) { return wudf__g.binding->request->processing_time; }
int64_t wudf_watermark(void) { return wudf__g.binding->request->watermark; }

size_t wudf_timer_list(const int64_t **times) {
    wudf__buf *b = &wudf__g.timers;
    size_t count = 4;
    do {
        *times = wudf__room(b, count * 8);
        count = wudf__host_timer_list(wudf__timer_group(), b->ptr, b->cap / 8);
    } while (count > b->cap / 8);
    return count;
}

// ==== streams.h ====
// Reading the host's streams, a batch or a group at a time.

// Reads a stream's next block into b, whose len becomes the block's size. It returns NULL at the end.
WUDF__SHARED void *wudf__read(int stream, int64_t group, wudf__buf *b) {
    if (!(b->len = wudf__host_next(stream, group))) return NULL;
    if (b->cap < b->len + 64) {
        // Freeing first spares a copy, and the room for both. The slack fits most later blocks.
        free(b->ptr);
        b->cap = b->len + 64 + (b->len < (4 << 20) ? b->len / 8 : 0);
        b->ptr = wudf__allocated(malloc(b->cap));
    }
    char *at = b->ptr + -(uintptr_t)b->ptr % 64;
    wudf__host_read(stream, at);
    return at;
}

wudf_str wudf_config(void) {
    if (!wudf__g.config.ptr) wudf__g.config.ptr = wudf__read(WUDF__CONFIG, 0, &wudf__g.config_block);
    wudf__g.config.len = wudf__g.config_block.len;
    return wudf__g.config;
}

WUDF__SHARED bool wudf__fetch(wudf_stream *s) {
    if (s->has_key) {
        wudf__buf block = s->block;
        s->block = s->held, s->held = block, s->has_key = false;
    }
    bool first = !s->batch;
    s->batch = NULL;
    s->batch = wudf__g.stopped ? NULL : wudf__read(s->number, wudf__g.group, &s->block);
    if (first && s->batch) wudf__g.first_row = s->batch->first_row;
    return s->batch;
}

WUDF__INLINE bool wudf__holds_group(const wudf_stream *s) {
    return s->batch && wudf__g.group < s->batch->first_group + s->batch->group_count;
}

// Moves to the next stretch of the current group, or of an ungrouped stream.
WUDF__SHARED void wudf__advance(wudf_stream *s) {
    int shape = wudf__g.fn->shape;
    s->at = s->end = 0;
    if (!s->entering || !wudf__holds_group(s)) {
        if (shape != WUDF__AGG_ITER) wudf__flush();
        if (!(s->more = wudf__fetch(s))) return;
    }
    s->entering = false;
    if (!s->batch->group_count) {
        s->end = (size_t)s->batch->rows->length;
        return;
    }
    size_t i = (size_t)(wudf__g.group - s->batch->first_group);
    s->at = s->batch->starts[i], s->end = s->batch->ends[i];
    s->more = s->batch->unfinished && i + 1 == s->batch->group_count;
}

WUDF__INLINE wudf_col wudf__rows(const wudf_stream *s, size_t from, size_t to) {
    return (wudf_col){s->type, to - from, from, s->batch->rows};
}

// Returns the first row from s->at on that has a null in an argument without a ?, or else s->end.
WUDF__SHARED size_t wudf__until_null(const wudf_stream *s) {
    if (wudf__g.fn->shape > WUDF__AGG_ITER) return s->end;
    size_t count = (size_t)s->type->child_count, first = 0;
    wudf__array **columns = s->batch->rows->children;
    while (first < count && (s->type->children[first]->flags_ & WUDF__NULLABLE || !columns[first]->null_count)) first++;
    for (size_t row = s->at; first < count && row < s->end; row++)
        for (size_t i = first; i < count; i++)
            if (!(s->type->children[i]->flags_ & WUDF__NULLABLE) && wudf_is_null(wudf_field_at(wudf__rows(s, 0, s->end), i), row))
                return row;
    return s->end;
}

bool wudf_next(wudf_stream *s, wudf_col *rows) {
    if (s->var) return wudf__next_items(s->var, rows);
    while (!wudf__g.stopped) {
        if (s->at < s->end) {
            size_t from = s->at, to = wudf__until_null(s);
            s->at = to + 1;
            if (from < to) return *rows = wudf__rows(s, from, to), true;
        } else if (s->more) {
            wudf__advance(s);
        } else {
            break;
        }
    }
    return false;
}

// Gives a whole group. Its rows are copied only if some must be left out for their nulls.
WUDF__SHARED wudf_col wudf__whole_group(wudf_stream *s) {
    wudf__advance(s);
    if (!s->batch) return (wudf_col){0};
    if (wudf__until_null(s) == s->end) return wudf__rows(s, s->at, s->end);
    wudf_out *kept = &wudf__g.binding->filtered;
    if (!kept->root) kept->root = wudf__new_node(s->type);
    wudf__reset(kept);
    for (wudf_col rows; wudf_next(s, &rows);) wudf_put_all(kept, rows);
    return wudf__view(kept->root);
}

// ==== call.h ====
// Calling a function's body, and checking what it did.

// Checks what a body has left behind. want is the number of results that it owed, or -1 for any.
WUDF__SHARED void wudf__check(int64_t before, int64_t want) {
    if (wudf__g.out->open) WUDF__MISUSE("wudf_begin has no wudf_end");
    for (size_t i = 0; i < wudf__g.fn->var_count; i++) {
        wudf_var *v = &wudf__g.binding->vars[i];
        wudf__need(v, !v->put.open && !v->key.open, "has a wudf_begin with no wudf_end");
        v->has_key = false;
    }
    if (want >= 0 && wudf__results() - before != want && !wudf__g.stopped)
        WUDF__MISUSE("it must give %lld value%s here, but gave %lld", (long long)want, want == 1 ? "" : "s", (long long)(wudf__results() - before));
}

WUDF__INLINE void wudf__call(const wudf__args *args, int64_t want) {
    int64_t before = wudf__results();
    wudf__g.fn->call(args);
    wudf__check(before, want);
}

// ==== phases.h ====
// The phases of a mergeable aggregate. A partial that is not in use is all zeros.

WUDF__INLINE void wudf__take_step(wudf__step step, const wudf__args *args) { wudf__g.step = step, wudf__g.fn->call(args); }

// Writes the current partial, its value or its error, and frees it.
WUDF__SHARED void wudf__finish_partial(const wudf__args *args) {
    const wudf_str *failure = wudf__failure(wudf__g.number);
    int64_t before = wudf__results();
    if (failure) {
        wudf__put_error(*failure);
    } else if (wudf__g.phase == WUDF__FINISH_PHASE) {
        wudf__take_step(WUDF__RESULT, args);
    } else {
        wudf_begin(args->out);
        wudf__take_step(WUDF__SAVE, args);
        if (args->out->open == args->out->root) wudf_end(args->out); // else wudf_error stood in, or the check fails
    }
    wudf__check(before, 1);
    wudf__take_step(WUDF__FREE, args);
    wudf__drop_failure(wudf__g.number);
}

WUDF__SHARED void wudf__merge_group(wudf__args *args) {
    wudf__step step = WUDF__LOAD;
    for (wudf_col rows; !wudf__failure(0) && wudf_next(args->streams, &rows);) {
        wudf_col partials = wudf_field_at(rows, 0), errors = wudf_field_at(rows, 1);
        for (size_t i = 0; i < rows.len && !wudf__failure(0); i++) {
            if (!wudf_is_null(errors, i)) {
                wudf__keep_failure(wudf_get_string(errors, i));
            } else if (!wudf_is_null(partials, i)) {
                args->rows[0] = wudf_slice(partials, i, i + 1);
                wudf__take_step(step, args);
                step = WUDF__MERGE;
            }
        }
    }
}

// Makes partial 0 of the current group. A later one is loaded into partial 1.
WUDF__SHARED void wudf__fold_group(wudf__args *args) {
    wudf__pad(&wudf__g.partials, 2, wudf__g.fn->agg.size);
    if (wudf__g.phase != WUDF__ADD_PHASE) {
        wudf__merge_group(args);
    } else if (wudf__g.fn->agg.by_row) {
        while (!wudf__failure(0) && wudf_next(args->streams, args->rows)) wudf__take_step(WUDF__ADD, args);
    } else if ((args->rows[0] = wudf__whole_group(args->streams)).len) {
        wudf__take_step(WUDF__ADD, args);
    }
    wudf__finish_partial(args);
}

WUDF__SHARED void wudf__add_by_number(wudf__args *args) {
    wudf_stream *s = args->streams;
    size_t count = wudf__g.kept;
    for (wudf__advance(s); s->more; wudf__advance(s)) {
        // This counts the rows that are left out for a null too, since they open their groups.
        const uint32_t *numbers = s->batch->rows->children[s->type->child_count]->buffers[1];
        for (size_t i = 0; i < s->end; i++) count = numbers[i] < count ? count : numbers[i] + 1;
        wudf__pad(&wudf__g.partials, count, wudf__g.fn->agg.size);
        wudf__g.numbers = numbers, wudf__g.first_row = s->batch->first_row;
        s->more = false; // so that wudf_next keeps to this batch
        while (wudf_next(s, args->rows)) wudf__take_step(WUDF__ADD, args);
        wudf__g.numbers = NULL;
    }
    wudf__g.kept = wudf__g.phase == WUDF__KEEP_PHASE ? count : 0;
    for (; !wudf__g.kept && wudf__g.number < count; wudf__g.number++) wudf__finish_partial(args);
    wudf__g.number = 0;
}

// ==== task.h ====
// A task, which is one call of wasmudf_run: the loops that call a function's body.

WUDF__INLINE void wudf__enter(wudf_stream *s) { s->at = s->end = 0, s->entering = s->more = true; }

WUDF__SHARED void wudf__on_table_row(wudf_out *out WUDF__UNUSED) { wudf__append(&wudf__g.parents, &wudf__g.parent, 4); }

// Runs a scalar on each stretch of rows between nulls, or a table function on each of their rows.
WUDF__SHARED void wudf__run_rows(wudf__args *args) {
    wudf_stream *s = args->streams;
    bool table = wudf__g.fn->shape == WUDF__TABLE;
    for (wudf__advance(s); s->more; wudf__advance(s)) {
        wudf__g.first_row = s->batch->first_row - (table ? 0 : wudf__results());
        for (size_t to; s->at < s->end && !wudf__g.stopped; s->at = to + 1) {
            to = wudf__until_null(s);
            if (table) {
                for (size_t row = s->at; row < to && !wudf__g.stopped; row++) {
                    wudf__g.parent = (uint32_t)row, args->rows[0] = wudf__rows(s, row, row + 1);
                    wudf__call(args, -1);
                }
                continue;
            }
            args->rows[0] = wudf__rows(s, s->at, to);
            if (s->at < to) wudf__call(args, (int64_t)(to - s->at));
            if (to < s->end) wudf_put_null(args->out);
        }
    }
}

WUDF__SHARED void wudf__run_groups(wudf__args *args, wudf_stream *s) {
    const wudf__function *fn = wudf__g.fn;
    for (; !wudf__g.stopped; wudf__g.group++) {
        if (!wudf__holds_group(s)) {
            wudf__flush();
            s->has_key = false;
            if (!wudf__fetch(s)) return;
            if (wudf__g.group < s->batch->first_group) wudf__g.group = s->batch->first_group;
        }
        size_t i = (size_t)(wudf__g.group - s->batch->first_group);
        // The host wants an aggregate's earlier values before it gives more of this group.
        if (s->batch->unfinished && i + 1 == s->batch->group_count) wudf__flush();
        args->key = (wudf_col){fn->key, 1, i, s->batch->keys};
        s->has_key = fn->key->child_count > 0;
        wudf__enter(s), wudf__enter(&args->streams[WUDF__RIGHT]);
        if (s->number == WUDF__INITIAL) {
            for (wudf_col rows; wudf_next(s, &rows);)
                for (size_t row = 0; row < rows.len; row++) fn->on_initial(args->key, wudf_slice(rows, row, row + 1));
            wudf__check(0, -1);
        } else if (s->number == WUDF__TIMERS) {
            fn->on_timer(args->key, ((const int64_t *)s->batch->rows->children[0]->buffers[1])[s->batch->starts[i]], args->out);
            wudf__check(0, -1);
        } else if (fn->shape == WUDF__MERGEABLE) {
            wudf__fold_group(args);
        } else {
            if (fn->shape == WUDF__AGG || fn->shape == WUDF__GROUP || fn->shape == WUDF__COGROUP) args->rows[0] = wudf__whole_group(s);
            if (fn->shape == WUDF__COGROUP && !(args->rows[1] = wudf__whole_group(s + 1)).type) return;
            wudf__call(args, fn->shape <= WUDF__AGG_ITER ? 1 : -1);
        }
    }
}

WUDF__EXPORT("wasmudf_run") int wudf__run(wudf__binding *b, int phase) {
    const wudf__function *fn = wudf__g.fn = b->fn;
    wudf__g.binding = b, wudf__g.phase = phase;
    wudf__g.out = fn->shape == WUDF__MERGEABLE && phase != WUDF__FINISH_PHASE ? &b->saved : &b->out;
    wudf__g.batch_rows = b->request->batch_rows, wudf__g.batch_bytes = b->request->batch_bytes;
    wudf__g.group = wudf__g.first_row = wudf__g.sent = wudf__g.parent = 0;
    wudf__g.running = true, wudf__g.stopped = false;
    wudf_stream *s = wudf__g.streams;
    for (int i = WUDF__INPUT; i <= WUDF__TIMERS; i++)
        s[i] = (wudf_stream){.number = i, .type = i < WUDF__TIMERS ? b->inputs[i] : NULL, .block = s[i].block, .held = s[i].held, .more = true};
    if (phase == WUDF__MERGE_PHASE || phase == WUDF__FINISH_PHASE) s[WUDF__INPUT].type = fn->agg.merged;
    wudf__args args = {.streams = s, .out = wudf__g.out};
    if (fn->shape == WUDF__SCALAR || fn->shape == WUDF__TABLE) {
        wudf__run_rows(&args);
    } else if (fn->shape == WUDF__SCALAR_ITER || fn->shape == WUDF__MAP_ITER) {
        wudf__call(&args, -1);
    } else if (phase == WUDF__NUMBER_PHASE || phase == WUDF__KEEP_PHASE) {
        wudf__add_by_number(&args);
    } else {
        if (fn->on_initial) wudf__run_groups(&args, &s[WUDF__INITIAL]);
        wudf__run_groups(&args, &s[WUDF__INPUT]);
        if (fn->shape == WUDF__STATEFUL) wudf__run_groups(&args, &s[WUDF__TIMERS]);
    }
    wudf__flush();
    wudf__g.running = false;
    return 0;
}

// ==== binding.h ====
// Starting an instance, and opening and closing its bindings.

WUDF__EXPORT("wasmudf_bind") const wudf__reply *wudf__bind(void) {
    wudf__parse_all();
    wudf__binding *b = wudf__g.binding = wudf__allocated(calloc(1, sizeof *b));
    b->request = wudf__read(WUDF__REQUEST, 0, &b->block);
    const wudf__function *fn = wudf__g.functions;
    for (uint32_t i = 0; i < b->request->function; i++) fn = fn->next;
    wudf__g.fn = b->fn = fn;
    for (int i = WUDF__INPUT; i <= WUDF__INITIAL; i++)
        if (fn->inputs[i]) b->inputs[i] = wudf__resolve(fn->inputs[i], b->request->schemas[i]);
    const wudf_type *result = fn->on_bind ? fn->on_bind(b->inputs[WUDF__INPUT]) : fn->result;
    if (!result) WUDF__MISUSE("WUDF_ON_BIND must return a type");
    b->out = (wudf_out){.root = wudf__new_node(result), .on_value = fn->shape == WUDF__TABLE ? wudf__on_table_row : NULL};
    b->saved.root = wudf__new_node(fn->agg.partial);
    b->vars = wudf__own(fn->var_count * sizeof *b->vars);
    for (size_t i = 0; i < fn->var_count; i++) {
        const wudf__variable *d = &fn->vars[i];
        wudf_var *v = &b->vars[i];
        *v = (wudf_var){.declared = d, .index = (int)i, .scan.var = v,
            .key = {.root = wudf__new_node(d->key), .on_value = wudf__on_key, .var = v},
            .put = {.root = wudf__new_node(d->value), .on_value = wudf__on_put, .var = v},
            .got.root = wudf__new_node(d->value), .scanned.root = wudf__new_node(d->item)};
    }
    b->reply = (wudf__reply){sizeof b->reply, b, result};
    return &b->reply;
}

WUDF__EXPORT("wasmudf_close") void wudf__close(wudf__binding *b) {
    wudf__free_node(b->out.root), wudf__free_node(b->saved.root), wudf__free_node(b->filtered.root);
    for (wudf_var *v = b->vars; v < b->vars + b->fn->var_count; v++) {
        wudf__free_node(v->key.root), wudf__free_node(v->put.root), wudf__free_node(v->got.root), wudf__free_node(v->scanned.root);
        free(v->key_bytes.ptr), free(v->after.ptr);
    }
    for (void *link = b->owned, *next; link; link = next) next = *(void **)link, free(link);
    free(b->block.ptr), free(b);
    // One large group must not take room from the instance's next binding.
    for (wudf_stream *s = wudf__g.streams; s <= wudf__g.streams + WUDF__TIMERS; s++) {
        free(s->block.ptr), free(s->held.ptr);
        *s = (wudf_stream){0};
    }
    wudf__buf *shared[] = {&wudf__g.parents, &wudf__g.errors, &wudf__g.error_text, &wudf__g.message, &wudf__g.formats[0],
        &wudf__g.formats[1], &wudf__g.scratch, &wudf__g.state, &wudf__g.timers, &wudf__g.partials, &wudf__g.failures};
    for (size_t i = 0; i < sizeof shared / sizeof *shared; i++) free(shared[i]->ptr), *shared[i] = (wudf__buf){0};
    wudf__g.binding = NULL;
}

#ifdef __wasm__
_Static_assert(sizeof(wudf__array) == 64 && offsetof(wudf_type, kind_) == 52 && sizeof(wudf__request) == 72 &&
               sizeof(wudf__batch) == 48, "wasmudf.h needs --target=wasm32");

void __wasm_call_ctors(void);
WUDF__EXPORT("_initialize") void wudf__initialize(void) { __wasm_call_ctors(); }
#endif

// ==== declare.h ====
// What the declaring macros expand to.

// A form is a body's parameters, and how to get them from wudf__args.
#define WUDF__KEY wudf_col key WUDF__UNUSED
#define WUDF__OUT wudf_out *out WUDF__UNUSED
#define WUDF__BATCH (wudf_col in WUDF__UNUSED, WUDF__OUT), (a->rows[0], a->out)
#define WUDF__ITER (wudf_stream *in WUDF__UNUSED, WUDF__OUT), (a->streams, a->out)
#define WUDF__KEY_BATCH (WUDF__KEY, wudf_col in WUDF__UNUSED, WUDF__OUT), (a->key, a->rows[0], a->out)
#define WUDF__KEY_ITER (WUDF__KEY, wudf_stream *in WUDF__UNUSED, WUDF__OUT), (a->key, a->streams, a->out)
#define WUDF__TWO_BATCHES \
    (WUDF__KEY, wudf_col left WUDF__UNUSED, wudf_col right WUDF__UNUSED, WUDF__OUT), (a->key, a->rows[0], a->rows[1], a->out)
#define WUDF__TWO_ITERS \
    (WUDF__KEY, wudf_stream *left WUDF__UNUSED, wudf_stream *right WUDF__UNUSED, WUDF__OUT), (a->key, a->streams, a->streams + 1, a->out)

// The host follows the calls from the export, to see whether the function is volatile.
#define WUDF__DECLARE(kind, form, id, text, about) WUDF__DECLARE_FORM(kind, id, text, about, form)
#define WUDF__DECLARE_FORM(kind, id, text, about, parameters, arguments)                            \
    static void wudf__body_##id parameters;                                                         \
    WUDF__EXPORT("wasmudf_code_" #id) void wudf__call_##id(const wudf__args *a) { wudf__body_##id arguments; } \
    static wudf__function wudf__function_##id = {.name = #id, .signature = text, .doc = about,      \
        .file = __FILE__, .line = __LINE__, .shape = kind, .call = wudf__call_##id};                \
    __attribute__((constructor)) static void wudf__register_##id(void) { wudf__register(&wudf__function_##id); } \
    static void wudf__body_##id parameters

#define WUDF__HOOK(id, hook, result, parameters)                                                    \
    static result wudf__##hook##_##id parameters;                                                   \
    __attribute__((constructor)) static void wudf__set_##hook##_##id(void) { wudf__function_##id.hook = wudf__##hook##_##id; } \
    static result wudf__##hook##_##id parameters

#define WUDF__VOLATILITY(id, json)                                                                  \
    __attribute__((constructor)) static void wudf__volatility_##id(void) { wudf__function_##id.volatility = json; } \
    _Static_assert(1, "takes the semicolon")

// Before C23, bool is a macro, so WUDF_ROW sees it as _Bool.
typedef bool wudf__c_bool, wudf__c__Bool;
typedef wudf_str wudf__c_string, wudf__c_binary;
#define wudf_get__Bool wudf_get_bool
#define wudf_put__Bool wudf_put_bool

// WUDF__EACH applies F to each (type, name), with S() between them.
#define WUDF__NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define WUDF__EACH(F, S, ...) \
    WUDF__NINTH(__VA_ARGS__, WUDF__8, WUDF__7, WUDF__6, WUDF__5, WUDF__4, WUDF__3, WUDF__2, WUDF__1, 0)(F, S, __VA_ARGS__)
#define WUDF__1(F, S, x) F x
#define WUDF__2(F, S, x, ...) F x S() WUDF__1(F, S, __VA_ARGS__)
#define WUDF__3(F, S, x, ...) F x S() WUDF__2(F, S, __VA_ARGS__)
#define WUDF__4(F, S, x, ...) F x S() WUDF__3(F, S, __VA_ARGS__)
#define WUDF__5(F, S, x, ...) F x S() WUDF__4(F, S, __VA_ARGS__)
#define WUDF__6(F, S, x, ...) F x S() WUDF__5(F, S, __VA_ARGS__)
#define WUDF__7(F, S, x, ...) F x S() WUDF__6(F, S, __VA_ARGS__)
#define WUDF__8(F, S, x, ...) F x S() WUDF__7(F, S, __VA_ARGS__)
#define WUDF__COMMA() ,
#define WUDF__NOTHING()
#define WUDF__PARAMETER(T, name) wudf__c_##T name
#define WUDF__SPELL(T, name) #name " " #T ", "
#define WUDF__COLUMN(T, name) const wudf_col wudf__col_##name = wudf_field_at(in, column++);
#define WUDF__ARGUMENT(T, name) wudf_get_##T(wudf__col_##name, i)

#define WUDF__ROW(T, id, about, ...)                                                                \
    static wudf__c_##T wudf__row_##id(WUDF__EACH(WUDF__PARAMETER, WUDF__COMMA, __VA_ARGS__));       \
    WUDF_SCALAR(id, "(" WUDF__EACH(WUDF__SPELL, WUDF__NOTHING, __VA_ARGS__) ") -> " #T, about) {    \
        size_t column = 0;                                                                          \
        WUDF__EACH(WUDF__COLUMN, WUDF__NOTHING, __VA_ARGS__)                                        \
        for (size_t i = 0; i < in.len; i++) {                                                       \
            int64_t before = wudf__results();                                                       \
            wudf__c_##T value = wudf__row_##id(WUDF__EACH(WUDF__ARGUMENT, WUDF__COMMA, __VA_ARGS__)); \
            if (wudf__results() == before) wudf_put_##T(out, value); /* else wudf_error stood in */ \
        }                                                                                           \
    }                                                                                               \
    static wudf__c_##T wudf__row_##id(WUDF__EACH(WUDF__PARAMETER, WUDF__COMMA, __VA_ARGS__))

// ==== steps.h ====
// What the macros of a mergeable aggregate expand to.

#define WUDF__SELF(id) wudf__partial_##id *self WUDF__UNUSED
#define WUDF__ALL_ARGS (const wudf__args *args), (a)

// A step's pointer is null unless WUDF__STEP defines it again. Nothing assigns it, so the compiler
// calls the step directly, and the host can tell whose code is volatile.
#define WUDF__DECLARE_MERGEABLE(T, id, text, about, spelled)                                        \
    typedef T wudf__partial_##id;                                                                   \
    static void (*wudf__on_add_##id)(WUDF__SELF(id), wudf_col), (*wudf__on_load_##id)(WUDF__SELF(id), wudf_col), \
        (*wudf__on_save_##id)(WUDF__SELF(id), wudf_out *), (*wudf__on_result_##id)(WUDF__SELF(id), wudf_out *), \
        (*wudf__on_merge_##id)(WUDF__SELF(id), wudf__partial_##id *), (*wudf__on_free_##id)(WUDF__SELF(id)); \
    static void wudf__clear_##id(WUDF__SELF(id)) {                                                  \
        if (wudf__on_free_##id) wudf__on_free_##id(self);                                           \
        __builtin_memset(self, 0, sizeof *self);                                                    \
    }                                                                                               \
    WUDF__DECLARE(WUDF__MERGEABLE, WUDF__ALL_ARGS, id, text, about) {                               \
        wudf__partial_##id *self = (wudf__partial_##id *)wudf__g.partials.ptr + wudf__g.number;     \
        switch (wudf__g.step) {                                                                     \
        case WUDF__ADD: wudf__on_add_##id(self, args->rows[0]); break;                              \
        case WUDF__LOAD: wudf__on_load_##id(self, args->rows[0]); break;                            \
        case WUDF__MERGE:                                                                           \
            wudf__on_load_##id(self + 1, args->rows[0]);                                            \
            if (!wudf__failure(0)) wudf__on_merge_##id(self, self + 1);                             \
            wudf__clear_##id(self + 1);                                                             \
            break;                                                                                  \
        case WUDF__FREE: wudf__clear_##id(self); break;                                             \
        case WUDF__SAVE: wudf__on_save_##id(self, args->out); break;                                \
        case WUDF__RESULT: wudf__on_result_##id(self, args->out); break;                            \
        }                                                                                           \
    }                                                                                               \
    WUDF__NOTE(id, size, sizeof(wudf__partial_##id))                                                \
    WUDF__NOTE(id, fields, spelled)                                                                 \
    _Static_assert(1, "takes the semicolon")

#define WUDF__NOTE(id, member, value) \
    __attribute__((constructor)) static void wudf__note_##member##_##id(void) { wudf__function_##id.agg.member = value; }

#define WUDF__STEP(id, step, parameters)                                                            \
    WUDF__NOTE(id, has_##step, true)                                                                \
    static void wudf__step_##step##_##id parameters;                                                \
    static void (*wudf__on_##step##_##id) parameters = wudf__step_##step##_##id;                    \
    static void wudf__step_##step##_##id parameters

#define WUDF__MEMBER(T, name)                                                                       \
    _Static_assert(_Generic((wudf__c_##T *)0, wudf_str *: 0, wudf_col *: 0, default: 1),            \
                   "the field " #name " is not a bool or a number: use WUDF_MERGEABLE_AGG_OF");     \
    wudf__c_##T name;
#define WUDF__SAVE_MEMBER(T, name) wudf_put_##T(out, self->name);
#define WUDF__LOAD_MEMBER(T, name) self->name = wudf_get_##T(wudf_field_at(in, column++), 0);

#define WUDF__PLAIN_MERGEABLE(id, text, about, ...)                                                 \
    struct wudf__fields_##id { WUDF__EACH(WUDF__MEMBER, WUDF__NOTHING, __VA_ARGS__) };              \
    WUDF__DECLARE_MERGEABLE(struct wudf__fields_##id, id, text, about, "(" WUDF__EACH(WUDF__SPELL, WUDF__NOTHING, __VA_ARGS__) ")"); \
    WUDF_ON_SAVE(id) { WUDF__EACH(WUDF__SAVE_MEMBER, WUDF__NOTHING, __VA_ARGS__) }                  \
    WUDF_ON_LOAD(id) {                                                                              \
        size_t column = 0;                                                                          \
        WUDF__EACH(WUDF__LOAD_MEMBER, WUDF__NOTHING, __VA_ARGS__)                                   \
    }                                                                                               \
    _Static_assert(1, "takes the semicolon")

// These make wudf_col a type that WUDF_ON_ADD can name.
typedef wudf_col wudf__c_wudf_col;
#define wudf_get_wudf_col(col, i) wudf_slice(col, i, (i) + 1)

#define WUDF__NAMED_COLUMN(T, name) const wudf_col wudf__col_##name = wudf_field(in, #name);

// In the loop, self is the first of all the partials.
#define WUDF__ADD_ROW(id, ...)                                                                      \
    WUDF__NOTE(id, by_row, true)                                                                    \
    static void wudf__add_row_##id(WUDF__SELF(id), WUDF__EACH(WUDF__PARAMETER, WUDF__COMMA, __VA_ARGS__)); \
    WUDF_ON_ADD_BATCH(id) {                                                                         \
        WUDF__EACH(WUDF__NAMED_COLUMN, WUDF__NOTHING, __VA_ARGS__)                                  \
        for (size_t i = 0; i < in.len; i++) {                                                       \
            size_t number = wudf__number_of(wudf__g.parent = (uint32_t)(in.start_ + i));            \
            if (!wudf__failure(number)) wudf__add_row_##id(self + number, WUDF__EACH(WUDF__ARGUMENT, WUDF__COMMA, __VA_ARGS__)); \
        }                                                                                           \
    }                                                                                               \
    static void wudf__add_row_##id(WUDF__SELF(id), WUDF__EACH(WUDF__PARAMETER, WUDF__COMMA, __VA_ARGS__))

#endif
