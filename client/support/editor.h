/* The REPL's line editor, built on libedit. It saves its history in the user's home. The caller
 * owns the editor, and closes it. */
#pragma once

#include "protocol/base/buffer.h"

typedef struct sy_editor sy_editor;

bool sy_editor_open(sy_editor **editor);
/* Reads one line and appends it, with its newline. Returns false at the end of input or on
 * Ctrl-C. */
bool sy_editor_read(sy_editor *editor, const char *prompt, sy_buffer *line);
/* Does nothing if the editor is NULL. */
void sy_editor_close(sy_editor *editor);
