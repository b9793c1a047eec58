// Parsing and checking a function's signature. The functions here take the text that is left, and
// move past what they use.

WUDF__SHARED _Noreturn void wudf__expected(const char *at, const char *what) {
    if (!*at) WUDF__MISUSE("expected %s at the end of the signature", what);
    WUDF__MISUSE("expected %s at \"%.40s\" in the signature", what, at);
}

WUDF__INLINE bool wudf__is_letter(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || (c & 0x80);
}

WUDF__SHARED bool wudf__accept(const char **p, const char *token) {
    while (**p == ' ' || **p == '\n' || **p == '\t') ++*p;
    const char *at = *p;
    for (; *token; token++)
        if (*at++ != *token) return false;
    if (at != *p && wudf__is_letter(at[-1]) && wudf__is_letter(*at)) return false;
    *p = at;
    return true;
}

WUDF__SHARED void wudf__expect(const char **p, const char *token) {
    if (!wudf__accept(p, token)) wudf__expected(*p, wudf__own_text(wudf_format("\"%s\"", token)));
}

// A name that is not a plain word goes in single quotes.
WUDF__SHARED const char *wudf__parse_name(const char **p) {
    bool quoted = wudf__accept(p, "'");
    const char *start = *p;
    while (quoted ? **p && **p != '\'' : wudf__is_letter(**p)) ++*p;
    if (*p == start) wudf__expected(start, "a name");
    const char *name = wudf__own_text((wudf_str){start, (size_t)(*p - start)});
    if (quoted) wudf__expect(p, "'");
    return name;
}

WUDF__SHARED uint32_t wudf__parse_number(const char **p) {
    wudf__accept(p, "");
    if (**p < '0' || **p > '9') wudf__expected(*p, "a number");
    return wudf__number(p);
}

// Returns the index of the word that comes next, in a list that ends with NULL.
WUDF__SHARED int wudf__parse_choice(const char **p, const char *const *words, const char *what) {
    for (int i = 0; words[i]; i++)
        if (wudf__accept(p, words[i])) return i;
    wudf__expected(*p, what);
}

// Parses a type that has no children, and returns its Arrow format.
WUDF__SHARED const char *wudf__parse_format(const char **p) {
    static const char *const names[] = {"time", "timestamp", "duration", "interval", "decimal", "binary", "string", "null",
        "bool", "_Bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32",
        "float64", "date32", "date64", NULL};
    static const char *const formats[] = {"tt", "ts", "tD", "ti", "d", "z", "u", "n",
        "b", "b", "c", "s", "i", "l", "C", "S", "I", "L", "e", "f", "g", "tdD", "tdm"};
    static const char *const units[] = {"s", "ms", "us", "ns", NULL};
    static const char *const intervals[] = {"month", "day_time", "month_day_nano", NULL};
    enum { time, timestamp, duration, interval, decimal, binary };
    int which = wudf__parse_choice(p, names, "a type such as int64, float64, string or list<int32>");
    if (which > binary || (which == binary && !wudf__accept(p, "["))) return formats[which];
    if (which != binary) wudf__expect(p, "[");
    wudf_str f;
    if (which == binary) {
        f = wudf_format("w:%u", wudf__parse_number(p));
    } else if (which == decimal) {
        uint32_t precision = wudf__parse_number(p);
        wudf__expect(p, ",");
        uint32_t scale = wudf__parse_number(p);
        if (precision < 1 || precision > 76) WUDF__MISUSE("a decimal's precision is 1 to 76, not %u", precision);
        f = wudf_format("d:%u,%u%s", precision, scale, precision > 38 ? ",256" : "");
    } else if (which == interval) {
        f = wudf_format("ti%c", "MDn"[wudf__parse_choice(p, intervals, "month, day_time or month_day_nano")]);
    } else {
        f = wudf_format("%s%c", formats[which], "smun"[wudf__parse_choice(p, units, "s, ms, us or ns")]);
        if (which == timestamp) {
            bool zoned = wudf__accept(p, ",") && wudf__accept(p, "");
            const char *zone = *p;
            while (zoned && **p && **p != ']' && **p != ' ') ++*p;
            f = wudf_format("%.*s:%.*s", WUDF_ARG(f), (int)(*p - zone), zone);
        }
    }
    wudf__expect(p, "]");
    return wudf__own_text(f);
}

WUDF__SHARED wudf_type *wudf__parse_type(const char **p);

WUDF__SHARED wudf_type *wudf__parse_any(const char **p) {
    if (!wudf__accept(p, "*")) return wudf__parse_type(p);
    wudf_type *t = wudf__new_type("*");
    if (wudf__accept(p, "?")) t->flags_ = WUDF__NULLABLE;
    return t;
}

