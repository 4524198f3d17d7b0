#include "vm/stack/values/runtime.h"

sy_status sy_fail(sy_runtime *runtime, const char *format, ...) {
    SY_FORMAT_INTO(runtime->message, format);
    return SY_RUNTIME_ERROR;
}

const char *sy_type_name(const sy_runtime *runtime, sy_value value) {
    static const char *const names[] = {
        [SY_TYPE_LONG_STRING] = "string", [SY_TYPE_SHORT_STRING] = "string",
        [SY_TYPE_WIDE_INT] = "int",       [SY_TYPE_VECTOR] = "vector",
        [SY_TYPE_BUILTIN] = "function",   [SY_TYPE_LIST] = "list",
        [SY_TYPE_STACK] = "stack",        [SY_TYPE_MAP] = "map",
        [SY_TYPE_CLOSURE] = "function",   [SY_TYPE_CLASS] = "class",
        [SY_TYPE_INSTANCE] = "instance",  [SY_TYPE_BOUND_METHOD] = "function",
    };
    if (sy_is_object(value)) {
        return names[sy_as_object(value)->type];
    }
    if (sy_is_float(value)) {
        return runtime->float_numbers ? "number" : "float";
    }
    return sy_is_small_int(value) ? "int" : sy_is_bool(value) ? "bool" : "nil";
}
