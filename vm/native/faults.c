#include "vm/native/faults.h"

#include <pthread.h>
#include <signal.h>

static _Thread_local const sy_running_code *volatile running_code;
static struct sigaction previous_action;
static pthread_mutex_t installing = PTHREAD_MUTEX_INITIALIZER;

void sy_set_running_code(const sy_running_code *running) {
    running_code = running;
}

/* The last exit at that place, or NULL. */
static const sy_native_exit *exit_at(const sy_running_code *running, uintptr_t place) {
    size_t low = 0;
    size_t high = running->exit_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (running->exits[middle].place <= place) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 && running->exits[low - 1].place == place ? &running->exits[low - 1] : NULL;
}

static void pass_on(int number, siginfo_t *details, void *context) {
    if (previous_action.sa_handler == SIG_DFL || previous_action.sa_handler == SIG_IGN) {
        /* On return the fault happens again, and meets the default action. A signal that was sent
         * by another process would not, so it is raised again. */
        sigaction(number, &previous_action, NULL);
        if (details->si_code <= 0) {
            raise(number);
        }
    } else if (previous_action.sa_flags & SA_SIGINFO) {
        previous_action.sa_sigaction(number, details, context);
    } else {
        previous_action.sa_handler(number);
    }
}

static void on_fault(int number, siginfo_t *details, void *context) {
    const sy_running_code *running = running_code;
    const sy_native_exit *exit = NULL;
    if (running != NULL && details->si_code > 0) {
        exit = exit_at(running, sy_target_interrupted_at(context) - (uintptr_t)running->code);
    }
    if (exit == NULL) {
        pass_on(number, details, context);
        return;
    }
    sy_target_divert_to_exit(context, running->code + exit->write_back,
                             (uint32_t)(exit - running->exits));
}

bool sy_catch_guest_faults(void) {
    struct sigaction ours = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction current;
    pthread_mutex_lock(&installing);
    bool is_installed = sigaction(SIGSEGV, NULL, &current) == 0;
    bool is_ours = is_installed && current.sa_sigaction == on_fault;
    /* A host that saves and restores the handler with signal() loses its flags. */
    if (is_installed && !(is_ours && (current.sa_flags & SA_SIGINFO))) {
        previous_action = is_ours ? previous_action : current;
        is_installed = sigaction(SIGSEGV, &ours, NULL) == 0;
    }
    pthread_mutex_unlock(&installing);
    /* The kernel ends a process whose thread faults with the signal blocked. */
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
    return is_installed;
}
