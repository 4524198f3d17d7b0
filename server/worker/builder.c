#include "server/worker/builder.h"

#include "server/worker/pipes.h"

#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define BUILD_ARGUMENT "--internal-build"
#define PRECOMPILE_ARGUMENT "--internal-precompile"
#define UNCONFINED "unconfined"
enum { NICENESS = 5 };

void sy_builder_arguments_fill(sy_builder_arguments *arguments,
                               const sy_toolchain_settings *settings, bool precompiles) {
    *arguments = (sy_builder_arguments){
        .words = {"stackyardd", precompiles ? PRECOMPILE_ARGUMENT : BUILD_ARGUMENT,
                  settings->cross_compiler, settings->scratch_parent,
                  settings->cache_folder != NULL ? settings->cache_folder : "", arguments->time_ms,
                  settings->is_unconfined ? UNCONFINED : "confined"}};
    snprintf(arguments->time_ms, sizeof arguments->time_ms, "%" PRIu64, settings->compile_time_ms);
}

static sy_toolchain_settings read_settings(char **words) {
    return (sy_toolchain_settings){.cross_compiler = words[2],
                                   .scratch_parent = words[3],
                                   .cache_folder = words[4][0] != '\0' ? words[4] : NULL,
                                   .compile_time_ms = strtoull(words[5], NULL, 10),
                                   .is_unconfined = strcmp(words[6], UNCONFINED) == 0};
}

static void start(void) {
    prctl(PR_SET_NAME, "stackyardd-make");
    const int ignored[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};
    for (size_t index = 0; index < sizeof ignored / sizeof *ignored; index++) {
        signal(ignored[index], SIG_IGN);
    }
    /* A worker that wakes for a small job then takes the processor from a compiler at once. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
}

static void build_one(const sy_toolchain_settings *settings) {
    sy_pipes pipes = {0};
    sy_job_request request;
    if (!sy_job_request_read_frame(sy_pipes_receive(&pipes).payload, &request)) {
        _exit(EXIT_FAILURE);
    }
    sy_build build = {0};
    sy_toolchain_build(settings, &request.program, STDIN_FILENO, &build);
    char facts = (char)((build.ran_out_of_time ? SY_BUILT_OUT_OF_TIME : 0) |
                        (build.wants_header ? SY_BUILT_WITHOUT_HEADER : 0));
    sy_run_reply reply = {.result = {.status = build.status,
                                     .exit_code = sy_status_exit_code(build.status),
                                     .errors = build.errors,
                                     .warnings = build.warnings},
                          .compile_us = build.processor_us};
    sy_pipes_send_data(&pipes, SY_CHANNEL_MODULE, sy_buffer_bytes(&build.executable));
    sy_frame_write(&pipes.output, SY_FRAME_BUILT, (sy_bytes){&facts, 1});
    sy_run_reply_write_frame(&pipes.output, &reply);
    sy_pipes_flush(&pipes);
}

void sy_builder_main(int count, char **arguments) {
    if (count != SY_BUILDER_ARGUMENT_COUNT) {
        return;
    }
    bool precompiles = strcmp(arguments[1], PRECOMPILE_ARGUMENT) == 0;
    if (!precompiles && strcmp(arguments[1], BUILD_ARGUMENT) != 0) {
        return;
    }
    sy_toolchain_settings settings = read_settings(arguments);
    start();
    if (precompiles) {
        sy_toolchain_precompile(&settings, STDIN_FILENO);
    } else {
        build_one(&settings);
    }
    _exit(EXIT_SUCCESS);
}
