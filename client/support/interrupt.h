/* Ctrl-C as a request to stop what is being done, rather than the whole command. */
#ifndef SY_CLIENT_INTERRUPT_H
#define SY_CLIENT_INTERRUPT_H

#include <stdbool.h>

void sy_catch_interrupts(void);
bool sy_is_interrupted(void);
void sy_forget_interrupt(void);

/* Waits until standard input, or the other descriptor unless it is -1, can be read. False if there
 * is an interrupt, or already was one. */
bool sy_await_input(int other);

#endif
