// Reading the host's streams, a batch or a group at a time.

// Reads a stream's next block into b, whose len becomes the block's size. It returns NULL at the end.
WUDF__SHARED void *wudf__read(int stream, int64_t group, wudf__buf *b) {
    if (!(b->len = wudf__host_next(stream, group))) return NULL;
    if (b->cap < b->len + 64) {
        // Freeing first spares a copy, and the room for both. The slack fits most later blocks.
        free(b->ptr);
        b->cap = b->len + 64 + (b->len < (4 << 20) ? b->len / 8 : 0);
        b->ptr = wudf__allocated(malloc(b->cap));
    }
    char *at = b->ptr + -(uintptr_t)b->ptr % 64;
    wudf__host_read(stream, at);
    return at;
}

wudf_str wudf_config(void) {
    if (!wudf__g.config.ptr) wudf__g.config.ptr = wudf__read(WUDF__CONFIG, 0, &wudf__g.config_block);
    wudf__g.config.len = wudf__g.config_block.len;
    return wudf__g.config;
}

WUDF__SHARED bool wudf__fetch(wudf_stream *s) {
    if (s->has_key) {
        wudf__buf block = s->block;
        s->block = s->held, s->held = block, s->has_key = false;
    }
    bool first = !s->batch;
    s->batch = NULL;
    s->batch = wudf__g.stopped ? NULL : wudf__read(s->number, wudf__g.group, &s->block);
    if (first && s->batch) wudf__g.first_row = s->batch->first_row;
    return s->batch;
}

WUDF__INLINE bool wudf__holds_group(const wudf_stream *s) {
    return s->batch && wudf__g.group < s->batch->first_group + s->batch->group_count;
}

// Moves to the next stretch of the current group, or of an ungrouped stream.
WUDF__SHARED void wudf__advance(wudf_stream *s) {
    int shape = wudf__g.fn->shape;
    s->at = s->end = 0;
    if (!s->entering || !wudf__holds_group(s)) {
        if (shape != WUDF__AGG_ITER) wudf__flush();
        if (!(s->more = wudf__fetch(s))) return;
    }
    s->entering = false;
    if (!s->batch->group_count) {
        s->end = (size_t)s->batch->rows->length;
        return;
    }
    size_t i = (size_t)(wudf__g.group - s->batch->first_group);
    s->at = s->batch->starts[i], s->end = s->batch->ends[i];
    s->more = s->batch->unfinished && i + 1 == s->batch->group_count;
}

WUDF__INLINE wudf_col wudf__rows(const wudf_stream *s, size_t from, size_t to) {
    return (wudf_col){s->type, to - from, from, s->batch->rows};
}

// Returns the first row from s->at on that has a null in an argument without a ?, or else s->end.
WUDF__SHARED size_t wudf__until_null(const wudf_stream *s) {
    if (wudf__g.fn->shape > WUDF__AGG_ITER) return s->end;
    size_t count = (size_t)s->type->child_count, first = 0;
    wudf__array **columns = s->batch->rows->children;
    while (first < count && (s->type->children[first]->flags_ & WUDF__NULLABLE || !columns[first]->null_count)) first++;
    for (size_t row = s->at; first < count && row < s->end; row++)
        for (size_t i = first; i < count; i++)
            if (!(s->type->children[i]->flags_ & WUDF__NULLABLE) && wudf_is_null(wudf_field_at(wudf__rows(s, 0, s->end), i), row))
                return row;
    return s->end;
}

bool wudf_next(wudf_stream *s, wudf_col *rows) {
    if (s->var) return wudf__next_items(s->var, rows);
    while (!wudf__g.stopped) {
        if (s->at < s->end) {
            size_t from = s->at, to = wudf__until_null(s);
            s->at = to + 1;
            if (from < to) return *rows = wudf__rows(s, from, to), true;
        } else if (s->more) {
            wudf__advance(s);
        } else {
            break;
        }
    }
    return false;
}

// Gives a whole group. Its rows are copied only if some must be left out for their nulls.
WUDF__SHARED wudf_col wudf__whole_group(wudf_stream *s) {
    wudf__advance(s);
    if (!s->batch) return (wudf_col){0};
    if (wudf__until_null(s) == s->end) return wudf__rows(s, s->at, s->end);
    wudf_out *kept = &wudf__g.binding->filtered;
    if (!kept->root) kept->root = wudf__new_node(s->type);
    wudf__reset(kept);
    for (wudf_col rows; wudf_next(s, &rows);) wudf_put_all(kept, rows);
    return wudf__view(kept->root);
}
