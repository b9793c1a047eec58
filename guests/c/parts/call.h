// Calling a function's body, and checking what it did.

// Checks what a body has left behind. want is the number of results that it owed, or -1 for any.
WUDF__SHARED void wudf__check(int64_t before, int64_t want) {
    if (wudf__g.out->open) WUDF__MISUSE("wudf_begin has no wudf_end");
    for (size_t i = 0; i < wudf__g.fn->var_count; i++) {
        wudf_var *v = &wudf__g.binding->vars[i];
        wudf__need(v, !v->put.open && !v->key.open, "has a wudf_begin with no wudf_end");
        v->has_key = false;
    }
    if (want >= 0 && wudf__results() - before != want && !wudf__g.stopped)
        WUDF__MISUSE("it must give %lld value%s here, but gave %lld", (long long)want, want == 1 ? "" : "s", (long long)(wudf__results() - before));
}

WUDF__INLINE void wudf__call(const wudf__args *args, int64_t want) {
    int64_t before = wudf__results();
    wudf__g.fn->call(args);
    wudf__check(before, want);
}
