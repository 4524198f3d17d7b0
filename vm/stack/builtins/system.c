/* The builtins for a program's clock, its random numbers and its end. */
#include "vm/stack/builtins/call.h"

SY_DEFINE_BUILTIN(clock) {
    SY_TRY(sy_charge(call->runtime, SY_COST_CLOCK));
    uint64_t nanoseconds = sy_execution_clock_nanoseconds(&call->context->execution,
                                                          sy_meter_count(&call->runtime->meter));
    return sy_return(call, sy_ordered_float((double)nanoseconds / 1e9));
}

/* The top 53 bits make a float from 0 up to 1. */
SY_DEFINE_BUILTIN(random) {
    uint64_t bits = sy_execution_random(&call->context->execution);
    return sy_return(call, sy_ordered_float((double)(int64_t)(bits >> 11) * 0x1p-53));
}

SY_DEFINE_BUILTIN(exit) {
    int64_t code = 0;
    if (sy_is_given(call, 0)) {
        SY_TRY(sy_ranged_argument(call, 0, 0, UINT8_MAX, &code));
    }
    return sy_execution_exit(&call->context->execution, (int)code);
}
