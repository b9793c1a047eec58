#include "wasmudf.h"

WUDF_MERGEABLE_AGG(average, "(v float64) -> float64?", "The mean of the values, or null if there are none.", (float64, sum), (int64, n));

WUDF_ON_ADD(average, (float64, v)) { self->sum += v, self->n++; }

WUDF_ON_MERGE(average) { self->sum += later->sum, self->n += later->n; }

WUDF_ON_RESULT(average) {
    if (self->n == 0) wudf_put_null(out);
    else wudf_put_float64(out, self->sum / (double)self->n);
}

static void add_checked(int64_t *sum, int64_t v) {
    if (__builtin_add_overflow(*sum, v, sum)) wudf_error("overflow");
}

WUDF_MERGEABLE_AGG(checked_sum, "(v int64) -> int64", "The sum of the values, or an error if it overflows.", (int64, sum));

WUDF_ON_ADD(checked_sum, (int64, v)) { add_checked(&self->sum, v); }

WUDF_ON_MERGE(checked_sum) { add_checked(&self->sum, later->sum); }

WUDF_ON_RESULT(checked_sum) { wudf_put_int64(out, self->sum); }

WUDF_MERGEABLE_AGG(dot, "(a float64?, b float64?) -> float64", "The sum of a times b over the rows that have both.", (float64, sum));

WUDF_ON_ADD_BATCH(dot) {
    wudf_col a = wudf_field(in, "a"), b = wudf_field(in, "b");
    double sum = 0;
    for (size_t i = 0; i < in.len; i++)
        if (!wudf_is_null(a, i) && !wudf_is_null(b, i)) sum += wudf_get_float64(a, i) * wudf_get_float64(b, i);
    self->sum += sum;
}

WUDF_ON_MERGE(dot) { self->sum += later->sum; }

WUDF_ON_RESULT(dot) { wudf_put_float64(out, self->sum); }

typedef struct { uint8_t bits[32]; } byte_set;

static int64_t size_of(const byte_set *set) {
    int64_t n = 0;
    for (size_t i = 0; i < sizeof set->bits; i++) n += __builtin_popcount(set->bits[i]);
    return n;
}

WUDF_MERGEABLE_AGG_OF(byte_set, residues, "(v int64) partial(bits binary) -> int64", "How many different low bytes the values have.");

WUDF_ON_ADD(residues, (int64, v)) { self->bits[(uint8_t)v / 8] |= 1 << (uint8_t)v % 8; }

WUDF_ON_MERGE(residues) {
    for (size_t i = 0; i < sizeof self->bits; i++) self->bits[i] |= later->bits[i];
}

WUDF_ON_RESULT(residues) { wudf_put_int64(out, size_of(self)); }

WUDF_ON_SAVE(residues) { wudf_put_binary(out, (wudf_str){(const char *)self->bits, size_of(self) ? sizeof self->bits : 0}); }

WUDF_ON_LOAD(residues) {
    wudf_str bits = wudf_get_binary(wudf_field(in, "bits"), 0);
    if (bits.len == 0 || bits.len == sizeof self->bits) memcpy(self->bits, bits.ptr, bits.len);
    else wudf_error("a partial has %zu bytes, not 0 or 32", bits.len);
}
