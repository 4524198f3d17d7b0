/* Writes a program's options out for people and for shells. Each function appends to the caller's
 * buffer, and takes the table of the program's own options unless it says otherwise. */
#ifndef SY_PROTOCOL_OPTIONS_DESCRIBE_H
#define SY_PROTOCOL_OPTIONS_DESCRIBE_H

#include "protocol/options/options.h"

/* The help of the arguments' command, whose options these then are, or else of the program. */
void sy_write_help(sy_buffer *out, const sy_arguments *arguments, const sy_option *options);

/* The OPTIONS and COMMANDS sections of the manual page. */
void sy_write_roff(sy_buffer *out, const sy_usage *usage, const sy_option *options);

void sy_write_bash_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options);
void sy_write_zsh_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options);
void sy_write_fish_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options);

/* As in "a, b or c". */
void sy_write_choices(sy_buffer *out, const char *const *choices);

/* A command declares its options beside their variables, so this runs it as far as its parsing. */
static inline sy_option_table sy_options_of(const sy_usage *usage, const sy_command *command) {
    sy_option_table table = {0};
    if (command->run != NULL) {
        command->run(&(sy_arguments){usage, command, .listing = &table});
    }
    return table;
}

#endif
