/* Builds a module, for the assembler, the Lox compiler and the loader. A builder belongs to one
 * thread, and owns the module until sy_builder_finish hands it over.
 *
 * Callers need not check for failure. When memory runs out, the builder remembers that, returns 0
 * for numbers and drops what it is given, and sy_builder_finish reports the error. */
#pragma once

#include "vm/stack/bytecode/module.h"
#include "vm/support/array.h"

/* A position in a source, counted from 1. */
typedef struct {
    uint32_t line;
    uint32_t column;
} sy_place;

static inline sy_place sy_place_of(const sy_instruction *instruction) {
    return (sy_place){instruction->line, instruction->column};
}

typedef struct {
    sy_bytecode *module;
    sy_names constant_keys; /* each constant's kind and bytes, numbered as the constants are */
    char *key;
    size_t key_capacity;
    size_t constant_capacity;
    size_t function_capacity;
    size_t variable_capacity;
    bool out_of_memory;
} sy_builder;

/* The code and captures of a function that is being written. Starts zeroed. */
typedef struct {
    sy_instruction *code;
    uint32_t length;
    size_t code_capacity;
    sy_capture *captures;
    uint32_t capture_count;
    size_t capture_capacity;
} sy_body;

/* Begins a module with an empty main function. If this fails there is nothing to finish. */
bool sy_builder_start(sy_builder *builder, sy_errors *errors);

/* Equal names share a number, and so do constants of the same kind and bits. */
uint32_t sy_builder_name(sy_builder *builder, sy_text name);
uint32_t sy_builder_constant(sy_builder *builder, sy_constant constant);

/* Adds a function and returns its number. sy_builder_define gives it its body later. */
uint32_t sy_builder_declare(sy_builder *builder, uint32_t name);
void sy_builder_emit(sy_builder *builder, sy_body *body, sy_instruction instruction);
void sy_builder_capture(sy_builder *builder, sy_body *body, sy_capture capture);
/* Gives the function its body, whose memory the module takes over. Leaves *body zeroed. */
void sy_builder_define(sy_builder *builder, uint32_t function, uint32_t arity, sy_body *body);

/* Adds a variable, with a copy of its name, and returns its number. */
uint32_t sy_builder_variable(sy_builder *builder, sy_variable variable);

/* Adds a warning to the module, with a hint of what to write instead. */
void sy_builder_warn(sy_builder *builder, sy_place place, const char *hint, const char *format, ...)
    SY_PRINTF(4);

/* Hands over the module if the status is SY_OK and memory sufficed, and otherwise frees it. */
sy_status sy_builder_finish(sy_builder *builder, sy_status status, sy_bytecode **module,
                            sy_errors *errors);

/* Tells the builder whether one of the caller's own allocations worked, and returns the same. */
static inline bool sy_builder_allocated(sy_builder *builder, bool allocated) {
    if (!allocated) {
        builder->out_of_memory = true;
    }
    return allocated;
}

/* Appends to one of the caller's own arrays, and tells the builder if memory ran out. */
#define SY_BUILDER_APPEND(builder, ...) sy_builder_allocated(builder, SY_ARRAY_APPEND(__VA_ARGS__))
