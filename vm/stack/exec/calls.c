/* The general path for calls and returns. A callee's registers start at its first argument, in the
 * caller's frame. The register below that is free for a receiver, having been the callee's own
 * slot of the operand stack. */
#include "vm/stack/builtins/ordering.h"
#include "vm/stack/exec/general.h"
#include "vm/stack/exec/specialize.h"
#include "vm/stack/exec/stack.h"
#include "vm/stack/values/class.h"

static sy_status check_arity(sy_vm *vm, uint32_t expected) {
    if (vm->step->detail != expected) {
        return sy_fail(sy_vm_runtime(vm), "Expected %u arguments but got %u.", expected,
                       vm->step->detail);
    }
    return SY_OK;
}

/* Checks the number of arguments, which does not include a method's receiver, and lowers the
 * callee. */
static sy_status prepare(sy_vm *vm, const sy_closure *closure, bool is_method) {
    SY_TRY(check_arity(vm, closure->routine->arity - is_method));
    return sy_vm_lower(vm, closure->routine);
}

/* Pushes a frame whose registers start at the offset `first`. The receiver is stored in the first
 * of them, unless it is SY_UNDEFINED. */
static sy_status enter(sy_vm *vm, sy_closure *closure, size_t first, sy_value receiver) {
    SY_TRY_ROOTED(sy_vm_heap(vm), receiver,
                  sy_stack_make_room(vm, first + closure->routine->frame_size * sizeof(sy_value)));
    *++vm->frame = (sy_call_frame){.closure = closure, .call = vm->step, .caller_base = vm->base};
    vm->base += first;
    if (receiver != SY_UNDEFINED) {
        *sy_register_at(vm->base, 0) = receiver;
    }
    sy_go_to(vm, closure->routine->entry, vm->step->position);
    vm->previous.step = NULL;
    return SY_OK;
}

static sy_status finish_with(sy_vm *vm, sy_value result) {
    SY_A(vm) = result;
    sy_go_to(vm, vm->step + 1, 0);
    return SY_OK;
}

static sy_status call_sort_by(sy_vm *vm, size_t first) {
    SY_TRY(sy_check_sort_by(&vm->context, sy_register_at(vm->base, first)));
    SY_TRY(sy_link_sort_by(vm));
    SY_TRY(prepare(vm, vm->sort_by.closure, false));
    return enter(vm, vm->sort_by.closure, first, SY_UNDEFINED);
}

static sy_status call_builtin(sy_vm *vm, sy_builtin builtin, size_t first) {
    const sy_builtin_info *info = &sy_builtins[builtin];
    uint32_t count = vm->step->detail;
    if (count < info->fewest_arguments || count > info->most_arguments) {
        bool is_fixed = info->fewest_arguments == info->most_arguments;
        bool too_few = count < info->fewest_arguments;
        return sy_fail(sy_vm_runtime(vm), "%s: Expected %s%u arguments but got %u.", info->name,
                       is_fixed ? "" : (too_few ? "at least " : "at most "),
                       too_few ? info->fewest_arguments : info->most_arguments, count);
    }
    if (builtin == SY_BUILTIN_sort_by) {
        return call_sort_by(vm, first);
    }
    sy_value arguments[SY_MAXIMUM_BUILTIN_ARGUMENTS];
    for (uint32_t index = 0; index < SY_COUNT_OF(arguments); index++) {
        arguments[index] = index < count ? sy_register_at(vm->base, first)[index] : SY_UNDEFINED;
    }
    sy_value result;
    SY_TRY(sy_builtin_functions[builtin](&vm->context, arguments, &result));
    return finish_with(vm, result);
}

static sy_status construct(sy_vm *vm, sy_class *class, size_t first) {
    sy_closure *initializer = class->initializer;
    SY_TRY(initializer == NULL ? check_arity(vm, 0) : prepare(vm, initializer, true));
    sy_value instance;
    SY_TRY(sy_instance_make(sy_vm_runtime(vm), class, &instance));
    sy_cache_class(vm, class);
    if (initializer == NULL) {
        return finish_with(vm, instance);
    }
    return enter(vm, initializer, first - sizeof(sy_value), instance);
}

static sy_status call_value(sy_vm *vm, sy_value callee, size_t first) {
    if (sy_has_tag(callee, SY_TAG_CLOSURE)) {
        sy_closure *closure = sy_as_pointer(callee);
        SY_TRY(prepare(vm, closure, false));
        sy_cache_closure(vm, closure);
        return enter(vm, closure, first, SY_UNDEFINED);
    }
    if (sy_has_tag(callee, SY_TAG_CLASS)) {
        return construct(vm, sy_as_pointer(callee), first);
    }
    if (sy_is_other(callee, SY_TYPE_BUILTIN)) {
        return call_builtin(vm, sy_as_object(callee)->count, first);
    }
    if (sy_is_other(callee, SY_TYPE_BOUND_METHOD)) {
        const sy_bound_method *bound = sy_as_pointer(callee);
        SY_TRY(prepare(vm, bound->method, true));
        sy_cache_closure(vm, NULL);
        return enter(vm, bound->method, first - sizeof(sy_value), bound->receiver);
    }
    return sy_fail(sy_vm_runtime(vm), "Can only call functions and classes.");
}

sy_status sy_execute_call(sy_vm *vm) {
    return call_value(vm, SY_B(vm), vm->step->c);
}

sy_status sy_execute_invoke(sy_vm *vm) {
    sy_value receiver = SY_B(vm);
    if (!sy_has_tag(receiver, SY_TAG_INSTANCE)) {
        return sy_fail(sy_vm_runtime(vm), "Only instances have methods.");
    }
    const sy_instance *instance = sy_as_pointer(receiver);
    uint32_t field = sy_shape_find_field(sy_vm_runtime(vm), instance->shape, sy_step_name(vm));
    if (field != SY_NO_FIELD) {
        sy_cache_field(vm, instance->shape, field);
        return call_value(vm, instance->fields[field], vm->step->c + sizeof(sy_value));
    }
    sy_closure *method;
    SY_TRY(sy_find_named_method(vm, instance->shape->owner, &method));
    SY_TRY(prepare(vm, method, true));
    sy_cache_method(vm, instance->shape, method);
    return enter(vm, method, vm->step->c, receiver);
}

sy_status sy_execute_invoke_super(sy_vm *vm) {
    sy_closure *method;
    SY_TRY(sy_find_super_method(vm, SY_B(vm), &method));
    SY_TRY(prepare(vm, method, true));
    sy_cache_method(vm, ((const sy_class *)sy_as_pointer(SY_B(vm)))->empty_shape, method);
    return enter(vm, method, vm->step->c, SY_UNDEFINED);
}

void sy_execute_return(sy_vm *vm) {
    sy_value result = SY_B(vm);
    const sy_call_frame *frame = vm->frame--;
    vm->base = frame->caller_base;
    *sy_register_at(vm->base, frame->call->a) = result;
    sy_go_to(vm, frame->call + 1, vm->step->position - frame->call->position);
    vm->previous.step = frame->call;
}
