// A guest without an SDK, whose functions all answer with an account of their bind request.
#include <stdint.h>

#define IMPORT(name) __attribute__((import_module("wasmudf_v1"), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))

typedef struct { const char *at; uint32_t len; } bytes;
typedef struct schema {
    const char *format, *name, *metadata;
    int64_t flags, count;
    const struct schema **children;
} schema;
typedef struct array {
    int64_t length, nulls, offset, buffer_count, child_count;
    const void **buffers;
    const struct array **children;
    void *unused[4];
} array;
typedef struct {
    uint32_t size, function, unused[6];
    const schema *input, *right, *initial, *key;
    const array *constants;
    int64_t clocks[2];
    bytes local_zone, session_zone;
} request;
typedef struct { uint32_t size, unfinished; const array *rows; uint32_t groups; } batch;
typedef struct { uint32_t size; const array *rows; const uint32_t *parents; uint32_t errors[2]; } output;

IMPORT("next") uint32_t next_block(int stream, int64_t group);
IMPORT("read") void read_block(int stream, void *at);
IMPORT("emit") int emit(const output *);

#define JSON(...) #__VA_ARGS__
#define TEXT "result": {"format": "u"}
#define ROWS "result": {"format": "+s", "children": [{"name": "text", "format": "u"}]}
#define DEFAULTS "args": [{"name": "a", "format": "*"}, {"name": "b", "format": "*", "optional": true}, \
                          {"name": "c", "format": "g", "optional": true}]
#define ANY "args": [{"name": "cols", "format": "*", "repeated": true}]
#define EXPANDED(...) JSON(__VA_ARGS__)

enum { PER_GROUP = 5, TABLE, STATEFUL };
static const char manifest[] = EXPANDED({"requires": ["optional_args"], "functions": [
    {"name": "nothing", "eval_type": "scalar", TEXT},
    {"name": "defaults", "eval_type": "scalar", DEFAULTS, TEXT},
    {"name": "many", "eval_type": "scalar", TEXT, "constants": [{"name": "n", "format": "l"}],
     "args": [{"name": "cols", "format": "u", "repeated": true}, {"name": "sep", "format": "*", "optional": true}]},
    {"name": "anything", "eval_type": "scalar", ANY, TEXT},
    {"name": "streamed", "eval_type": "scalar_iter", ANY, TEXT},
    {"name": "grouped", "eval_type": "grouped_agg", DEFAULTS, TEXT},
    {"name": "rows", "eval_type": "table", DEFAULTS, ROWS},
    {"name": "keyed", "eval_type": "stateful_init", "key": [{"name": "k", "format": "*"}],
     "input": {"format": "*"}, "initial": {"format": "*"}, ROWS}
]});

static _Alignas(64) char block[1 << 20];
// An instance may have several bindings, each of which has its account here.
static struct { char text[1024]; int32_t offsets[2]; uint32_t function, open; } bindings[16], *last;

static void put(const char *text) {
    while (*text) last->text[last->offsets[1]++] = *text++;
}

static void put_number(uint32_t n) {
    if (n >= 10) put_number(n / 10);
    last->text[last->offsets[1]++] = '0' + n % 10;
}

static void put_schema(const char *title, const schema *s) {
    if (!s) return;
    put(title), put("(");
    for (int i = 0; i < s->count; i++) put(i ? " " : ""), put(s->children[i]->name), put(":"), put(s->children[i]->format);
    put(")");
}

static const void *take(int stream) {
    if (!next_block(stream, 0)) return 0;
    read_block(stream, block);
    return block;
}

EXPORT("wasmudf_manifest") const bytes *get_manifest(void) {
    static const bytes all = {manifest, sizeof manifest - 1};
    return &all;
}

EXPORT("wasmudf_bind") const uint32_t *bind(void) {
    static uint32_t reply[3] = {sizeof reply};
    const request *r = take(4);
    for (last = bindings; last->open; last++) {}
    last->function = r->function, last->open = 1, last->offsets[1] = 0;
    put_schema("", r->input), put_schema(" initial", r->initial), put_schema(" key", r->key);
    if (r->constants) put(" n="), put_number(*(const int64_t *)r->constants->children[0]->buffers[1]);
    if (r->session_zone.len) put(" session="), put(r->session_zone.at);
    if (r->local_zone.len) {
        // A TZif file ends with a line that has the zone's present rule.
        const char *rule = r->local_zone.at + r->local_zone.len - 1;
        while (rule[-1] != '\n') rule--;
        put(" local="), put(rule), last->offsets[1]--;
    }
    reply[1] = last - bindings;
    return reply;
}

EXPORT("wasmudf_run") int run(uint32_t handle, int phase) {
    uint32_t function = bindings[handle].function;
    const void *buffers[] = {0, bindings[handle].offsets, bindings[handle].text};
    const array value = {1, 0, 0, 3, 0, buffers}, *fields[] = {&value}, row = {1, 0, 0, 1, 1, buffers, fields};
    while (function == STATEFUL && take(2)) {}
    for (const batch *b; (b = take(0));) {
        uint32_t count = b->groups ? b->groups - b->unfinished : b->rows->length;
        for (uint32_t i = 0; i < count; i++) emit(&(output){sizeof(output), function > PER_GROUP ? &row : &value, function == TABLE ? &i : 0});
    }
    while (function == STATEFUL && take(3)) {}
    return 0;
}

EXPORT("wasmudf_close") void unbind(uint32_t handle) { bindings[handle].open = 0; }
