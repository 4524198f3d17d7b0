/* Making and comparing modules in tests. Each function fails the test if it cannot do its job. */
#pragma once

#include "vm/stackyard.h"

sy_module *sy_test_compile_bytes(sy_language language, const char *source, size_t length);

/* The module after a trip through its file, or through its listing. Both must encode as it does. */
sy_module *sy_test_reloaded(const sy_module *module);
sy_module *sy_test_reassembled(const sy_module *module);
void sy_test_round_trips(const sy_module *module);

/* Checks the module's listing, written on one line with " / " between lines and no positions. */
void sy_test_listing(sy_language language, const char *source, const char *expected);

/* Checks the status, and the errors written one a line as "line:column: message". */
void sy_test_refused(sy_language language, const char *source, size_t length, const char *expected);

/* Joins pieces into a source, which the caller frees. A piece is written `count` times, and
 * each # in it stands for the repetition's number. */
typedef struct {
    const char *text;
    size_t count;
} sy_test_piece;

char *sy_test_generate(const sy_test_piece *pieces);
#define SY_TEST_GENERATE(...) sy_test_generate((const sy_test_piece[]){__VA_ARGS__, {NULL, 0}})
