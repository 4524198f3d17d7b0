/* Runs jobs at one size and at ten times that, through each interface. Every factor should be
 * about ten. The cost of an empty job is taken off first. */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>

#include "tests/bench/measure.h"

enum { ROUNDS = 5, LONGEST_PATH = 128 };

typedef struct {
    const char *name;
    long size;
    const char *program;  /* it may use `size` */
    const char *repeated; /* written after it, `size` times */
    bool reads_numbers;
} scaled_job;

static const scaled_job jobs[] = {
    {"empty", 0, "", "", false},
    {"source", 8000, "var x = 1;\n", "if (x > 1) x = x % 7 + 2; else x = x * 3;\n", false},
    {"input", 200000,
     "var sum = 0; for (var n = readNumber(); n != nil; n = readNumber()) sum = sum + n;", "",
     true},
    {"output", 200000, "for (var i = 0; i < size; i = i + 1) print i;", "", false},
    {"read, sort, print", 100000,
     "var all = []; for (var n = readNumber(); n != nil; n = readNumber()) push(all, n);"
     "sort(all); for (var i = 0; i < size; i = i + 1) print all[i];",
     "", true},
    {"list", 2000000, "var list = []; for (var i = 0; i < size; i = i + 1) push(list, i);", "",
     false},
    {"map", 200000, "var map = Map(); for (var i = 0; i < size; i = i + 1) map[i * 7] = i;", "",
     false},
    {"map of strings", 100000,
     "var map = Map(); for (var i = 0; i < size; i = i + 1) map[str(i)] = i;", "", false},
    {"live heap", 400000, "var chain; for (var i = 0; i < size; i = i + 1) chain = [chain, i];", "",
     false},
};

typedef struct {
    double library;
    double command;
    double http;
    double memory;
} figures;

static FILE *create(char path[LONGEST_PATH], const char *name) {
    snprintf(path, LONGEST_PATH, "%s/%s", sy_work_folder(), name);
    FILE *file = fopen(path, "w");
    if (file == NULL) {
        err(1, "%s", path);
    }
    return file;
}

static figures measure(const scaled_job *job, long size, const char *server) {
    char path[LONGEST_PATH];
    char input[LONGEST_PATH];
    FILE *source = create(path, "job.lox");
    FILE *numbers = create(input, "job.in");
    fprintf(source, "var size = %ld;\n%s", size, job->program);
    for (long index = 0; index < size; index++) {
        fputs(job->repeated, source);
        if (job->reads_numbers) {
            fprintf(numbers, "%ld\n", index * 7919 % 1000003);
        }
    }
    fclose(source);
    fclose(numbers);
    sy_measurement library = {0};
    sy_measurement command = {0};
    sy_measurement http = {0};
    for (int round = 0; round < ROUNDS; round++) {
        sy_keep_best(&library, sy_measure_library(input, path));
        sy_keep_best(&command, sy_measure(input, SY_BUILD_DIRECTORY "/stackyard run %s", path));
        sy_keep_best(&http,
                     sy_measure(input, SY_BUILD_DIRECTORY "/stackyard run %s %s", server, path));
    }
    return (figures){library.cpu_seconds * 1e3, command.cpu_seconds * 1e3, http.wall_seconds * 1e3,
                     command.peak_mebibytes};
}

static void print_growth(double empty, double small, double large) {
    printf(" %9.1f %5.1fx", large, (large - empty) / (small - empty));
}

int main(void) {
    const char *server = sy_start_server();
    figures empty = measure(&jobs[0], 0, server);
    printf("%-18s %9s %16s %16s %16s %16s\n", "", "size", "library ms", "command ms", "HTTP ms",
           "peak MiB");
    printf("%-18s %9d %9.3f %16.1f %16.1f %16.1f\n", jobs[0].name, 0, empty.library, empty.command,
           empty.http, empty.memory);
    for (size_t index = 1; index < sizeof jobs / sizeof *jobs; index++) {
        figures small = measure(&jobs[index], jobs[index].size, server);
        figures large = measure(&jobs[index], jobs[index].size * 10, server);
        printf("%-18s %9ld", jobs[index].name, jobs[index].size * 10);
        print_growth(empty.library, small.library, large.library);
        print_growth(empty.command, small.command, large.command);
        print_growth(empty.http, small.http, large.http);
        print_growth(empty.memory, small.memory, large.memory);
        printf("\n");
    }
    return 0;
}
