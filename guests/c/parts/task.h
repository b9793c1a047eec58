// A task, which is one call of wasmudf_run: the loops that call a function's body.

WUDF__INLINE void wudf__enter(wudf_stream *s) { s->at = s->end = 0, s->entering = s->more = true; }

WUDF__SHARED void wudf__on_table_row(wudf_out *out WUDF__UNUSED) { wudf__append(&wudf__g.parents, &wudf__g.parent, 4); }

// Runs a scalar on each stretch of rows between nulls, or a table function on each of their rows.
WUDF__SHARED void wudf__run_rows(wudf__args *args) {
    wudf_stream *s = args->streams;
    bool table = wudf__g.fn->shape == WUDF__TABLE;
    for (wudf__advance(s); s->more; wudf__advance(s)) {
        wudf__g.first_row = s->batch->first_row - (table ? 0 : wudf__results());
        for (size_t to; s->at < s->end && !wudf__g.stopped; s->at = to + 1) {
            to = wudf__until_null(s);
            if (table) {
                for (size_t row = s->at; row < to && !wudf__g.stopped; row++) {
                    wudf__g.parent = (uint32_t)row, args->rows[0] = wudf__rows(s, row, row + 1);
                    wudf__call(args, -1);
                }
                continue;
            }
            args->rows[0] = wudf__rows(s, s->at, to);
            if (s->at < to) wudf__call(args, (int64_t)(to - s->at));
            if (to < s->end) wudf_put_null(args->out);
        }
    }
}

WUDF__SHARED void wudf__run_groups(wudf__args *args, wudf_stream *s) {
    const wudf__function *fn = wudf__g.fn;
    for (; !wudf__g.stopped; wudf__g.group++) {
        if (!wudf__holds_group(s)) {
            wudf__flush();
            s->has_key = false;
            if (!wudf__fetch(s)) return;
            if (wudf__g.group < s->batch->first_group) wudf__g.group = s->batch->first_group;
        }
        size_t i = (size_t)(wudf__g.group - s->batch->first_group);
        // The host wants an aggregate's earlier values before it gives more of this group.
        if (s->batch->unfinished && i + 1 == s->batch->group_count) wudf__flush();
        args->key = (wudf_col){fn->key, 1, i, s->batch->keys};
        s->has_key = fn->key->child_count > 0;
        wudf__enter(s), wudf__enter(&args->streams[WUDF__RIGHT]);
        if (s->number == WUDF__INITIAL) {
            for (wudf_col rows; wudf_next(s, &rows);)
                for (size_t row = 0; row < rows.len; row++) fn->on_initial(args->key, wudf_slice(rows, row, row + 1));
            wudf__check(0, -1);
        } else if (s->number == WUDF__TIMERS) {
            fn->on_timer(args->key, ((const int64_t *)s->batch->rows->children[0]->buffers[1])[s->batch->starts[i]], args->out);
            wudf__check(0, -1);
        } else if (fn->shape == WUDF__MERGEABLE) {
            wudf__fold_group(args);
        } else {
            if (fn->shape == WUDF__AGG || fn->shape == WUDF__GROUP || fn->shape == WUDF__COGROUP) args->rows[0] = wudf__whole_group(s);
            if (fn->shape == WUDF__COGROUP && !(args->rows[1] = wudf__whole_group(s + 1)).type) return;
            wudf__call(args, fn->shape <= WUDF__AGG_ITER ? 1 : -1);
        }
    }
}

WUDF__EXPORT("wasmudf_run") int wudf__run(wudf__binding *b, int phase) {
    const wudf__function *fn = wudf__g.fn = b->fn;
    wudf__g.binding = b, wudf__g.phase = phase;
    wudf__g.out = fn->shape == WUDF__MERGEABLE && phase != WUDF__FINISH_PHASE ? &b->saved : &b->out;
    wudf__g.batch_rows = b->request->batch_rows, wudf__g.batch_bytes = b->request->batch_bytes;
    wudf__g.group = wudf__g.first_row = wudf__g.sent = wudf__g.parent = 0;
    wudf__g.running = true, wudf__g.stopped = false;
    wudf_stream *s = wudf__g.streams;
    for (int i = WUDF__INPUT; i <= WUDF__TIMERS; i++)
        s[i] = (wudf_stream){.number = i, .type = i < WUDF__TIMERS ? b->inputs[i] : NULL, .block = s[i].block, .held = s[i].held, .more = true};
    if (phase == WUDF__MERGE_PHASE || phase == WUDF__FINISH_PHASE) s[WUDF__INPUT].type = fn->agg.merged;
    wudf__args args = {.streams = s, .out = wudf__g.out};
    if (fn->shape == WUDF__SCALAR || fn->shape == WUDF__TABLE) {
        wudf__run_rows(&args);
    } else if (fn->shape == WUDF__SCALAR_ITER || fn->shape == WUDF__MAP_ITER) {
        wudf__call(&args, -1);
    } else if (phase == WUDF__NUMBER_PHASE || phase == WUDF__KEEP_PHASE) {
        wudf__add_by_number(&args);
    } else {
        if (fn->on_initial) wudf__run_groups(&args, &s[WUDF__INITIAL]);
        wudf__run_groups(&args, &s[WUDF__INPUT]);
        if (fn->shape == WUDF__STATEFUL) wudf__run_groups(&args, &s[WUDF__TIMERS]);
    }
    wudf__flush();
    wudf__g.running = false;
    return 0;
}
