/* The fused handlers for the forms that Lox programs execute most, counted over a wide set of
 * programs. The code grows with the square of these lists, so add only a form that is common. */

/* clang-format off */
#define SY_PRODUCERS(X, ...) \
    X(move, F,F,_, __VA_ARGS__) X(move, F,S,_, __VA_ARGS__) \
    X(float_add, F,F,F, __VA_ARGS__) X(float_add, F,F,S, __VA_ARGS__) \
    X(float_add, S,S,S, __VA_ARGS__) \
    X(float_subtract, F,F,F, __VA_ARGS__) X(float_subtract, F,F,S, __VA_ARGS__) \
    X(float_multiply, F,F,F, __VA_ARGS__) X(float_multiply, F,F,S, __VA_ARGS__) \
    X(float_multiply, F,S,F, __VA_ARGS__) X(float_multiply, F,S,S, __VA_ARGS__) \
    X(float_modulo_cached, F,F,S, __VA_ARGS__) \
    X(list_get_float, F,F,F, __VA_ARGS__) X(list_get_float, F,S,F, __VA_ARGS__) \
    X(string_get, F,F,F, __VA_ARGS__) \
    X(get_field, F,F,_, __VA_ARGS__) \
    X(load_upvalue, F,_,_, __VA_ARGS__) \
    X(length_float, F,F,_, __VA_ARGS__)

#define SY_OTHERS(X, ...) \
    X(float_less_jump, _,F,F, __VA_ARGS__) X(float_less_jump, _,F,S, __VA_ARGS__) \
    X(float_less_else, _,F,F, __VA_ARGS__) X(float_less_else, _,F,S, __VA_ARGS__) \
    X(float_equal_else, _,F,S, __VA_ARGS__) \
    X(identical_else, _,F,S, __VA_ARGS__) \
    X(set_field, F,F,_, __VA_ARGS__) \
    X(add_field, F,F,_, __VA_ARGS__) \
    X(list_set_float, F,F,F, __VA_ARGS__) X(list_set_float, F,F,S, __VA_ARGS__) \
    X(list_set_float, S,F,F, __VA_ARGS__) \
    X(list_push, _,F,F, __VA_ARGS__) X(list_push, _,F,S, __VA_ARGS__)

#define SY_ENDINGS(X, ...) \
    X(call, _,S,_, __VA_ARGS__) X(call, _,F,_, __VA_ARGS__) \
    X(construct, _,S,_, __VA_ARGS__) \
    X(invoke, _,F,_, __VA_ARGS__) \
    X(invoke_any, _,F,_, __VA_ARGS__) \
    X(return, _,F,_, __VA_ARGS__) X(return, _,S,_, __VA_ARGS__) \
    X(jump, _,_,_, __VA_ARGS__)

#define SY_CONSUMERS(X, ...) \
    X(float_add, F,F,L, __VA_ARGS__) X(float_add, F,L,F, __VA_ARGS__) \
    X(float_add, F,L,S, __VA_ARGS__) X(float_add, S,S,L, __VA_ARGS__) \
    X(float_subtract, F,F,L, __VA_ARGS__) X(float_subtract, F,L,F, __VA_ARGS__) \
    X(float_subtract, F,L,S, __VA_ARGS__) \
    X(float_multiply, F,F,L, __VA_ARGS__) X(float_multiply, F,L,F, __VA_ARGS__) \
    X(float_multiply, F,L,S, __VA_ARGS__) \
    X(float_divide, F,L,S, __VA_ARGS__) \
    X(float_modulo_cached, F,L,S, __VA_ARGS__) X(float_modulo_cached, S,L,S, __VA_ARGS__) \
    X(float_modulo, F,L,F, __VA_ARGS__) \
    X(float_floor, F,L,_, __VA_ARGS__) \
    X(list_get_float, F,L,F, __VA_ARGS__) X(list_get_float, F,F,L, __VA_ARGS__) \
    X(list_get_float, F,S,L, __VA_ARGS__) \
    X(list_set_float, F,F,L, __VA_ARGS__) \
    X(list_push, _,F,L, __VA_ARGS__) \
    X(get_field, F,L,_, __VA_ARGS__) \
    X(set_field, F,L,_, __VA_ARGS__) \
    X(float_less_jump, _,L,F, __VA_ARGS__) X(float_less_jump, _,F,L, __VA_ARGS__) \
    X(float_less_jump, _,L,S, __VA_ARGS__) X(float_less_jump, _,S,L, __VA_ARGS__) \
    X(float_less_else, _,L,F, __VA_ARGS__) X(float_less_else, _,F,L, __VA_ARGS__) \
    X(float_less_else, _,L,S, __VA_ARGS__) X(float_less_else, _,S,L, __VA_ARGS__) \
    X(float_equal_else, _,L,S, __VA_ARGS__) X(float_equal_else, _,F,L, __VA_ARGS__) \
    X(float_equal_jump, _,L,S, __VA_ARGS__) \
    X(identical_else, _,L,S, __VA_ARGS__) \
    X(truthy_else, _,L,_, __VA_ARGS__) \
    X(invoke, _,L,_, __VA_ARGS__) \
    X(return, _,L,_, __VA_ARGS__)

#define SY_LOOP_ENDS(X, ...) \
    X(float_add, F,F,S, float_less_jump, _,L,F, __VA_ARGS__) \
    X(float_add, F,F,S, float_less_jump, _,L,S, __VA_ARGS__) \
    X(float_add, F,F,S, float_less_else, _,F,L, __VA_ARGS__) \
    X(float_add, F,F,S, float_less_else, _,S,L, __VA_ARGS__) \
    X(float_add, S,S,S, float_less_jump, _,L,S, __VA_ARGS__)
/* clang-format on */

#include "vm/stack/exec/fast/fusion.h"

sy_fusion sy_fuse_floats(const sy_step *step, ptrdiff_t available) {
    return fuse(step, available);
}
