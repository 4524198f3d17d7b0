/* Printing. Text of under SY_BYTES_PER_CHARGE bytes has no surcharge, however slow it is to format,
 * since the output limit bounds how much of it there can be. */
#include "vm/stack/builtins/call.h"
#include "vm/stack/values/text.h"

/* The text is built first, so that a value that cannot be paid for prints nothing. */
static sy_status write_object(sy_context *context, sy_stream stream, sy_value value) {
    sy_text_builder builder;
    sy_text_start(&builder, &context->runtime, context->execution.output.left);
    sy_status status = sy_text_add_value(&builder, value);
    if (status == SY_OK || status == SY_OUTPUT_LIMIT) {
        sy_status written = sy_output_write(&context->execution, stream, sy_text_so_far(&builder));
        status = written == SY_OK ? status : written;
    }
    sy_text_free(&builder);
    return status;
}

SY_INLINE sy_status print(sy_context *context, sy_stream stream, sy_value value, bool ends_line) {
    sy_execution *execution = &context->execution;
    if (sy_is_scalar(value)) {
        char text[SY_NUMBER_TEXT_BYTES + 1];
        size_t length = sy_format_scalar(value, text);
        text[length] = '\n';
        return sy_output_write(execution, stream, (sy_text){text, length + ends_line});
    }
    if (sy_is_string(value)) {
        sy_text text = sy_string_text(value);
        SY_TRY(sy_charge_bytes(&context->runtime, SY_MIN(text.length, execution->output.left)));
        SY_TRY(sy_output_write(execution, stream, text));
    } else {
        SY_TRY(write_object(context, stream, value));
    }
    return ends_line ? sy_output_write(execution, stream, (sy_text){"\n", 1}) : SY_OK;
}

sy_status sy_print_line(sy_context *context, sy_value value) {
    return print(context, SY_STDOUT, value, true);
}

SY_DEFINE_BUILTIN(write) {
    SY_TRY(print(call->context, SY_STDOUT, call->arguments[0], false));
    return sy_return(call, SY_NIL);
}

SY_DEFINE_BUILTIN(eprint) {
    SY_TRY(print(call->context, SY_STDERR, call->arguments[0], true));
    return sy_return(call, SY_NIL);
}
