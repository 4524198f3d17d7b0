#include "client/commands/commands.h"

const char *const sy_language_choices[] = {"assembly", "lox", "bytecode", NULL};
