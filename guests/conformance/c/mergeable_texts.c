// Mergeable aggregates whose partials are on the heap.
#include "wasmudf.h"

typedef struct { wudf_str text; int64_t count; } entry;
typedef struct { entry *at; size_t len, cap; } entries;

static void *allocated(void *ptr) {
    if (!ptr) WUDF_FAIL("out of memory");
    return ptr;
}

// Puts a copy of text at index i, with a count of 0.
static void insert(entries *list, size_t i, wudf_str text) {
    if (list->len == list->cap) list->at = allocated(realloc(list->at, (list->cap = 2 * list->cap + 4) * sizeof(entry)));
    memmove(&list->at[i + 1], &list->at[i], (list->len++ - i) * sizeof(entry));
    list->at[i] = (entry){{memcpy(allocated(malloc(text.len)), text.ptr, text.len), text.len}, 0};
}

static void free_entries(entries *list) {
    for (size_t i = 0; i < list->len; i++) free((void *)list->at[i].text.ptr);
    free(list->at);
}

WUDF_MERGEABLE_AGG_OF(entries, joined, "(text string) const(separator string) partial(parts list<string>) -> string",
                      "The texts in order, with the separator between them.");

WUDF_ON_ADD(joined, (string, text)) { insert(self, self->len, text); }

WUDF_ON_MERGE(joined) {
    for (size_t i = 0; i < later->len; i++) insert(self, self->len, later->at[i].text);
}

WUDF_ON_RESULT(joined) {
    wudf_str separator = wudf_get_string(wudf_constant("separator"), 0);
    size_t size = 1, len = 0;
    for (size_t i = 0; i < self->len; i++) size += separator.len + self->at[i].text.len;
    char *all = wudf_scratch(size);
    for (size_t i = 0; i < self->len; i++) {
        if (i) memcpy(all + len, separator.ptr, separator.len), len += separator.len;
        memcpy(all + len, self->at[i].text.ptr, self->at[i].text.len), len += self->at[i].text.len;
    }
    wudf_put_string(out, (wudf_str){all, len});
}

WUDF_ON_SAVE(joined) {
    wudf_begin(out);
    for (size_t i = 0; i < self->len; i++) wudf_put_string(out, self->at[i].text);
    wudf_end(out);
}

WUDF_ON_LOAD(joined) {
    wudf_col parts = wudf_get_list(wudf_field(in, "parts"), 0);
    for (size_t i = 0; i < parts.len; i++) insert(self, i, wudf_get_string(parts, i));
}

WUDF_ON_FREE(joined) { free_entries(self); }

static int compare(wudf_str a, wudf_str b) {
    int order = memcmp(a.ptr, b.ptr, a.len < b.len ? a.len : b.len);
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

// Adds to the count of text, in a list that is sorted by bytes.
static void tally(entries *list, wudf_str text, int64_t count) {
    size_t low = 0;
    for (size_t high = list->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(list->at[middle].text, text) < 0) low = middle + 1;
        else high = middle;
    }
    if (low == list->len || compare(list->at[low].text, text)) insert(list, low, text);
    list->at[low].count += count;
}

WUDF_MERGEABLE_AGG_OF(entries, most_common, "(text string) partial(counts map<string, int64>) -> string?",
                      "The most frequent text, and of those the least by bytes. It is null if there are none.");

WUDF_ON_ADD(most_common, (string, text)) { tally(self, text, 1); }

WUDF_ON_MERGE(most_common) {
    for (size_t i = 0; i < later->len; i++) tally(self, later->at[i].text, later->at[i].count);
}

WUDF_ON_RESULT(most_common) {
    const entry *best = NULL;
    for (size_t i = 0; i < self->len; i++)
        if (!best || self->at[i].count > best->count) best = &self->at[i];
    if (best) wudf_put_string(out, best->text);
    else wudf_put_null(out);
}

WUDF_ON_SAVE(most_common) {
    wudf_begin(out);
    for (size_t i = 0; i < self->len; i++) wudf_put_string(out, self->at[i].text), wudf_put_int64(out, self->at[i].count);
    wudf_end(out);
}

WUDF_ON_LOAD(most_common) {
    wudf_col counts = wudf_get_list(wudf_field(in, "counts"), 0), texts = wudf_field(counts, "key"), values = wudf_field(counts, "value");
    for (size_t i = 0; i < counts.len; i++) tally(self, wudf_get_string(texts, i), wudf_get_int64(values, i));
}

WUDF_ON_FREE(most_common) { free_entries(self); }
