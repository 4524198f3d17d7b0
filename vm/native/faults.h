/* Turns a fault of native code in guest memory into that instruction's exit. The interpreter then
 * repeats the access, and decides whether it is a first touch or an error. This is the library's
 * only process-wide state; any thread may call these functions. */
#pragma once

#include "vm/native/target.h"

typedef struct {
    const uint8_t *code;
    const sy_native_exit *exits;
    size_t exit_count;
} sy_running_code;

/* Installs the SIGSEGV handler, unless it is installed already, and unblocks that signal in this
 * thread. */
bool sy_catch_guest_faults(void);

/* Tells the handler which code this thread is about to run, or with NULL that it has stopped. */
void sy_set_running_code(const sy_running_code *running);
