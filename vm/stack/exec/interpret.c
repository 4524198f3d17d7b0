/* The outer loop. It hands steps to their fast paths, which pass control from one to the next by
 * themselves, and takes over when one declines or the time has come to look up from the program. */
#include "vm/stack/exec/general.h"
#include "vm/stack/exec/handlers.h"
#include "vm/stack/exec/observer.h"

enum { INSTRUCTIONS_BETWEEN_PAUSES = 250000 };

static void plan_pause(sy_vm *vm) {
    int64_t stretch = INSTRUCTIONS_BETWEEN_PAUSES;
    if (vm->observer != NULL) {
        stretch = sy_observer_plan(vm, stretch);
    }
    vm->pause_at = SY_MAX(sy_vm_runtime(vm)->meter.left - stretch, 0);
}

static sy_status take_pause(sy_vm *vm) {
    const sy_options *options = &vm->world.options;
    if (sy_vm_runtime(vm)->meter.left < 0) {
        return SY_INSTRUCTION_LIMIT;
    }
    plan_pause(vm);
    if (options->limits.time_ms != SY_UNLIMITED &&
        sy_world_cpu_microseconds(&vm->world) / 1000 >= options->limits.time_ms) {
        return SY_TIME_LIMIT;
    }
    if (options->host.poll == NULL) {
        return SY_OK;
    }
    SY_TRY(sy_world_flush(&vm->world));
    if (options->host.progressed != NULL) {
        /* The meter already includes the current step, which has not run yet. */
        uint64_t count = sy_meter_count(&sy_vm_runtime(vm)->meter) - 1;
        options->host.progressed(options->host.context, count);
    }
    return options->host.poll(options->host.context) ? SY_OK : SY_CANCELLED;
}

sy_status sy_interpret(sy_vm *vm) {
    const sy_meter *meter = &sy_vm_runtime(vm)->meter;
    sy_exit exit = SY_EXIT_PAUSED;
    plan_pause(vm);
    while (!vm->halted) {
        if (SY_UNLIKELY(meter->left < vm->pause_at)) {
            SY_TRY(take_pause(vm));
        }
        sy_step *step = vm->step;
        if (SY_UNLIKELY(vm->watched)) {
            SY_TRY(sy_observe(vm));
            SY_TRY(sy_execute(vm));
        } else if (exit == SY_EXIT_DECLINED || step->operation == SY_FAST_PATH_NONE) {
            exit = SY_EXIT_PAUSED;
            SY_TRY(sy_execute(vm));
        } else {
            int64_t fuel = meter->left + step->position - vm->pause_at;
            exit = step->handler(step, vm->base, vm, vm->frame, fuel);
            if (exit == SY_EXIT_FAILED) {
                return vm->failure;
            }
        }
    }
    return SY_OK;
}
