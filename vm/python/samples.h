/* A Python program's profile. Counting each line from inside would change the program's cost, so
 * the run is stopped at fixed counts instead, and each stretch is put down to the line that it
 * ended in. The same request therefore always has the same profile. One run owns its samples. */
#pragma once

#include "vm/python/task.h"

typedef struct sy_python_samples sy_python_samples;

/* Returns NULL when memory ran out. */
sy_python_samples *sy_python_samples_create(void);
void sy_python_samples_free(sy_python_samples *samples);

/* Runs a task that has samples, taking them as it goes, until it ends or waits. */
sy_status sy_python_advance_sampling(sy_python_task *task);
/* Fills in the result's profile, which sums to its count. */
sy_status sy_python_summarize_samples(sy_python_task *task, sy_result *result);
