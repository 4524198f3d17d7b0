/* The public instruction set. The assembler, disassembler, loader, verifier and reference page
 * all read this one table. The numbers are part of the module format. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SY_OPERAND_NONE,
    SY_OPERAND_INT,       /* a signed 32-bit int */
    SY_OPERAND_CONSTANT,  /* an index into the module's constants */
    SY_OPERAND_LABEL,     /* an instruction's index; the function's length is its end */
    SY_OPERAND_NAME,      /* an index into the module's names */
    SY_OPERAND_LOCAL,     /* a local's number */
    SY_OPERAND_UPVALUE,   /* an index into the function's captures */
    SY_OPERAND_FUNCTION,  /* an index into the module's functions, never the main one */
    SY_OPERAND_COUNT,     /* how many more values the instruction pops */
    SY_OPERAND_ARGUMENTS, /* an argument count alone */
    SY_OPERAND_METHOD,    /* a name, then an argument count */
    SY_OPERAND_BUILTIN,   /* a builtin's number, then an argument count */
} sy_operand_kind;

/* `pops` leaves out what the operand adds: a count, arguments, or the arity of CALL's function. */
/* clang-format off */
#define SY_OPCODES(X) /* name, number, operand, pops, pushes, stack effect, summary */ \
    X(HALT,             0x00, NONE,      0, 0, "--", "Stop the program.") \
    X(ICONST,           0x01, INT,       0, 1, "-- n", "Push a 32-bit int.") \
    X(IADD,             0x02, NONE,      2, 1, "a b -- a+b", "Add two ints.") \
    X(ISUB,             0x03, NONE,      2, 1, "a b -- a-b", "Subtract two ints.") \
    X(IMUL,             0x04, NONE,      2, 1, "a b -- a*b", "Multiply two ints.") \
    X(LOADCONST,        0x05, CONSTANT,  0, 1, "-- value", "Push a constant.") \
    X(PRINT,            0x06, NONE,      1, 0, "value --", "Print a value and a newline.") \
    X(JUMP,             0x07, LABEL,     0, 0, "--", "Jump.") \
    X(JUMPIFZERO,       0x08, LABEL,     1, 0, "value --", "Jump on zero or false.") \
    X(DUP,              0x09, NONE,      1, 2, "a -- a a", "Copy the top value.") \
    X(POP,              0x0A, NONE,      1, 0, "a --", "Drop the top value.") \
    X(SWAP,             0x0B, NONE,      2, 2, "a b -- b a", "Exchange the top two values.") \
    X(OVER,             0x0C, NONE,      2, 3, "a b -- a b a", "Copy the value under the top.") \
    X(TUCK,             0x0D, NONE,      2, 3, "a b -- b a b", "Copy the top value two down.") \
    X(TUCK2,            0x0E, NONE,      3, 4, "a b c -- c a b c", "Copy the top value three down.") \
    X(PUSH_NIL,         0x10, NONE,      0, 1, "-- nil", "Push nil.") \
    X(PUSH_TRUE,        0x11, NONE,      0, 1, "-- true", "Push true.") \
    X(PUSH_FALSE,       0x12, NONE,      0, 1, "-- false", "Push false.") \
    X(JUMPIFNONZERO,    0x13, LABEL,     1, 0, "value --", "Jump on anything but zero and false.") \
    X(JUMP_IF,          0x14, LABEL,     1, 0, "value --", "Jump on anything but nil and false.") \
    X(JUMP_IF_NOT,      0x15, LABEL,     1, 0, "value --", "Jump on nil or false.") \
    X(ADD,              0x20, NONE,      2, 1, "a b -- a+b", "Add numbers or vectors, or join strings or lists.") \
    X(SUB,              0x21, NONE,      2, 1, "a b -- a-b", "Subtract numbers or vectors, or take one stack off another.") \
    X(MUL,              0x22, NONE,      2, 1, "a b -- a*b", "Multiply numbers or vectors, or repeat a string or list.") \
    X(DIV,              0x23, NONE,      2, 1, "a b -- a/b", "Divide numbers or vectors; two ints divide toward zero.") \
    X(MOD,              0x24, NONE,      2, 1, "a b -- a%b", "Floored remainder of two numbers: it has the sign of b.") \
    X(NEG,              0x25, NONE,      1, 1, "a -- -a", "Negate a number.") \
    X(IDIV,             0x26, NONE,      2, 1, "a b -- a/b", "Divide two ints toward zero, as C does.") \
    X(IREM,             0x27, NONE,      2, 1, "a b -- a%b", "Remainder of two ints, as in C: it has the sign of a.") \
    X(TO_INT,           0x28, NONE,      1, 1, "a -- int", "Cut a number toward zero, or turn a bool into 1 or 0.") \
    X(TO_FLOAT,         0x29, NONE,      1, 1, "a -- float", "Turn a number into the nearest float.") \
    X(BIT_AND,          0x30, NONE,      2, 1, "a b -- int", "Bitwise and of two ints.") \
    X(BIT_OR,           0x31, NONE,      2, 1, "a b -- int", "Bitwise or of two ints.") \
    X(BIT_XOR,          0x32, NONE,      2, 1, "a b -- int", "Bitwise exclusive or of two ints.") \
    X(BIT_NOT,          0x33, NONE,      1, 1, "a -- int", "Flip every bit of an int.") \
    X(SHL,              0x34, NONE,      2, 1, "a n -- int", "Shift left by 0 to 63 bits, losing those that leave.") \
    X(SHR,              0x35, NONE,      2, 1, "a n -- int", "Shift right by 0 to 63 bits, keeping the sign.") \
    X(USHR,             0x36, NONE,      2, 1, "a n -- int", "Shift right by 0 to 63 bits, filling with zeros.") \
    X(WRAP_ADD,         0x37, NONE,      2, 1, "a b -- int", "Add two ints, wrapping at 64 bits.") \
    X(WRAP_SUB,         0x38, NONE,      2, 1, "a b -- int", "Subtract two ints, wrapping at 64 bits.") \
    X(WRAP_MUL,         0x39, NONE,      2, 1, "a b -- int", "Multiply two ints, wrapping at 64 bits.") \
    X(WRAP32,           0x3A, NONE,      1, 1, "a -- int", "Keep an int's low 32 bits, as a signed value.") \
    X(EQ,               0x40, NONE,      2, 1, "a b -- bool", "Equal: by value for numbers, strings, lists and vectors.") \
    X(NE,               0x41, NONE,      2, 1, "a b -- bool", "Not equal.") \
    X(LT,               0x42, NONE,      2, 1, "a b -- bool", "Less than, for numbers.") \
    X(LE,               0x43, NONE,      2, 1, "a b -- bool", "Less than or equal, for numbers.") \
    X(GT,               0x44, NONE,      2, 1, "a b -- bool", "Greater than, for numbers.") \
    X(GE,               0x45, NONE,      2, 1, "a b -- bool", "Greater than or equal, for numbers.") \
    X(SAME,             0x46, NONE,      2, 1, "a b -- bool", "The same object; numbers and strings are the same if type and value are.") \
    X(NOT,              0x47, NONE,      1, 1, "a -- bool", "True for nil and false.") \
    X(LOAD,             0x50, NAME,      0, 1, "-- value", "Push a global, which must be defined.") \
    X(STORE,            0x51, NAME,      1, 0, "value --", "Define or change a global.") \
    X(ASSIGN,           0x52, NAME,      1, 0, "value --", "Change a global, which must be defined.") \
    X(LOAD_LOCAL,       0x53, LOCAL,     0, 1, "-- value", "Push a local.") \
    X(STORE_LOCAL,      0x54, LOCAL,     1, 0, "value --", "Change a local.") \
    X(LOAD_UPVALUE,     0x55, UPVALUE,   0, 1, "-- value", "Push a captured variable.") \
    X(STORE_UPVALUE,    0x56, UPVALUE,   1, 0, "value --", "Change a captured variable.") \
    X(CLOSE_UPVALUES,   0x57, LOCAL,     0, 0, "--", "Detach closures from this local and all higher ones; they keep the values.") \
    X(BUILD_COLLECTION, 0x60, COUNT,     0, 1, "items -- list", "Make a list of the top values, in the order they were pushed.") \
    X(BUILD_STACK,      0x61, COUNT,     0, 1, "items -- stack", "Make a list in stack mode; the last value pushed is its top.") \
    X(BUILD_VECTOR,     0x62, COUNT,     0, 1, "numbers -- vector", "Make a vector of floats.") \
    X(GET_INDEX,        0x63, NONE,      2, 1, "container index -- value", "Read from a list, vector, string or map.") \
    X(SET_INDEX,        0x64, NONE,      3, 0, "container index value --", "Write to a list, vector or map.") \
    X(LEN,              0x65, NONE,      1, 1, "container -- length", "The length of a list, stack, vector, string or map.") \
    X(CALL,             0x70, FUNCTION,  0, 1, "arguments -- result", "Call a function that captures nothing.") \
    X(CALL_BUILTIN,     0x71, BUILTIN,   0, 1, "arguments -- result", "Call a builtin, whatever the global of that name holds.") \
    X(CALL_VALUE,       0x72, ARGUMENTS, 1, 1, "callee arguments -- result", "Call a closure, builtin, class or bound method.") \
    X(RET,              0x73, NONE,      1, 0, "result --", "Return the top value and drop the rest; in the main program, stop.") \
    X(CLOSURE,          0x74, FUNCTION,  0, 1, "-- closure", "Make a function value, capturing what the function declares.") \
    X(CLASS,            0x80, NAME,      0, 1, "-- class", "Make a class with no methods.") \
    X(INHERIT,          0x81, NONE,      2, 1, "class superclass -- class", "Copy the superclass's methods into the class.") \
    X(METHOD,           0x82, NAME,      2, 1, "class closure -- class", "Add a method, whose first argument is the receiver.") \
    X(GET_FIELD,        0x83, NAME,      1, 1, "instance -- value", "Read a field, or else bind the method of that name.") \
    X(SET_FIELD,        0x84, NAME,      2, 0, "instance value --", "Add or change a field.") \
    X(INVOKE,           0x85, METHOD,    1, 1, "instance arguments -- result", "Call a field's value, or else the method of that name.") \
    X(GET_SUPER,        0x86, NAME,      2, 1, "receiver class -- method", "Bind the class's method to the receiver.") \
    X(INVOKE_SUPER,     0x87, METHOD,    2, 1, "receiver arguments class -- result", "Call the class's method on the receiver.")
