/* Compiles expressions with a Pratt parser: first an operand, then each operator that binds tightly
 * enough. */

#include "vm/stack/bytecode/writer.h"
#include "vm/stack/lox/state.h"
#include "vm/support/number.h"

typedef enum {
    NO_OPERATOR,
    ASSIGNMENT,
    DISJUNCTION,
    CONJUNCTION,
    EQUALITY,
    COMPARISON,
    SUM,
    PRODUCT,
    PREFIX,
    POSTFIX,
} precedence;

/* Compiles the rest of an operand or operator whose first token has just been read. `assignable`
 * says whether an '=' may follow, which is so only at the lowest precedence. */
typedef void parse_function(sy_lox *self, bool assignable);

typedef struct {
    parse_function *as_operand;
    parse_function *as_operator;
    precedence precedence;
    sy_opcode opcode;
} parse_rule;

static const parse_rule *rule_for(sy_token_kind kind);

static void parse(sy_lox *self, precedence loosest) {
    sy_lox_advance(self);
    parse_function *operand = rule_for(self->previous.kind)->as_operand;
    if (operand == NULL) {
        sy_lox_error(self, &self->previous, "Expect expression.");
        return;
    }
    bool assignable = loosest == ASSIGNMENT;
    operand(self, assignable);
    while (rule_for(self->current.kind)->precedence >= loosest) {
        sy_lox_advance(self);
        rule_for(self->previous.kind)->as_operator(self, assignable);
    }
    if (assignable && sy_lox_accept(self, SY_TOKEN_EQUAL)) {
        sy_lox_error(self, &self->previous, "Invalid assignment target.");
    }
}

void sy_lox_expression(sy_lox *self) {
    parse(self, ASSIGNMENT);
}

/* Parses a subexpression, and counts it against the limit on nesting. All unbounded recursion
 * passes through here. A binary operator's right side need not, since its precedence rises with
 * each level. */
static void parse_nested(sy_lox *self, precedence loosest) {
    sy_lox_nest(self, &self->expression_nesting);
    parse(self, loosest);
    self->expression_nesting--;
}

/* ---- Literals ---- */

static void keyword_value(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_lox_emit(self, rule_for(self->previous.kind)->opcode, 0);
}

static void emit_constant(sy_lox *self, sy_constant constant) {
    sy_lox_emit(self, SY_OP_LOADCONST, sy_builder_constant(&self->builder, constant));
}

static void number(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_constant constant = {.kind = SY_CONSTANT_FLOAT};
    sy_parse_float(self->previous.text, &constant.real);
    emit_constant(self, constant);
}

/* Turns CRLF into LF, so that a string of several lines has the same value however the file was
 * saved. */
static sy_writer with_plain_line_ends(sy_text text) {
    sy_writer plain = {0};
    for (size_t index = 0; index < text.length; index++) {
        if (text.bytes[index] != '\r' || index + 1 == text.length ||
            text.bytes[index + 1] != '\n') {
            sy_write_byte(&plain, (uint8_t)text.bytes[index]);
        }
    }
    return plain;
}

static void string(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_lox_check_escapes(self, &self->previous);
    sy_text text = {self->previous.text.bytes + 1, self->previous.text.length - 2};
    sy_writer plain = {0};
    if (memchr(text.bytes, '\r', text.length) != NULL) {
        plain = with_plain_line_ends(text);
        sy_builder_allocated(&self->builder, !plain.failed);
        text = (sy_text){plain.bytes, plain.length};
    }
    emit_constant(self, (sy_constant){.kind = SY_CONSTANT_STRING, .string = text});
    free(plain.bytes);
}

static void list(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_place bracket = self->previous.place;
    uint32_t count = 0;
    sy_lox_nest(self, &self->expression_nesting);
    while (!sy_lox_next_is(self, SY_TOKEN_RIGHT_BRACKET)) {
        sy_lox_expression(self);
        count++;
        if (!sy_lox_accept(self, SY_TOKEN_COMMA)) {
            break;
        }
    }
    self->expression_nesting--;
    sy_lox_expect(self, SY_TOKEN_RIGHT_BRACKET, "Expect ']' after list items.");
    sy_lox_emit_at(self, bracket, SY_OP_BUILD_COLLECTION, count);
}

