/* The options as people read them: in --help, and in the manual page. */
#include "protocol/options/describe.h"

enum { COMMAND_COLUMN = 18, OPTION_COLUMN = 26 };

void sy_write_choices(sy_buffer *out, const char *const *choices) {
    for (size_t index = 0; choices[index] != NULL; index++) {
        const char *separator = choices[index + 1] == NULL ? " or " : ", ";
        sy_buffer_format(out, "%s%s", index == 0 ? "" : separator, choices[index]);
    }
}

static void write_explanation(sy_buffer *out, const sy_option *option) {
    sy_buffer_append_string(out, option->help);
    if (option->choices != NULL) {
        sy_buffer_append_string(out, ": ");
        sy_write_choices(out, option->choices);
    }
    if (option->preset != NULL) {
        sy_buffer_format(out, " (default: %s)", option->preset);
    }
}

/* ---- Help ---- */

/* Pads the line that began at `start` out to the column, on a new line if it is too long. */
static void move_to_column(sy_buffer *out, size_t start, int column) {
    int used = (int)(out->length - start);
    sy_buffer_format(out, "%s%*s", used < column ? "" : "\n",
                     used < column ? column - used : column, "");
}

static void write_option_help(sy_buffer *out, const sy_option *option) {
    size_t start = out->length;
    sy_buffer_append_string(out, "  ");
    if (option->letter != '\0') {
        sy_buffer_format(out, "-%c, ", option->letter);
    }
    sy_buffer_format(out, "--%s%s%s", option->name, option->value_name != NULL ? " " : "",
                     option->value_name != NULL ? option->value_name : "");
    move_to_column(out, start, OPTION_COLUMN);
    write_explanation(out, option);
    sy_buffer_append_string(out, "\n");
}

/* A command with help of its own shows its operands there. */
static void write_command_list(sy_buffer *out, const sy_command *commands) {
    for (const sy_command *command = commands; command->name != NULL; command++) {
        size_t start = out->length;
        sy_buffer_format(out, "  %s %s", command->name,
                         command->run == NULL ? command->operands : "");
        move_to_column(out, start, command->run == NULL ? OPTION_COLUMN : COMMAND_COLUMN);
        sy_buffer_format(out, "%s\n", command->summary);
    }
}

void sy_write_help(sy_buffer *out, const sy_arguments *arguments, const sy_option *options) {
    const sy_usage *usage = arguments->usage;
    const sy_command *command = arguments->command;
    if (command != NULL) {
        sy_buffer_format(out, "usage: %s %s [OPTION...] %s\n\n%s.\n", usage->name, command->name,
                         command->operands, command->summary);
    } else {
        sy_buffer_format(out, "usage: %s %s\n\n", usage->name, usage->synopsis);
        write_command_list(out, usage->commands);
    }
    sy_buffer_append_string(out, options->name != NULL ? "\n" : "");
    for (; options->name != NULL; options++) {
        write_option_help(out, options);
    }
    if (command == NULL) {
        sy_buffer_format(out, "\n%s\n", usage->footer);
    }
}

/* ---- The manual page ---- */

/* Moves the text to the page, escaping what roff would take for a hyphen or for markup. */
static void flush_as_roff(sy_buffer *out, sy_buffer *text) {
    for (size_t index = 0; index < text->length; index++) {
        char letter[] = {text->bytes[index], '\0'};
        sy_buffer_append_string(out, *letter == '-' ? "\\-" : *letter == '\\' ? "\\e" : letter);
    }
    out->failed |= text->failed;
    sy_buffer_free(text);
}

static void write_roff_option(sy_buffer *out, const sy_option *option) {
    sy_buffer text = {0};
    sy_buffer_append_string(out, ".TP\n\\fB");
    if (option->letter != '\0') {
        sy_buffer_format(&text, "-%c, ", option->letter);
    }
    sy_buffer_format(&text, "--%s", option->name);
    flush_as_roff(out, &text);
    sy_buffer_format(out, " \\fI%s\\fR\n\\&", option->value_name != NULL ? option->value_name : "");
    write_explanation(&text, option);
    flush_as_roff(out, &text);
    sy_buffer_append_string(out, "\n");
}

void sy_write_roff(sy_buffer *out, const sy_usage *usage, const sy_option *options) {
    sy_buffer_append_string(out, ".SH OPTIONS\n");
    for (; options->name != NULL; options++) {
        write_roff_option(out, options);
    }
    sy_buffer_append_string(out, ".SH COMMANDS\n");
    for (const sy_command *command = usage->commands; command->name != NULL; command++) {
        sy_buffer text = {0};
        sy_buffer_format(&text, ".SS %s%s%s\n%s.\n", command->name,
                         command->operands[0] != '\0' ? " " : "", command->operands,
                         command->summary);
        flush_as_roff(out, &text);
        sy_option_table table = sy_options_of(usage, command);
        for (const sy_option *option = table.items; option->name != NULL; option++) {
            if (strcmp(option->name, "help") != 0) {
                write_roff_option(out, option);
            }
        }
    }
}