/* clang-format on */

#define SY_OPCODE_CONSTANT(name, number, ...) SY_OP_##name = (number),
typedef enum { SY_OPCODES(SY_OPCODE_CONSTANT) } sy_opcode;
#undef SY_OPCODE_CONSTANT

typedef struct {
    const char *mnemonic; /* NULL for a number that is no opcode */
    sy_operand_kind operand;
    uint8_t pops;
    uint8_t pushes;
} sy_opcode_info;

extern const sy_opcode_info sy_opcodes[256];

/* Whether instructions of this kind use their `operand` field. */
static inline bool sy_operand_has_value(sy_operand_kind kind) {
    return kind != SY_OPERAND_NONE && kind != SY_OPERAND_ARGUMENTS;
}

static inline bool sy_operand_has_arguments(sy_operand_kind kind) {
    return kind == SY_OPERAND_ARGUMENTS || kind == SY_OPERAND_METHOD || kind == SY_OPERAND_BUILTIN;
}

static inline bool sy_operand_is_name(sy_operand_kind kind) {
    return kind == SY_OPERAND_NAME || kind == SY_OPERAND_METHOD;
}

/* Whether the next instruction can follow this one. */
static inline bool sy_falls_through(int opcode) {
    return opcode != SY_OP_JUMP && opcode != SY_OP_RET && opcode != SY_OP_HALT;
}

static inline bool sy_is_conditional_jump(int opcode) {
    return opcode == SY_OP_JUMPIFZERO || opcode == SY_OP_JUMPIFNONZERO || opcode == SY_OP_JUMP_IF ||
           opcode == SY_OP_JUMP_IF_NOT;
}

/* For a conditional jump. Zero and false go together, so on a bool the two families agree. */
static inline bool sy_jumps_on_true(int opcode) {
    return opcode == SY_OP_JUMP_IF || opcode == SY_OP_JUMPIFNONZERO;
}
