/* Records the VM's state before an instruction. Nothing here touches the heap or the meter, so a
 * traced run counts as any other does. */
#include <stdio.h>

#include "vm/stack/exec/observer.h"
#include "vm/stack/values/string.h"
#include "vm/stack/values/text.h"
#include "vm/support/slices.h"

enum { MOST_VALUES = 32, MOST_FRAMES = 16, MOST_NAMES_SEARCHED = 4096 };

/* A longer map may begin with any number of removed entries, which printing would have to pass. */
enum { LONGEST_SHOWN_MAP = 256, SHOWN_BYTES = 80 };

static sy_status write_value(sy_text_builder *builder, sy_value value) {
    if (value == SY_UNDEFINED) { /* a dead local whose object has been freed */
        return sy_text_add(builder, SY_TEXT("<collected>"));
    }
    const sy_text quote = {"\"", sy_is_string(value)};
    SY_TRY(sy_text_add(builder, quote));
    SY_TRY(sy_text_add_value(builder, value));
    return sy_text_add(builder, quote);
}

/* The value as print shows it, cut short. The work is done on the observer's own runtime. */
static const char *keep_value(sy_observer *observer, sy_value value) {
    sy_text_builder builder;
    sy_text_start(&builder, &observer->spare_runtime, SHOWN_BYTES);
    builder.longest_map = LONGEST_SHOWN_MAP;
    sy_status status = write_value(&builder, value);
    char text[sizeof(sy_excerpt) + sizeof "..."];
    snprintf(text, sizeof text, "%s%s", sy_excerpt_of(sy_text_so_far(&builder)).text,
             status == SY_OK ? "" : "...");
    sy_text_free(&builder);
    return sy_observer_keep(observer, text);
}

static sy_status begin_values(sy_observer *observer, size_t count, sy_traced_values *traced) {
    *traced = (sy_traced_values){.omitted = count - SY_MIN(count, (size_t)MOST_VALUES)};
    traced->values =
        sy_arena_allocate(observer->storage, (count - traced->omitted) * sizeof(char *));
    return traced->values == NULL ? SY_INTERNAL_ERROR : SY_OK;
}

static sy_status add_values(sy_vm *vm, sy_traced_values *traced, const sy_value *values,
                            size_t count) {
    for (size_t index = 0; index < count; index++) {
        const char *text = keep_value(vm->observer, values[index]);
        if (text == NULL) {
            return SY_INTERNAL_ERROR;
        }
        traced->values[traced->count++] = text;
    }
    return SY_OK;
}

/* Where the depth varies, the bottom of the stack is on the side stack. */
static sy_status record_registers(sy_vm *vm, sy_trace_step *step) {
    const sy_routine *routine = vm->frame->closure->routine;
    const sy_function *function = sy_routine_function(routine);
    const sy_value *registers = sy_register_at(vm->base, 0);
    SY_TRY(begin_values(vm->observer, function->local_count, &step->locals));
    SY_TRY(add_values(vm, &step->locals, registers, function->local_count - step->locals.omitted));

    size_t live = sy_origin_of(routine, vm->step)->live_registers;
    size_t held = live - function->local_count - function->variable_depth;
    size_t spilled = 0;
    if (function->variable_depth) {
        spilled = vm->spill_count - (size_t)sy_as_small_int(registers[function->local_count]);
    }
    SY_TRY(begin_values(vm->observer, spilled + held, &step->stack));
    size_t shown = spilled + held - step->stack.omitted;
    if (shown > held) {
        SY_TRY(add_values(vm, &step->stack, vm->spills + vm->spill_count - (shown - held),
                          shown - held));
        shown = held;
    }
    return add_values(vm, &step->stack, registers + live - shown, shown);
}

static const sy_value *stored_global(const sy_vm *vm, uint32_t index) {
    const sy_unit_name *name = &vm->newest_unit->names[index];
    const sy_value *value = &vm->static_values[name->slot];
    bool is_predefined = name->changes <= 1 && sy_is_other(*value, SY_TYPE_BUILTIN);
    return *value == SY_UNDEFINED || is_predefined ? NULL : value;
}

