// Buffers that grow, and memory that a binding owns. Running out fails the task.

WUDF__SHARED int64_t wudf__place(void) {
    if (!wudf__g.running || wudf__g.fn->shape == WUDF__MAP_ITER) return -1;
    if (wudf__g.phase == WUDF__NUMBER_PHASE) return wudf__g.numbers ? wudf__g.first_row + wudf__g.parent : -1;
    if (wudf__g.fn->shape >= WUDF__AGG) return wudf__g.group;
    if (wudf__g.fn->shape == WUDF__TABLE) return wudf__g.first_row + wudf__g.parent;
    int64_t row = wudf__g.sent + (int64_t)wudf__g.out->root->len;
    const wudf__batch *last = wudf__g.streams[WUDF__INPUT].batch;
    return last && wudf__g.first_row + row < last->first_row + last->rows->length ? wudf__g.first_row + row : -1;
}

WUDF__SHARED void *wudf__allocated(void *ptr) {
    if (!ptr) wudf__host_fail(WUDF__PANIC, wudf__place(), "out of memory", 13);
    return ptr;
}

WUDF__SHARED void wudf__grow(wudf__buf *b, size_t size) {
    b->cap = size > b->cap * 2 ? size : b->cap * 2;
    b->ptr = wudf__allocated(realloc(b->ptr, b->cap));
}

// Makes b hold at least size bytes, and keeps those that it has.
WUDF__INLINE void *wudf__room(wudf__buf *b, size_t size) {
    if (__builtin_expect(size > b->cap, 0)) wudf__grow(b, size);
    return b->ptr;
}

WUDF__INLINE void wudf__append(wudf__buf *b, const void *bytes, size_t n) {
    if (n) __builtin_memcpy((char *)wudf__room(b, b->len + n) + b->len, bytes, n);
    b->len += n;
}

// Lengthens b with zeros until it has count items of this size.
WUDF__SHARED void *wudf__pad(wudf__buf *b, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) wudf__allocated(NULL);
    if (size > b->len) memset((char *)wudf__room(b, size) + b->len, 0, size - b->len), b->len = size;
    return b->ptr;
}

// Gives zeroed memory that lasts as long as the binding, or outside of one, for good.
WUDF__SHARED void *wudf__own(size_t size) {
    void **link = wudf__allocated(calloc(1, 16 + size));
    if (wudf__g.binding) *link = wudf__g.binding->owned, wudf__g.binding->owned = link;
    return (char *)link + 16;
}

WUDF__SHARED char *wudf__own_text(wudf_str text) { return memcpy(wudf__own(text.len + 1), text.ptr, text.len); }

void *wudf_scratch(size_t size) { return wudf__room(&wudf__g.scratch, size); }
