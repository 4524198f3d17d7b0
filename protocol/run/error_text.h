/* A program's errors as lines of text. Those of Lox read as its reference implementation's do. */
#ifndef SY_PROTOCOL_RUN_ERROR_TEXT_H
#define SY_PROTOCOL_RUN_ERROR_TEXT_H

#include "protocol/base/buffer.h"
#include "vm/stackyard.h"

typedef struct sy_error_style sy_error_style;

struct sy_error_style {
    sy_language language;
    const char *file_name;
    /* For a terminal; each may be NULL. The first appends text that the program's author chose. */
    void (*append_text)(sy_buffer *out, const sy_error_style *style, const char *text,
                        bool is_message);
    void (*append_excerpt)(sy_buffer *out, const sy_error_style *style, const sy_error *error);
};

void sy_errors_write_text(sy_buffer *out, const sy_error_style *style, sy_status status,
                          const sy_errors *errors);

#endif
