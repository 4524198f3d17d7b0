#include "tests/bench/measure.h"

#include <err.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "vm/stackyard.h"
#include "vm/support/clock.h"

enum { MOST_WORDS = 32, LONGEST_COMMAND = 1024 };

static pid_t server;
static char folder[] = "/tmp/stackyard-bench-XXXXXX";

static double seconds_since(uint64_t start, uint64_t now) {
    return (double)(now - start) / 1e9;
}

/* Returns the command's standard output. */
static FILE *start(char *command, const char *input, pid_t *process) {
    char *words[MOST_WORDS] = {strtok(command, " ")};
    for (size_t count = 1; count < MOST_WORDS - 1; count++) {
        words[count] = strtok(NULL, " ");
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        err(1, "pipe");
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input, O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (words[0] == NULL || posix_spawnp(process, words[0], &actions, NULL, words, environ) != 0) {
        errx(1, "cannot start %s", command);
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return fdopen(ends[0], "r");
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

sy_measurement sy_measure(const char *input, const char *format, ...) {
    char command[LONGEST_COMMAND];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);

    sy_measurement measurement = {0};
    uint64_t began = sy_wall_nanoseconds();
    pid_t process;
    FILE *output = start(command, input, &process);
    for (int byte; (byte = getc_unlocked(output)) != EOF;) {
        measurement.output_hash = measurement.output_hash * 31 + (uint64_t)byte;
    }
    fclose(output);
    int status;
    struct rusage usage;
    if (wait4(process, &status, 0, &usage) < 0 || status != 0) {
        errx(1, "%s failed", command);
    }
    measurement.wall_seconds = seconds_since(began, sy_wall_nanoseconds());
    measurement.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
    measurement.peak_mebibytes = (double)usage.ru_maxrss / 1024;
    return measurement;
}

static char *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "r");
    if (file == NULL) {
        err(1, "%s", path);
    }
    char *text = NULL;
    size_t capacity = 0;
    ssize_t count = getdelim(&text, &capacity, '\0', file);
    *length = count < 0 ? 0 : (size_t)count;
    fclose(file);
    return text;
}

static sy_measurement run_in_library(const char *input, const char *path) {
    sy_options options = sy_default_options();
    options.limits =
        (sy_limits){SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED, SY_UNLIMITED};
    size_t length;
    char *source = read_file(path, &length);
    char *text = read_file(input, &options.input_length);
    options.input = text;
    sy_language language = strstr(path, ".lox") != NULL ? SY_LANGUAGE_LOX : SY_LANGUAGE_ASSEMBLY;

    uint64_t began = sy_cpu_nanoseconds();
    sy_module *module = NULL;
    sy_result result = {0};
    if (sy_compile(language, source, length, &module, &result.errors) != SY_OK) {
        errx(1, "%s does not compile", path);
    }
    sy_run(module, &options, &result);
    if (result.status != SY_OK) {
        errx(1, "%s ended with %s", path, sy_status_name(result.status));
    }
    sy_result_free(&result);
    sy_module_free(module);
    free(source);
    free(text);
    return (sy_measurement){.cpu_seconds = seconds_since(began, sy_cpu_nanoseconds())};
}

/* In a child, since a command's peak memory starts from that of the process that spawned it. */
sy_measurement sy_measure_library(const char *input, const char *path) {
    sy_measurement *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    fflush(stdout);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        *shared = run_in_library(input, path);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
        errx(1, "the library failed on %s", path);
    }
    sy_measurement measurement = *shared;
    munmap(shared, sizeof *shared);
    return measurement;
}

static void keep_lesser(double *best, double figure) {
    *best = *best == 0 || figure < *best ? figure : *best;
}

void sy_keep_best(sy_measurement *best, sy_measurement measurement) {
    keep_lesser(&best->cpu_seconds, measurement.cpu_seconds);
    keep_lesser(&best->wall_seconds, measurement.wall_seconds);
    keep_lesser(&best->peak_mebibytes, measurement.peak_mebibytes);
    best->output_hash = measurement.output_hash;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void clean_up(void) {
    if (server > 0) {
        kill(server, SIGTERM);
        waitpid(server, NULL, 0);
    }
    nftw(folder, remove_entry, MOST_WORDS, FTW_DEPTH | FTW_PHYS);
}

const char *sy_work_folder(void) {
    if (strstr(folder, "XXXXXX") != NULL && (mkdtemp(folder) == NULL || atexit(clean_up) != 0)) {
        err(1, "%s", folder);
    }
    return folder;
}

const char *sy_start_server(void) {
    static char options[LONGEST_COMMAND];
    char line[LONGEST_COMMAND / 2];
    snprintf(line, sizeof line,
             SY_BUILD_DIRECTORY "/stackyardd --listen 127.0.0.1:0 --data-dir %s/data --log-rate 0 "
                                "--max-open-instructions 20000000000 --max-open-heap-bytes 512MiB",
             sy_work_folder());
    FILE *output = start(line, "/dev/null", &server);
    const char *address = fgets(line, sizeof line, output) == NULL ? NULL : strstr(line, "http://");
    if (address == NULL) {
        errx(1, "the server did not start");
    }
    snprintf(
        options, sizeof options,
        "--server %.*s --instructions 20000000000 --heap-bytes 536870912 --output-bytes 16777216",
        (int)strcspn(address, " \n"), address);
    return options;
}
