/* Lets Ctrl-C stop the work in hand without ending the command. The signal handler only sets a
 * flag, which the command checks and clears. */
#pragma once

#include <stdbool.h>

void sy_catch_interrupts(void);
bool sy_is_interrupted(void);
void sy_forget_interrupt(void);

/* Waits until standard input or the other descriptor, which may be -1, can be read. Returns false
 * if the flag is set before or during the wait. */
bool sy_await_input(int other);
