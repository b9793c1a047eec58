// Starting an instance, and opening and closing its bindings.

WUDF__EXPORT("wasmudf_bind") const wudf__reply *wudf__bind(void) {
    wudf__parse_all();
    wudf__binding *b = wudf__g.binding = wudf__allocated(calloc(1, sizeof *b));
    b->request = wudf__read(WUDF__REQUEST, 0, &b->block);
    const wudf__function *fn = wudf__g.functions;
    for (uint32_t i = 0; i < b->request->function; i++) fn = fn->next;
    wudf__g.fn = b->fn = fn;
    for (int i = WUDF__INPUT; i <= WUDF__INITIAL; i++)
        if (fn->inputs[i]) b->inputs[i] = wudf__resolve(fn->inputs[i], b->request->schemas[i]);
    const wudf_type *result = fn->on_bind ? fn->on_bind(b->inputs[WUDF__INPUT]) : fn->result;
    if (!result) WUDF__MISUSE("WUDF_ON_BIND must return a type");
    b->out = (wudf_out){.root = wudf__new_node(result), .on_value = fn->shape == WUDF__TABLE ? wudf__on_table_row : NULL};
    b->saved.root = wudf__new_node(fn->agg.partial);
    b->vars = wudf__own(fn->var_count * sizeof *b->vars);
    for (size_t i = 0; i < fn->var_count; i++) {
        const wudf__variable *d = &fn->vars[i];
        wudf_var *v = &b->vars[i];
        *v = (wudf_var){.declared = d, .index = (int)i, .scan.var = v,
            .key = {.root = wudf__new_node(d->key), .on_value = wudf__on_key, .var = v},
            .put = {.root = wudf__new_node(d->value), .on_value = wudf__on_put, .var = v},
            .got.root = wudf__new_node(d->value), .scanned.root = wudf__new_node(d->item)};
    }
    b->reply = (wudf__reply){sizeof b->reply, b, result};
    return &b->reply;
}

WUDF__EXPORT("wasmudf_close") void wudf__close(wudf__binding *b) {
    wudf__free_node(b->out.root), wudf__free_node(b->saved.root), wudf__free_node(b->filtered.root);
    for (wudf_var *v = b->vars; v < b->vars + b->fn->var_count; v++) {
        wudf__free_node(v->key.root), wudf__free_node(v->put.root), wudf__free_node(v->got.root), wudf__free_node(v->scanned.root);
        free(v->key_bytes.ptr), free(v->after.ptr);
    }
    for (void *link = b->owned, *next; link; link = next) next = *(void **)link, free(link);
    free(b->block.ptr), free(b);
    // One large group must not take room from the instance's next binding.
    for (wudf_stream *s = wudf__g.streams; s <= wudf__g.streams + WUDF__TIMERS; s++) {
        free(s->block.ptr), free(s->held.ptr);
        *s = (wudf_stream){0};
    }
    wudf__buf *shared[] = {&wudf__g.parents, &wudf__g.errors, &wudf__g.error_text, &wudf__g.message, &wudf__g.formats[0],
        &wudf__g.formats[1], &wudf__g.scratch, &wudf__g.state, &wudf__g.timers, &wudf__g.partials, &wudf__g.failures};
    for (size_t i = 0; i < sizeof shared / sizeof *shared; i++) free(shared[i]->ptr), *shared[i] = (wudf__buf){0};
    wudf__g.binding = NULL;
}

#ifdef __wasm__
_Static_assert(sizeof(wudf__array) == 64 && offsetof(wudf_type, kind_) == 52 && sizeof(wudf__request) == 72 &&
               sizeof(wudf__batch) == 48, "wasmudf.h needs --target=wasm32");

void __wasm_call_ctors(void);
WUDF__EXPORT("_initialize") void wudf__initialize(void) { __wasm_call_ctors(); }
#endif
