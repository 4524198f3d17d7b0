/* The spellings of instructions beyond the opcodes' own names. The assembler and the playground's
 * editor both read these lists. */
#pragma once

/* clang-format off */
/* The other names of opcodes. */
#define SY_ALIASES(X) /* spelling, opcode */                                                  \
    X(NIL, PUSH_NIL)          X(TRUE, PUSH_TRUE)            X(FALSE, PUSH_FALSE)              \
    X(DROP, POP)              X(JMP, JUMP)                  X(GOTO, JUMP)                     \
    X(JZ, JUMPIFZERO)         X(JNZ, JUMPIFNONZERO)         X(JUMP_IF_NOT_ZERO, JUMPIFNONZERO) \
    X(JUMP_IF_TRUE, JUMP_IF)  X(JUMP_IF_FALSE, JUMP_IF_NOT) X(SUBTRACT, SUB)                  \
    X(MULTIPLY, MUL)          X(DIVIDE, DIV)                X(NEGATE, NEG)                    \
    X(EQUAL, EQ)              X(NEQ, NE)                    X(LESS, LT)                       \
    X(GREATER, GT)            X(BAND, BIT_AND)              X(BOR, BIT_OR)                    \
    X(BXOR, BIT_XOR)          X(XOR, BIT_XOR)               X(BNOT, BIT_NOT)                  \
    X(BUILD_LIST, BUILD_COLLECTION) X(LOAD_GLOBAL, LOAD)    X(STORE_GLOBAL, STORE)            \
    X(RETURN, RET)

/* The mnemonics that always take a literal. */
#define SY_LITERAL_MNEMONICS(X) /* spelling, opcode, form of literal, what it pushes */ \
    X(PUSH_INT,    ICONST,    INT,    "an int")                                        \
    X(PUSH_FLOAT,  LOADCONST, FLOAT,  "a number, as a float")                          \
    X(FCONST,      LOADCONST, FLOAT,  "a number, as a float")                          \
    X(PUSH_STRING, LOADCONST, STRING, "a string")                                      \
    X(PUSH,        LOADCONST, ANY,    "any literal, nil, true or false")
/* clang-format on */
