/* Whole files and standard streams. The path "-" means standard input or output. */
#ifndef SY_CLIENT_FILES_H
#define SY_CLIENT_FILES_H

#include "protocol/base/buffer.h"

#include <sys/types.h>

bool sy_is_standard_stream(const char *path);
/* The part after the last slash. */
const char *sy_base_name(const char *path);
/* The base name's last dot and what follows it, or the empty end of the path. */
const char *sy_extension(const char *path);
/* Letter case does not matter. The extension includes its dot. */
bool sy_has_extension(const char *path, const char *extension);
/* Whether both exist, and the path is the other one or lies inside it. */
bool sy_is_within(const char *path, const char *other);

/* Appends the rest of the descriptor. Returns 0 or an errno value, EFBIG past the maximum. */
int sy_read_all(int descriptor, size_t maximum, sy_buffer *out);

bool sy_open_input(const char *path, int *descriptor);
/* Always false. */
bool sy_complain_of_size(const char *name, size_t maximum);
bool sy_read_file(const char *path, size_t maximum, sy_buffer *out);

bool sy_write_all(int descriptor, const char *name, sy_bytes bytes);
/* Replaces a regular file only once all of the new one is written. */
bool sy_write_file(const char *path, const sy_buffer *contents);
/* Likewise, and only its owner may read the new one, whatever was there. */
bool sy_write_private_file(const char *path, sy_bytes contents);
/* Makes the folders that lead to the path. Returns 0 or an errno value. */
int sy_make_parents(const char *path, mode_t mode);

#endif
