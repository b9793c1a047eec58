// The errors of a mergeable aggregate's partials, which wait until their groups are emitted.

WUDF__INLINE size_t wudf__number_of(size_t row) { return wudf__g.numbers ? wudf__g.numbers[row] : wudf__g.number; }

// Gives a partial's error, or NULL. The table is empty until there is one, so asking is cheap.
WUDF__INLINE wudf_str *wudf__failure(size_t number) {
    wudf_str *failures = (wudf_str *)wudf__g.failures.ptr;
    return number < wudf__g.failures.len / sizeof *failures && failures[number].ptr ? &failures[number] : NULL;
}

// Only a group's first error counts.
WUDF__SHARED void wudf__keep_failure(wudf_str text) {
    size_t number = wudf__number_of(wudf__g.parent);
    if (wudf__failure(number)) return;
    wudf_str *failures = wudf__pad(&wudf__g.failures, number + 1, sizeof *failures);
    failures[number] = (wudf_str){memcpy(wudf__allocated(malloc(text.len)), text.ptr, text.len), text.len};
}

WUDF__INLINE void wudf__drop_failure(size_t number) {
    wudf_str *text = wudf__failure(number);
    if (text) free((void *)text->ptr), text->ptr = NULL;
}
