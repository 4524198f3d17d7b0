/* The options as bash, zsh and fish complete them. */
#include "protocol/options/describe.h"

static bool takes_path(const sy_option *option) {
    return strcmp(option->value_name, "FILE") == 0 || strcmp(option->value_name, "DIR") == 0;
}

static void write_choice_words(sy_buffer *out, const sy_option *option) {
    for (size_t index = 0; option->choices != NULL && option->choices[index] != NULL; index++) {
        sy_buffer_format(out, " %s", option->choices[index]);
    }
}

/* Writes text that stands inside single quotes, with a backslash before each special character. */
static void write_quoted(sy_buffer *out, const char *text, const char *special) {
    for (; *text != '\0'; text++) {
        sy_buffer_append_string(out, strchr(special, *text) != NULL ? "\\" : "");
        sy_buffer_append_string(out, *text == '\'' ? "'\"'\"'" : (char[]){*text, '\0'});
    }
}

static int first_word_length(const sy_command *command) {
    return (int)strcspn(command->name, " ");
}

/* Whether the command is the first of a group that shares a first word, such as "problem". */
static bool opens_group(const sy_usage *usage, const sy_command *command) {
    size_t length = (size_t)first_word_length(command);
    const sy_command *first = usage->commands;
    while (strncmp(first->name, command->name, length + 1) != 0) {
        first++;
    }
    return command->name[length] == ' ' && first == command;
}

/* Writes the words that can follow the group's first word, or with a NULL group the program's. */
static void write_next_words(sy_buffer *out, const sy_usage *usage, const sy_command *group) {
    for (const sy_command *command = usage->commands; command->name != NULL; command++) {
        int length = first_word_length(command);
        if (group == NULL && (command->name[length] == '\0' || opens_group(usage, command))) {
            sy_buffer_format(out, " %.*s", length, command->name);
        } else if (group != NULL && strncmp(command->name, group->name, (size_t)length + 1) == 0) {
            sy_buffer_append_string(out, command->name + length);
        }
    }
}

/* ---- bash, which falls back on file names where it is offered no words ---- */

/* Leaves a quotation open, for the words to offer in place of an operand. */
static void begin_bash_case(sy_buffer *out, const sy_option *options) {
    sy_buffer_append_string(out, "        case $previous in\n");
    for (const sy_option *option = options; option->name != NULL; option++) {
        if (option->value_name != NULL) {
            sy_buffer_format(out, "        --%s", option->name);
            sy_buffer_append(out, (char[]){'|', '-', option->letter}, option->letter ? 3 : 0);
            sy_buffer_format(out, ") paths=%s words='", takes_path(option) ? "yes" : "");
            write_choice_words(out, option);
            sy_buffer_append_string(out, "' ;;\n");
        }
    }
    sy_buffer_append_string(out, "        *) [[ $word == -* ]] && words='");
    for (const sy_option *option = options; option->name != NULL; option++) {
        sy_buffer_format(out, " --%s", option->name);
    }
    sy_buffer_append_string(out, "' || words='");
}

void sy_write_bash_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options) {
    static const char end_of_case[] = "' ;;\n        esac ;;\n";
    sy_buffer_format(out,
                     "_%s() {\n"
                     "    local word=${COMP_WORDS[COMP_CWORD]} words= paths=yes\n"
                     "    local previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
                     "    # bash splits --name=value at the equals sign.\n"
                     "    [[ $word == = ]] && word=\n"
                     "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                     "    case \" ${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n",
                     usage->name);
    for (const sy_command *command = usage->commands; command->name != NULL; command++) {
        if (opens_group(usage, command)) {
            sy_buffer_format(out, "    ' %.*s ') words='", first_word_length(command),
                             command->name);
            write_next_words(out, usage, command);
            sy_buffer_append_string(out, "' ;;\n");
        }
        sy_option_table own = sy_options_of(usage, command);
        sy_buffer_format(out, "    %s' %s '*)\n", command->run == NULL ? "*" : "", command->name);
        begin_bash_case(out, command->run == NULL ? options : own.items);
        sy_buffer_append_string(out, end_of_case);
    }
    sy_buffer_append_string(out, "    *)\n");
    begin_bash_case(out, options);
    write_next_words(out, usage, NULL);
    sy_buffer_format(out,
                     "%s    esac\n"
                     "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                     "    [[ $paths && ! $words ]] || compopt +o default 2>/dev/null\n"
                     "}\ncomplete -o default -F _%s %s\n",
                     end_of_case, usage->name, usage->name);
}

/* ---- zsh ---- */

