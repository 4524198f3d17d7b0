/* The command line of both programs. Each option and command is declared once, in the types below,
 * and its parsing, its help, its manual page and its completions all come from that declaration.
 *
 * Everything here is borrowed from the caller or from the process's arguments and environment. It
 * is for the main thread, and parses once in a process, since it uses getopt. */
#pragma once

#include "protocol/base/buffer.h"

#include <stdint.h>

/* Exactly one of flag, text, list, each, number and choice is set. An option that is not given, and
 * has no preset, leaves its variable as it was. An array of options ends with a NULL name. */
typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag. Shells complete FILE and DIR as paths. */
    const char *help;
    char letter;
    bool *flag;
    const char **text;
    sy_buffer *list; /* a string, to which each use of the option adds a comma and its value */
    sy_buffer *each; /* each use adds its value, which may hold commas, and a NUL */
    uint64_t *number;
    uint64_t minimum;
    uint64_t maximum; /* 0 means INT64_MAX */
    int *choice;
    const char *const *choices; /* ends with NULL */
    const char *preset;         /* the default, as it would be typed */
} sy_option;

enum { SY_MAXIMUM_OPTIONS = 64 };

/* A copy of an array of options, followed by the parser's own, such as --help. */
typedef struct {
    sy_option items[SY_MAXIMUM_OPTIONS + 1];
} sy_option_table;

typedef struct sy_arguments sy_arguments;

/* An array of commands ends with a NULL name. */
typedef struct {
    const char *name;     /* one word, or two as in "problem init" */
    const char *operands; /* as the help shows them */
    size_t minimum_operands;
    size_t maximum_operands;
    const char *summary;
    /* Parses the command's own options before it does anything else, and returns its exit code.
     * NULL in a program whose commands have no options of their own. */
    int (*run)(sy_arguments *arguments);
} sy_command;

/* A program, as its help describes it. */
typedef struct {
    const char *name;
    const char *synopsis; /* what follows the name in the usage line */
    const sy_command *commands;
    const char *footer;
    /* If this is not NULL, --data-dir can also be set by the variable PREFIX + "DATA_DIR", and so
     * on. A flag then takes =false, to overrule its variable, and text cannot be empty. */
    const char *variable_prefix;
} sy_usage;

struct sy_arguments {
    const sy_usage *usage;
    const sy_command *command; /* NULL for the program's own options */
    char **words;              /* what follows the name; after parsing, only the operands */
    size_t count;
    sy_option_table *listing; /* if not NULL, parsing only copies the options here */
};

typedef enum {
    SY_OPTIONS_PARSED,
    SY_OPTIONS_ANSWERED, /* the message is the help or the like, for standard output */
    SY_OPTIONS_WRONG,    /* the message is the reason, with no final line break */
} sy_options_outcome;

/* Options may stand before or after operands. An option wins over its variable, and that over its
 * preset. The operands are checked if the arguments have a command. */
sy_options_outcome sy_options_parse(sy_arguments *arguments, const sy_option *options,
                                    sy_buffer *message);

/* If the first words name a command, sets it and takes those words off. */
bool sy_arguments_take_command(sy_arguments *arguments);
/* Appends the reason if the command has too few or too many operands. */
bool sy_arguments_check_operands(const sy_arguments *arguments, sy_buffer *message);

/* Whether the variable, given as NAME=VALUE, sets one of the options. */
bool sy_variable_is_option(const sy_usage *usage, const sy_option *options, const char *variable);
