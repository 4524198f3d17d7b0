#include "vm/stack/bytecode/builder.h"

#include <math.h>

#include "vm/support/errors.h"

bool sy_builder_start(sy_builder *builder, sy_errors *errors) {
    *builder = (sy_builder){.module = calloc(1, sizeof *builder->module)};
    if (sy_builder_allocated(builder, builder->module != NULL)) {
        sy_builder_declare(builder, 0);
    }
    if (builder->out_of_memory) {
        sy_builder_finish(builder, SY_INTERNAL_ERROR, NULL, errors);
        return false;
    }
    return true;
}

uint32_t sy_builder_name(sy_builder *builder, sy_text name) {
    uint32_t number = sy_names_add(&builder->module->names, name, &builder->module->arena);
    return sy_builder_allocated(builder, number != SY_NO_NAME) ? number : 0;
}

/* Returns the constant's number, adding it if it is new, or SY_NO_NAME when memory ran out. */
static uint32_t add_key(sy_builder *builder, const sy_constant *constant) {
    sy_text value = {(const char *)&constant->integer, sizeof constant->integer};
    if (constant->kind == SY_CONSTANT_STRING) {
        value = constant->string;
    }
    if (!SY_ARRAY_RESERVE(builder->key, builder->key_capacity, value.length + 1)) {
        return SY_NO_NAME;
    }
    builder->key[0] = (char)constant->kind;
    if (value.length > 0) {
        memcpy(builder->key + 1, value.bytes, value.length);
    }
    sy_text key = {builder->key, value.length + 1};
    return sy_names_add(&builder->constant_keys, key, &builder->module->arena);
}

uint32_t sy_builder_constant(sy_builder *builder, sy_constant constant) {
    sy_bytecode *module = builder->module;
    if (constant.kind == SY_CONSTANT_FLOAT && isnan(constant.real)) {
        constant.real = NAN;
    }
    uint32_t number = SY_NO_NAME;
    if (SY_ARRAY_RESERVE(module->constants, builder->constant_capacity,
                         module->constant_count + 1)) {
        number = add_key(builder, &constant);
    }
    if (!sy_builder_allocated(builder, number != SY_NO_NAME)) {
        return 0;
    }
    if (number == module->constant_count) {
        if (constant.kind == SY_CONSTANT_STRING) {
            constant.string.bytes = builder->constant_keys.items[number].bytes + 1;
        }
        module->constants[module->constant_count++] = constant;
    }
    return number;
}

uint32_t sy_builder_declare(sy_builder *builder, uint32_t name) {
    sy_bytecode *module = builder->module;
    bool added = SY_BUILDER_APPEND(builder, module->functions, module->function_count,
                                   builder->function_capacity, (sy_function){.name = name});
    return added ? module->function_count - 1 : 0;
}

void sy_builder_emit(sy_builder *builder, sy_body *body, sy_instruction instruction) {
    SY_BUILDER_APPEND(builder, body->code, body->length, body->code_capacity, instruction);
}

void sy_builder_capture(sy_builder *builder, sy_body *body, sy_capture capture) {
    SY_BUILDER_APPEND(builder, body->captures, body->capture_count, body->capture_capacity,
                      capture);
}

/* Shrinks an array to its contents. Spare capacity would otherwise take up most of a module that
 * has many short functions. */
static void *trimmed(void *items, size_t size) {
    void *smaller = size == 0 ? NULL : realloc(items, size);
    return smaller == NULL ? items : smaller;
}

void sy_builder_define(sy_builder *builder, uint32_t function, uint32_t arity, sy_body *body) {
    if (builder->out_of_memory) {
        free(body->code);
        free(body->captures);
    } else {
        sy_function *defined = &builder->module->functions[function];
        defined->arity = arity;
        defined->code = trimmed(body->code, body->length * sizeof *body->code);
        defined->length = body->length;
        defined->captures = trimmed(body->captures, body->capture_count * sizeof *body->captures);
        defined->capture_count = body->capture_count;
    }
    *body = (sy_body){0};
}

uint32_t sy_builder_variable(sy_builder *builder, sy_variable variable) {
    sy_bytecode *module = builder->module;
    variable.name.bytes = sy_arena_copy(&module->arena, variable.name.bytes, variable.name.length);
    bool added = sy_builder_allocated(builder, variable.name.bytes != NULL) &&
                 SY_BUILDER_APPEND(builder, module->variables, module->variable_count,
                                   builder->variable_capacity, variable);
    return added ? module->variable_count - 1 : 0;
}

void sy_builder_warn(sy_builder *builder, sy_place place, const char *hint, const char *format,
                     ...) {
    char message[SY_MAXIMUM_MESSAGE_BYTES];
    SY_FORMAT_INTO(message, format);
    sy_errors *warnings = &builder->module->base.warnings;
    sy_error_set_hint(sy_errors_add(warnings, place.line, place.column, "%s", message), "%s", hint);
}

sy_status sy_builder_finish(sy_builder *builder, sy_status status, sy_bytecode **module,
                            sy_errors *errors) {
    sy_names_free(&builder->constant_keys);
    free(builder->key);
    if (builder->out_of_memory) {
        /* Other errors may only be the result of dropped code, so they are discarded. */
        sy_errors_free(errors);
        sy_errors_add(errors, 0, 0, "Out of memory.");
        status = SY_INTERNAL_ERROR;
    }
    if (status == SY_OK) {
        *module = builder->module;
    } else {
        sy_bytecode_free(builder->module);
    }
    return status;
}

void sy_bytecode_free(sy_bytecode *module) {
    if (module == NULL) {
        return;
    }
    for (uint32_t index = 0; index < module->function_count; index++) {
        free(module->functions[index].code);
        free(module->functions[index].captures);
        free(module->functions[index].assembly_lines);
    }
    sy_errors_free(&module->base.warnings);
    free(module->functions);
    free(module->variables);
    free(module->constants);
    sy_names_free(&module->names);
    sy_arena_free(&module->arena);
    free(module);
}
