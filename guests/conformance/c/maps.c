#include "wasmudf.h"

WUDF_MAP_ITER(identity, "* -> *", "Gives back its input, whatever the schema.") {
    for (wudf_col rows; wudf_next(in, &rows);) wudf_put_all(out, rows);
}

WUDF_ON_BIND(identity) { return in; }

WUDF_MAP_ITER(keep_positive, "(id int64?, v float64?) -> (id int64?, v float64?)", "Keeps the rows whose v is above 0.") {
    for (wudf_col rows; wudf_next(in, &rows);) {
        const double *v = wudf_values_float64(wudf_field(rows, "v"));
        for (size_t i = 0; i < rows.len; i++)
            if (v[i] > 0) wudf_put_value(out, rows, i);
    }
}

WUDF_GROUPED_MAP(center, "(v float64?) key(id int64?) -> (id int64?, v float64?)", "Subtracts the group's mean from each value.") {
    wudf_col id = wudf_field(key, "id"), v = wudf_field(in, "v");
    double sum = 0, count = 0;
    for (size_t i = 0; i < v.len; i++) {
        sum += wudf_get_float64(v, i);
        count += !wudf_is_null(v, i);
    }
    for (size_t i = 0; i < v.len; i++) {
        wudf_begin(out);
        wudf_put_value(out, id, 0);
        if (wudf_is_null(v, i)) wudf_put_null(out);
        else wudf_put_float64(out, wudf_get_float64(v, i) - sum / count);
        wudf_end(out);
    }
}

WUDF_GROUPED_MAP_ITER(head, "(v float64?) key(id int64?) const(n int64) -> (id int64?, v float64?)",
                      "Gives the first n rows of each group.") {
    int64_t wanted = wudf_get_int64(wudf_constant("n"), 0);
    for (wudf_col rows; wanted > 0 && wudf_next(in, &rows);) {
        for (size_t i = 0; i < rows.len && wanted > 0; i++, wanted--) {
            wudf_begin(out);
            wudf_put_value(out, wudf_field(key, "id"), 0);
            wudf_put_value(out, wudf_field(rows, "v"), i);
            wudf_end(out);
        }
    }
}

// Gives the number of a side's rows, and returns their sum.
static double tally(wudf_stream *side, wudf_out *out) {
    int64_t count = 0;
    double sum = 0;
    for (wudf_col rows; wudf_next(side, &rows); count += rows.len) {
        const double *v = wudf_values_float64(wudf_field(rows, "v"));
        for (size_t i = 0; i < rows.len; i++) sum += v[i];
    }
    wudf_put_int64(out, count);
    return sum;
}

WUDF_COGROUPED_MAP_ITER(reconcile,
                        "(v float64?) right(v float64?) key(id int64?) -> (id int64?, left_rows int64, right_rows int64, diff float64)",
                        "Counts the rows on each side, and subtracts the right sum from the left.") {
    wudf_begin(out);
    wudf_put_value(out, wudf_field(key, "id"), 0);
    double left_sum = tally(left, out), right_sum = tally(right, out);
    wudf_put_float64(out, left_sum - right_sum);
    wudf_end(out);
}

WUDF_TABLE(split_words, "(text string) -> (pos int64, word string)", "Gives a row for each word. Only spaces part words.") {
    wudf_str text = wudf_get_string(wudf_field(in, "text"), 0);
    int64_t pos = 0;
    for (size_t start = 0, end = 0; start < text.len; start = ++end) {
        while (end < text.len && text.ptr[end] != ' ') end++;
        if (end == start) continue;
        wudf_begin(out);
        wudf_put_int64(out, pos++);
        wudf_put_string(out, (wudf_str){text.ptr + start, end - start});
        wudf_end(out);
    }
}
