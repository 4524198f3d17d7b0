/* The stack VM as an engine. It runs assembly, Lox and bytecode. */
#pragma once

#include "vm/engine/engine.h"

extern const sy_engine sy_stack_engine;

/* Compiles one entry of a Lox session, as sy_compile_entry describes. */
sy_status sy_stack_compile_entry(sy_text source, sy_module **module, sy_errors *errors,
                                 bool *incomplete);

/* As sy_run, but in a VM that the caller keeps. The module must outlive that VM. */
struct sy_vm;
void sy_stack_run_in(struct sy_vm *vm, const sy_module *module, sy_result *result);