static sy_status record_globals(sy_vm *vm, sy_traced_values *globals) {
    sy_observer *observer = vm->observer;
    const sy_names *names = &vm->newest_unit->module->names;
    uint32_t searched = SY_MIN(names->count, (uint32_t)MOST_NAMES_SEARCHED);
    size_t count = 0;
    for (uint32_t index = 0; index < searched; index++) {
        count += stored_global(vm, index) != NULL;
    }
    SY_TRY(begin_values(observer, count, globals));
    count -= globals->omitted;
    globals->names = sy_arena_allocate(observer->storage, count * sizeof(char *));
    for (uint32_t index = 0; globals->names != NULL && globals->count < count; index++) {
        const sy_value *value = stored_global(vm, index);
        if (value != NULL) {
            const char *name = sy_observer_keep(observer, sy_excerpt_of(names->items[index]).text);
            globals->names[globals->count] = name;
            SY_TRY(name == NULL ? SY_INTERNAL_ERROR : add_values(vm, globals, value, 1));
        }
    }
    return globals->names == NULL ? SY_INTERNAL_ERROR : SY_OK;
}

static sy_status record_frames(sy_vm *vm, sy_trace_step *step) {
    size_t count = (size_t)(vm->frame - vm->frames) + 1;
    step->frame_count = SY_MIN(count, (size_t)MOST_FRAMES);
    step->frames_omitted = count - step->frame_count;
    step->frames =
        sy_arena_allocate(vm->observer->storage, step->frame_count * sizeof *step->frames);
    for (size_t index = 0; step->frames != NULL && index < step->frame_count; index++) {
        const sy_call_frame *frame = vm->frame - index;
        step->frames[index] = sy_frame_place(vm, frame);
        step->frames[index].function =
            sy_observer_keep(vm->observer, sy_excerpt_of(frame->closure->routine->name).text);
        SY_TRY(step->frames[index].function == NULL ? SY_INTERNAL_ERROR : SY_OK);
    }
    return step->frames == NULL ? SY_INTERNAL_ERROR : SY_OK;
}

static sy_status begin_window(sy_vm *vm) {
    sy_observer *observer = vm->observer;
    observer->spare_runtime.meter.left = INT64_MAX;
    observer->spare_runtime.heap.limit = observer->spare_runtime.heap.nursery_bytes = UINT32_MAX;
    SY_TRY(sy_module_disassemble(&vm->newest_unit->module->base, &observer->listing));
    observer->trace.steps =
        sy_arena_allocate(observer->storage, observer->wanted_steps * sizeof(sy_trace_step));
    return observer->trace.steps == NULL ? SY_INTERNAL_ERROR : SY_OK;
}

sy_status sy_trace_record(sy_vm *vm, size_t instruction, uint64_t count) {
    sy_observer *observer = vm->observer;
    sy_trace *trace = &observer->trace;
    if (trace->step_count == observer->wanted_steps ||
        observer->text_bytes > SY_MAXIMUM_TRACE_BYTES) {
        trace->truncated = true;
        observer->wanted_steps = 0;
        return SY_OK;
    }
    SY_TRY(trace->steps == NULL ? begin_window(vm) : SY_OK);
    const sy_listed_instruction *listed = &observer->listing.instructions[instruction];
    sy_text text = {observer->listing.text + listed->offset, listed->length};
    sy_backtrace_frame place = sy_frame_place(vm, vm->frame);
    sy_trace_step step = {
        .count = count,
        .instruction = sy_observer_keep(observer, sy_excerpt_of(text).text),
        .listing_line = listed->line,
        .line = place.line,
        .column = place.column,
        .stdout_bytes = vm->world.execution.output.stdout_bytes,
    };
    SY_TRY(step.instruction == NULL ? SY_INTERNAL_ERROR : record_registers(vm, &step));
    SY_TRY(record_globals(vm, &step.globals));
    SY_TRY(record_frames(vm, &step));
    trace->steps[trace->step_count++] = step;
    return SY_OK;
}
