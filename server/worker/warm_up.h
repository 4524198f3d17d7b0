/* Readies a spare dedicated worker for Python, by running a fixed script that has CPython's common
 * paths compiled to native code. The worker's one thread calls it, before it has seen any program.
 */
#pragma once

#include "vm/stackyard.h"

/* Stops early if the host's `poll` says so. The code that has been made stays with `python`. */
sy_status sy_warm_up_python(const sy_python *python, sy_host host);
