/* Timing programs for the benchmarks. Any failure ends the benchmark with its cause. */
#pragma once

#include <stdint.h>

typedef struct {
    double cpu_seconds;
    double wall_seconds;
    double peak_mebibytes;
    uint64_t output_hash;
} sy_measurement;

/* Runs a command, made as printf would and split at spaces, with `input` as its standard input. */
sy_measurement sy_measure(const char *input, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Compiles and runs the file through the library, with no limits. It gives times only. */
sy_measurement sy_measure_library(const char *input, const char *path);

/* Keeps the lesser of each figure. `best` starts zeroed. */
void sy_keep_best(sy_measurement *best, sy_measurement measurement);

/* Starts a server with its highest ceilings, which stops when the benchmark ends. Returns the
 * options that make `stackyard run` use it to the full. */
const char *sy_start_server(void);

/* A folder that is removed when the benchmark ends. */
const char *sy_work_folder(void);
