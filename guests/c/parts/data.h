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
