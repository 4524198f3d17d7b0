/* Writes a program's errors and warnings as lines of text, into the caller's buffer. Those of Lox
 * read as its reference implementation's do. Any thread may call it. */
#pragma once

#include "protocol/base/buffer.h"
#include "vm/stackyard.h"

enum { SY_MAIN_NAME_BYTES = 24 };

typedef struct sy_error_style sy_error_style;

struct sy_error_style {
    sy_language language;
    const char *file_name;
    bool gives_advice; /* without it, hints and warnings are left out */
    /* For a terminal; each may be NULL. The first appends text that the program's author chose. */
    void (*append_text)(sy_buffer *out, const sy_error_style *style, const char *text,
                        bool is_message);
    void (*append_excerpt)(sy_buffer *out, const sy_error_style *style, const sy_error *error);
    /* The name that errors give to the main source, if any. It is shown as file_name. */
    char main_name[SY_MAIN_NAME_BYTES];
};

void sy_errors_write_text(sy_buffer *out, const sy_error_style *style, sy_status status,
                          const sy_errors *errors);
/* The same for a run whose standard error is shown too, so a traceback that is there is left out.
 */
void sy_run_errors_write_text(sy_buffer *out, const sy_error_style *style, const sy_result *result);
void sy_warnings_write_text(sy_buffer *out, const sy_error_style *style, const sy_errors *warnings);
