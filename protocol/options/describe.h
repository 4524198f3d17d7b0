/* Writes a program's options out for people and for shells. Each function appends to the caller's
 * buffer, and takes the table of the program's own options unless it says otherwise. */
#pragma once

#include "protocol/options/options.h"

/* Writes the help of `arguments->command`, or the program's if that is NULL. `options` is the table
 * of whichever it describes. */
void sy_write_help(sy_buffer *out, const sy_arguments *arguments, const sy_option *options);

/* The OPTIONS and COMMANDS sections of the manual page. */
void sy_write_roff(sy_buffer *out, const sy_usage *usage, const sy_option *options);

void sy_write_bash_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options);
void sy_write_zsh_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options);
void sy_write_fish_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options);

/* As in "a, b or c". */
void sy_write_choices(sy_buffer *out, const char *const *choices);

/* Returns a command's options. They are declared inside its function, so this calls the function
 * with `listing` set, which makes it copy them out and return without doing its work. */
static inline sy_option_table sy_options_of(const sy_usage *usage, const sy_command *command) {
    sy_option_table table = {0};
    if (command->run != NULL) {
        command->run(&(sy_arguments){usage, command, .listing = &table});
    }
    return table;
}
