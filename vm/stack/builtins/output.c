/* Printing. Text of under SY_BYTES_PER_CHARGE bytes has no surcharge, however slow it is to format,
 * since the output limit bounds how much of it there can be. */
#include "vm/stack/builtins/call.h"
#include "vm/stack/values/text.h"

static sy_status deliver(sy_world *world, sy_text text) {
    const sy_host *host = &world->options.host;
    bool accepted = text.length == 0 || host->write == NULL ||
                    host->write(host->context, world->output_stream, text.bytes, text.length);
    return accepted ? SY_OK : SY_CANCELLED;
}

sy_status sy_world_flush(sy_world *world) {
    sy_text buffered = {world->output, world->output_length};
    world->output_length = 0;
    return deliver(world, buffered);
}

static sy_status make_room(sy_world *world, size_t length) {
    if (length <= SY_OUTPUT_BUFFER_BYTES - world->output_length) {
        return SY_OK;
    }
    sy_world_expect_wait(world);
    return sy_world_flush(world);
}

static sy_status emit(sy_world *world, sy_text text) {
    size_t length = SY_MIN(text.length, world->output_left);
    world->output_left -= length;
    world->stdout_bytes += world->output_stream == SY_STDOUT ? length : 0;
    SY_TRY(make_room(world, length));
    if (length > SY_OUTPUT_BUFFER_BYTES) {
        SY_TRY(deliver(world, (sy_text){text.bytes, length}));
    } else {
        memcpy(world->output + world->output_length, text.bytes, length);
        world->output_length += length;
    }
    return length < text.length ? SY_OUTPUT_LIMIT : SY_OK;
}

/* The text is built first, so that a value that cannot be paid for prints nothing. */
static sy_status emit_object(sy_world *world, sy_value value) {
    sy_text_builder builder;
    sy_text_start(&builder, &world->runtime, world->output_left);
    sy_status status = sy_text_add_value(&builder, value);
    if (status == SY_OK || status == SY_OUTPUT_LIMIT) {
        sy_status emitted = emit(world, sy_text_so_far(&builder));
        status = emitted == SY_OK ? status : emitted;
    }
    sy_text_free(&builder);
    return status;
}

SY_INLINE sy_status print(sy_world *world, sy_stream stream, sy_value value, bool ends_line) {
    if (world->output_stream != stream) {
        SY_TRY(sy_world_flush(world));
        world->output_stream = stream;
    }
    if (sy_is_scalar(value)) {
        char text[SY_NUMBER_TEXT_BYTES + 1];
        size_t length = sy_format_scalar(value, text);
        text[length] = '\n';
        return emit(world, (sy_text){text, length + ends_line});
    }
    if (sy_is_string(value)) {
        sy_text text = sy_string_text(value);
        SY_TRY(sy_charge_bytes(&world->runtime, SY_MIN(text.length, world->output_left)));
        SY_TRY(emit(world, text));
    } else {
        SY_TRY(emit_object(world, value));
    }
    return ends_line ? emit(world, (sy_text){"\n", 1}) : SY_OK;
}

sy_status sy_print_line(sy_world *world, sy_value value) {
    return print(world, SY_STDOUT, value, true);
}

SY_DEFINE_BUILTIN(write) {
    SY_TRY(print(call->world, SY_STDOUT, call->arguments[0], false));
    return sy_return(call, SY_NIL);
}

SY_DEFINE_BUILTIN(eprint) {
    SY_TRY(print(call->world, SY_STDERR, call->arguments[0], true));
    return sy_return(call, SY_NIL);
}
