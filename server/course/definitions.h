/* Compares the stored definitions of a problem's tests. Any thread may call this. */
#pragma once

#include "protocol/run/limits.h"

/* Whether the two differ only in the limits and included files of other languages than these. It is
 * false if either cannot be read. */
bool sy_definitions_agree(sy_bytes left, sy_bytes right, const sy_ceilings *ceilings,
                          sy_language_set languages);
