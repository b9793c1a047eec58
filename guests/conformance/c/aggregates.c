#include "wasmudf.h"

WUDF_GROUPED_AGG(mean, "(v float64?) -> float64?", "The mean of the values that are not null, or null if there are none.") {
    wudf_col v = wudf_field(in, "v");
    double sum = 0, count = 0;
    for (size_t i = 0; i < v.len; i++) {
        sum += wudf_get_float64(v, i);
        count += !wudf_is_null(v, i);
    }
    if (count == 0) wudf_put_null(out);
    else wudf_put_float64(out, sum / count);
}

// NaN sorts first.
static bool less(double a, double b) { return a < b || (a != a && b == b); }

static void sift_down(double *heap, size_t at, size_t n) {
    double value = heap[at];
    for (size_t child; (child = 2 * at + 1) < n; at = child) {
        if (child + 1 < n && less(heap[child], heap[child + 1])) child++;
        if (!less(value, heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = value;
}

static void sort(double *values, size_t n) {
    for (size_t i = n / 2; i-- > 0;) sift_down(values, i, n);
    while (n-- > 1) {
        double greatest = values[0];
        values[0] = values[n], values[n] = greatest;
        sift_down(values, 0, n);
    }
}

WUDF_GROUPED_AGG(median, "(v float64?) -> float64?", "The middle of the values that are not null, or null if there are none.") {
    wudf_col v = wudf_field(in, "v");
    double *sorted = wudf_scratch(v.len * sizeof *sorted);
    size_t n = 0;
    for (size_t i = 0; i < v.len; i++)
        if (!wudf_is_null(v, i)) sorted[n++] = wudf_get_float64(v, i);
    sort(sorted, n);
    if (n == 0) wudf_put_null(out);
    else wudf_put_float64(out, n % 2 ? sorted[n / 2] : (sorted[n / 2 - 1] + sorted[n / 2]) / 2);
}

WUDF_GROUPED_AGG_ITER(total, "(v int64?) -> int64", "The sum of the values that are not null.") {
    uint64_t sum = 0; // unsigned, so that it may wrap
    for (wudf_col rows; wudf_next(in, &rows);) {
        const int64_t *v = wudf_values_int64(wudf_field(rows, "v")); // a null is 0 here
        for (size_t i = 0; i < rows.len; i++) sum += (uint64_t)v[i];
    }
    wudf_put_int64(out, (int64_t)sum);
}

WUDF_GROUPED_AGG_ITER(first, "(v int64?) -> int64?", "The value of the first row.") {
    wudf_col rows;
    if (wudf_next(in, &rows)) wudf_put_value(out, wudf_field(rows, "v"), 0);
    else wudf_put_null(out);
}

WUDF_GROUPED_AGG_ITER(weighted_mean, "(v float64?, w float64?) -> float64",
                      "The mean of v, weighted by w, over the rows that have both. It is 0 unless the weights add up to more than 0.") {
    double sum = 0, weight = 0;
    for (wudf_col rows; wudf_next(in, &rows);) {
        wudf_col v = wudf_field(rows, "v"), w = wudf_field(rows, "w");
        for (size_t i = 0; i < rows.len; i++) {
            if (wudf_is_null(v, i) || wudf_is_null(w, i)) continue;
            sum += wudf_get_float64(v, i) * wudf_get_float64(w, i);
            weight += wudf_get_float64(w, i);
        }
    }
    wudf_put_float64(out, weight > 0 ? sum / weight : 0);
}
