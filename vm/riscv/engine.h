/* The RISC-V machine as an engine. Its modules are static executables. */
#ifndef SY_RISCV_ENGINE_H
#define SY_RISCV_ENGINE_H

#include "vm/engine/engine.h"

extern const sy_engine sy_riscv_engine;

#endif
