/* The fast paths for calls and returns. They are inline functions that own nothing; see
 * machine.h. */
#pragma once

#include "vm/stack/exec/fast/variables.h"

SY_INLINE bool sy_has_room(const sy_machine *machine, const sy_closure *callee, const char *base) {
    return SY_LIKELY(machine->frame != machine->vm->deepest_frame) &&
           SY_LIKELY(base + callee->routine->frame_size * sizeof(sy_value) <=
                     machine->vm->stack_end);
}

SY_INLINE sy_outcome sy_push_frame(sy_machine *machine, sy_closure *callee, char *base,
                                   sy_step *entry) {
    sy_call_frame *frame = ++machine->frame;
    frame->closure = callee;
    frame->call = machine->step;
    frame->caller_base = machine->base;
    machine->fuel -= machine->step->position;
    machine->base = base;
    machine->step = entry;
    return SY_JUMPED;
}

/* Calls a closure that no cache has checked. If it is a method, the receiver becomes its first
 * register. */
SY_INLINE sy_outcome sy_call_uncached(sy_machine *machine, sy_closure *callee, char *base,
                                      bool is_method, sy_value receiver) {
    const sy_routine *routine = callee->routine;
    SY_DECLINE_UNLESS(routine->arity == machine->step->detail + (uint32_t)is_method);
    SY_DECLINE_UNLESS(routine->entry != NULL && sy_has_room(machine, callee, base));
    if (is_method) {
        *sy_register_at(base, 0) = receiver;
    }
    return sy_push_frame(machine, callee, base, routine->entry);
}

SY_INLINE sy_outcome sy_call_callable(sy_machine *machine, sy_value callee, char *base) {
    sy_closure *closure;
    if (SY_LIKELY(sy_untag(callee, SY_TAG_CLOSURE, &closure))) {
        return sy_call_uncached(machine, closure, base, false, SY_NIL);
    }
    SY_DECLINE_UNLESS(sy_is_other(callee, SY_TYPE_BOUND_METHOD));
    const sy_bound_method *bound = sy_as_pointer(callee);
    return sy_call_uncached(machine, bound->method, base - sizeof(sy_value), true, bound->receiver);
}

/* Taking the entry from the step, and only comparing the closure's, lets the processor start on the
 * callee before the chain of loads from the closure has finished. */
SY_FAST_PATH(call) {
    sy_closure *closure;
    sy_step *entry = machine->step->call.entry;
    char *base = machine->base + machine->step->c;
    SY_DECLINE_UNLESS(sy_untag(sy_read_b(machine, places), SY_TAG_CLOSURE, &closure));
    SY_DECLINE_UNLESS(closure->routine->entry == entry && sy_has_room(machine, closure, base));
    return sy_push_frame(machine, closure, base, entry);
}

SY_FAST_PATH(call_any) {
    return sy_call_callable(machine, sy_read_b(machine, places), machine->base + machine->step->c);
}

/* Returns whether operand b is the class that the step has cached. */
SY_INLINE bool sy_has_cached_class(const sy_machine *machine, int places, const sy_class **class) {
    return sy_untag(sy_read_b(machine, places), SY_TAG_CLASS, class) &&
           SY_LIKELY((*class)->id == machine->step->d);
}

SY_INLINE bool sy_try_new_instance(const sy_machine *machine, const sy_class *class,
                                   sy_value *result) {
    sy_instance *instance = sy_heap_take_reserved(sy_vm_heap(machine->vm), SY_TYPE_INSTANCE,
                                                  sy_instance_size(class->object.count), class->id);
    if (instance == NULL) {
        return false;
    }
    sy_instance_start(instance, class);
    *result = sy_tagged(instance, SY_TAG_INSTANCE);
    return true;
}

SY_FAST_PATH(construct) {
    const sy_step *step = machine->step;
    const sy_class *class;
    char *base = machine->base + step->c - sizeof(sy_value);
    SY_DECLINE_UNLESS(sy_has_cached_class(machine, places, &class));
    SY_DECLINE_UNLESS(sy_has_room(machine, step->call.method, base));
    SY_DECLINE_UNLESS(sy_try_new_instance(machine, class, sy_register_at(base, 0)));
    return sy_push_frame(machine, step->call.method, base, step->call.entry);
}

SY_FAST_PATH(construct_bare) {
    const sy_class *class;
    sy_value instance;
    SY_DECLINE_UNLESS(sy_has_cached_class(machine, places, &class));
    SY_DECLINE_UNLESS(sy_try_new_instance(machine, class, &instance));
    return sy_set_result(machine, places, instance);
}

SY_FAST_PATH(invoke) {
    const sy_step *step = machine->step;
    sy_instance *instance;
    sy_value receiver = sy_read_b(machine, places);
    char *base = machine->base + step->c;
    SY_DECLINE_UNLESS(sy_has_cached_shape(machine, receiver, &instance));
    SY_DECLINE_UNLESS(sy_has_room(machine, step->call.method, base));
    *sy_register_at(base, 0) = receiver;
    return sy_push_frame(machine, step->call.method, base, step->call.entry);
}

SY_FAST_PATH(invoke_any) {
    const sy_instance *instance;
    sy_value receiver = sy_read_b(machine, places);
    SY_DECLINE_UNLESS(sy_untag(receiver, SY_TAG_INSTANCE, &instance));
    const sy_member_entry *entry = sy_find_member(machine, instance, SY_MEMBER_METHOD);
    SY_DECLINE_UNLESS(entry != NULL);
    return sy_call_uncached(machine, entry->method, machine->base + machine->step->c, true,
                            receiver);
}

SY_FAST_PATH(invoke_field) {
    sy_instance *instance;
    SY_DECLINE_UNLESS(sy_has_cached_shape(machine, sy_read_b(machine, places), &instance));
    return sy_call_callable(machine, instance->fields[machine->step->field_index],
                            machine->base + machine->step->c + sizeof(sy_value));
}

SY_FAST_PATH(invoke_super) {
    const sy_step *step = machine->step;
    const sy_class *class;
    char *base = machine->base + step->c;
    SY_DECLINE_UNLESS(sy_has_cached_class(machine, places, &class));
    SY_DECLINE_UNLESS(sy_has_room(machine, step->call.method, base));
    return sy_push_frame(machine, step->call.method, base, step->call.entry);
}

SY_FAST_PATH(return ) {
    sy_value result = sy_read_b(machine, places);
    const sy_call_frame *frame = machine->frame--;
    sy_step *call = frame->call;
    machine->base = frame->caller_base;
    *sy_register_at(machine->base, call->a) = result;
    machine->fuel -= machine->step->position - call->position;
    machine->step = call + 1;
    return SY_JUMPED;
}
