/* Python as an engine: CPython itself, run from a snapshot on the RISC-V machine. Its modules are
 * scripts that CPython has compiled. */
#pragma once

#include "vm/engine/engine.h"

extern const sy_engine sy_python_engine;