/* ---- Operators ---- */

static void grouping(sy_lox *self, bool assignable) {
    (void)assignable;
    parse_nested(self, ASSIGNMENT);
    sy_lox_expect(self, SY_TOKEN_RIGHT_PAREN, "Expect ')' after expression.");
}

static void unary(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_place sign = self->previous.place;
    bool negates = self->previous.kind == SY_TOKEN_MINUS;
    uint32_t start = sy_lox_code_length(self);
    parse_nested(self, PREFIX);
    if (negates) {
        sy_lox_negate(self, sign, start);
    } else {
        sy_lox_emit_at(self, sign, SY_OP_NOT, 0);
    }
}

static void binary(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_place sign = self->previous.place;
    const parse_rule *operation = rule_for(self->previous.kind);
    parse(self, operation->precedence + 1);
    sy_lox_emit_at(self, sign, operation->opcode, 0);
}

/* Compiles a whole chain of `and`, or of `or`, so that the operand that decides the result jumps
 * straight to the end. */
static void logical(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_token_kind kind = self->previous.kind;
    sy_lox_jumps decided = {0};
    do {
        sy_lox_emit(self, SY_OP_DUP, 0);
        sy_lox_emit_jump(self, rule_for(kind)->opcode, &decided);
        sy_lox_emit(self, SY_OP_POP, 0);
        parse(self, rule_for(kind)->precedence + 1);
    } while (sy_lox_accept(self, kind));
    sy_lox_patch_jumps_here(self, decided);
}

/* ---- Variables, calls and properties ---- */

/* Emits a read of the variable, field or item, or an assignment to it if an '=' follows. */
static void read_or_assign(sy_lox *self, bool assignable, sy_place cause, sy_lox_variable target) {
    if (assignable && sy_lox_accept(self, SY_TOKEN_EQUAL)) {
        parse_nested(self, ASSIGNMENT);
        sy_lox_emit_assignment(self, cause, target.store, target.operand);
    } else {
        sy_lox_emit_at(self, cause, target.load, target.operand);
    }
}

static void variable(sy_lox *self, bool assignable) {
    read_or_assign(self, assignable, self->previous.place,
                   sy_lox_resolve(self, self->previous.text));
}

static void subscript(sy_lox *self, bool assignable) {
    sy_place bracket = self->previous.place;
    parse_nested(self, ASSIGNMENT);
    sy_lox_expect(self, SY_TOKEN_RIGHT_BRACKET, "Expect ']' after index.");
    read_or_assign(self, assignable, bracket,
                   (sy_lox_variable){SY_OP_GET_INDEX, SY_OP_SET_INDEX, 0});
}

static uint32_t arguments(sy_lox *self) {
    uint32_t count = 0;
    if (!sy_lox_next_is(self, SY_TOKEN_RIGHT_PAREN)) {
        do {
            parse_nested(self, ASSIGNMENT);
            if (count++ == SY_MAXIMUM_ARGUMENTS) {
                sy_lox_error(self, &self->previous, "Can't have more than 255 arguments.");
            }
        } while (sy_lox_accept(self, SY_TOKEN_COMMA));
    }
    sy_lox_expect(self, SY_TOKEN_RIGHT_PAREN, "Expect ')' after arguments.");
    return count;
}

static void call(sy_lox *self, bool assignable) {
    (void)assignable;
    sy_place parenthesis = self->previous.place;
    sy_lox_emit_call(self, parenthesis, SY_OP_CALL_VALUE, 0, arguments(self));
}

static uint32_t member_name(sy_lox *self, const char *message) {
    sy_lox_expect(self, SY_TOKEN_IDENTIFIER, message);
    return sy_builder_name(&self->builder, self->previous.text);
}

static void property(sy_lox *self, bool assignable) {
    uint32_t name = member_name(self, "Expect property name after '.'.");
    sy_place place = self->previous.place;
    if (sy_lox_accept(self, SY_TOKEN_LEFT_PAREN)) {
        sy_lox_emit_call(self, place, SY_OP_INVOKE, name, arguments(self));
    } else {
        read_or_assign(self, assignable, place,
                       (sy_lox_variable){SY_OP_GET_FIELD, SY_OP_SET_FIELD, name});
    }
}

