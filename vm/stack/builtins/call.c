#include "vm/stack/builtins/call.h"

#include "vm/stack/values/describe.h"

#define BUILTIN_FUNCTION(identifier, ...) sy_builtin_##identifier,

sy_builtin_function *const sy_builtin_functions[SY_BUILTIN_COUNT] = {SY_BUILTINS(BUILTIN_FUNCTION)};

void sy_explain_argument(const sy_builtin_call *call, int position, const char *needed) {
    sy_fail(call->runtime, "%s() needs %s as argument %d, but got %s.",
            sy_builtins[call->builtin].name, needed, position + 1,
            sy_describe(call->runtime, call->arguments[position]).text);
}

void sy_explain_range(const sy_builtin_call *call, int position, int64_t lowest, int64_t highest) {
    char needed[80];
    if (highest == INT64_MAX) {
        snprintf(needed, sizeof needed, "a whole number of at least %" PRId64, lowest);
    } else {
        snprintf(needed, sizeof needed, "a whole number from %" PRId64 " to %" PRId64, lowest,
                 highest);
    }
    sy_explain_argument(call, position, needed);
}

sy_status sy_return_rewritten(const sy_builtin_call *call,
                              void (*rewrite)(char *target, sy_text text)) {
    sy_text text;
    SY_TRY(sy_string_argument(call, 0, &text));
    SY_TRY(sy_charge(call->runtime, SY_COST_EDIT_STRING));
    SY_TRY(sy_charge_bytes_at(call->runtime, text.length, SY_RATE_SCANNED_BYTES));
    if (text.length <= SY_SHORT_STRING_BYTES) {
        char short_bytes[SY_SHORT_STRING_BYTES];
        rewrite(short_bytes, text);
        return sy_string_make(call->runtime, (sy_text){short_bytes, text.length}, call->result);
    }
    char *bytes;
    SY_TRY(sy_string_make_long(call->runtime, text.length, &bytes, call->result));
    rewrite(bytes, text);
    return SY_OK;
}

sy_status sy_refuse_item(const sy_builtin_call *call, const char *needed, size_t index) {
    const sy_list *list = sy_as_pointer(call->arguments[0]);
    return sy_fail(call->runtime, "%s() needs %s as argument 1, but item %zu is %s.",
                   sy_builtins[call->builtin].name, needed, index,
                   sy_describe(call->runtime, list->items[index]).text);
}
