// The phases of a mergeable aggregate. A partial that is not in use is all zeros.

WUDF__INLINE void wudf__take_step(wudf__step step, const wudf__args *args) { wudf__g.step = step, wudf__g.fn->call(args); }

// Writes the current partial, its value or its error, and frees it.
WUDF__SHARED void wudf__finish_partial(const wudf__args *args) {
    const wudf_str *failure = wudf__failure(wudf__g.number);
    int64_t before = wudf__results();
    if (failure) {
        wudf__put_error(*failure);
    } else if (wudf__g.phase == WUDF__FINISH_PHASE) {
        wudf__take_step(WUDF__RESULT, args);
    } else {
        wudf_begin(args->out);
        wudf__take_step(WUDF__SAVE, args);
        if (args->out->open == args->out->root) wudf_end(args->out); // else wudf_error stood in, or the check fails
    }
    wudf__check(before, 1);
    wudf__take_step(WUDF__FREE, args);
    wudf__drop_failure(wudf__g.number);
}

WUDF__SHARED void wudf__merge_group(wudf__args *args) {
    wudf__step step = WUDF__LOAD;
    for (wudf_col rows; !wudf__failure(0) && wudf_next(args->streams, &rows);) {
        wudf_col partials = wudf_field_at(rows, 0), errors = wudf_field_at(rows, 1);
        for (size_t i = 0; i < rows.len && !wudf__failure(0); i++) {
            if (!wudf_is_null(errors, i)) {
                wudf__keep_failure(wudf_get_string(errors, i));
            } else if (!wudf_is_null(partials, i)) {
                args->rows[0] = wudf_slice(partials, i, i + 1);
                wudf__take_step(step, args);
                step = WUDF__MERGE;
            }
        }
    }
}

// Makes partial 0 of the current group. A later one is loaded into partial 1.
WUDF__SHARED void wudf__fold_group(wudf__args *args) {
    wudf__pad(&wudf__g.partials, 2, wudf__g.fn->agg.size);
    if (wudf__g.phase != WUDF__ADD_PHASE) {
        wudf__merge_group(args);
    } else if (wudf__g.fn->agg.by_row) {
        while (!wudf__failure(0) && wudf_next(args->streams, args->rows)) wudf__take_step(WUDF__ADD, args);
    } else if ((args->rows[0] = wudf__whole_group(args->streams)).len) {
        wudf__take_step(WUDF__ADD, args);
    }
    wudf__finish_partial(args);
}

WUDF__SHARED void wudf__add_by_number(wudf__args *args) {
    wudf_stream *s = args->streams;
    size_t count = wudf__g.kept;
    for (wudf__advance(s); s->more; wudf__advance(s)) {
        // This counts the rows that are left out for a null too, since they open their groups.
        const uint32_t *numbers = s->batch->rows->children[s->type->child_count]->buffers[1];
        for (size_t i = 0; i < s->end; i++) count = numbers[i] < count ? count : numbers[i] + 1;
        wudf__pad(&wudf__g.partials, count, wudf__g.fn->agg.size);
        wudf__g.numbers = numbers, wudf__g.first_row = s->batch->first_row;
        s->more = false; // so that wudf_next keeps to this batch
        while (wudf_next(s, args->rows)) wudf__take_step(WUDF__ADD, args);
        wudf__g.numbers = NULL;
    }
    wudf__g.kept = wudf__g.phase == WUDF__KEEP_PHASE ? count : 0;
    for (; !wudf__g.kept && wudf__g.number < count; wudf__g.number++) wudf__finish_partial(args);
    wudf__g.number = 0;
}
