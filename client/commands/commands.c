#include "client/commands/commands.h"

#include "client/support/complaint.h"
#include "protocol/request.h"

#include <stdlib.h>

const char *const sy_language_choices[] = {"assembly", "lox", "bytecode", NULL};

void sy_apply_given_limits(sy_limits *limits, const sy_limits *given) {
#define APPLY_LIMIT(key) limits->key = given->key != SY_UNLIMITED ? given->key : limits->key;
    SY_LIMITS(APPLY_LIMIT)
}

sy_endpoint sy_default_endpoint(void) {
    const char *token = getenv("STACKYARD_TOKEN");
    return (sy_endpoint){.token = token != NULL && *token != '\0' ? token : NULL};
}

bool sy_complain_of_reply(const sy_problem *problem) {
    return SY_COMPLAIN(EX_IOERR, "cannot read the server's reply: %s", problem->detail);
}