/* Leaves the call of _arguments open, for the operands. */
static void begin_zsh_arguments(sy_buffer *out, const sy_option *options) {
    sy_buffer_append_string(out, "    _arguments -S \\\n        ");
    for (const sy_option *option = options; option->name != NULL; option++) {
        const char *equals = option->value_name != NULL ? "=" : "";
        if (option->letter != '\0') {
            sy_buffer_format(out, "{-%c,--%s%s}'[", option->letter, option->name, equals);
        } else {
            sy_buffer_format(out, "'--%s%s[", option->name, equals);
        }
        write_quoted(out, option->help, "[]");
        sy_buffer_append_string(out, "]");
        if (option->choices != NULL) {
            sy_buffer_format(out, ":%s:(", option->value_name);
            write_choice_words(out, option);
            sy_buffer_append_string(out, ")");
        } else if (option->value_name != NULL) {
            sy_buffer_format(out, ":%s:%s", option->value_name,
                             takes_path(option) ? "_files" : " ");
        }
        sy_buffer_append_string(out, "' \\\n        ");
    }
}

/* Opens a branch for a line that starts with these words, and takes them off that line. */
static void begin_zsh_branch(sy_buffer *out, const char *name, int length) {
    int count = memchr(name, ' ', (size_t)length) != NULL ? 2 : 1;
    sy_buffer_format(out,
                     "if [[ \"${words[2,CURRENT-1]} \" == '%.*s '* ]]; then\n"
                     "    shift %d words\n    (( CURRENT -= %d ))\n",
                     length, name, count, count);
}

void sy_write_zsh_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options) {
    sy_buffer_format(out, "#compdef %s\n", usage->name);
    for (const sy_command *command = usage->commands; command->run != NULL; command++) {
        sy_option_table own = sy_options_of(usage, command);
        begin_zsh_branch(out, command->name, (int)strlen(command->name));
        begin_zsh_arguments(out, own.items);
        sy_buffer_append_string(out, "'*:file:_files'\n    return\nfi\n");
    }
    for (const sy_command *command = usage->commands; command->name != NULL; command++) {
        if (opens_group(usage, command)) {
            begin_zsh_branch(out, command->name, first_word_length(command));
            sy_buffer_append_string(out, "    _arguments '1:command:(");
            write_next_words(out, usage, command);
            sy_buffer_append_string(out, ")'\n    return\nfi\n");
        }
    }
    begin_zsh_arguments(out, options);
    sy_buffer_append_string(out, "'1:command:(");
    write_next_words(out, usage, NULL);
    sy_buffer_append_string(out, ")' '*:file:_files'\n");
}

/* ---- fish ---- */

/* Starts a rule that holds while the words before the cursor are the program's name, then `length`
 * bytes of `name`, and then whatever the pattern `rest` matches. */
static void begin_fish_rule(sy_buffer *out, const sy_usage *usage, const char *name, int length,
                            const char *rest) {
    sy_buffer_format(out,
                     "complete -c %s -n 'string match -qr -- \"^\\S+%s%.*s%s\""
                     " (string join \" \" -- (commandline -opc))'",
                     usage->name, length > 0 ? " " : "", length, name, rest);
}

static void end_fish_rule(sy_buffer *out, const char *description) {
    sy_buffer_append_string(out, " -d '");
    write_quoted(out, description, "");
    sy_buffer_append_string(out, "'\n");
}

static void write_fish_options(sy_buffer *out, const sy_usage *usage, const char *name,
                               const char *rest, const sy_option *options) {
    for (const sy_option *option = options; option->name != NULL; option++) {
        begin_fish_rule(out, usage, name, (int)strlen(name), rest);
        sy_buffer_format(out, " -l %s", option->name);
        if (option->letter != '\0') {
            sy_buffer_format(out, " -s %c", option->letter);
        }
        if (option->value_name != NULL) {
            sy_buffer_format(out, " -%c -a '", takes_path(option) ? 'r' : 'x');
            write_choice_words(out, option);
            sy_buffer_append_string(out, "'");
        }
        end_fish_rule(out, option->help);
    }
}

void sy_write_fish_completion(sy_buffer *out, const sy_usage *usage, const sy_option *options) {
    /* A command with options of its own comes first. Otherwise any options may come before it. */
    bool is_command_first = usage->commands->run != NULL;
    write_fish_options(out, usage, "", is_command_first ? "\\z" : "", options);
    for (const sy_command *command = usage->commands; command->name != NULL; command++) {
        int length = first_word_length(command);
        bool has_two_words = command->name[length] == ' ';
        if (opens_group(usage, command)) {
            begin_fish_rule(out, usage, "", 0, "\\z");
            sy_buffer_format(out, " -f -a %.*s\n", length, command->name);
        }
        begin_fish_rule(out, usage, command->name, has_two_words ? length : 0,
                        is_command_first ? "\\z" : "( -\\S+( [^-]\\S*)?)*\\z");
        sy_buffer_format(out, " -f -a %s", command->name + (has_two_words ? length + 1 : 0));
        end_fish_rule(out, command->summary);
        sy_option_table own = sy_options_of(usage, command);
        write_fish_options(out, usage, command->name, "( |\\z)", own.items);
    }
}
