#include "tests/support/classroom.h"

#include <stdlib.h>

void assert_says(const char *line, const char *part) {
    sy_outcome outcome = sy_shell(line);
    if (outcome.exit_code != 0) {
        fail_msg("%s\nexits with %d: %s", line, outcome.exit_code, outcome.err);
    }
    assert_contains(outcome.out, part);
}

int sy_classroom_open(void **state) {
    sy_class_set_up(state);
    unsetenv("STACKYARD_DATABASE");
    if (sy_class.database[0] != '\0') {
        setenv("STACKYARD_DATABASE", sy_class.database, 1);
    }
    sy_test_server *server = sy_test_server_start("--data-dir course --workers 1");
    setenv("SERVER", server->address, 1);
    setenv("TZ", "UTC", 1);
    *state = server;
    return 0;
}

int sy_classroom_fill(void **state) {
    sy_classroom_open(state);
    sy_scratch_write("right.lox", "print readNumber() + readNumber();");
    sy_scratch_write("half.lox", "print abs(readNumber() + readNumber());");
    assert_says("set -e; stackyard login $SERVER < course/admin-token; stackyard problem init sum;"
                "for name in ada alan; do"
                "  stackyard token create $name | HOME=$PWD/$name stackyard login $SERVER;"
                "done",
                "logged in as alan (student)");
    return 0;
}

int sy_classroom_close(void **state) {
    sy_test_server_stop(*state);
    return sy_scratch_leave(state);
}
