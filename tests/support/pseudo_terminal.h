/* A command at a terminal, with the test as its user. */
#pragma once

#include "protocol/base/buffer.h"

#include <sys/types.h>

typedef struct {
    int master;
    pid_t child;
    sy_buffer screen; /* all that the command has shown, without carriage returns */
    size_t seen;      /* how much of it expectations have used up */
} sy_pseudo_terminal;

/* Starts a /bin/sh command line on a terminal of 200 columns, with colour switched off. */
sy_pseudo_terminal sy_pseudo_terminal_start(const char *line);
void sy_pseudo_terminal_type(sy_pseudo_terminal *terminal, const char *keys);
/* Waits for the text to appear after what was last expected, and fails the test if it does not. */
void sy_pseudo_terminal_expect(sy_pseudo_terminal *terminal, const char *text);
/* Waits for the command to end, and returns its exit code. */
int sy_pseudo_terminal_finish(sy_pseudo_terminal *terminal);
