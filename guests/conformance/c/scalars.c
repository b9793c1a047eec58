#include "wasmudf.h"

static uint64_t magnitude(int64_t n) { return n < 0 ? -(uint64_t)n : (uint64_t)n; }

WUDF_ROW(int64, gcd, "The greatest common divisor of a and b. It is 0 if both are.", (int64, a), (int64, b)) {
    uint64_t x = magnitude(a), y = magnitude(b);
    while (y) {
        uint64_t rest = x % y;
        x = y, y = rest;
    }
    return (int64_t)x;
}

WUDF_ROW(int64, safe_div, "Divides a by b, rounding towards zero.", (int64, a), (int64, b)) {
    if (b == 0) {
        wudf_error("division by zero");
        return 0;
    }
    return b == -1 ? (int64_t)-(uint64_t)a : a / b; // INT64_MIN / -1 would trap
}

WUDF_SCALAR(greet, "(name string?) -> string", "Says hello, even to someone with no name.") {
    wudf_col names = wudf_field(in, "name");
    for (size_t i = 0; i < in.len; i++) {
        wudf_str name = wudf_is_null(names, i) ? WUDF_STR("stranger") : wudf_get_string(names, i);
        wudf_put_string(out, wudf_format("hello, %.*s", WUDF_ARG(name)));
    }
}

WUDF_SCALAR(add, "(a float64?, b float64?) -> float64?", "The sum of a and b, or null if either is null.") {
    wudf_col a = wudf_field(in, "a"), b = wudf_field(in, "b");
    for (size_t i = 0; i < in.len; i++) {
        if (wudf_is_null(a, i) || wudf_is_null(b, i)) wudf_put_null(out);
        else wudf_put_float64(out, wudf_get_float64(a, i) + wudf_get_float64(b, i));
    }
}

WUDF_SCALAR_ITER(running_total, "(v int64?) -> int64?", "The sum of v so far, or null where v is null.") {
    uint64_t total = 0; // unsigned, so that it may wrap
    for (wudf_col rows; wudf_next(in, &rows);) {
        wudf_col v = wudf_field(rows, "v");
        for (size_t i = 0; i < v.len; i++) {
            total += (uint64_t)wudf_get_int64(v, i);
            if (wudf_is_null(v, i)) wudf_put_null(out);
            else wudf_put_int64(out, (int64_t)total);
        }
    }
}
