/* Values as error messages mention them. */
#ifndef SY_STACK_VALUES_DESCRIBE_H
#define SY_STACK_VALUES_DESCRIBE_H

#include "vm/stack/values/runtime.h"

typedef struct {
    char text[sizeof(sy_excerpt) + sizeof "the string \"\""];
} sy_description;

/* nil, a bool or a number as it prints, `the string "abc"`, or else "a list" and so on. Use it as
 * sy_describe(runtime, value).text within one expression. */
sy_description sy_describe(const sy_runtime *runtime, sy_value value);

#endif
