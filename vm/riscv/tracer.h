/* Takes a run through the window of a trace. The run gets to the count `from` at full speed, and
 * goes one instruction at a time from there until the window is over. Tracing changes neither the
 * memory nor the count, so a traced run is the same run as a plain one. One run owns a tracer. */
#pragma once

#include "vm/riscv/report/inspector.h"
#include "vm/riscv/run.h"

typedef struct sy_tracer sy_tracer;

/* Borrows both until it is freed. Returns NULL when memory ran out. */
sy_tracer *sy_tracer_create(sy_riscv_run *run, sy_inspector *inspector);
void sy_tracer_free(sy_tracer *tracer);

/* Returns SY_OK once the window is over and the run should simply go on. Any other status is how
 * the run ended, or SY_WAITING, after which this is called again. */
sy_status sy_tracer_advance(sy_tracer *tracer);

/* The steps so far, which are in the inspector's storage. */
sy_trace sy_tracer_result(const sy_tracer *tracer);
