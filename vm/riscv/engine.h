/* The RISC-V machine as an engine. Its modules are static executables. */
#pragma once

#include "vm/engine/engine.h"

extern const sy_engine sy_riscv_engine;