WUDF__SHARED wudf_type *wudf__parse_fields(const char **p, bool allow_any) {
    wudf_type *t = wudf__new_type("+s");
    wudf__expect(p, "(");
    while (!wudf__accept(p, ")")) {
        const char *name = wudf__parse_name(p);
        for (int i = 0; i < t->child_count; i++)
            if (!strcmp(t->children[i]->name, name)) WUDF__MISUSE("%s is declared twice", name);
        wudf__add(t, wudf__named(allow_any ? wudf__parse_any(p) : wudf__parse_type(p), name));
        if (!wudf__accept(p, ",") && **p != ')') wudf__expected(*p, "\",\" or \")\"");
    }
    return t;
}

wudf_type *wudf__parse_type(const char **p) {
    wudf_type *t;
    if (wudf__accept(p, "list")) {
        wudf__expect(p, "<");
        const wudf_type *item = wudf__named(wudf__parse_type(p), "item");
        const char *format = wudf__accept(p, ",") ? wudf__own_text(wudf_format("+w:%u", wudf__parse_number(p))) : "+l";
        t = wudf__add(wudf__new_type(format), item);
        wudf__expect(p, ">");
    } else if (wudf__accept(p, "map")) {
        wudf__expect(p, "<");
        wudf_type *entries = wudf__add(wudf__named(wudf__new_type("+s"), "entries"), wudf__named(wudf__parse_type(p), "key"));
        if (entries->children[0]->flags_) WUDF__MISUSE("a map's key cannot be null; drop its ?");
        wudf__expect(p, ",");
        t = wudf__add(wudf__new_type("+m"), wudf__add(entries, wudf__named(wudf__parse_type(p), "value")));
        wudf__expect(p, ">");
    } else {
        t = **p == '(' ? wudf__parse_fields(p, false) : wudf__new_type(wudf__parse_format(p));
    }
    if (wudf__accept(p, "?") || t->kind_ == WUDF__NULL) t->flags_ = WUDF__NULLABLE;
    return t;
}

const wudf_type *wudf_type_parse(const char *text) {
    wudf__need_bind();
    const wudf_type *t = wudf__parse_type(&text);
    if (wudf__accept(&text, "") && *text) wudf__expected(text, "nothing more");
    return t;
}

WUDF__SHARED void wudf__parse_state(const char **p, wudf__function *fn) {
    static const char *const units[] = {"ms", "s", "m", "h", "d", NULL};
    static const int64_t millis[] = {1, 1000, 60000, 3600000, 86400000};
    wudf__expect(p, "(");
    while (!wudf__accept(p, ")")) {
        wudf__variable v = {.name = wudf__parse_name(p)};
        for (size_t i = 0; i < fn->var_count; i++)
            if (!strcmp(fn->vars[i].name, v.name)) WUDF__MISUSE("%s is declared twice", v.name);
        const wudf_type *t = NULL;
        if (wudf__accept(p, "value")) {
            wudf__expect(p, "<");
            v.value = wudf__parse_type(p);
            wudf__expect(p, ">");
        } else if ((t = wudf__parse_type(p))->kind_ == WUDF__LIST) {
            v.list = true, v.value = v.item = t->children[0];
        } else if (t->kind_ == WUDF__MAP) {
            v.item = t->children[0], v.key = v.item->children[0], v.value = v.item->children[1];
        } else {
            WUDF__MISUSE("the state %s must be a value<T>, list<T> or map<K, V>", v.name);
        }
        if (v.value->flags_ || (t && t->flags_)) WUDF__MISUSE("the state %s cannot hold nulls; drop its ?", v.name);
        if (wudf__accept(p, "ttl")) {
            v.ttl = wudf__parse_number(p);
            v.ttl *= millis[wudf__parse_choice(p, units, "ms, s, m, h or d")];
        }
        fn->vars = wudf__allocated(realloc(fn->vars, (fn->var_count + 1) * sizeof v));
        fn->vars[fn->var_count++] = v;
        if (!wudf__accept(p, ",") && **p != ')') wudf__expected(*p, "\"ttl\", \",\" or \")\"");
    }
}

WUDF__SHARED const wudf_type *wudf__parse_rows(const char **p) {
    return wudf__accept(p, "*") ? wudf__new_type("*") : wudf__parse_fields(p, false);
}

