// The list of the module's functions, and the manifest that describes them.

WUDF__SHARED void wudf__register(wudf__function *fn) {
    wudf__function **end = &wudf__g.functions;
    while (*end) end = &(*end)->next;
    *end = fn;
}

// This waits for the host's first call, when every constructor has added its hook.
WUDF__SHARED void wudf__parse_all(void) {
    wudf__g.binding = NULL;
    for (wudf__function *fn = wudf__g.functions; fn && !wudf__g.parsed; fn = fn->next) {
        wudf__g.fn = fn;
        for (const wudf__function *other = wudf__g.functions; other != fn; other = other->next)
            if (!strcmp(other->name, fn->name)) WUDF__MISUSE("the name is already taken at %s:%d; rename one", other->file, other->line);
        wudf__parse_signature(fn);
    }
    wudf__g.parsed = true;
}

#define WUDF__JSON(...) wudf__print(&wudf__g.json, __VA_ARGS__)

WUDF__SHARED void wudf__json_text(const char *before, const char *text) {
    WUDF__JSON("%s\"", before);
    for (; *text; text++) WUDF__JSON((unsigned char)*text < ' ' || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
    WUDF__JSON("\"");
}

WUDF__SHARED void wudf__json_fields(const char *before, const wudf_type *t);

WUDF__SHARED void wudf__json_field(const char *before, const wudf_type *t, bool named) {
    if (!t) return;
    WUDF__JSON("%s", before);
    wudf__json_text("{\"format\":", t->format);
    if (named) wudf__json_text(",\"name\":", t->name);
    if (t->flags_) WUDF__JSON(",\"nullable\":true");
    wudf__json_fields(",\"children\":[", t);
    WUDF__JSON("}");
}

void wudf__json_fields(const char *before, const wudf_type *t) {
    for (int i = 0; i < t->child_count; i++) wudf__json_field(i ? "," : before, t->children[i], true);
    if (t->child_count) WUDF__JSON("]");
}

WUDF__EXPORT("wasmudf_manifest") const wudf_str *wudf__manifest(void) {
    static const char *const eval_types[] = {"scalar", "scalar_iter", "table", "grouped_agg", "mergeable_agg", "grouped_agg_iter",
        "map_iter", "grouped_map", "grouped_map_iter", "cogrouped_map", "cogrouped_map", "stateful"};
    wudf__parse_all();
    if (!wudf__g.functions) WUDF__MISUSE("the module exports no function; declare one with WUDF_ROW or another such macro");
    wudf__g.json.len = 0;
    WUDF__JSON("{\"functions\":[");
    for (const wudf__function *fn = wudf__g.functions; fn; fn = fn->next) {
        wudf__json_text("{\"name\":", fn->name);
        wudf__json_text(",\"eval_type\":", fn->on_initial ? "stateful_init" : eval_types[fn->shape]);
        wudf__json_text(",\"doc\":", fn->doc);
        if (fn->shape <= WUDF__AGG_ITER) wudf__json_fields(",\"args\":[", fn->inputs[WUDF__INPUT]);
        else wudf__json_field(",\"input\":", fn->inputs[WUDF__INPUT], false);
        wudf__json_field(",\"right\":", fn->inputs[WUDF__RIGHT], false);
        wudf__json_field(",\"initial\":", fn->inputs[WUDF__INITIAL], false);
        wudf__json_fields(",\"key\":[", fn->key);
        wudf__json_fields(",\"constants\":[", fn->constants);
        wudf__json_field(",\"result\":", fn->result, false);
        wudf__json_field(",\"partial\":", fn->agg.partial, false);
        for (size_t i = 0; i < fn->var_count; i++) {
            const wudf__variable *v = &fn->vars[i];
            wudf__json_text(i ? ",{\"name\":" : ",\"state\":[{\"name\":", v->name);
            wudf__json_text(",\"kind\":", v->key ? "map" : v->list ? "list" : "value");
            wudf__json_field(",\"key\":", v->key, false);
            wudf__json_field(",\"value\":", v->value, false);
            WUDF__JSON(",\"ttl_ms\":%lld}%s", (long long)v->ttl, i + 1 == fn->var_count ? "]" : "");
        }
        if (fn->shape == WUDF__COGROUP || (fn->agg.partial && !fn->agg.by_row)) WUDF__JSON(",\"whole_groups\":true");
        if (fn->on_timer) WUDF__JSON(",\"timers\":true");
        if (fn->volatility) WUDF__JSON(",\"volatile\":%s", fn->volatility);
        WUDF__JSON("}%s", fn->next ? "," : "");
    }
    WUDF__JSON("]}");
    wudf__g.manifest = (wudf_str){wudf__g.json.ptr, wudf__g.json.len};
    return &wudf__g.manifest;
}
