/* The rule by which the time limit stays a backstop. It keeps no state. */
#pragma once

#include "protocol/run/request.h"

/* The CPU time that a run really gets. The instruction limit should end a long run, not the clock,
 * yet no count shows a wait for main memory, a slow host, or profiling. So the default time_ms is
 * raised, at most to the ceiling, which the caller could have asked for anyway. It is raised in
 * proportion to the instructions allowed if the language has a rate for that. Otherwise it is
 * raised all the way, for a run within the default instruction limit. */
uint64_t sy_allowed_time_ms(const sy_run_settings *settings, sy_language language,
                            uint64_t ceiling);
