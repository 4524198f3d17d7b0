#include "protocol/options/describe.h"
#include "vm/stackyard.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <strings.h>

enum { OPERAND = 1, FIRST_CODE = 256, NAME_BYTES = 64 };

#define FAIL(message, ...) (sy_buffer_format(message, __VA_ARGS__), false)

/* ---- Values. `origin` is how the user named the option: by its flag or by its variable. ---- */

/* Reads digits and perhaps a unit. A quantity that is too large reads as UINT64_MAX. */
static bool read_quantity(const char *text, uint64_t *value) {
    static const struct {
        const char *name;
        uint64_t size;
    } units[] = {{"", 1},          {"k", 1000},      {"M", 1000000},  {"G", 1000000000},
                 {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}};
    char *unit = NULL;
    uint64_t number = strtoull(text, &unit, 10); /* which saturates too */
    unit += strspn(unit, " ");
    for (size_t index = 0; index < sizeof units / sizeof *units; index++) {
        if (isdigit((unsigned char)text[0]) && strcasecmp(unit, units[index].name) == 0) {
            *value =
                number > UINT64_MAX / units[index].size ? UINT64_MAX : number * units[index].size;
            return true;
        }
    }
    return false;
}

static bool set_number(const sy_option *option, const char *origin, const char *text,
                       sy_buffer *message) {
    uint64_t maximum = option->maximum != 0 ? option->maximum : INT64_MAX;
    if (!read_quantity(text, option->number) || *option->number < option->minimum) {
        return FAIL(message,
                    "%s takes a whole number from %" PRIu64 " to %" PRIu64
                    " (k, M, G, KiB, MiB or GiB may follow), not '%s'",
                    origin, option->minimum, maximum, text);
    }
    return *option->number <= maximum ||
           FAIL(message, "%s must be from %" PRIu64 " to %" PRIu64 ", not '%s'", origin,
                option->minimum, maximum, text);
}

static bool set_choice(const sy_option *option, const char *origin, const char *text,
                       sy_buffer *message) {
    for (int index = 0; option->choices[index] != NULL; index++) {
        if (strcasecmp(text, option->choices[index]) == 0) {
            *option->choice = index;
            return true;
        }
    }
    sy_buffer_format(message, "%s must be ", origin);
    sy_write_choices(message, option->choices);
    return FAIL(message, ", not '%s'", text);
}

static bool set(const sy_usage *usage, const sy_option *option, const char *origin,
                const char *text, sy_buffer *message) {
    if (option->flag != NULL) {
        *option->flag = strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
        return *option->flag || strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0 ||
               FAIL(message, "%s takes true, false, 1 or 0, not '%s'", origin, text);
    }
    if (option->text != NULL) {
        *option->text = text;
        return text[0] != '\0' || usage->variable_prefix == NULL ||
               FAIL(message, "%s cannot be empty", origin);
    }
    if (option->list != NULL) {
        sy_buffer_format(option->list, ",%s", text);
        return sy_buffer_string(option->list) != NULL || FAIL(message, "out of memory");
    }
    if (option->each != NULL) {
        sy_buffer_append(option->each, text, strlen(text) + 1);
        return !option->each->failed || FAIL(message, "out of memory");
    }
    return (option->number != NULL ? set_number : set_choice)(option, origin, text, message);
}

/* ---- The environment ---- */

static void name_variable(const sy_usage *usage, const sy_option *option, char name[NAME_BYTES]) {
    snprintf(name, NAME_BYTES, "%s%s", usage->variable_prefix, option->name);
    for (char *letter = name; *letter != '\0'; letter++) {
        *letter = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    }
}

bool sy_variable_is_option(const sy_usage *usage, const sy_option *options, const char *variable) {
    for (char name[NAME_BYTES]; options->name != NULL; options++) {
        name_variable(usage, options, name);
        if (sy_bytes_equal((sy_bytes){variable, strcspn(variable, "=")}, name)) {
            return true;
        }
    }
    return false;
}

/* For an option that is not on the command line. An empty variable counts as unset. */
static bool set_default(const sy_usage *usage, const sy_option *option, sy_buffer *message) {
    char name[NAME_BYTES] = "";
    if (usage->variable_prefix != NULL) {
        name_variable(usage, option, name);
    }
    const char *text = getenv(name);
    text = text != NULL && text[0] != '\0' ? text : option->preset;
    return text == NULL || set(usage, option, name, text, message);
}

/* ---- Commands ---- */

/* Returns how many of the words spell the name, or 0 if they do not. */
static size_t match(const char *name, const sy_arguments *arguments) {
    for (size_t count = 0; count < arguments->count; count++) {
        sy_bytes part = {name, strcspn(name, " ")};
        if (!sy_bytes_equal(part, arguments->words[count])) {
            break;
        }
        if (name[part.length] == '\0') {
            return count + 1;
        }
        name += part.length + 1;
    }
    return 0;
}

bool sy_arguments_take_command(sy_arguments *arguments) {
    for (const sy_command *command = arguments->usage->commands; command->name != NULL; command++) {
        size_t used = match(command->name, arguments);
        if (used > 0) {
            *arguments = (sy_arguments){arguments->usage, command, arguments->words + used,
                                        .count = arguments->count - used};
            return true;
        }
    }
    return false;
}

static bool point_to_help(const sy_arguments *arguments, sy_buffer *message) {
    const sy_command *command = arguments->command;
    return FAIL(message, "; see '%s %s%s--help'", arguments->usage->name,
                command != NULL ? command->name : "", command != NULL ? " " : "");
}