static void load(sy_lox *self, sy_place cause, sy_text name) {
    read_or_assign(self, false, cause, sy_lox_resolve(self, name));
}

static void receiver(sy_lox *self, bool assignable) {
    (void)assignable;
    if (self->class_kind == SY_LOX_NO_CLASS) {
        sy_lox_error(self, &self->previous, "Can't use 'this' outside of a class.");
    }
    load(self, self->previous.place, SY_LOX_THIS);
}

static void super_method(sy_lox *self, bool assignable) {
    (void)assignable;
    if (self->class_kind == SY_LOX_NO_CLASS) {
        sy_lox_error(self, &self->previous, "Can't use 'super' outside of a class.");
    } else if (self->class_kind == SY_LOX_BASE_CLASS) {
        sy_lox_error(self, &self->previous, "Can't use 'super' in a class with no superclass.");
    }
    sy_lox_expect(self, SY_TOKEN_DOT, "Expect '.' after 'super'.");
    uint32_t name = member_name(self, "Expect superclass method name.");
    sy_place place = self->previous.place;
    load(self, place, SY_LOX_THIS);
    bool called = sy_lox_accept(self, SY_TOKEN_LEFT_PAREN);
    uint32_t count = called ? arguments(self) : 0;
    load(self, place, SY_LOX_SUPER);
    sy_lox_emit_call(self, place, called ? SY_OP_INVOKE_SUPER : SY_OP_GET_SUPER, name, count);
}

static const parse_rule *rule_for(sy_token_kind kind) {
    static const parse_rule rules[SY_TOKEN_KIND_COUNT] = {
        [SY_TOKEN_IDENTIFIER] = {.as_operand = variable},
        [SY_TOKEN_STRING] = {.as_operand = string},
        [SY_TOKEN_NUMBER] = {.as_operand = number},
        [SY_TOKEN_NIL] = {.as_operand = keyword_value, .opcode = SY_OP_PUSH_NIL},
        [SY_TOKEN_TRUE] = {.as_operand = keyword_value, .opcode = SY_OP_PUSH_TRUE},
        [SY_TOKEN_FALSE] = {.as_operand = keyword_value, .opcode = SY_OP_PUSH_FALSE},
        [SY_TOKEN_THIS] = {.as_operand = receiver},
        [SY_TOKEN_SUPER] = {.as_operand = super_method},
        [SY_TOKEN_BANG] = {.as_operand = unary},
        [SY_TOKEN_LEFT_PAREN] = {.as_operand = grouping, call, POSTFIX},
        [SY_TOKEN_LEFT_BRACKET] = {.as_operand = list, subscript, POSTFIX},
        [SY_TOKEN_DOT] = {.as_operator = property, POSTFIX},
        [SY_TOKEN_STAR] = {NULL, binary, PRODUCT, SY_OP_MUL},
        [SY_TOKEN_SLASH] = {NULL, binary, PRODUCT, SY_OP_DIV},
        [SY_TOKEN_PERCENT] = {NULL, binary, PRODUCT, SY_OP_MOD},
        [SY_TOKEN_PLUS] = {NULL, binary, SUM, SY_OP_ADD},
        [SY_TOKEN_MINUS] = {unary, binary, SUM, SY_OP_SUB},
        [SY_TOKEN_LESS] = {NULL, binary, COMPARISON, SY_OP_LT},
        [SY_TOKEN_LESS_EQUAL] = {NULL, binary, COMPARISON, SY_OP_LE},
        [SY_TOKEN_GREATER] = {NULL, binary, COMPARISON, SY_OP_GT},
        [SY_TOKEN_GREATER_EQUAL] = {NULL, binary, COMPARISON, SY_OP_GE},
        [SY_TOKEN_EQUAL_EQUAL] = {NULL, binary, EQUALITY, SY_OP_EQ},
        [SY_TOKEN_BANG_EQUAL] = {NULL, binary, EQUALITY, SY_OP_NE},
        [SY_TOKEN_AND] = {NULL, logical, CONJUNCTION, SY_OP_JUMP_IF_NOT},
        [SY_TOKEN_OR] = {NULL, logical, DISJUNCTION, SY_OP_JUMP_IF},
    };
    return &rules[kind];
}
