#include "client/program/diagnostics.h"

#include "client/support/terminal.h"
#include "client/support/text.h"
#include "protocol/encoding.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

/* The characters of a long line that are shown on each side of the caret. */
enum { EXCERPT_REACH = 60 };

typedef struct {
    sy_buffer text;
    const sy_source *source;
    bool on_terminal;
    const char *emphasis; /* a style, or NULL */
} report;

static void print_and_free(sy_buffer *text) {
    if (text->length > 0) {
        fwrite(text->bytes, 1, text->length, stderr);
    }
    sy_buffer_free(text);
}

/* ---- Excerpts ---- */

static sy_bytes after(sy_bytes text, size_t count) {
    return (sy_bytes){text.bytes + count, text.length - count};
}

/* Empty if there is no such line. */
static sy_bytes find_line(sy_bytes text, uint32_t number) {
    for (; text.length > 0; number--) {
        sy_bytes line = sy_take_line(&text);
        if (number == 1) {
            line.length -= line.length > 0 && line.bytes[line.length - 1] == '\r';
            return line;
        }
    }
    return text;
}

static sy_bytes take_characters(sy_bytes *text, size_t count) {
    sy_bytes taken = {text->bytes, 0};
    for (bool valid = false; count > 0 && text->length > 0; count--) {
        size_t length = sy_utf8_next(*text, &valid);
        taken.length += length;
        *text = after(*text, length);
    }
    return taken;
}

void sy_append_source_line(sy_buffer *out, const sy_source *source, uint32_t number,
                           size_t characters) {
    if (source->program.language == SY_LANGUAGE_BYTECODE || number == 0) {
        return;
    }
    sy_bytes line = find_line(source->program.source, number);
    while (line.length > 0 && (line.bytes[0] == ' ' || line.bytes[0] == '\t')) {
        line = sy_bytes_after(line, 1);
    }
    sy_append_harmless(out, take_characters(&line, characters));
    sy_buffer_append_string(out, line.length > 0 ? "..." : "");
}

static void append_excerpt(report *out, const sy_error *error) {
    const sy_program *program = &out->source->program;
    if (!out->on_terminal || program->language == SY_LANGUAGE_BYTECODE || error->line == 0) {
        return;
    }
    sy_bytes line = find_line(program->source, error->line);
    if (line.length == 0) {
        return;
    }
    size_t before = error->column > 0 ? error->column - 1 : 0;
    size_t hidden = before > EXCERPT_REACH ? before - EXCERPT_REACH : 0;
    take_characters(&line, hidden);

    sy_buffer *text = &out->text;
    size_t start = text->length;
    sy_buffer_format(text, "%5" PRIu32 " | ", error->line);
    int gutter = (int)(text->length - start);
    sy_buffer_append_string(text, hidden > 0 ? "..." : "");
    sy_append_harmless(text, take_characters(&line, before - hidden));
    int indent = (int)sy_display_width(after(sy_buffer_bytes(text), start)) - gutter;
    sy_append_harmless(text, take_characters(&line, EXCERPT_REACH));
    sy_buffer_append_string(text, line.length > 0 ? "...\n" : "\n");
    if (error->column > 0) {
        sy_buffer_format(text, "%*s%*s", gutter, "| ", indent, "");
        sy_append_styled(text, out->emphasis, sy_bytes_of("^"));
        sy_buffer_append_string(text, "\n");
    }
}

/* ---- Errors ---- */

static void append_text(report *out, const char *style, const char *text) {
    if (out->on_terminal) {
        sy_append_styled(&out->text, style, sy_bytes_of(text));
    } else {
        sy_buffer_append_string(&out->text, text);
    }
}

static void append_lox_place(report *out, uint32_t line) {
    if (line > 0) {
        sy_buffer_format(&out->text, "[line %" PRIu32 "] ", line);
    }
}

static void append_compile_place(report *out, const sy_error *error) {
    if (out->source->program.language == SY_LANGUAGE_LOX && error->line > 0) {
        append_lox_place(out, error->line);
        return;
    }
    append_text(out, NULL, out->source->name);
    if (error->line > 0) {
        sy_buffer_format(&out->text, ":%" PRIu32 ":%" PRIu32, error->line, error->column);
    }
    sy_buffer_append_string(&out->text, ": ");
}

