/* The interpreter's outer loop. It hands a step to its fast path, and the fast paths pass control
 * from one to the next by themselves. The loop takes over when one of them declines, and at each
 * pause, when it checks the limits and polls the host. */
#include "vm/stack/exec/general.h"
#include "vm/stack/exec/handlers.h"
#include "vm/stack/exec/observer.h"

static void plan_pause(sy_vm *vm) {
    int64_t slice = SY_SLICE_INSTRUCTIONS;
    if (vm->observer != NULL) {
        slice = sy_observer_plan(vm, slice);
    }
    vm->pause_at = SY_MAX(sy_vm_runtime(vm)->meter.left - slice, 0);
}

static sy_status take_pause(sy_vm *vm) {
    if (sy_vm_runtime(vm)->meter.left < 0) {
        vm->stopped_between_steps = true;
        return SY_INSTRUCTION_LIMIT;
    }
    plan_pause(vm);
    /* The meter already includes the current step, which has not run yet. */
    uint64_t count = sy_meter_count(&sy_vm_runtime(vm)->meter) - 1;
    return sy_execution_end_slice(&vm->context.execution, count);
}

/* Completes the step whose builtin was waiting for input. Executing the step again instead would
 * repeat whatever it did, and was charged for, before it called the builtin. */
static sy_status finish_read(sy_vm *vm) {
    sy_value result;
    SY_TRY(vm->context.waiting_builtin(&vm->context, NULL, &result));
    SY_A(vm) = result;
    sy_go_to(vm, vm->step + 1, 0);
    return SY_OK;
}

sy_status sy_interpret(sy_vm *vm) {
    const sy_meter *meter = &sy_vm_runtime(vm)->meter;
    sy_exit exit = SY_EXIT_PAUSED;
    if (vm->context.waiting_builtin != NULL) {
        SY_TRY(finish_read(vm));
    } else {
        plan_pause(vm);
    }
    while (!vm->halted) {
        if (SY_UNLIKELY(meter->left < vm->pause_at)) {
            SY_TRY(take_pause(vm));
        }
        sy_step *step = vm->step;
        if (SY_UNLIKELY(vm->observes_steps)) {
            SY_TRY(sy_observe(vm));
            SY_TRY(sy_execute(vm));
        } else if (exit == SY_EXIT_DECLINED || step->fast_path == SY_FAST_PATH_NONE ||
                   meter->left < vm->overrun) {
            exit = SY_EXIT_PAUSED;
            SY_TRY(sy_is_searching(vm) ? sy_observe(vm) : SY_OK);
            SY_TRY(sy_execute(vm));
        } else {
            vm->fuel_base = SY_MAX(vm->pause_at, vm->overrun);
            int64_t fuel = meter->left + step->position - vm->fuel_base;
            exit = step->handler(step, vm->base, vm, vm->frame, fuel);
            if (exit == SY_EXIT_FAILED) {
                return vm->failure;
            }
        }
    }
    return SY_OK;
}
