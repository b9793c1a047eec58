// Writing values, and errors in their place.

WUDF__SHARED wudf__node *wudf__inner_target(wudf__node *open) {
    if (open->type->kind_ == WUDF__MAP) return open->children[0]->children[open->written % 2];
    if (open->type->kind_ != WUDF__STRUCT) return open->children[0];
    if (open->written == (size_t)open->type->child_count) WUDF__MISUSE("all %zu fields are written; call wudf_end", open->written);
    return open->children[open->written];
}

// Returns the node of the next value. Results are flushed here, before a value rather than after
// it, so that what wudf_reserve_T gave has been filled in.
WUDF__INLINE wudf__node *wudf__target(wudf_out *out) {
    if (out->open) return wudf__inner_target(out->open);
    if ((out->root->len >= wudf__g.batch_rows || out->bytes >= wudf__g.batch_bytes) && out == wudf__g.out) wudf__flush();
    return out->root;
}

WUDF__INLINE wudf__node *wudf__typed(wudf__node *n, int kind) {
    if (n->type->kind_ == kind) return n;
    if (n->type->kind_ >= WUDF__LIST)
        WUDF__MISUSE("%s is a %s, so its parts go between wudf_begin and wudf_end", wudf__label(n->type), wudf__kind_name(n->type->kind_));
    wudf__wrong_type(n->type, "written", kind);
}

// Counts a value of about size bytes that has been added to its node.
WUDF__INLINE void wudf__added(wudf_out *out, size_t size) {
    wudf__node *open = out->open;
    out->bytes += size;
    if (!open) {
        if (out->on_value) out->on_value(out);
    } else if (++open->written % 2 == 0 && open->type->kind_ == WUDF__MAP) {
        open->children[0]->len++;
    }
}

WUDF__INLINE void *wudf__extend(wudf__node *n, size_t count, size_t width) {
    char *values = wudf__room(&n->values, (n->len + count) * width);
    n->len += count;
    return values + (n->len - count) * width;
}

// Adds a value of a type that has no children. A bool is one byte.
WUDF__SHARED void wudf__add_bytes(wudf__node *n, wudf_str value) {
    if (n->type->kind_ <= WUDF__FIXED) {
        memcpy(wudf__extend(n, 1, value.len), value.ptr, value.len);
    } else if (n->type->kind_ == WUDF__BOOL) {
        uint8_t *byte = (uint8_t *)wudf__room(&n->values, n->len / 8 + 1) + n->len / 8, bit = (uint8_t)(1 << n->len++ % 8);
        *byte = (*byte & (bit - 1)) | (*value.ptr ? bit : 0);
    } else {
        wudf__append(&n->bytes, value.ptr, value.len);
        uint32_t *offsets = wudf__offsets(n);
        offsets[++n->len] = (uint32_t)n->bytes.len;
    }
}

WUDF__INLINE void wudf__put_bytes(wudf_out *out, wudf__node *n, wudf_str value) {
    wudf__add_bytes(n, value);
    wudf__added(out, value.len + 4);
}

// Adds a zero or empty value, and returns its size.
WUDF__SHARED size_t wudf__add_blank(wudf__node *n, bool null) {
    size_t size = 4, width = n->type->width_;
    int kind = n->type->kind_;
    if (kind <= WUDF__FIXED) {
        memset(wudf__extend(n, 1, width), 0, size = width);
    } else if (kind <= WUDF__BINARY) {
        wudf__add_bytes(n, WUDF_STR(""));
    } else {
        if (wudf__has_offsets(kind)) wudf__offsets(n)[n->len + 1] = (uint32_t)n->children[0]->len;
        size_t parts = kind == WUDF__FIXED_LIST ? width : kind == WUDF__STRUCT ? (size_t)n->type->child_count : 0;
        for (size_t i = 0; i < parts; i++) {
            wudf__node *child = n->children[kind == WUDF__STRUCT ? i : 0];
            size += wudf__add_blank(child, child->type->flags_ & WUDF__NULLABLE);
        }
        n->len++;
    }
    if (null && kind != WUDF__NULL) {
        wudf__cover_bits(n);
        n->valid.ptr[(n->len - 1) / 8] &= (char)~(1 << (n->len - 1) % 8);
    }
    return size;
}

