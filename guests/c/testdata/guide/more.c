// Shapes that the guides show no example of.
#include "wasmudf.h"

WUDF_SCALAR_ITER(fill_down, "(v int64?) -> int64?", "Replaces a null with the last value before it.") {
    bool seen = false;
    int64_t last = 0;
    for (wudf_col rows; wudf_next(in, &rows);) {
        wudf_col v = wudf_field(rows, "v");
        for (size_t i = 0; i < v.len; i++) {
            if (!wudf_is_null(v, i)) seen = true, last = wudf_get_int64(v, i);
            if (seen) wudf_put_int64(out, last);
            else wudf_put_null(out);
        }
    }
}

WUDF_GROUPED_AGG(rms, "(v float64) -> float64?", "The root mean square.") {
    const double *v = wudf_values_float64(wudf_field(in, "v"));
    double sum = 0;
    for (size_t i = 0; i < in.len; i++) sum += v[i] * v[i];
    if (in.len) wudf_put_float64(out, __builtin_sqrt(sum / in.len));
    else wudf_put_null(out);
}

WUDF_COGROUPED_MAP(unpaid, "(item string) right() key(id int64) -> (item string)", "Keeps orders with no payment.") {
    if (right.len == 0) wudf_put_all(out, left);
}
