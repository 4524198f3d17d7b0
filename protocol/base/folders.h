/* Makes folders. Any thread may call this. */
#pragma once

#include "protocol/base/base.h"

#include <errno.h>
#include <fcntl.h>

/* Makes those of the folders that lead to a file which are missing. A relative path starts from the
 * descriptor, which may be AT_FDCWD. A failure leaves its reason in errno. */
bool sy_make_parents(int descriptor, const char *path, mode_t mode);
