#include "vm/stack/exec/stack.h"

/* A stack grows by at least this much more than it must, so that most deeper calls find room. */
enum { SPARE_REGISTERS = 32, SPARE_ITEMS = 8 };

/* Returns the array with room for `needed` items, or NULL. */
static void *grow(sy_vm *vm, void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t step =
        sy_heap_growth_step(sy_vm_heap(vm), *capacity, *capacity / 2 + SPARE_ITEMS, item_size);
    size_t grown = SY_MAX(needed, *capacity + step);
    items = sy_heap_grow_block(sy_vm_heap(vm), items, *capacity * item_size, grown * item_size);
    if (items != NULL) {
        *capacity = grown;
    }
    return items;
}

static sy_status grow_frames(sy_vm *vm) {
    size_t depth = vm->frame == NULL ? 0 : (size_t)(vm->frame - vm->frames);
    sy_call_frame *frames = grow(vm, vm->frames, &vm->frame_capacity, 0, sizeof *frames);
    SY_TRY_ALLOCATED(frames);
    vm->frames = frames;
    vm->deepest_frame = frames + depth;
    vm->frame = vm->frame == NULL ? NULL : frames + depth;
    return SY_OK;
}

static void *moved(const void *pointer, uintptr_t from, void *to) {
    return (char *)to + ((uintptr_t)pointer - from);
}

static sy_status grow_registers(sy_vm *vm, size_t needed) {
    uintptr_t from = (uintptr_t)vm->stack;
    sy_value *stack = grow(vm, vm->stack, &vm->stack_capacity, needed, sizeof *stack);
    SY_TRY_ALLOCATED(stack);
    vm->stack = stack;
    vm->base = moved(vm->base, from, stack);
    vm->stack_end = (char *)(stack + vm->stack_capacity);
    for (sy_call_frame *frame = vm->frame; frame != NULL && frame > vm->frames; frame--) {
        frame->caller_base = moved(frame->caller_base, from, stack);
    }
    for (sy_upvalue *upvalue = vm->open_upvalues; upvalue != NULL; upvalue = upvalue->next_open) {
        upvalue->location = moved(upvalue->location, from, stack);
    }
    return SY_OK;
}

static sy_status reserve_registers(sy_vm *vm, size_t bytes) {
    size_t needed = ((uintptr_t)vm->base - (uintptr_t)vm->stack + bytes) / sizeof(sy_value);
    if (needed > vm->stack_capacity || vm->stack == NULL) {
        SY_TRY(grow_registers(vm, needed + SPARE_REGISTERS));
    }
    return SY_OK;
}

sy_status sy_stack_begin(sy_vm *vm, sy_closure *main) {
    SY_TRY(grow_frames(vm));
    SY_TRY(reserve_registers(vm, main->routine->frame_size * sizeof(sy_value)));
    vm->frame = vm->frames;
    *vm->frame = (sy_call_frame){.closure = main};
    vm->step = main->routine->entry;
    return SY_OK;
}

void sy_stack_end(sy_vm *vm) {
    sy_heap *heap = sy_vm_heap(vm);
    sy_close_upvalues(vm, vm->stack);
    sy_heap_free_block(heap, vm->frames, vm->frame_capacity * sizeof *vm->frames);
    sy_heap_free_block(heap, vm->stack, vm->stack_capacity * sizeof *vm->stack);
    sy_heap_free_block(heap, vm->spills, vm->spill_capacity * sizeof *vm->spills);
    vm->frames = vm->frame = vm->deepest_frame = NULL;
    vm->stack = vm->spills = NULL;
    vm->base = vm->stack_end = NULL;
    vm->frame_capacity = vm->stack_capacity = vm->spill_capacity = vm->spill_count = 0;
}

sy_status sy_stack_make_room(sy_vm *vm, size_t bytes) {
    size_t depth = (size_t)(vm->frame - vm->frames) + 1;
    if (depth > sy_vm_options(vm)->limits.call_depth) {
        return SY_STACK_LIMIT;
    }
    if (depth == vm->frame_capacity) {
        SY_TRY(grow_frames(vm));
    }
    SY_TRY(reserve_registers(vm, bytes));
    vm->deepest_frame = SY_MAX(vm->deepest_frame, vm->frame + 1);
    return SY_OK;
}

sy_status sy_stack_spill(sy_vm *vm, const sy_value *values, size_t count) {
    size_t needed = vm->spill_count + count;
    if (needed > vm->spill_capacity) {
        sy_value *spills = grow(vm, vm->spills, &vm->spill_capacity, needed, sizeof *spills);
        SY_TRY_ALLOCATED(spills);
        vm->spills = spills;
    }
    memcpy(vm->spills + vm->spill_count, values, count * sizeof *values);
    vm->spill_count = needed;
    return SY_OK;
}
