/* Telling the user what went wrong, and the exit code that follows from it. */
#ifndef SY_CLIENT_COMPLAINT_H
#define SY_CLIENT_COMPLAINT_H

#include "protocol/base/buffer.h"

#include <sysexits.h>

#define SY_FORMAT(index) __attribute__((format(printf, index, (index) + 1)))

/* A sy_bytes or sy_buffer as the two arguments of "%.*s". */
#define SY_SPREAD(text) (int)(text).length, (text).length > 0 ? (text).bytes : ""

#define SY_TOKEN_START "sy_"

/* Prints a line on standard error. Its arguments may hold anyone's text. Tokens are starred out. */
void sy_notice(const char *format, ...) SY_FORMAT(1);
/* Prints like sy_notice, and remembers the exit code if it is the first. */
void sy_record_complaint(int exit_code, const char *format, ...) SY_FORMAT(2);

/* Each is false, so that a function can end with `return SY_COMPLAIN(...)`. Throughout the client,
 * a function that returns false has already complained. */
#define SY_COMPLAIN(...) (sy_record_complaint(__VA_ARGS__), false)
#define SY_OUT_OF_MEMORY() SY_COMPLAIN(EX_SOFTWARE, "out of memory")

typedef struct {
    sy_buffer message;
    int exit_code;
} sy_complaint;

/* Until this is called with NULL, complaints only go there: one student's trouble is a row of the
 * report, and a failed request may be tried again. Neither is the command's failure.
 * Returns where they went before. */
sy_complaint *sy_divert_complaints(sy_complaint *into);

/* The first complaint's exit code, or `otherwise` if there was none. */
int sy_exit_code(int otherwise);

#endif
