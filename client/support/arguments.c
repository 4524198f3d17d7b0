#include "client/support/arguments.h"

#include "client/support/complaint.h"
#include "client/support/files.h"
#include "protocol/base/quantity.h"

#include <assert.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MAXIMUM_OPTIONS = 32, OPERAND = 1, FIRST_CODE = 256, HELP_COLUMN = 26 };

static void append_choices(sy_buffer *out, const char *const *choices) {
    for (size_t index = 0; choices[index] != NULL; index++) {
        const char *separator = choices[index + 1] == NULL ? " or " : ", ";
        sy_buffer_format(out, "%s%s", index == 0 ? "" : separator, choices[index]);
    }
}

static void append_option_help(sy_buffer *out, const sy_option *option) {
    size_t start = out->length;
    if (option->letter != '\0') {
        sy_buffer_format(out, "  -%c, ", option->letter);
    } else {
        sy_buffer_append_string(out, "      ");
    }
    sy_buffer_format(out, "--%s %s", option->name, option->flag != NULL ? "" : option->value_name);
    int used = (int)(out->length - start);
    sy_buffer_format(out, "%*s%s", used < HELP_COLUMN ? HELP_COLUMN - used : 1, "", option->help);
    if (option->choices != NULL) {
        sy_buffer_append_string(out, ": ");
        append_choices(out, option->choices);
    }
    sy_buffer_append_string(out, "\n");
}

static void print_help(const sy_command *command, const sy_option *options) {
    sy_buffer help = {0};
    sy_buffer_format(&help, "usage: stackyard %s [OPTION...] %s\n\n%s.\n\n", command->name,
                     command->operands, command->summary);
    for (; options->name != NULL; options++) {
        append_option_help(&help, options);
    }
    bool unused = false;
    append_option_help(&help, &(sy_option){"help", NULL, "show this help", 'h', .flag = &unused});
    sy_write_file("-", &help);
    sy_buffer_free(&help);
}

static bool set_number(const sy_option *option, const char *text) {
    uint64_t maximum = option->maximum != 0 ? option->maximum : INT64_MAX;
    uint64_t number = 0;
    if (!sy_quantity_read(text, &number)) {
        return SY_COMPLAIN(EX_USAGE,
                           "--%s takes a whole number such as 500, 10M or 64MiB, not '%s'",
                           option->name, text);
    }
    if (number > maximum || number < option->minimum) {
        return SY_COMPLAIN(EX_USAGE, "--%s must be from %" PRIu64 " to %" PRIu64 ", not %s",
                           option->name, option->minimum, maximum, text);
    }
    *option->number = number;
    return true;
}

static bool set_choice(const sy_option *option, const char *text) {
    for (int index = 0; option->choices[index] != NULL; index++) {
        if (strcasecmp(text, option->choices[index]) == 0) {
            *option->choice = index;
            return true;
        }
    }
    sy_buffer choices = {0};
    append_choices(&choices, option->choices);
    sy_record_complaint(EX_USAGE, "--%s must be %.*s, not '%s'", option->name, (int)choices.length,
                        choices.bytes, text);
    sy_buffer_free(&choices);
    return false;
}

static bool set_option(const sy_option *option, const char *text) {
    if (option->flag != NULL) {
        *option->flag = true;
    } else if (option->text != NULL) {
        *option->text = text;
    } else {
        return option->number != NULL ? set_number(option, text) : set_choice(option, text);
    }
    return true;
}

/* The options as getopt_long wants them. */
typedef struct {
    struct option names[MAXIMUM_OPTIONS + 2];
    char letters[2 * MAXIMUM_OPTIONS + 4];
} option_table;

static void fill_table(option_table *table, const sy_option *options) {
    /* '-' hands operands over in place, whatever the environment says; ':' silences getopt. */
    *table = (option_table){.names = {{"help", no_argument, NULL, 'h'}}, .letters = "-:h"};
    char *letter = table->letters + strlen(table->letters);
    for (int index = 0; options[index].name != NULL; index++) {
        assert(index < MAXIMUM_OPTIONS);
        const sy_option *option = &options[index];
        int takes = option->flag != NULL ? no_argument : required_argument;
        table->names[index + 1] = (struct option){option->name, takes, NULL, FIRST_CODE + index};
        if (option->letter != '\0') {
            *letter++ = option->letter;
            letter = stpcpy(letter, takes == no_argument ? "" : ":");
        }
    }
}

static const sy_option *find_option(const sy_option *options, int code) {
    for (int index = 0; options[index].name != NULL; index++) {
        if (code == FIRST_CODE + index || code == options[index].letter) {
            return &options[index];
        }
    }
    return NULL;
}

static bool complain_of_option(const sy_command *command, int code, const char *word) {
    if (code == ':') {
        return SY_COMPLAIN(EX_USAGE, "%s needs a value", word);
    }
    if (optopt >= FIRST_CODE) {
        return SY_COMPLAIN(EX_USAGE, "%.*s takes no value", (int)strcspn(word, "="), word);
    }
    return SY_COMPLAIN(EX_USAGE, "unknown option %s; see 'stackyard %s --help'", word,
                       command->name);
}

static bool check_operands(const sy_arguments *arguments) {
    const sy_command *command = arguments->command;
    if (arguments->count > command->maximum_operands) {
        return SY_COMPLAIN(EX_USAGE, "unexpected '%s'; see 'stackyard %s --help'",
                           arguments->words[command->maximum_operands], command->name);
    }
    return arguments->count >= command->minimum_operands ||
           SY_COMPLAIN(EX_USAGE, "%s needs %s; see 'stackyard %s --help'", command->name,
                       command->operands, command->name);
}

bool sy_arguments_parse(sy_arguments *arguments, const sy_option *options) {
    option_table table;
    fill_table(&table, options);
    char **words = arguments->words - 1; /* getopt_long passes over the command's name */
    int count = (int)arguments->count + 1;
    arguments->count = 0;
    for (;;) {
        const char *word = words[optind];
        int code = getopt_long(count, words, table.letters, table.names, NULL);
        const sy_option *option = find_option(options, code);
        if (code == -1) {
            break;
        }
        if (code == OPERAND) {
            arguments->words[arguments->count++] = optarg;
        } else if (code == 'h') {
            print_help(arguments->command, options);
            return false;
        } else if (option == NULL) {
            return complain_of_option(arguments->command, code, word);
        } else if (!set_option(option, optarg)) {
            return false;
        }
    }
    while (optind < count) {
        arguments->words[arguments->count++] = words[optind++];
    }
    return check_operands(arguments);
}
