#include "vm/riscv/report/trace_steps.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "vm/riscv/isa/disassembler.h"
#include "vm/support/number.h"

/* ra, sp, gp and tp always hold addresses. No number below the second can be one. */
enum { LAST_POINTER_REGISTER = 4, LOWEST_ADDRESS = SY_IMAGE_START };

/* ---- Registers ---- */

typedef struct {
    char text[2 * SY_NUMBER_TEXT_BYTES];
} value_text;

static value_text integer_text(sy_ir_variable variable, uint64_t value) {
    value_text out;
    if (variable <= LAST_POINTER_REGISTER) {
        snprintf(out.text, sizeof out.text, "0x%" PRIx64, value);
    } else if ((int64_t)value < LOWEST_ADDRESS) {
        snprintf(out.text, sizeof out.text, "%" PRId64, (int64_t)value);
    } else {
        snprintf(out.text, sizeof out.text, "%" PRIu64 " (0x%" PRIx64 ")", value, value);
    }
    return out;
}

static value_text float_text(uint64_t bits) {
    float single;
    double number;
    memcpy(&single, &bits, sizeof single);
    memcpy(&number, &bits, sizeof number);
    value_text out = {""};
    sy_format_float((bits & SY_RISCV_SINGLE_BOX) == SY_RISCV_SINGLE_BOX ? single : number,
                    out.text);
    return out;
}

static sy_status describe_registers(sy_step_writer *writer, sy_inspector *inspector,
                                    const uint64_t *registers, sy_traced_values *traced) {
    const char *names[SY_RISCV_REGISTER_COUNT];
    const char *values[SY_RISCV_REGISTER_COUNT];
    for (sy_ir_variable each = SY_RISCV_RA; each != SY_RISCV_REGISTER_COUNT; each++) {
        bool is_float = sy_riscv_is_float(each);
        if (is_float && registers[each] == 0) {
            continue;
        }
        if (writer->texts[each] == NULL || writer->values[each] != registers[each]) {
            value_text text =
                is_float ? float_text(registers[each]) : integer_text(each, registers[each]);
            writer->values[each] = registers[each];
            writer->texts[each] = sy_inspector_keep(inspector, text.text);
        }
        names[traced->count] = sy_riscv_register_name(each);
        values[traced->count++] = writer->texts[each];
        writer->text_bytes += strlen(writer->texts[each]);
    }
    traced->names = sy_arena_copy(inspector->storage, names, traced->count * sizeof *names);
    traced->values = sy_arena_copy(inspector->storage, values, traced->count * sizeof *values);
    return traced->names == NULL || traced->values == NULL ? SY_INTERNAL_ERROR : SY_OK;
}

/* ---- Calls ---- */

/* How many calls lay outside this one at the step before, or SIZE_MAX if it was not seen then. */
static size_t calls_outside(const sy_step_writer *writer, const sy_guest_call *call) {
    for (size_t index = 1; index < writer->call_count; index++) {
        if (writer->calls[index].sp == call->sp &&
            writer->calls[index].site.address == call->site.address) {
            return writer->depth - writer->calls_within[index];
        }
    }
    return SIZE_MAX;
}

/* Finds the innermost calls, and how many there are in all. That number mostly follows from the
 * step before, so a deep stack is walked only once. */
static void find_calls(sy_step_writer *writer, sy_inspector *inspector,
                       const sy_riscv_machine *machine) {
    sy_guest_call calls[SY_TRACED_CALLS];
    size_t calls_within[SY_TRACED_CALLS];
    sy_guest_call call = sy_innermost_call(inspector, machine);
    size_t count = 0;
    size_t within = 0;
    size_t depth = 0; /* until it is known */
    bool has_more = true;
    while (has_more && (count < SY_TRACED_CALLS || depth == 0)) {
        within += call.site.call_count;
        if (count < SY_TRACED_CALLS) {
            size_t outside = count == 0 ? SIZE_MAX : calls_outside(writer, &call);
            depth = outside == SIZE_MAX ? depth : within + outside;
            calls[count] = call;
            calls_within[count] = within;
        }
        count++;
        has_more = sy_move_to_caller(inspector, machine, &call);
    }
    writer->depth = has_more ? SY_MAX(depth, within + 1) : within;
    writer->calls_walked = count;
    writer->call_count = SY_MIN(count, (size_t)SY_TRACED_CALLS);
    memcpy(writer->calls, calls, writer->call_count * sizeof *calls);
    memcpy(writer->calls_within, calls_within, writer->call_count * sizeof *calls_within);
}

/* Adds a frame for each of the calls at a site, while the step has room. */
static void add_frames(sy_step_writer *writer, sy_inspector *inspector, const sy_call_site *site,
                       size_t room, sy_trace_step *step) {
    sy_source_place places[SY_MOST_INLINED_PLACES];
    size_t count = sy_source_map_find_calls(inspector->source, site->address, places);
    for (const sy_source_place *place = places; place < places + count && step->frame_count < room;
         place++) {
        sy_backtrace_frame *frame = &step->frames[step->frame_count++];
        *frame = (sy_backtrace_frame){
            .function = (char *)sy_inspector_name_at(inspector, site->function, place),
            .file = (char *)sy_inspector_keep(inspector, place->file),
            .line = place->line,
            .column = place->column,
            .address = site->address,
        };
        writer->text_bytes +=
            strlen(frame->function) + (place->file == NULL ? 0 : strlen(place->file));
    }
}

static sy_status describe_calls(sy_step_writer *writer, sy_inspector *inspector,
                                sy_trace_step *step) {
    size_t room = SY_MIN(writer->depth, (size_t)SY_TRACED_CALLS);
    step->frames = sy_inspector_allocate(inspector, room * sizeof *step->frames);
    SY_TRY(sy_inspector_status(inspector));
    for (size_t index = 0; index < writer->call_count; index++) {
        add_frames(writer, inspector, &writer->calls[index].site, room, step);
    }
    step->frames_omitted = writer->depth - step->frame_count;
    step->line = step->frames[0].line;
    step->column = step->frames[0].column;
    return sy_inspector_status(inspector);
}

sy_status sy_describe_step(sy_step_writer *writer, sy_inspector *inspector,
                           const sy_riscv_machine *machine, sy_trace_step *step) {
    SY_TRY(describe_registers(writer, inspector, machine->registers, &step->registers));
    find_calls(writer, inspector, machine);
    return describe_calls(writer, inspector, step);
}
