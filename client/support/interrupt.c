#include "client/support/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t interrupted;

static void note_interrupt(int signal_number) {
    (void)signal_number;
    interrupted = true;
}

void sy_catch_interrupts(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
}

bool sy_is_interrupted(void) {
    return interrupted;
}

void sy_forget_interrupt(void) {
    interrupted = false;
}

/* SIGINT is blocked except inside ppoll. Otherwise one that came between the test of the flag and
 * the wait would be missed. */
bool sy_await_input(int other) {
    sigset_t held;
    sigset_t usual;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigprocmask(SIG_BLOCK, &held, &usual);
    struct pollfd awaited[] = {{STDIN_FILENO, POLLIN, 0}, {other, POLLIN, 0}};
    while (!interrupted && ppoll(awaited, 2, NULL, &usual) < 0 && errno == EINTR) {
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return !interrupted;
}
