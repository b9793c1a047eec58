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
