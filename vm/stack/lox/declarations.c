/* Declarations of variables, functions and classes. */

#include "vm/stack/lox/state.h"

static sy_lox_variable declare_named(sy_lox *self, const char *message) {
    sy_lox_expect(self, SY_TOKEN_IDENTIFIER, message);
    return sy_lox_declare(self, self->previous.text);
}

void sy_lox_variable_declaration(sy_lox *self) {
    sy_lox_variable variable = declare_named(self, "Expect variable name.");
    sy_place name = self->previous.place;
    if (sy_lox_accept(self, SY_TOKEN_EQUAL)) {
        sy_lox_expression(self);
    } else {
        sy_lox_emit(self, SY_OP_PUSH_NIL, 0);
    }
    sy_lox_expect(self, SY_TOKEN_SEMICOLON, "Expect ';' after variable declaration.");
    sy_lox_mark_initialized(self);
    sy_lox_emit_definition(self, name, variable);
}

static void parameters(sy_lox *self) {
    sy_lox_expect(self, SY_TOKEN_LEFT_PAREN, "Expect '(' after function name.");
    self->at_method_name = false;
    uint32_t count = 0;
    if (!sy_lox_next_is(self, SY_TOKEN_RIGHT_PAREN)) {
        do {
            if (++count > SY_MAXIMUM_ARGUMENTS) {
                sy_lox_error(self, &self->current, "Can't have more than 255 parameters.");
            }
            declare_named(self, "Expect parameter name.");
            sy_lox_mark_initialized(self);
        } while (sy_lox_accept(self, SY_TOKEN_COMMA));
    }
    sy_lox_expect(self, SY_TOKEN_RIGHT_PAREN, "Expect ')' after parameters.");
}

/* Compiles the parameters and body that follow a function's name, and emits the instruction that
 * pushes its closure. Returns the function's number in the module. */
static uint32_t closure(sy_lox *self, sy_lox_function_kind kind) {
    sy_place place = self->previous.place;
    uint32_t name = sy_builder_name(&self->builder, self->previous.text);
    uint32_t number = sy_builder_declare(&self->builder, name);
    sy_lox_function function;
    sy_lox_begin_function(self, &function, kind, number);
    if (kind != SY_LOX_FUNCTION) {
        sy_lox_declare(self, SY_LOX_THIS);
        sy_lox_mark_initialized(self);
    }
    parameters(self);
    uint32_t arity = sy_lox_next_slot(self);
    sy_lox_expect(self, SY_TOKEN_LEFT_BRACE, "Expect '{' before function body.");
    sy_lox_block_contents(self);
    if (kind == SY_LOX_INITIALIZER) {
        sy_lox_emit(self, SY_OP_LOAD_LOCAL, 0);
        sy_lox_emit(self, SY_OP_RET, 0);
    }
    sy_lox_end_function(self, arity);
    sy_lox_emit_at(self, place, SY_OP_CLOSURE, number);
    return number;
}

static void function_declaration(sy_lox *self) {
    sy_lox_variable variable = declare_named(self, "Expect function name.");
    sy_place name = self->previous.place;
    sy_lox_mark_initialized(self);
    closure(self, SY_LOX_FUNCTION);
    sy_lox_emit_definition(self, name, variable);
}

static void method(sy_lox *self, uint32_t class_name) {
    self->at_method_name = true;
    sy_lox_expect(self, SY_TOKEN_IDENTIFIER, "Expect method name.");
    sy_place place = self->previous.place;
    bool initializes = sy_texts_equal(self->previous.text, SY_TEXT("init"));
    uint32_t number = closure(self, initializes ? SY_LOX_INITIALIZER : SY_LOX_METHOD);
    if (!self->builder.out_of_memory) {
        sy_bytecode *module = self->builder.module;
        module->functions[number].class_name = module->names.items[class_name];
        sy_lox_emit_at(self, place, SY_OP_METHOD, module->functions[number].name);
    }
}

/* Keeps the superclass in a local named `super`, which methods capture like any other. */
static void superclass(sy_lox *self, sy_text class_name) {
    sy_lox_expect(self, SY_TOKEN_IDENTIFIER, "Expect superclass name.");
    sy_lox_variable parent = sy_lox_resolve(self, self->previous.text);
    if (sy_texts_equal(self->previous.text, class_name)) {
        sy_lox_error(self, &self->previous, "A class can't inherit from itself.");
    }
    sy_lox_emit(self, parent.load, parent.operand);
    sy_lox_variable kept = sy_lox_declare(self, SY_LOX_SUPER);
    sy_lox_mark_initialized(self);
    sy_lox_emit(self, SY_OP_DUP, 0);
    sy_lox_emit_definition(self, self->previous.place, kept);
    sy_lox_emit(self, SY_OP_INHERIT, 0);
}

static void class_declaration(sy_lox *self) {
    sy_lox_variable variable = declare_named(self, "Expect class name.");
    sy_text name = self->previous.text;
    sy_place place = self->previous.place;
    sy_lox_mark_initialized(self);
    uint32_t name_number = sy_builder_name(&self->builder, name);
    sy_lox_emit(self, SY_OP_CLASS, name_number);

    sy_lox_class_kind enclosing = self->class_kind;
    sy_lox_begin_scope(self);
    self->class_kind = sy_lox_accept(self, SY_TOKEN_LESS) ? SY_LOX_SUBCLASS : SY_LOX_BASE_CLASS;
    if (self->class_kind == SY_LOX_SUBCLASS) {
        superclass(self, name);
    }
    sy_lox_expect(self, SY_TOKEN_LEFT_BRACE, "Expect '{' before class body.");
    while (!sy_lox_next_is(self, SY_TOKEN_RIGHT_BRACE) && !sy_lox_next_is(self, SY_TOKEN_END)) {
        method(self, name_number);
    }
    sy_lox_expect(self, SY_TOKEN_RIGHT_BRACE, "Expect '}' after class body.");
    sy_lox_emit_definition(self, place, variable);
    sy_lox_end_scope(self);
    self->class_kind = enclosing;
}

void sy_lox_declaration(sy_lox *self) {
    self->declaration_start = self->current.text.bytes;
    if (sy_lox_accept(self, SY_TOKEN_VAR)) {
        sy_lox_variable_declaration(self);
    } else if (sy_lox_accept(self, SY_TOKEN_FUN)) {
        function_declaration(self);
    } else if (sy_lox_accept(self, SY_TOKEN_CLASS)) {
        class_declaration(self);
    } else {
        sy_lox_statement(self);
    }
    if (self->recovering) {
        sy_lox_recover(self);
    }
}
