/* Builds programs with the toolchain and runs them, in the test's own process. A test that uses
 * this needs a scratch folder: see tests/support/scratch.h. */
#pragma once

#include "protocol/toolchain/toolchain.h"
#include "tests/support/run.h"

/* The default settings, with no cache folder. */
sy_toolchain_settings sy_test_toolchain(void);

/* `files` has a name and a content for each further file, and then a NULL. It may be NULL, as may
 * the settings. The build is valid until the next one. */
const sy_build *sy_test_build_with(const sy_toolchain_settings *settings, sy_language language,
                                   const char *source, const char *const *files);

static inline const sy_build *sy_test_build(sy_language language, const char *source) {
    return sy_test_build_with(NULL, language, source, NULL);
}

/* Its warnings and errors as the command line prints them. Valid until the next call. */
const char *sy_test_messages(const sy_build *build);

/* Fails the test unless the build succeeded. The options may be NULL, for the defaults with this
 * input. The run is valid until the next one. */
const sy_test_run *sy_test_run_build(const sy_build *build, const sy_options *options,
                                     const char *input);

/* The program builds with no warning, and gives this transcript. */
#define assert_built_program(language, source, input, expected)                           \
    do {                                                                                  \
        const sy_build *built = sy_test_build(language, source);                          \
        assert_string_equal(sy_test_messages(built), "");                                 \
        assert_string_equal(sy_test_run_build(built, NULL, input)->transcript, expected); \
    } while (0)
