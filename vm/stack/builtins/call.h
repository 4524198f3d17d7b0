/* The macro that defines a builtin, and the helpers that check its arguments and set its result.
 * Builtins run on the VM's thread, and follow the rules in values/runtime.h. */
#pragma once

#include "vm/stack/builtins/context.h"
#include "vm/stack/values/numbers.h"
#include "vm/stack/values/string.h"

typedef struct {
    sy_context *context;
    sy_runtime *runtime;
    const sy_value *arguments;
    sy_value *result;
    sy_builtin builtin;
} sy_builtin_call;

#define SY_DECLARE_BUILTIN(identifier, ...) sy_builtin_function sy_builtin_##identifier;
SY_BUILTINS(SY_DECLARE_BUILTIN)
#undef SY_DECLARE_BUILTIN

/* Begins the definition of the builtin in that row of the table. Its body has one parameter,
 * `call`. */
#define SY_DEFINE_BUILTIN(identifier)                                                              \
    SY_INLINE sy_status identifier##_body(const sy_builtin_call *call);                            \
    sy_status sy_builtin_##identifier(sy_context *context, const sy_value *arguments,              \
                                      sy_value *result) {                                          \
        return identifier##_body(&(sy_builtin_call){context, &context->runtime, arguments, result, \
                                                    SY_BUILTIN_##identifier});                     \
    }                                                                                              \
    SY_INLINE sy_status identifier##_body(const sy_builtin_call *call)

SY_INLINE sy_status sy_return(const sy_builtin_call *call, sy_value value) {
    *call->result = value;
    return SY_OK;
}

/* Returns a whole number as a float in Lox, and as an int in assembly. */
SY_INLINE sy_status sy_return_whole(const sy_builtin_call *call, int64_t whole) {
    return call->runtime->float_numbers ? sy_return(call, sy_ordered_float((double)whole))
                                        : sy_make_int(call->runtime, whole, call->result);
}

SY_INLINE bool sy_is_given(const sy_builtin_call *call, int position) {
    return call->arguments[position] != SY_UNDEFINED;
}

/* These record the error "name() needs ... as argument n, but got ...". Positions count from 0. */
void sy_explain_argument(const sy_builtin_call *call, int position, const char *needed)
    __attribute__((cold));
void sy_explain_range(const sy_builtin_call *call, int position, int64_t lowest, int64_t highest)
    __attribute__((cold));

SY_INLINE sy_status sy_require(const sy_builtin_call *call, int position, bool acceptable,
                               const char *needed) {
    if (SY_UNLIKELY(!acceptable)) {
        sy_explain_argument(call, position, needed);
        return SY_RUNTIME_ERROR;
    }
    return SY_OK;
}

SY_INLINE sy_status sy_string_argument(const sy_builtin_call *call, int position, sy_text *text) {
    SY_TRY(sy_require(call, position, sy_is_string(call->arguments[position]), "a string"));
    *text = sy_string_text(call->arguments[position]);
    return SY_OK;
}

/* Reads the first argument, which must be a list that is not in stack mode. */
SY_INLINE sy_status sy_list_argument(const sy_builtin_call *call, sy_list **list) {
    *list = sy_as_pointer(call->arguments[0]);
    return sy_require(call, 0, sy_has_tag(call->arguments[0], SY_TAG_LIST), "a list");
}

SY_INLINE sy_status sy_require_an_item(const sy_builtin_call *call, const sy_list *list) {
    if (SY_UNLIKELY(list->object.count == 0)) {
        sy_fail(call->runtime, "%s() needs an item, but the %s is empty.",
                sy_builtins[call->builtin].name, sy_type_name(call->runtime, call->arguments[0]));
        return SY_RUNTIME_ERROR;
    }
    return SY_OK;
}

SY_INLINE sy_status sy_float_argument(const sy_builtin_call *call, int position, double *real) {
    SY_TRY(sy_require(call, position, sy_is_number(call->arguments[position]), "a number"));
    *real = sy_number_as_float(call->arguments[position]);
    return SY_OK;
}

SY_INLINE sy_status sy_int_argument(const sy_builtin_call *call, int position, int64_t *whole) {
    return sy_require(call, position, sy_as_whole(call->arguments[position], whole),
                      "a whole number within 64 bits");
}

/* Reads a whole number within the range. If `highest` is INT64_MAX, a larger number is read as
 * that. */
SY_INLINE sy_status sy_ranged_argument(const sy_builtin_call *call, int position, int64_t lowest,
                                       int64_t highest, int64_t *whole) {
    if (SY_UNLIKELY(!sy_as_clamped_whole(call->arguments[position], whole) || *whole < lowest ||
                    *whole > highest)) {
        sy_explain_range(call, position, lowest, highest);
        return SY_RUNTIME_ERROR;
    }
    return SY_OK;
}

/* Reads an optional size or position. One that is missing or above `most` is read as `most`. */
SY_INLINE sy_status sy_size_argument(const sy_builtin_call *call, int position, size_t most,
                                     size_t *size) {
    int64_t whole = INT64_MAX;
    if (sy_is_given(call, position)) {
        SY_TRY(sy_ranged_argument(call, position, 0, INT64_MAX, &whole));
    }
    *size = SY_MIN((size_t)whole, most);
    return SY_OK;
}

/* Returns a string as long as the first argument, which `rewrite` fills from that argument. */
sy_status sy_return_rewritten(const sy_builtin_call *call,
                              void (*rewrite)(char *target, sy_text text));

/* Reports that one item of the list in the first argument is of the wrong kind. */
sy_status sy_refuse_item(const sy_builtin_call *call, const char *needed, size_t index)
    __attribute__((cold));
