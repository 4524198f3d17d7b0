/* Line editing with a history that outlasts the process, on libedit. */
#ifndef SY_CLIENT_EDITOR_H
#define SY_CLIENT_EDITOR_H

#include "protocol/base/buffer.h"

typedef struct sy_editor sy_editor;

bool sy_editor_open(sy_editor **editor);
/* Appends one line with its newline. False at the end of input, or on an interrupt. */
bool sy_editor_read(sy_editor *editor, const char *prompt, sy_buffer *line);
/* Accepts NULL. */
void sy_editor_close(sy_editor *editor);

#endif