// Checks that a mergeable aggregate has all of its parts, and makes the type of what it merges.
WUDF__SHARED void wudf__complete_mergeable(wudf__function *fn) {
    wudf__mergeable *agg = &fn->agg;
    if (!agg->partial || !agg->partial->child_count) WUDF__MISUSE("it needs partial(...), with at least one field, before \"->\"");
    if (fn->result->kind_ == WUDF__ANY) WUDF__MISUSE("a mergeable aggregate's result cannot be *");
    const char *missing = !agg->has_add ? "ADD" : !agg->has_merge ? "MERGE" : !agg->has_result ? "RESULT"
                          : !agg->has_save ? "SAVE" : !agg->has_load ? "LOAD" : NULL;
    if (missing) WUDF__MISUSE("it needs a WUDF_ON_%s after its declaration", missing);
    wudf_type *partial = wudf__named(agg->partial, "partial"), *error = wudf__new_type("u");
    partial->flags_ = error->flags_ = WUDF__NULLABLE;
    agg->merged = wudf__add(wudf__add(wudf__new_type("+s"), partial), error);
}

WUDF__SHARED void wudf__parse_signature(wudf__function *fn) {
    const char *p = fn->signature;
    bool args = fn->shape <= WUDF__AGG_ITER, stateful = fn->shape == WUDF__STATEFUL;
    bool cogroup = fn->shape == WUDF__COGROUP || fn->shape == WUDF__COGROUP_ITER;
    if (fn->agg.fields) fn->agg.partial = wudf_type_parse(fn->agg.fields);
    bool mergeable = fn->shape == WUDF__MERGEABLE;
    const wudf_type **in = fn->inputs;
    in[WUDF__INPUT] = args ? wudf__parse_fields(&p, true) : wudf__parse_rows(&p);
    while (!wudf__accept(&p, "->")) {
        if (!fn->constants && wudf__accept(&p, "const")) fn->constants = wudf__parse_fields(&p, false);
        else if (fn->shape >= WUDF__GROUP && !fn->key && wudf__accept(&p, "key")) fn->key = wudf__parse_fields(&p, false);
        else if (mergeable && !fn->agg.partial && wudf__accept(&p, "partial")) fn->agg.partial = wudf__parse_fields(&p, false);
        else if (cogroup && !in[WUDF__RIGHT] && wudf__accept(&p, "right")) in[WUDF__RIGHT] = wudf__parse_rows(&p);
        else if (stateful && !in[WUDF__INITIAL] && wudf__accept(&p, "initial")) in[WUDF__INITIAL] = wudf__parse_rows(&p);
        else if (stateful && wudf__accept(&p, "state")) wudf__parse_state(&p, fn);
        else wudf__expected(p, stateful ? "key, initial, state, const or \"->\"" : cogroup ? "key, right, const or \"->\""
                               : fn->shape >= WUDF__GROUP ? "key, const or \"->\""
                               : mergeable && !fn->agg.partial ? "partial, const or \"->\"" : "const or \"->\"");
    }
    fn->result = wudf__parse_any(&p);
    if (wudf__accept(&p, "") && *p) wudf__expected(p, "nothing more");
    if (!fn->key) fn->key = wudf__new_type("+s");
    if (!fn->constants) fn->constants = wudf__new_type("+s");

    if (mergeable) wudf__complete_mergeable(fn);
    bool any = fn->result->kind_ == WUDF__ANY;
    if ((!args || fn->shape == WUDF__TABLE) && !any && fn->result->kind_ != WUDF__STRUCT)
        WUDF__MISUSE("it gives rows, so its result must be fields, as in -> (n int64)");
    if (any != !!fn->on_bind) WUDF__MISUSE("a result of * and WUDF_ON_BIND(%s) go together", fn->name);
    if (!in[WUDF__INITIAL] != !fn->on_initial) WUDF__MISUSE("initial(...) and WUDF_ON_INITIAL(%s) go together", fn->name);
    if (cogroup && !in[WUDF__RIGHT]) WUDF__MISUSE("a cogroup needs right(...) before \"->\"");
    if (fn->on_timer && !stateful) WUDF__MISUSE("only a WUDF_STATEFUL function has timers");
    for (int i = 0; args && i < in[WUDF__INPUT]->child_count; i++) {
        const wudf_type *arg = in[WUDF__INPUT]->children[i];
        if (fn->shape == WUDF__SCALAR_ITER && !arg->flags_) WUDF__MISUSE("it sees every row, so the type of %s needs a ?", arg->name);
        for (int j = 0; j < fn->constants->child_count; j++)
            if (!strcmp(fn->constants->children[j]->name, arg->name)) WUDF__MISUSE("%s is declared twice", arg->name);
    }
}