void wudf_put_null(wudf_out *out) {
    wudf__node *n = wudf__target(out);
    bool scalar = n == wudf__g.out->root && wudf__g.fn->shape <= WUDF__SCALAR_ITER;
    if (!scalar && !(n->type->flags_ & WUDF__NULLABLE)) WUDF__MISUSE("%s is null, but its type has no ?", wudf__label(n->type));
    wudf__added(out, wudf__add_blank(n, true));
}

void wudf_put_bool(wudf_out *out, bool value) {
    wudf__put_bytes(out, wudf__typed(wudf__target(out), WUDF__BOOL), (wudf_str){value ? "\1" : "", 1});
}

void wudf_put_string(wudf_out *out, wudf_str value) { wudf__put_bytes(out, wudf__typed(wudf__target(out), WUDF__STRING), value); }

void wudf_put_binary(wudf_out *out, wudf_str value) {
    wudf__node *n = wudf__target(out);
    if (n->type->kind_ != WUDF__FIXED) wudf__typed(n, WUDF__BINARY);
    else if (value.len != n->type->width_) WUDF__MISUSE("%s has %u bytes, not %zu", wudf__label(n->type), n->type->width_, value.len);
    wudf__put_bytes(out, n, value);
}

void wudf_begin(wudf_out *out) {
    wudf__node *n = wudf__target(out);
    if (n->type->kind_ < WUDF__LIST) wudf__wrong_type(n->type, "begun", WUDF__STRUCT);
    n->written = 0, n->outer = out->open, out->open = n;
}

void wudf_end(wudf_out *out) {
    wudf__node *n = out->open;
    if (!n) WUDF__MISUSE("wudf_end has no wudf_begin");
    int kind = n->type->kind_;
    size_t want = kind == WUDF__STRUCT ? (size_t)n->type->child_count : kind == WUDF__FIXED_LIST ? n->type->width_
                  : kind == WUDF__MAP  ? n->written + n->written % 2 : n->written;
    if (n->written != want) WUDF__MISUSE("%s ends after %zu of its %zu parts", wudf__label(n->type), n->written, want);
    if (wudf__has_offsets(kind)) wudf__offsets(n)[n->len + 1] = (uint32_t)n->children[0]->len;
    n->len++, out->open = n->outer;
    wudf__added(out, 4);
}

// The bytes of a value that has no children. A bool is one byte.
WUDF__SHARED wudf_str wudf__bytes_of(wudf_col col, size_t i) {
    if (col.type->kind_ == WUDF__BOOL) return (wudf_str){wudf_get_bool(col, i) ? "\1" : "", 1};
    return col.type->kind_ <= WUDF__FIXED ? wudf__get_fixed(col, i) : wudf__get_bytes(col, i, col.type->kind_);
}

WUDF__SHARED void wudf__put_fields(wudf_out *out, wudf_col rows, size_t i) {
    for (size_t f = 0; f < (size_t)rows.type->child_count; f++) wudf_put_value(out, wudf_field_at(rows, f), i);
}

void wudf_put_value(wudf_out *out, wudf_col col, size_t i) {
    wudf__node *n = wudf__target(out);
    int kind = col.type->kind_;
    if (n->type->kind_ != kind) wudf__wrong_type(wudf__typed(n, kind)->type, "written", kind);
    if (strcmp(n->type->format, col.type->format))
        WUDF__MISUSE("%s has the Arrow format %s, but is given %s", wudf__label(n->type), n->type->format, col.type->format);
    if (wudf_is_null(col, i)) {
        wudf_put_null(out);
    } else if (kind < WUDF__LIST) {
        wudf__put_bytes(out, n, wudf__bytes_of(col, i));
    } else {
        wudf_begin(out);
        if (kind == WUDF__STRUCT) {
            wudf__put_fields(out, col, i);
        } else {
            wudf_col items = wudf_get_list(col, i);
            for (size_t j = 0; j < items.len; j++) (kind == WUDF__MAP ? wudf__put_fields : wudf_put_value)(out, items, j);
        }
        wudf_end(out);
    }
}

