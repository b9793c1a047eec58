// What the guide and the conformance guest leave out of mergeable aggregates.
#include "wasmudf.h"

// A sum that owns memory, and fails in the step that a negative value chooses.
typedef struct { int64_t sum, fails_in; void *owned; } picky;

enum { ADD = -1, SAVE = -2, LOAD = -3, MERGE = -4, RESULT = -5 };

static void own(picky *p, size_t size) {
    if (!p->owned && !(p->owned = malloc(size))) WUDF_FAIL("out of memory");
}

static void add(picky *p, int64_t v, size_t size) {
    if (p->fails_in == ADD) WUDF_FAIL("a row came after the error");
    own(p, size);
    if (v < 0) p->fails_in = v;
    else p->sum += v;
    if (v == ADD) wudf_error("in add"), wudf_error("again");
}

#define PICKY(id, more_fields, put_more, size)                                                                \
    WUDF_MERGEABLE_AGG_OF(picky, id, "(v int64) partial(sum int64, fails_in int64" more_fields ") -> int64", ""); \
    WUDF_ON_SAVE(id) {                                                                                        \
        wudf_put_int64(out, self->sum);                                                                       \
        if (self->fails_in == SAVE) wudf_error("in save");                                                    \
        else wudf_put_int64(out, self->fails_in), put_more;                                                   \
    }                                                                                                         \
    WUDF_ON_LOAD(id) {                                                                                        \
        own(self, size);                                                                                      \
        self->sum += wudf_get_int64(wudf_field(in, "sum"), 0); /* which shows if self is not zero */          \
        if ((self->fails_in = wudf_get_int64(wudf_field(in, "fails_in"), 0)) == LOAD) wudf_error("in load");  \
    }                                                                                                         \
    WUDF_ON_MERGE(id) {                                                                                       \
        self->sum += later->sum;                                                                              \
        if (later->fails_in == MERGE) wudf_error("in merge");                                                 \
    }                                                                                                         \
    WUDF_ON_RESULT(id) {                                                                                      \
        if (self->fails_in == RESULT) wudf_error("in result");                                                \
        else wudf_put_int64(out, self->sum);                                                                  \
    }                                                                                                         \
    WUDF_ON_FREE(id) { free(self->owned); }

// Only a partial of fixed width is added by number.
PICKY(by_number, "", (void)0, 8)
WUDF_ON_ADD(by_number, (int64, v)) { add(self, v, 8); }

PICKY(by_group, ", note string", wudf_put_string(out, WUDF_STR("")), 65536)
WUDF_ON_ADD(by_group, (int64, v)) { add(self, v, 65536); }

PICKY(by_batch, "", (void)0, 65536)
WUDF_ON_ADD_BATCH(by_batch) {
    for (size_t i = 0; i < in.len && self->fails_in != ADD; i++) add(self, wudf_get_int64(wudf_field(in, "v"), i), 65536);
}

WUDF_MERGEABLE_AGG(sizes, "(skip bool, v list<int64>?) -> (nulls bool, items uint16)", "Takes a nested, nullable argument.",
                   (bool, nulls), (uint16, items));

WUDF_ON_ADD(sizes, (wudf_col, v), (bool, skip)) {
    if (!skip) self->nulls |= wudf_is_null(v, 0), self->items += wudf_get_list(v, 0).len;
}

WUDF_ON_MERGE(sizes) { self->nulls |= later->nulls, self->items += later->items; }

WUDF_ON_RESULT(sizes) { wudf_begin(out), wudf_put_bool(out, self->nulls), wudf_put_uint16(out, self->items), wudf_end(out); }
