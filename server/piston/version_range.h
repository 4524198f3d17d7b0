/* Ranges of versions as npm writes them, which is how a Piston request chooses a runtime. */
#ifndef SY_SERVER_VERSION_RANGE_H
#define SY_SERVER_VERSION_RANGE_H

#include <stdbool.h>

/* The version is three numbers. A range that cannot be read holds nothing. */
bool sy_version_is_in_range(const char *version, const char *range);

#endif
