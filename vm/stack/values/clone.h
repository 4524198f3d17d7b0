/* Makes deep copies of values, for clone(). See runtime.h for ownership and threads. */
#pragma once

#include "vm/stack/values/runtime.h"

/* Copies every list, stack, vector, map and instance that the value reaches through items, map
 * values and fields, each once, so sharing and cycles keep their shape. Map keys are not copied,
 * since a key that can change is found by its identity. */
sy_status sy_clone(sy_runtime *runtime, sy_value original, sy_value *result);
