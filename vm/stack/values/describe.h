/* Describes a value in a few words, for an error message. It never allocates or charges. */
#pragma once

#include "vm/stack/values/runtime.h"

typedef struct {
    char text[sizeof(sy_excerpt) + sizeof "the string \"\""];
} sy_description;

/* Gives nil, a bool or a number as it prints, a string as `the string "abc"`, and anything else by
 * its type, as in "a list". Use it as sy_describe(runtime, value).text within one expression. */
sy_description sy_describe(const sy_runtime *runtime, sy_value value);
