/* The constant table of builtin functions, with their names and argument counts. A row's position
 * is its number in the module format, so new rows go at the end. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define SY_MAXIMUM_BUILTIN_ARGUMENTS 3

/* clang-format off */
#define SY_BUILTINS(X) /* identifier, name, fewest arguments, most arguments */ \
    X(read_line,   "readLine",   0, 0) \
    X(read_word,   "readWord",   0, 0) \
    X(read_number, "readNumber", 0, 0) \
    X(read_byte,   "readByte",   0, 0) \
    X(write,       "write",      1, 1) \
    X(eprint,      "eprint",     1, 1) \
    X(exit,        "exit",       0, 1) \
    X(len,         "len",        1, 1) \
    X(push,        "push",       2, 2) \
    X(pop,         "pop",        1, 1) \
    X(peek,        "peek",       1, 1) \
    X(slice,       "slice",      2, 3) \
    X(sort,        "sort",       1, 1) \
    X(clone,       "clone",      1, 1) \
    X(stack,       "Stack",      0, 1) \
    X(vector,      "Vector",     1, 1) \
    X(map,         "Map",        0, 0) \
    X(has,         "has",        2, 2) \
    X(keys,        "keys",       1, 1) \
    X(remove,      "remove",     2, 2) \
    X(str,         "str",        1, 1) \
    X(number,      "number",     1, 1) \
    X(ord,         "ord",        1, 1) \
    X(chr,         "chr",        1, 1) \
    X(substr,      "substr",     2, 3) \
    X(join,        "join",       1, 2) \
    X(split,       "split",      1, 2) \
    X(index_of,    "indexOf",    2, 3) \
    X(compare,     "compare",    2, 2) \
    X(repeat,      "repeat",     2, 2) \
    X(fixed,       "fixed",      2, 2) \
    X(floor,       "floor",      1, 1) \
    X(ceil,        "ceil",       1, 1) \
    X(round,       "round",      1, 1) \
    X(abs,         "abs",        1, 1) \
    X(sqrt,        "sqrt",       1, 1) \
    X(pow,         "pow",        2, 2) \
    X(min,         "min",        2, 2) \
    X(max,         "max",        2, 2) \
    X(sin,         "sin",        1, 1) \
    X(cos,         "cos",        1, 1) \
    X(tan,         "tan",        1, 1) \
    X(asin,        "asin",       1, 1) \
    X(acos,        "acos",       1, 1) \
    X(atan,        "atan",       1, 1) \
    X(atan2,       "atan2",      2, 2) \
    X(exp,         "exp",        1, 1) \
    X(log,         "log",        1, 1) \
    X(log2,        "log2",       1, 1) \
    X(log10,       "log10",      1, 1) \
    X(bit_and,     "bitAnd",     2, 2) \
    X(bit_or,      "bitOr",      2, 2) \
    X(bit_xor,     "bitXor",     2, 2) \
    X(bit_not,     "bitNot",     1, 1) \
    X(shift_left,  "shiftLeft",  2, 2) \
    X(shift_right, "shiftRight", 2, 2) \
    X(mulmod,      "mulmod",     3, 3) \
    X(powmod,      "powmod",     3, 3) \
    X(random,      "random",     0, 0) \
    X(type,        "type",       1, 1) \
    X(clock,       "clock",      0, 0) \
    X(sort_by,     "sortBy",     2, 2) \
    X(heap_push,   "heapPush",   2, 2) \
    X(heap_pop,    "heapPop",    1, 1) \
    X(insert,      "insert",     3, 3) \
    X(remove_at,   "removeAt",   2, 2) \
    X(reverse,     "reverse",    1, 1) \
    X(trim,        "trim",       1, 1) \
    X(replace,     "replace",    3, 3) \
    X(upper,       "upper",      1, 1) \
    X(lower,       "lower",      1, 1)
/* clang-format on */

#define SY_BUILTIN_CONSTANT(identifier, ...) SY_BUILTIN_##identifier,
typedef enum { SY_BUILTINS(SY_BUILTIN_CONSTANT) SY_BUILTIN_COUNT } sy_builtin;
#undef SY_BUILTIN_CONSTANT

/* From this row on, a builtin does not exist in a module that declares a function of its name. */
#define SY_FIRST_OPTIONAL_BUILTIN SY_BUILTIN_sort_by

typedef struct {
    const char *name;
    uint8_t name_length;
    uint8_t fewest_arguments;
    uint8_t most_arguments;
} sy_builtin_info;

extern const sy_builtin_info sy_builtins[SY_BUILTIN_COUNT];

/* SY_BUILTIN_COUNT when no builtin has that name. */
sy_builtin sy_builtin_find(const char *name, size_t length);
