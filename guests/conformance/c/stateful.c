#include "wasmudf.h"

static int64_t count_rows(wudf_stream *stream) {
    int64_t count = 0;
    for (wudf_col rows; wudf_next(stream, &rows);) count += rows.len;
    return count;
}

// Adds n to a value or to a map's chosen entry, and returns the sum.
static int64_t increase(wudf_var *var, int64_t n) {
    wudf_col old = wudf_state_get(var);
    if (old.len) n += wudf_get_int64(old, 0);
    wudf_put_int64(wudf_state_put(var), n);
    return n;
}

// Gives a row of the user and n numbers.
static void put_row(wudf_out *out, wudf_col key, size_t n, const int64_t *numbers) {
    wudf_begin(out);
    wudf_put_value(out, wudf_field(key, "user"), 0);
    for (size_t i = 0; i < n; i++) wudf_put_int64(out, numbers[i]);
    wudf_end(out);
}

WUDF_STATEFUL(running_count, "() key(user string) initial(count int64) state(count value<int64>) -> (user string, count int64)",
              "Counts each user's rows over all runs.") {
    int64_t count = increase(wudf_state("count"), count_rows(in));
    put_row(out, key, 1, &count);
}

WUDF_ON_INITIAL(running_count) { increase(wudf_state("count"), wudf_get_int64(wudf_field(in, "count"), 0)); }

WUDF_STATEFUL(distinct_pages,
              "(page string) key(user string) state(visits map<string, int64>) -> (user string, pages int64, top_visits int64)",
              "Counts each user's visits to each page.") {
    wudf_var *visits = wudf_state("visits");
    for (wudf_col rows; wudf_next(in, &rows);) {
        for (size_t i = 0; i < rows.len; i++) {
            wudf_put_value(wudf_state_key(visits), wudf_field(rows, "page"), i);
            increase(visits, 1);
        }
    }
    int64_t pages = 0, top = 0;
    wudf_stream *scan = wudf_state_scan(visits);
    for (wudf_col entries; wudf_next(scan, &entries); pages += entries.len) {
        const int64_t *counts = wudf_values_int64(wudf_field(entries, "value"));
        for (size_t i = 0; i < entries.len; i++)
            if (counts[i] > top) top = counts[i];
    }
    put_row(out, key, 2, (int64_t[]){pages, top});
}

typedef struct {
    int64_t start, end, events;
} session;

static session current_session(void) {
    session s = {INT64_MAX, INT64_MIN, 0};
    wudf_stream *scan = wudf_state_scan(wudf_state("times"));
    for (wudf_col times; wudf_next(scan, &times); s.events += times.len) {
        for (size_t i = 0; i < times.len; i++) {
            int64_t at = wudf_get_int64(times, i);
            if (at < s.start) s.start = at;
            if (at > s.end) s.end = at;
        }
    }
    return s;
}

WUDF_STATEFUL(sessionize,
              "(ts timestamp[us, UTC]) key(user string) state(times list<timestamp[us, UTC]>)"
              " -> (user string, start timestamp[us, UTC], end timestamp[us, UTC], events int64)",
              "Gathers a user's events until 30 seconds pass without one.") {
    for (wudf_col rows; wudf_next(in, &rows);) wudf_put_all(wudf_state_put(wudf_state("times")), wudf_field(rows, "ts"));
    const int64_t *timers;
    for (size_t n = wudf_timer_list(&timers); n > 0; n--) wudf_timer_delete(timers[n - 1]);
    int64_t micros = current_session().end;
    wudf_timer_set(micros / 1000 - (micros % 1000 < 0) + 30000);
}

WUDF_ON_TIMER(sessionize) {
    session s = current_session();
    wudf_state_clear(wudf_state("times"));
    put_row(out, key, 3, (int64_t[]){s.start, s.end, s.events});
}

WUDF_STATEFUL(recent_count, "() key(user string) state(recent list<()> ttl 60s) -> (user string, count int64)",
              "Counts each user's rows of the last minute.") {
    wudf_var *recent = wudf_state("recent");
    for (wudf_col rows; wudf_next(in, &rows);) wudf_put_all(wudf_state_put(recent), rows);
    int64_t count = count_rows(wudf_state_scan(recent));
    put_row(out, key, 1, &count);
}
