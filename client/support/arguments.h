/* A command's options and operands, and the help that is made from them. */
#ifndef SY_CLIENT_ARGUMENTS_H
#define SY_CLIENT_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sy_arguments sy_arguments;

typedef struct {
    const char *name;     /* one word, or two as in "problem init" */
    const char *operands; /* as the help shows them */
    size_t minimum_operands;
    size_t maximum_operands;
    const char *summary;
    int (*run)(sy_arguments *arguments); /* returns the exit code, unless it complained */
} sy_command;

struct sy_arguments {
    const sy_command *command;
    char **words; /* what follows the command's name; after parsing, only the operands */
    size_t count;
};

/* Exactly one of flag, text, number and choice is set. An option that is not given leaves its
 * variable as it was. */
typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
    char letter;
    bool *flag;
    const char **text;
    uint64_t *number;
    uint64_t minimum;
    uint64_t maximum; /* 0 means INT64_MAX */
    int *choice;
    const char *const *choices; /* ends with NULL */
} sy_option;

/* Options, which end with a NULL name, may stand before or after operands. False means that the
 * command should return at once: this has either printed the help or complained. */
bool sy_arguments_parse(sy_arguments *arguments, const sy_option *options);

#endif
