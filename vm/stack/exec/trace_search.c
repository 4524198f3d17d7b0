/* Finds where a trace's window begins, when the options ask for a line or for a call to return.
 *
 * The place may be billions of instructions away, so the search does not watch every step. It sets
 * breakpoints on the few steps at which it could end, and lets the fast paths run between them. */

#include "vm/stack/exec/observer.h"
#include "vm/stack/exec/specialize.h"

/* An instruction begins a line if the run can reach it from another line, or by looping back. A
 * call that returns to the middle of the line does not begin it again. */
static void mark_line_starts(const sy_function *function, uint64_t line, bool *begins_line) {
    const sy_instruction *code = function->code;
    for (uint32_t index = 0; index < function->length; index++) {
        bool is_on_line = code[index].line == line;
        begins_line[index] |= is_on_line && (index == 0 || code[index - 1].line != line);
        uint32_t target = code[index].operand;
        if (sy_opcodes[code[index].opcode].operand == SY_OPERAND_LABEL &&
            target < function->length && code[target].line == line) {
            begins_line[target] |= !is_on_line || target <= index;
        }
    }
}

sy_status sy_search_start(sy_vm *vm) {
    sy_observer *observer = vm->observer;
    const sy_bytecode *module = vm->newest_unit->module;
    uint64_t line = sy_vm_options(vm)->trace.line;
    if (line == 0) {
        return SY_OK;
    }
    observer->begins_line = calloc(observer->instruction_count + 1, sizeof(bool));
    SY_TRY_MEMORY(observer->begins_line != NULL);
    for (uint32_t index = 0; index < module->function_count; index++) {
        mark_line_starts(&module->functions[index], line,
                         observer->begins_line + observer->first_instructions[index]);
    }
    return SY_OK;
}

static bool begins_line(const sy_observer *observer, size_t instruction) {
    return instruction != SY_NO_INSTRUCTION && observer->begins_line[instruction];
}

/* A function that is not lowered yet needs none, since a step first runs on the general path. */
static void set_line_breakpoints(sy_vm *vm) {
    const sy_unit *unit = vm->newest_unit;
    for (uint32_t function = 0; function < unit->module->function_count; function++) {
        const sy_routine *routine = &unit->routines[function];
        for (uint32_t index = 0; index < routine->step_count; index++) {
            sy_step *step = routine->entry + index;
            if (begins_line(vm->observer, sy_instruction_begun_by(vm, routine, step))) {
                sy_set_breakpoint(routine, step);
            }
        }
    }
}

/* A builtin that is written in bytecode has a frame, but its instructions are not traced. */
static bool is_builtin(const sy_call_frame *frame) {
    return frame->closure->routine->unit->is_builtin;
}

/* The number of calls can only fall to `frames` by a return to the step after this call. */
static void set_return_breakpoint(sy_vm *vm, uint64_t frames) {
    while (is_builtin(&vm->frames[frames - 1])) {
        frames--;
    }
    sy_set_breakpoint(vm->frames[frames - 1].closure->routine, vm->frames[frames].call + 1);
}

void sy_search_check(sy_vm *vm, size_t instruction) {
    const sy_trace_options *options = &sy_vm_options(vm)->trace;
    if (options->line > 0 ? !begins_line(vm->observer, instruction) : is_builtin(vm->frame)) {
        return;
    }
    if (options->max_frames == 0 || (uint64_t)(vm->frame - vm->frames) < options->max_frames) {
        vm->observer->search = SY_SEARCH_DONE;
        vm->observes_steps = true;
    } else if (options->line > 0) {
        /* This call is too deep, but a later one may not be. */
        sy_set_breakpoint(vm->frame->closure->routine, vm->step);
    }
}

void sy_search_begin(sy_vm *vm, size_t instruction) {
    const sy_trace_options *options = &sy_vm_options(vm)->trace;
    sy_search_check(vm, instruction);
    if (vm->observer->search == SY_SEARCH_DONE) {
        return;
    }
    if (options->line > 0) {
        set_line_breakpoints(vm);
    } else {
        set_return_breakpoint(vm, options->max_frames);
    }
    vm->observer->search = SY_SEARCH_RUNNING;
    vm->observes_steps = vm->observer->costs != NULL;
}
