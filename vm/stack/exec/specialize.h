/* Choosing each step's fast path, and filling its cache. Nothing here changes what a program does,
 * and none of it happens when optimisation is off. */
#ifndef SY_STACK_EXEC_SPECIALIZE_H
#define SY_STACK_EXEC_SPECIALIZE_H

#include "vm/stack/exec/operations.h"
#include "vm/stack/exec/vm.h"

/* Floats this small keep a fraction's bit or two, and sums of them are exact. */
#define SY_MODEST_FLOAT 0x1p50

/* A step whose operands keep changing settles on what it has. */
#define SY_MOST_REWRITES 7

SY_INLINE bool sy_may_specialize(const sy_vm *vm) {
    return sy_vm_options(vm)->optimize && !vm->watched && vm->step->rewrites < SY_MOST_REWRITES;
}

/* Gives the current step this fast path if it may still change. True if it now has it. */
bool sy_rewrite(sy_vm *vm, sy_fast_path operation);

/* By the current step's operands, before it runs. Calls and members wait for the next ones. */
void sy_specialize(sy_vm *vm);

/* The general path passes on what it looked up for the current step. Callees are lowered, and
 * their arity suits the step. A NULL closure stands for a bound method. */
void sy_cache_closure(sy_vm *vm, const sy_closure *closure);
void sy_cache_class(sy_vm *vm, const sy_class *class);
void sy_cache_method(sy_vm *vm, const sy_shape *shape, sy_closure *method);
void sy_cache_field(sy_vm *vm, const sy_shape *shape, uint32_t index);
void sy_cache_transition(sy_vm *vm, uint32_t shape_id, sy_shape *next_shape);

/* The fast tests are "b < c", "b equals c", "b is truthy" and "b is zero". This is the outcome on
 * which the step jumps, or gives true. */
SY_INLINE bool sy_wanted_outcome(const sy_step *step) {
    bool opposite =
        step->detail == SY_OP_LE || step->detail == SY_OP_GE || step->detail == SY_OP_NE;
    return step->sense != opposite;
}

typedef enum { SY_MEMBER_FIELD, SY_MEMBER_METHOD, SY_MEMBER_TRANSITION } sy_member_kind;

/* What a step that uses the VM's member cache keeps in `name`: a name, spread over all the bits
 * and with room for a kind. No two names get the same. */
SY_INLINE uint32_t sy_member_code(uint32_t name) {
    return name * 0x9E3779B1U * 4;
}

SY_INLINE uint64_t sy_member_key(uint32_t shape_id, uint32_t code, sy_member_kind kind) {
    return (uint64_t)(code + kind) << 32 | shape_id;
}

SY_INLINE sy_member_entry *sy_member_entry_for(const sy_vm *vm, uint32_t shape_id, uint32_t code) {
    return &vm->member_cache[(shape_id + code / 4) % SY_MEMBER_CACHE_ENTRIES];
}

#endif
