#include "vm/stack/exec/roots.h"

#include "vm/stack/heap/collector.h"
#include "vm/stack/lower/liveness.h"

static void mark_locals(sy_heap *heap, const sy_routine *routine, const sy_step *step,
                        const sy_value *locals) {
    const uint64_t *set = routine->root_locals + (step - routine->entry) * routine->root_words;
    uint32_t first = 0;
    for (uint32_t word = 0; word < routine->root_words; word++, first += SY_LOCALS_PER_WORD) {
        for (uint64_t bits = set[word]; bits != 0; bits &= bits - 1) {
            sy_mark_value(heap, locals[first + (uint32_t)__builtin_ctzll(bits)]);
        }
    }
    for (uint32_t local = first; local < sy_routine_function(routine)->local_count; local++) {
        sy_mark_value(heap, locals[local]);
    }
}

static void mark_operand_stack(sy_heap *heap, const sy_routine *routine, const sy_step *step,
                               const sy_value *registers) {
    const sy_step_origin *origin = sy_origin_of(routine, step);
    uint32_t bottom = sy_routine_function(routine)->local_count;
    uint32_t unused = origin->unused_slots;
    for (uint32_t slot = origin->used_registers - origin->call_operands; slot-- > bottom;
         unused >>= 1) {
        if (unused % 2 == 0) {
            sy_mark_value(heap, registers[slot]);
        }
    }
}

/* Marks the callee or receiver, and the arguments, of a call that has not entered its function. */
static void mark_call_operands(sy_vm *vm) {
    const sy_step *step = vm->step;
    const sy_value *registers = sy_register_at(vm->base, step->c);
    sy_mark_value(sy_vm_heap(vm), SY_B(vm));
    uint32_t end = step->detail + (step->action != SY_ACTION_CALL);
    for (uint32_t index = step->action == SY_ACTION_INVOKE; index < end; index++) {
        sy_mark_value(sy_vm_heap(vm), registers[index]);
    }
}

void sy_mark_calls(sy_vm *vm) {
    sy_heap *heap = sy_vm_heap(vm);
    if (vm->frame == NULL) {
        return;
    }
    const sy_step *step = vm->step;
    if (sy_is_call(step)) {
        mark_call_operands(vm);
    }
    char *base = vm->base;
    for (const sy_call_frame *frame = vm->frame; step != NULL; frame -= step != NULL) {
        const sy_routine *routine = frame->closure->routine;
        sy_mark_object(heap, frame->closure);
        mark_locals(heap, routine, step, sy_register_at(base, 0));
        mark_operand_stack(heap, routine, step, sy_register_at(base, 0));
        /* The work is the frame's size, which unlike its number of roots is the same in every
         * mode. */
        heap->work += routine->frame_size;
        base = frame->caller_base;
        step = frame->call;
    }
    sy_mark_values(heap, vm->spills, vm->spill_count);
    for (sy_upvalue *upvalue = vm->open_upvalues; upvalue != NULL; upvalue = upvalue->next_open) {
        sy_mark_object(heap, upvalue);
        sy_mark_value(heap, *upvalue->location);
    }
}

void sy_clear_collected_locals(sy_vm *vm) {
    char *base = vm->base;
    for (size_t depth = vm->frame == NULL ? 0 : (size_t)(vm->frame - vm->frames) + 1;
         depth-- > 0;) {
        const sy_call_frame *frame = &vm->frames[depth];
        sy_value *locals = sy_register_at(base, 0);
        uint32_t count = sy_routine_function(frame->closure->routine)->local_count;
        for (uint32_t local = 0; local < count; local++) {
            if (sy_is_garbage(sy_vm_heap(vm), locals[local])) {
                locals[local] = SY_UNDEFINED;
            }
        }
        base = frame->caller_base;
    }
}
