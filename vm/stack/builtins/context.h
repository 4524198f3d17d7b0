/* A builtin's context is all that it can reach: the runtime, with its heap and meter, and the
 * execution, with its streams, clock and random numbers. The VM owns one, and one thread uses it at
 * a time. */
#pragma once

#include "vm/engine/execution.h"
#include "vm/stack/bytecode/builtin_table.h"
#include "vm/stack/values/runtime.h"

/* How far the current readLine, readWord or readNumber has got. */
typedef struct {
    bool is_past_space;
    size_t scanned; /* bytes charged for: of white space, and then afresh of the word or line */
} sy_read_state;

typedef struct sy_context sy_context;

/* The arguments are rooted, and their count is within the builtin's row. Those left out are
 * SY_UNDEFINED. `result` is not a root. */
typedef sy_status sy_builtin_function(sy_context *context, const sy_value *arguments,
                                      sy_value *result);

struct sy_context {
    sy_runtime runtime;
    /* The builtin that returned SY_WAITING, or NULL. Calling it again continues its read. */
    sy_builtin_function *waiting_builtin;
    sy_read_state read;
    bool has_read;          /* so a byte-order mark can no longer start the input */
    sy_execution execution; /* last, because the VM zeroes only the members before it */
};

extern sy_builtin_function *const sy_builtin_functions[SY_BUILTIN_COUNT];

/* The PRINT instruction. */
sy_status sy_print_line(sy_context *context, sy_value value);
