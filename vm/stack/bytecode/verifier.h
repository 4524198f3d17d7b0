/* The verifier, which checks every operand and stack depth of a module, so that the engine need
 * not. It runs on the thread that is building the module. */
#pragma once

#include "vm/stack/bytecode/builder.h"

#define SY_WHOLE_FUNCTION UINT32_MAX
/* The engine uses this message too, at run time, in functions whose stack depth varies. */
#define SY_UNDERFLOW_MESSAGE "Stack underflow: %s needs %u value%s, but the stack has %u."

typedef struct {
    uint32_t function;
    uint32_t instruction; /* or SY_WHOLE_FUNCTION */
    bool about_depth;
    const char *message;
} sy_fault;

/* Receives one error that the verifier found, and returns whether to report further ones. */
typedef bool sy_fault_handler(void *context, const sy_fault *fault);

/* Checks the builder's module, reachable or not, and fills in each function's derived fields.
 * False if there was a fault or memory ran out. */
bool sy_verify(sy_builder *builder, sy_fault_handler *handler, void *context);

/* A handler for modules with no source to point at. Its context is a sy_errors. */
bool sy_report_fault_by_number(void *errors, const sy_fault *fault);
