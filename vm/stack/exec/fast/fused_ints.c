/* The fused handlers for the forms that assembly on ints executes most, whether it keeps its
 * variables in locals, in globals or on the stack. */

/* clang-format off */
#define SY_PRODUCERS(X, ...) \
    X(move, F,F,_, __VA_ARGS__) X(move, F,S,_, __VA_ARGS__) \
    X(int_add, F,F,F, __VA_ARGS__) X(int_add, F,F,S, __VA_ARGS__) \
    X(int_add, S,S,S, __VA_ARGS__) \
    X(int_subtract, F,F,S, __VA_ARGS__) X(int_subtract, F,F,F, __VA_ARGS__) \
    X(int_subtract, S,S,S, __VA_ARGS__) \
    X(int_multiply, F,F,S, __VA_ARGS__) X(int_multiply, F,F,F, __VA_ARGS__) \
    X(int_multiply, F,S,S, __VA_ARGS__) \
    X(int_modulo_cached, F,F,S, __VA_ARGS__) X(int_modulo_cached, F,S,S, __VA_ARGS__) \
    X(wide_add, F,F,F, __VA_ARGS__) X(wide_add, S,S,S, __VA_ARGS__) \
    X(list_get_int, F,F,F, __VA_ARGS__)

#define SY_OTHERS(X, ...) \
    X(swap, _,_,_, __VA_ARGS__) \
    X(int_less_else, _,F,F, __VA_ARGS__) X(int_less_else, _,F,S, __VA_ARGS__) \
    X(int_less_jump, _,F,F, __VA_ARGS__) X(int_less_jump, _,F,S, __VA_ARGS__) \
    X(list_set_int, F,F,F, __VA_ARGS__)

#define SY_ENDINGS(X, ...) \
    X(call, _,S,_, __VA_ARGS__) \
    X(return, _,F,_, __VA_ARGS__) \
    X(jump, _,_,_, __VA_ARGS__)

#define SY_CONSUMERS(X, ...) \
    X(int_add, F,F,L, __VA_ARGS__) X(int_add, F,L,S, __VA_ARGS__) \
    X(int_add, S,S,L, __VA_ARGS__) \
    X(int_modulo_cached, F,L,S, __VA_ARGS__) X(int_modulo_cached, S,L,S, __VA_ARGS__) \
    X(int_less_jump, _,L,F, __VA_ARGS__) X(int_less_jump, _,L,S, __VA_ARGS__) \
    X(int_less_else, _,L,S, __VA_ARGS__) X(int_less_else, _,F,L, __VA_ARGS__) \
    X(int_less_else, _,S,L, __VA_ARGS__) \
    X(zero_jump, _,L,_, __VA_ARGS__) \
    X(zero_else, _,L,_, __VA_ARGS__) \
    X(return, _,L,_, __VA_ARGS__)

#define SY_LOOP_ENDS(X, ...) \
    X(int_add, F,F,S, int_less_jump, _,L,F, __VA_ARGS__) \
    X(int_add, F,F,S, int_less_jump, _,L,S, __VA_ARGS__) \
    X(int_add, S,S,S, int_less_jump, _,L,S, __VA_ARGS__) \
    X(int_add, F,F,S, zero_else, _,L,_, __VA_ARGS__) \
    X(int_subtract, F,F,S, zero_else, _,L,_, __VA_ARGS__)
/* clang-format on */

#include "vm/stack/exec/fast/fusion.h"

sy_fusion sy_fuse_ints(const sy_step *step, ptrdiff_t available) {
    return fuse(step, available);
}
