/* Reading. What a read gives and costs depends on the bytes alone, not on how they arrive. */
#include <stdlib.h>

#include "vm/stack/builtins/call.h"
#include "vm/stack/builtins/words.h"
#include "vm/stack/values/scratch.h"

enum { CHUNK_BYTES = 64 << 10 };

SY_INLINE bool can_refill(const sy_world *world) {
    return world->options.host.read != NULL && !world->input.ended;
}

/* Once nothing is unread. At the end of the input, nothing is unread afterwards either. */
static sy_status refill(sy_world *world) {
    sy_input *input = &world->input;
    if (!can_refill(world)) {
        return SY_OK;
    }
    if (input->chunk == NULL) {
        input->chunk = malloc(CHUNK_BYTES);
        if (input->chunk == NULL) {
            world->runtime.heap.host_exhausted = true;
            return SY_HEAP_LIMIT;
        }
    }
    sy_world_expect_wait(world);
    SY_TRY(sy_world_flush(world)); /* a prompt shows before its answer is awaited */
    const sy_host *host = &world->options.host;
    input->unread = (sy_text){input->chunk, host->read(host->context, input->chunk, CHUNK_BYTES)};
    input->ended = input->unread.length == 0;
    return SY_OK;
}

typedef enum { SPACE, WORD, LINE } run_kind;

/* Takes the unread bytes that continue a run of `taken` so far. A line includes its newline. */
SY_INLINE sy_status take_piece(sy_world *world, run_kind kind, size_t taken, sy_text *piece,
                               bool *complete) {
    sy_text unread = world->input.unread;
    *piece = (sy_text){"", 0};
    *complete = !can_refill(world);
    if (unread.length == 0) {
        return SY_OK;
    }
    if (kind == LINE) {
        const char *newline = memchr(unread.bytes, '\n', unread.length);
        *piece = newline == NULL ? unread
                                 : (sy_text){unread.bytes, (size_t)(newline + 1 - unread.bytes)};
        *complete |= newline != NULL;
    } else {
        *piece = (sy_text){unread.bytes, sy_span(unread, kind == SPACE)};
        *complete |= piece->length < unread.length;
    }
    world->input.unread = sy_text_after(unread, piece->length);
    return sy_charge_bytes_at(&world->runtime, taken % SY_BYTES_PER_CHARGE + piece->length,
                              kind == LINE ? 1 : SY_RATE_SCANNED_BYTES);
}

SY_INLINE sy_status skip_space(sy_world *world) {
    for (size_t taken = 0;;) {
        sy_text piece;
        bool complete;
        SY_TRY(take_piece(world, SPACE, taken, &piece, &complete));
        world->input.begun |= piece.length > 0;
        if (complete) {
            return SY_OK;
        }
        taken += piece.length;
        SY_TRY(refill(world));
    }
}

/* Gathers a run that began with `run` and goes on past what was unread. */
static sy_status take_rest(sy_world *world, run_kind kind, sy_scratch *gathered, sy_text *run) {
    sy_text piece = *run;
    size_t length = 0;
    for (bool complete = false;;) {
        SY_TRY(sy_scratch_reserve(&world->runtime.heap, gathered, length + piece.length));
        memcpy((char *)gathered->memory + length, piece.bytes, piece.length);
        length += piece.length;
        if (complete) {
            *run = (sy_text){gathered->memory, length};
            return SY_OK;
        }
        SY_TRY(refill(world));
        SY_TRY(take_piece(world, kind, length, &piece, &complete));
    }
}

/* A word or line, without a byte-order mark that starts the input. Valid until the next read. */
SY_INLINE sy_status take_run(sy_world *world, run_kind kind, sy_scratch *gathered, sy_text *run) {
    bool complete;
    SY_TRY(take_piece(world, kind, 0, run, &complete));
    if (!complete) {
        SY_TRY(take_rest(world, kind, gathered, run));
    }
    if (!world->input.begun && sy_text_starts_with(*run, SY_BYTE_ORDER_MARK)) {
        *run = sy_text_after(*run, SY_BYTE_ORDER_MARK.length);
    }
    world->input.begun = true;
    return SY_OK;
}

SY_INLINE sy_status take_word(sy_world *world, sy_scratch *gathered, sy_text *word) {
    for (;;) {
        bool may_be_mark = !world->input.begun;
        SY_TRY(skip_space(world));
        SY_TRY(take_run(world, WORD, gathered, word));
        if (word->length > 0 || !may_be_mark) {
            return SY_OK;
        }
    }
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

SY_INLINE sy_status read_run(const sy_builtin_call *call, run_kind kind,
                             sy_status (*convert)(const sy_builtin_call *call, sy_text run)) {
    SY_TRY(sy_charge(call->runtime, SY_COST_READ));
    sy_scratch gathered;
    sy_scratch_start(&gathered);
    sy_text run;
    sy_status status = kind == LINE ? take_run(call->world, LINE, &gathered, &run)
                                    : take_word(call->world, &gathered, &run);
    if (status == SY_OK) {
        status = run.length == 0 ? sy_return(call, SY_NIL) : convert(call, run);
    }
    sy_scratch_free(&call->runtime->heap, &gathered);
    return status;
}

SY_DEFINE_BUILTIN(read_line) {
    return read_run(call, LINE, return_line);
}

SY_DEFINE_BUILTIN(read_word) {
    return read_run(call, WORD, return_word);
}

SY_DEFINE_BUILTIN(read_number) {
    return read_run(call, WORD, return_number);
}

SY_DEFINE_BUILTIN(read_byte) {
    sy_input *input = &call->world->input;
    if (input->unread.length == 0) {
        SY_TRY(refill(call->world));
    }
    int byte = -1;
    if (input->unread.length > 0) {
        byte = (uint8_t)input->unread.bytes[0];
        input->unread = sy_text_after(input->unread, 1);
        input->begun = true;
    }
    return sy_return(call, sy_small_whole(call->runtime, byte));
}