static void append_trace(report *out, const sy_error *error) {
    for (size_t index = 0; index < error->trace_count; index++) {
        bool is_script = index + 1 == error->trace_count;
        if (is_script && error->trace_omitted > 0) {
            sy_buffer_format(&out->text, "... %zu more calls ...\n", error->trace_omitted);
        }
        append_lox_place(out, error->trace[index].line);
        sy_buffer_append_string(&out->text, "in ");
        append_text(out, NULL, error->trace[index].function);
        sy_buffer_append_string(&out->text, is_script ? "\n" : "()\n");
    }
}

void sy_print_errors(const sy_source *source, sy_status status, const sy_errors *errors) {
    if (errors->count == 0) {
        return;
    }
    report out = {.source = source,
                  .on_terminal = isatty(STDERR_FILENO),
                  .emphasis = sy_wants_colour(STDERR_FILENO) ? SY_STYLE_RED : NULL};
    for (size_t index = 0; index < errors->count; index++) {
        const sy_error *error = &errors->items[index];
        if (status == SY_COMPILE_ERROR || status == SY_INVALID_BYTECODE) {
            append_compile_place(&out, error);
        }
        append_text(&out, out.emphasis, error->message);
        sy_buffer_append_string(&out.text, "\n");
        append_excerpt(&out, error);
        append_trace(&out, error);
    }
    if (errors->omitted > 0) {
        sy_buffer_format(&out.text, "... and %zu more errors\n", errors->omitted);
    }
    print_and_free(&out.text);
}

/* ---- Statistics ---- */

static double milliseconds(uint64_t microseconds) {
    return (double)microseconds / 1000;
}

static void append_events(sy_buffer *out, const sy_gc_report *gc) {
    for (size_t index = 0; index < gc->event_count; index++) {
        const sy_gc_event *event = &gc->events[index];
        sy_buffer_format(
            out,
            "%s at %" PRIu64 ": young %" PRIu64 " -> %" PRIu64 " bytes, old %" PRIu64 " -> %" PRIu64
            " bytes, %" PRIu64 " freed, %" PRIu64 " promoted, %.3f ms\n",
            event->major ? "major" : "minor", event->instruction, event->young_bytes_before,
            event->young_bytes_after, event->old_bytes_before, event->old_bytes_after,
            event->freed_objects, event->promoted_objects, milliseconds(event->pause_us));
    }
    if (gc->events_omitted > 0) {
        sy_buffer_format(out, "... and %" PRIu64 " more collections\n", gc->events_omitted);
    }
}

void sy_print_stats(const sy_run_reply *reply) {
    const sy_stats *stats = &reply->result.stats;
    const sy_gc_report *gc = &reply->result.gc;
    sy_buffer out = {0};
    append_events(&out, gc);
    sy_buffer_format(&out, "status        %s\n", sy_status_name(reply->result.status));
    sy_buffer_format(&out, "instructions  %" PRIu64 "\n", stats->instructions);
    sy_buffer_format(&out, "time          %.3f ms to compile, %.3f ms to run\n",
                     milliseconds(reply->compile_us), milliseconds(stats->run_us));
    sy_buffer_format(&out, "call depth    %" PRIu64 "\n", stats->max_call_depth);
    sy_buffer_format(&out, "peak heap     %" PRIu64 " bytes\n", stats->peak_heap_bytes);
    sy_buffer_format(&out, "allocated     %" PRIu64 " objects, %" PRIu64 " bytes\n",
                     gc->allocated_objects, gc->allocated_bytes);
    sy_buffer_format(&out, "freed         %" PRIu64 " objects, %" PRIu64 " bytes\n",
                     gc->freed_objects, gc->freed_bytes);
    sy_buffer_format(
        &out, "collections   %" PRIu64 " minor, %" PRIu64 " major, %" PRIu64 " objects promoted\n",
        gc->minor_collections, gc->major_collections, gc->promoted_objects);
    sy_buffer_format(&out, "pauses        %.3f ms in all, %.3f ms the longest\n",
                     milliseconds(gc->total_pause_us), milliseconds(gc->max_pause_us));
    print_and_free(&out);
}
