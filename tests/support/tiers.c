#include "tests/support/tiers.h"

#include "tests/support/difference.h"

sy_test_run sy_test_run_on_every_tier(const sy_module *module, sy_options options) {
    options.native = SY_NATIVE_NEVER;
    sy_test_run interpreted = sy_test_run_module(module, &options);
    for (int is_at_once = 0; is_at_once < 2; is_at_once++) {
        options.native = is_at_once ? SY_NATIVE_AT_ONCE : SY_NATIVE_WHEN_HOT;
        sy_test_run native = sy_test_run_module(module, &options);
        sy_test_agree(&interpreted, &native, is_at_once ? "native at once" : "native when hot");
        sy_test_run_free(&native);
    }
    return interpreted;
}

sy_options sy_test_options_with_argument(const char *const *argument) {
    sy_options options = sy_test_guest_options();
    options.args = argument;
    options.arg_count = 1;
    return options;
}

void sy_test_expect_guest(const sy_module *module, const char *argument, const char *expected) {
    sy_test_run run = sy_test_run_on_every_tier(module, sy_test_options_with_argument(&argument));
    if (strcmp(run.transcript, expected) != 0) {
        fail_msg("%s gave:\n%s\nand not:\n%s", argument, run.transcript, expected);
    }
    sy_test_run_free(&run);
}
