/* The builtins that read. A read that runs out of input returns SY_WAITING, and is called again
 * when there is more. context->read records how far it got, so nothing is charged twice. */
#include "vm/stack/builtins/call.h"
#include "vm/stack/builtins/words.h"

typedef enum { WORD, LINE } token_kind;

/* Charges for the groups of bytes that `length` more bytes complete. */
SY_INLINE sy_status charge_scan(sy_context *context, size_t length, uint64_t rate) {
    size_t unpaid = context->read.scanned % SY_BYTES_PER_CHARGE + length;
    context->read.scanned += length;
    return sy_charge_bytes_at(&context->runtime, unpaid, rate);
}

/* White space is dropped as it arrives, so any amount of it takes no memory. */
SY_INLINE sy_status skip_space(sy_context *context) {
    sy_input *input = &context->execution.input;
    size_t length = sy_input_take(input, sy_span(input->unread, true)).length;
    context->has_read |= length > 0;
    SY_TRY(charge_scan(context, length, SY_RATE_SCANNED_BYTES));
    SY_TRY(sy_input_need(input, 1));
    context->read = (sy_read_state){.is_past_space = true};
    return SY_OK;
}

/* Scans on to the end of a word, or past the newline that ends a line. It looks no further than
 * the longest string that the heap could hold, which bounds the input that is kept waiting. */
SY_INLINE sy_status scan_token(sy_context *context, token_kind kind) {
    const sy_input *input = &context->execution.input;
    size_t longest = SY_MIN(context->runtime.heap.limit, SY_MAXIMUM_LENGTH);
    sy_text within_reach = {input->unread.bytes, SY_MIN(input->unread.length, longest + 1)};
    sy_text rest = sy_text_after(within_reach, context->read.scanned);
    size_t length;
    bool is_complete;
    if (kind == LINE) {
        const char *newline = memchr(rest.bytes, '\n', rest.length);
        is_complete = newline != NULL;
        length = is_complete ? (size_t)(newline + 1 - rest.bytes) : rest.length;
    } else {
        length = sy_span(rest, false);
        is_complete = length < rest.length;
    }
    SY_TRY(charge_scan(context, length, kind == LINE ? 1 : SY_RATE_SCANNED_BYTES));
    if (SY_UNLIKELY(context->read.scanned > longest)) {
        sy_input_take(&context->execution.input,
                      context->read.scanned); /* a session goes on after it */
        return SY_HEAP_LIMIT;
    }
    return is_complete || input->ended ? SY_OK : SY_WAITING;
}

/* Takes a word or a line, without any byte-order mark that starts the input. */
SY_INLINE sy_status take_token(sy_context *context, token_kind kind, sy_text *token) {
    bool was_only_mark;
    do {
        if (kind == WORD && !context->read.is_past_space) {
            SY_TRY(skip_space(context));
        }
        SY_TRY(scan_token(context, kind));
        *token = sy_input_take(&context->execution.input, context->read.scanned);
        was_only_mark = false;
        if (SY_UNLIKELY(!context->has_read) && sy_text_starts_with(*token, SY_UTF8_MARK)) {
            *token = sy_text_after(*token, SY_UTF8_MARK.length);
            was_only_mark = token->length == 0;
            context->read = (sy_read_state){0};
        }
        context->has_read = true;
    } while (was_only_mark);
    return SY_OK;
}

static sy_status return_line(const sy_builtin_call *call, sy_text line) {
    if (line.bytes[line.length - 1] == '\n') {
        line.length -= line.length > 1 && line.bytes[line.length - 2] == '\r' ? 2 : 1;
    }
    return sy_string_make(call->runtime, line, call->result);
}

static sy_status return_word(const sy_builtin_call *call, sy_text word) {
    return sy_string_make(call->runtime, word, call->result);
}

static sy_status return_number(const sy_builtin_call *call, sy_text word) {
    sy_value number;
    SY_TRY(sy_number_from_word(call->runtime, word, &number));
    if (number == SY_NIL) {
        return sy_fail(call->runtime, "readNumber() needs a number in the input, but found \"%s\".",
                       sy_excerpt_of(word).text);
    }
    return sy_return(call, number);
}

/* Passes on the status of a read, and remembers the builtin if it must be called again. */
SY_INLINE sy_status note_waiting(const sy_builtin_call *call, sy_status status) {
    call->context->waiting_builtin =
        status == SY_WAITING ? sy_builtin_functions[call->builtin] : NULL;
    return status;
}

SY_INLINE sy_status read_token(const sy_builtin_call *call, token_kind kind,
                               sy_status (*convert)(const sy_builtin_call *call, sy_text token)) {
    if (SY_LIKELY(call->context->waiting_builtin == NULL)) {
        call->context->read = (sy_read_state){0};
        SY_TRY(sy_charge(call->runtime, SY_COST_READ));
    }
    sy_text token = {0};
    SY_TRY(note_waiting(call, take_token(call->context, kind, &token)));
    return token.length == 0 ? sy_return(call, SY_NIL) : convert(call, token);
}

SY_DEFINE_BUILTIN(read_line) {
    return read_token(call, LINE, return_line);
}

SY_DEFINE_BUILTIN(read_word) {
    return read_token(call, WORD, return_word);
}

SY_DEFINE_BUILTIN(read_number) {
    return read_token(call, WORD, return_number);
}

SY_DEFINE_BUILTIN(read_byte) {
    sy_input *input = &call->context->execution.input;
    SY_TRY(note_waiting(call, sy_input_need(input, 1)));
    sy_text taken = sy_input_take(input, 1);
    call->context->has_read |= taken.length > 0;
    int byte = taken.length > 0 ? (uint8_t)taken.bytes[0] : -1;
    return sy_return(call, sy_small_whole(call->runtime, byte));
}
