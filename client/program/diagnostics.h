/* A program's errors and statistics, for people to read. */
#ifndef SY_CLIENT_DIAGNOSTICS_H
#define SY_CLIENT_DIAGNOSTICS_H

#include "client/program/source.h"
#include "protocol/run/reply.h"

/* Prints on standard error. On a terminal, each error also gets its line of the source, if the
 * source holds any text, and a caret. */
void sy_print_errors(const sy_source *source, sy_status status, const sy_errors *errors);

/* Appends the start of a line of the source, if it has that line, without its indentation. */
void sy_append_source_line(sy_buffer *out, const sy_source *source, uint32_t number,
                           size_t characters);

/* Prints on standard error. */
void sy_print_stats(const sy_run_reply *reply);

#endif
