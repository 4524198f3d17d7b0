/* The stackyard command: finds the command that the arguments name, and runs it. */
#include "client/commands/commands.h"
#include "client/support/complaint.h"
#include "client/support/files.h"

#include <unistd.h>

static const sy_command commands[] = {
    {"run", "FILE", 1, 1, "Run a .lox, .asm or .syb program (- for standard input)",
     sy_command_run},
    {"repl", "", 0, 0, "Run Lox entry by entry", sy_command_repl},
    {"compile", "FILE", 1, 1, "Compile a program to a .syb module", sy_command_compile},
    {"disasm", "FILE", 1, 1, "Show a program as assembly", sy_command_disasm},
    {"grade", "PROBLEM SUBMISSION...", 2, SIZE_MAX,
     "Mark files, folders or a class's zip archive against a problem", sy_command_grade},
    {"problem init", "FOLDER", 1, 1, "Make a problem to start from", sy_command_problem_init},
    {"problem check", "PROBLEM", 1, 1, "Try a problem's reference solutions, and suggest limits",
     sy_command_problem_check},
    {0},
};

static void print_overview(int descriptor) {
    sy_buffer help = {0};
    sy_buffer_append_string(&help, "usage: stackyard COMMAND [OPTION...] [OPERAND...]\n\n");
    for (const sy_command *command = commands; command->name != NULL; command++) {
        sy_buffer_format(&help, "  %-15s%s\n", command->name, command->summary);
    }
    sy_buffer_append_string(&help, "\n'stackyard COMMAND --help' lists a command's options, and "
                                   "'stackyard --version' the version.\n");
    sy_write_all(descriptor, "the help", sy_buffer_bytes(&help));
    sy_buffer_free(&help);
}

/* How many of the words, which end with NULL, spell the name: 0 if they do not. */
static size_t match(const char *name, char **words) {
    for (size_t count = 0; words[count] != NULL; count++) {
        sy_bytes part = {name, strcspn(name, " ")};
        if (!sy_bytes_equal(part, words[count])) {
            break;
        }
        if (name[part.length] == '\0') {
            return count + 1;
        }
        name += part.length + 1;
    }
    return 0;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int dispatch(char **words, size_t count) {
    for (const sy_command *command = commands; command->name != NULL; command++) {
        size_t used = match(command->name, words);
        if (used > 0) {
            return command->run(&(sy_arguments){command, words + used, count - used});
        }
    }
    if (asks_for_help(words[0]) || asks_for_help(words[count - 1])) {
        print_overview(STDOUT_FILENO);
    } else if (strcmp(words[0], "--version") == 0) {
        sy_write_all(STDOUT_FILENO, "standard output", sy_bytes_of("stackyard " SY_VERSION "\n"));
    } else {
        sy_record_complaint(EX_USAGE, "unknown command '%s'", words[0]);
        print_overview(STDERR_FILENO);
    }
    return 0;
}

int main(int count, char **words) {
    if (count > 1) {
        return sy_exit_code(dispatch(words + 1, (size_t)count - 1));
    }
    if (isatty(STDIN_FILENO)) {
        return sy_exit_code(dispatch((char *[]){"repl", NULL}, 1));
    }
    print_overview(STDERR_FILENO);
    return EX_USAGE;
}
