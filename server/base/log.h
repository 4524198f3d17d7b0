/* Messages for the operator, on standard error. Any thread may write them.
 *
 * Until the log is opened they are plain lines, for the person who typed the command. From then on
 * each is a line of JSON, and the log's own thread writes them out. If the log's reader stops
 * reading, lines are dropped and the server is not held up. */
#pragma once

#include "protocol/base/buffer.h"

#include <stdint.h>

typedef enum { SY_LOG_INFO, SY_LOG_ERROR } sy_log_level;

/* Starts the log's thread, or reports why it cannot. */
bool sy_log_open(void);
/* Gives the last lines a moment to be written. */
void sy_log_close(void);

/* Starts a JSON object, for the caller to add members to. Ending it sends it and frees the line. */
void sy_log_begin(sy_buffer *line, sy_log_level level, const char *event);
void sy_log_end(sy_buffer *line);

/* Returns how many lines were dropped because the reader fell behind. */
uint64_t sy_log_dropped_lines(void);

/* Reports a fault. Returns false, so that a step can end with it. */
bool sy_complain(const char *format, ...) SY_PRINTF(1);
