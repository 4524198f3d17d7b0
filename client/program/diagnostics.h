/* A program's errors and statistics, for people to read. */
#ifndef SY_CLIENT_DIAGNOSTICS_H
#define SY_CLIENT_DIAGNOSTICS_H

#include "client/program/source.h"
#include "protocol/reply.h"

/* Prints on standard error. On a terminal, each error also gets its line of the source, if the
 * source holds any text, and a caret. */
void sy_print_errors(const sy_source *source, sy_status status, const sy_errors *errors);

/* Prints on standard error. */
void sy_print_stats(const sy_run_reply *reply);

#endif