bool sy_arguments_check_operands(const sy_arguments *arguments, sy_buffer *message) {
    const sy_command *command = arguments->command;
    if (arguments->count > command->maximum_operands) {
        sy_buffer_format(message, "unexpected '%s'", arguments->words[command->maximum_operands]);
    } else if (arguments->count < command->minimum_operands) {
        sy_buffer_format(message, "%s needs %s", command->name, command->operands);
    } else {
        return true;
    }
    return point_to_help(arguments, message);
}

/* ---- Parsing ---- */

typedef struct {
    sy_arguments *arguments;
    sy_buffer *message;
    sy_option_table table;
    struct option names[SY_MAXIMUM_OPTIONS + 1]; /* These two are the table as getopt wants it. */
    char letters[2 * SY_MAXIMUM_OPTIONS + 3];
    bool is_given[SY_MAXIMUM_OPTIONS];
    bool wants_help;
    bool wants_version;
    int wanted_form; /* of --generate, or -1 */
} option_parser;

static void fill_table(option_parser *self, const sy_option *options) {
    static const char *const forms[] = {"bash", "zsh", "fish", "roff", NULL};
    sy_option *item = self->table.items;
    for (; options->name != NULL; options++) {
        assert(item + 3 < self->table.items + SY_MAXIMUM_OPTIONS);
        *item++ = *options;
    }
    *item++ = (sy_option){"help", NULL, "show this help", 'h', .flag = &self->wants_help};
    if (self->arguments->command == NULL) {
        *item++ = (sy_option){"version", NULL, "show the version", .flag = &self->wants_version};
        *item = (sy_option){"generate", "FORM", "print completions or manual text",
                            .choice = &self->wanted_form, .choices = forms};
    }
}

static void prepare_getopt(option_parser *self) {
    int for_flag =
        self->arguments->usage->variable_prefix != NULL ? optional_argument : no_argument;
    /* '-' hands operands over in place, whatever the environment says; ':' silences getopt. */
    char *letter = stpcpy(self->letters, "-:");
    for (int index = 0; self->table.items[index].name != NULL; index++) {
        const sy_option *option = &self->table.items[index];
        self->names[index] =
            (struct option){option->name, option->flag != NULL ? for_flag : required_argument, NULL,
                            FIRST_CODE + index};
        if (option->letter != '\0') {
            *letter++ = option->letter;
            letter = stpcpy(letter, option->flag != NULL ? "" : ":");
        }
    }
}

/* Acts on what getopt returned for the word. */
static bool take_option(option_parser *self, int code, const char *word) {
    for (int index = 0; self->table.items[index].name != NULL; index++) {
        const sy_option *option = &self->table.items[index];
        if (code == FIRST_CODE + index || code == option->letter) {
            char origin[NAME_BYTES];
            snprintf(origin, sizeof origin, "--%s", option->name);
            self->is_given[index] = true;
            return set(self->arguments->usage, option, origin, optarg != NULL ? optarg : "true",
                       self->message);
        }
    }
    if (code == ':') {
        return FAIL(self->message, "%s needs a value", word);
    }
    if (optopt >= FIRST_CODE) {
        return FAIL(self->message, "%.*s takes no value", (int)strcspn(word, "="), word);
    }
    sy_buffer_format(self->message, "unknown option %s", word);
    return point_to_help(self->arguments, self->message);
}

/* Returns false if no option has asked for an answer. */
static bool answer(const option_parser *self) {
    static void (*const writers[])(sy_buffer *, const sy_usage *, const sy_option *) = {
        sy_write_bash_completion, sy_write_zsh_completion, sy_write_fish_completion, sy_write_roff};
    const sy_usage *usage = self->arguments->usage;
    if (self->wants_help) {
        sy_write_help(self->message, self->arguments, self->table.items);
    } else if (self->wants_version) {
        sy_buffer_format(self->message, "%s " SY_VERSION "\n", usage->name);
    } else if (self->wanted_form >= 0) {
        writers[self->wanted_form](self->message, usage, self->table.items);
    } else {
        return false;
    }
    return true;
}

static sy_options_outcome read_words(option_parser *self) {
    sy_arguments *arguments = self->arguments;
    char **words = arguments->words - 1; /* getopt passes over the first word. */
    int count = (int)arguments->count + 1;
    arguments->count = 0;
    for (;;) {
        const char *word = words[optind];
        int code = getopt_long(count, words, self->letters, self->names, NULL);
        if (code == -1) {
            break;
        }
        if (code == OPERAND) {
            arguments->words[arguments->count++] = optarg;
        } else if (!take_option(self, code, word)) {
            return SY_OPTIONS_WRONG;
        } else if (answer(self)) {
            return SY_OPTIONS_ANSWERED;
        }
    }
    while (optind < count) { /* These follow "--". */
        arguments->words[arguments->count++] = words[optind++];
    }
    return SY_OPTIONS_PARSED;
}

sy_options_outcome sy_options_parse(sy_arguments *arguments, const sy_option *options,
                                    sy_buffer *message) {
    option_parser self = {arguments, message, .wanted_form = -1};
    fill_table(&self, options);
    if (arguments->listing != NULL) {
        *arguments->listing = self.table;
        return SY_OPTIONS_ANSWERED;
    }
    prepare_getopt(&self);
    sy_options_outcome outcome = read_words(&self);
    if (outcome != SY_OPTIONS_PARSED) {
        return outcome;
    }
    bool is_right = arguments->command == NULL || sy_arguments_check_operands(arguments, message);
    for (size_t index = 0; is_right && options[index].name != NULL; index++) {
        is_right = self.is_given[index] || set_default(arguments->usage, &options[index], message);
    }
    return is_right ? SY_OPTIONS_PARSED : SY_OPTIONS_WRONG;
}
