// What the macros of a mergeable aggregate expand to.

#define WUDF__SELF(id) wudf__partial_##id *self WUDF__UNUSED
#define WUDF__ALL_ARGS (const wudf__args *args), (a)

// A step's pointer is null unless WUDF__STEP defines it again. Nothing assigns it, so the compiler
// calls the step directly, and the host can tell whose code is volatile.
#define WUDF__DECLARE_MERGEABLE(T, id, text, about, spelled)                                        \
    typedef T wudf__partial_##id;                                                                   \
    static void (*wudf__on_add_##id)(WUDF__SELF(id), wudf_col), (*wudf__on_load_##id)(WUDF__SELF(id), wudf_col), \
        (*wudf__on_save_##id)(WUDF__SELF(id), wudf_out *), (*wudf__on_result_##id)(WUDF__SELF(id), wudf_out *), \
        (*wudf__on_merge_##id)(WUDF__SELF(id), wudf__partial_##id *), (*wudf__on_free_##id)(WUDF__SELF(id)); \
    static void wudf__clear_##id(WUDF__SELF(id)) {                                                  \
        if (wudf__on_free_##id) wudf__on_free_##id(self);                                           \
        __builtin_memset(self, 0, sizeof *self);                                                    \
    }                                                                                               \
    WUDF__DECLARE(WUDF__MERGEABLE, WUDF__ALL_ARGS, id, text, about) {                               \
        wudf__partial_##id *self = (wudf__partial_##id *)wudf__g.partials.ptr + wudf__g.number;     \
        switch (wudf__g.step) {                                                                     \
        case WUDF__ADD: wudf__on_add_##id(self, args->rows[0]); break;                              \
        case WUDF__LOAD: wudf__on_load_##id(self, args->rows[0]); break;                            \
        case WUDF__MERGE:                                                                           \
            wudf__on_load_##id(self + 1, args->rows[0]);                                            \
            if (!wudf__failure(0)) wudf__on_merge_##id(self, self + 1);                             \
            wudf__clear_##id(self + 1);                                                             \
            break;                                                                                  \
        case WUDF__FREE: wudf__clear_##id(self); break;                                             \
        case WUDF__SAVE: wudf__on_save_##id(self, args->out); break;                                \
        case WUDF__RESULT: wudf__on_result_##id(self, args->out); break;                            \
        }                                                                                           \
    }                                                                                               \
    WUDF__NOTE(id, size, sizeof(wudf__partial_##id))                                                \
    WUDF__NOTE(id, fields, spelled)                                                                 \
    _Static_assert(1, "takes the semicolon")

#define WUDF__NOTE(id, member, value) \
    __attribute__((constructor)) static void wudf__note_##member##_##id(void) { wudf__function_##id.agg.member = value; }

#define WUDF__STEP(id, step, parameters)                                                            \
    WUDF__NOTE(id, has_##step, true)                                                                \
    static void wudf__step_##step##_##id parameters;                                                \
    static void (*wudf__on_##step##_##id) parameters = wudf__step_##step##_##id;                    \
    static void wudf__step_##step##_##id parameters

#define WUDF__MEMBER(T, name)                                                                       \
    _Static_assert(_Generic((wudf__c_##T *)0, wudf_str *: 0, wudf_col *: 0, default: 1),            \
                   "the field " #name " is not a bool or a number: use WUDF_MERGEABLE_AGG_OF");     \
    wudf__c_##T name;
#define WUDF__SAVE_MEMBER(T, name) wudf_put_##T(out, self->name);
#define WUDF__LOAD_MEMBER(T, name) self->name = wudf_get_##T(wudf_field_at(in, column++), 0);

#define WUDF__PLAIN_MERGEABLE(id, text, about, ...)                                                 \
    struct wudf__fields_##id { WUDF__EACH(WUDF__MEMBER, WUDF__NOTHING, __VA_ARGS__) };              \
    WUDF__DECLARE_MERGEABLE(struct wudf__fields_##id, id, text, about, "(" WUDF__EACH(WUDF__SPELL, WUDF__NOTHING, __VA_ARGS__) ")"); \
    WUDF_ON_SAVE(id) { WUDF__EACH(WUDF__SAVE_MEMBER, WUDF__NOTHING, __VA_ARGS__) }                  \
    WUDF_ON_LOAD(id) {                                                                              \
        size_t column = 0;                                                                          \
        WUDF__EACH(WUDF__LOAD_MEMBER, WUDF__NOTHING, __VA_ARGS__)                                   \
    }                                                                                               \
    _Static_assert(1, "takes the semicolon")

// These make wudf_col a type that WUDF_ON_ADD can name.
typedef wudf_col wudf__c_wudf_col;
#define wudf_get_wudf_col(col, i) wudf_slice(col, i, (i) + 1)

#define WUDF__NAMED_COLUMN(T, name) const wudf_col wudf__col_##name = wudf_field(in, #name);

// In the loop, self is the first of all the partials.
#define WUDF__ADD_ROW(id, ...)                                                                      \
    WUDF__NOTE(id, by_row, true)                                                                    \
    static void wudf__add_row_##id(WUDF__SELF(id), WUDF__EACH(WUDF__PARAMETER, WUDF__COMMA, __VA_ARGS__)); \
    WUDF_ON_ADD_BATCH(id) {                                                                         \
        WUDF__EACH(WUDF__NAMED_COLUMN, WUDF__NOTHING, __VA_ARGS__)                                  \
        for (size_t i = 0; i < in.len; i++) {                                                       \
            size_t number = wudf__number_of(wudf__g.parent = (uint32_t)(in.start_ + i));            \
            if (!wudf__failure(number)) wudf__add_row_##id(self + number, WUDF__EACH(WUDF__ARGUMENT, WUDF__COMMA, __VA_ARGS__)); \
        }                                                                                           \
    }                                                                                               \
    static void wudf__add_row_##id(WUDF__SELF(id), WUDF__EACH(WUDF__PARAMETER, WUDF__COMMA, __VA_ARGS__))
