/* Prints a server's replies as tables and lines. Their text may come from a student, so control
 * characters are escaped before they reach the terminal. */
#pragma once

#include "client/course/values.h"

typedef struct {
    const char *heading;
    char alignment; /* 'l' or 'r' */
    const char *name;
    const char *(*read)(const json_t *row, const char *name);
} sy_column;

/* Appends a table. The columns end with a NULL heading, and one that is empty throughout is left
 * out. */
void sy_append_rows(sy_buffer *out, const json_t *rows, const sy_column *columns);
void sy_append_line(sy_buffer *out, const char *line);
/* Keeps the text's line breaks, and indents each line. */
void sy_append_lines(sy_buffer *out, const char *indent, sy_bytes text);

/* Each writes to standard output. The first frees the buffer. */
bool sy_print_text(sy_buffer *text);
bool sy_say(const char *line);
bool sy_print_json(const json_t *value);
/* Prints the reply's array of that name as a table, or else the whole reply as JSON. */
bool sy_print_list(const json_t *reply, const char *name, const sy_column *columns, bool as_json);