WUDF__SHARED bool wudf__same_type(const wudf_type *a, const wudf_type *b) {
    bool same = !strcmp(a->format, b->format) && a->child_count == b->child_count;
    for (int i = 0; same && i < a->child_count; i++) same = wudf__same_type(a->children[i], b->children[i]);
    return same;
}

void wudf_put_all(wudf_out *out, wudf_col col) {
    // Many results go to the host as they are. A few are cheaper to copy than to emit alone.
    if (col.len >= 256 && out == wudf__g.out && !out->open && !out->on_value && wudf__same_type(out->root->type, col.type)) {
        wudf__array slice = *col.array_;
        slice.offset = (int64_t)col.start_, slice.length = (int64_t)col.len, slice.null_count = slice.null_count ? -1 : 0;
        wudf__flush();
        wudf__send(&slice);
        return;
    }
    for (size_t i = 0; i < col.len; i++) wudf_put_value(out, col, i);
}

WUDF__SHARED void *wudf__reserve(wudf_out *out, int kind, size_t count) {
    wudf__node *n = wudf__typed(wudf__target(out), kind), *open = out->open;
    if (open ? open->type->kind_ == WUDF__STRUCT || open->type->kind_ == WUDF__MAP : out != wudf__g.out)
        WUDF__MISUSE("only results and a list's items can be reserved");
    if (count > PTRDIFF_MAX / n->type->width_ - n->len) wudf__allocated(NULL);
    if (open) open->written += count;
    out->bytes += count * n->type->width_;
    return wudf__extend(n, count, n->type->width_);
}

#define WUDF__X(T, C)                                                                                       \
    typedef C wudf__c_##T;                                                                                  \
    WUDF__INLINE const C *wudf_values_##T(wudf_col col) { return (const C *)wudf__values(col, WUDF__##T) + col.start_; } \
    WUDF__INLINE C wudf_get_##T(wudf_col col, size_t i) { return ((const C *)wudf__values(col, WUDF__##T))[wudf__at(col, i)]; } \
    WUDF__INLINE C *wudf_reserve_##T(wudf_out *out, size_t n) { return wudf__reserve(out, WUDF__##T, n); }  \
    WUDF__INLINE void wudf_put_##T(wudf_out *out, C value) {                                                \
        *(C *)wudf__extend(wudf__typed(wudf__target(out), WUDF__##T), 1, sizeof value) = value;             \
        wudf__added(out, sizeof value);                                                                     \
    }
WUDF__NUMBERS(WUDF__X)
#undef WUDF__X

WUDF__SHARED void wudf__put_error(wudf_str text) {
    wudf_out *out = wudf__g.out;
    wudf__truncate(out->root, out->root->len);
    out->open = NULL;
    if (wudf__g.fn->shape > WUDF__AGG_ITER || wudf__g.binding->request->flags & 1) {
        wudf__flush();
        wudf__host_fail(WUDF__RETURNED, wudf__place(), text.ptr, text.len);
    }
    wudf__node *n = wudf__target(out);
    wudf__row_error error = {(uint32_t)n->len, {NULL, text.len}};
    wudf__append(&wudf__g.errors, &error, sizeof error);
    wudf__append(&wudf__g.error_text, text.ptr, text.len);
    wudf__added(out, wudf__add_blank(n, true) + text.len);
}

void wudf_error(const char *format, ...) {
    wudf__buf *text = &wudf__g.message;
    text->len = 0;
    WUDF__VPRINT(text, format);
    if (!wudf__g.running) wudf__host_fail(WUDF__RETURNED, -1, text->ptr, text->len);
    if (wudf__g.fn->shape == WUDF__MERGEABLE && wudf__g.step < WUDF__SAVE) wudf__keep_failure((wudf_str){text->ptr, text->len});
    else wudf__put_error((wudf_str){text->ptr, text->len});
}
