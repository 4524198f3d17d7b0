/* Matches a version against a range as npm writes it, which is how a Piston request chooses a
 * runtime. Any thread may call it. */
#pragma once

#include <stdbool.h>

/* The version is three numbers. No version is in a range that cannot be read. */
bool sy_version_is_in_range(const char *version, const char *range);
