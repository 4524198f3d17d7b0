#include "client/commands/commands.h"

#include <stdlib.h>

const char *const sy_language_choices[] = {"assembly", "lox", "bytecode", NULL};

sy_endpoint sy_default_endpoint(void) {
    const char *token = getenv("STACKYARD_TOKEN");
    return (sy_endpoint){.token = token != NULL && *token != '\0' ? token : NULL};
}
