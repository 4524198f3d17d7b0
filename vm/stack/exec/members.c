/* The general path for fields and methods. */
#include "vm/stack/exec/general.h"
#include "vm/stack/exec/specialize.h"
#include "vm/stack/values/class.h"

sy_status sy_find_named_method(sy_vm *vm, const sy_class *class, sy_closure **method) {
    *method = sy_class_find_method(sy_vm_runtime(vm), class, sy_step_name(vm));
    if (*method == NULL) {
        sy_fail(sy_vm_runtime(vm), "Undefined property '%s'.",
                sy_excerpt_of(sy_step_name_text(vm)).text);
        return SY_RUNTIME_ERROR;
    }
    return SY_OK;
}

sy_status sy_find_super_method(sy_vm *vm, sy_value class, sy_closure **method) {
    if (!sy_has_tag(class, SY_TAG_CLASS)) {
        sy_fail(sy_vm_runtime(vm), "Superclass must be a class.");
        return SY_RUNTIME_ERROR;
    }
    SY_TRY(sy_class_seal(sy_vm_runtime(vm), sy_as_pointer(class)));
    return sy_find_named_method(vm, sy_as_pointer(class), method);
}

sy_status sy_execute_get_field(sy_vm *vm) {
    sy_runtime *runtime = sy_vm_runtime(vm);
    sy_value receiver = SY_B(vm);
    if (!sy_has_tag(receiver, SY_TAG_INSTANCE)) {
        return sy_fail(runtime, "Only instances have properties.");
    }
    const sy_instance *instance = sy_as_pointer(receiver);
    uint32_t index = sy_shape_find_field(runtime, instance->shape, sy_step_name(vm));
    if (index != SY_NO_FIELD) {
        sy_cache_field(vm, instance->shape, index);
        SY_A(vm) = instance->fields[index];
        return SY_OK;
    }
    sy_closure *method;
    SY_TRY(sy_find_named_method(vm, instance->shape->owner, &method));
    return sy_method_bind(runtime, receiver, method, &SY_A(vm));
}

sy_status sy_execute_set_field(sy_vm *vm) {
    sy_runtime *runtime = sy_vm_runtime(vm);
    if (!sy_has_tag(SY_A(vm), SY_TAG_INSTANCE)) {
        return sy_fail(runtime, "Only instances have fields.");
    }
    sy_instance *instance = sy_as_pointer(SY_A(vm));
    const sy_shape *shape = instance->shape;
    uint32_t name = sy_step_name(vm);
    uint32_t index = sy_shape_find_field(runtime, shape, name);
    if (index == SY_NO_FIELD) {
        uint32_t shape_id = shape->id;
        SY_TRY(sy_instance_add_field(runtime, instance, name, SY_B(vm)));
        sy_cache_transition(vm, shape_id, instance->shape);
        return SY_OK;
    }
    sy_cache_field(vm, shape, index);
    instance->fields[index] = SY_B(vm);
    sy_heap_barrier(&runtime->heap, &instance->object, SY_B(vm));
    return SY_OK;
}

sy_status sy_execute_get_super(sy_vm *vm) {
    sy_closure *method;
    SY_TRY(sy_find_super_method(vm, SY_C(vm), &method));
    return sy_method_bind(sy_vm_runtime(vm), SY_B(vm), method, &SY_A(vm));
}
