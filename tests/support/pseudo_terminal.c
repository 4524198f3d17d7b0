#include "tests/support/pseudo_terminal.h"

#include "tests/support/shell.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 60000 };

sy_pseudo_terminal sy_pseudo_terminal_start(const char *line) {
    sy_pseudo_terminal terminal = {0};
    terminal.child =
        forkpty(&terminal.master, NULL, NULL, &(struct winsize){.ws_row = 50, .ws_col = 200});
    assert_true(terminal.child >= 0);
    if (terminal.child == 0) {
        signal(SIGINT, SIG_DFL);
        setenv("TERM", "xterm", 1);
        setenv("NO_COLOR", "1", 1);
        execl("/bin/sh", "sh", "-c", line, NULL);
        _exit(127);
    }
    return terminal;
}

void sy_pseudo_terminal_type(sy_pseudo_terminal *terminal, const char *keys) {
    assert_int_equal(write(terminal->master, keys, strlen(keys)), strlen(keys));
}

/* False once the command has closed the terminal. */
static bool read_screen(sy_pseudo_terminal *terminal) {
    if (poll(&(struct pollfd){terminal->master, POLLIN, 0}, 1, PATIENCE_MILLISECONDS) != 1) {
        kill(terminal->child, SIGKILL);
        fail_msg("the command is stuck after:\n%s", sy_buffer_string(&terminal->screen));
    }
    char bytes[4096];
    ssize_t count = read(terminal->master, bytes, sizeof bytes);
    for (ssize_t index = 0; index < count; index++) {
        sy_buffer_append(&terminal->screen, &bytes[index], bytes[index] != '\r');
    }
    return count > 0;
}

void sy_pseudo_terminal_expect(sy_pseudo_terminal *terminal, const char *text) {
    do {
        const char *screen = sy_buffer_string(&terminal->screen);
        const char *found = strstr(screen + terminal->seen, text);
        if (found != NULL) {
            terminal->seen = (size_t)(found - screen) + strlen(text);
            return;
        }
    } while (read_screen(terminal));
    fail_msg("\"%s\" never appeared in:\n%s", text, sy_buffer_string(&terminal->screen));
}

int sy_pseudo_terminal_finish(sy_pseudo_terminal *terminal) {
    while (read_screen(terminal)) {
    }
    int status = 0;
    assert_int_equal(waitpid(terminal->child, &status, 0), terminal->child);
    close(terminal->master);
    sy_buffer_free(&terminal->screen);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
