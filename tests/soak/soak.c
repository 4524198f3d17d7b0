/* Usage: soak SECONDS. Mixed load and faults against a server of its own, on loopback. */
#include "tests/soak/soak.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The server and its workers together. Its budget is half of this, as it would be by default in
     * a control group of that size. */
    MEMORY_CAP_MIB = 1024,
    WORKERS = 4,
    /* For SQLite's caches, and malloc's arena for each thread. */
    KEPT_MIB = 16,
    /* Two for each of the store's five threads, and one that they share. */
    MOST_STORE_FILES = 11,
};

static sy_soak_step *const actors[] = {
    sy_soak_run,
    sy_soak_run,
    sy_soak_judge,
    sy_soak_store,
    sy_soak_send_largest_body,
    sy_soak_harm_worker,
    sy_soak_send_slowly,
    sy_soak_never_read,
    sy_soak_crowd,
};

static long seconds;

static pid_t start_actor(sy_soak_step *step, sy_soak_counts *counts) {
    time_t end = time(NULL) + seconds;
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        signal(SIGSEGV, SIG_DFL);
        for (unsigned round = 0; time(NULL) < end; round++) {
            step(counts, round);
        }
        _exit(EXIT_SUCCESS);
    }
    return child;
}

static void await_actors(const pid_t *children) {
    for (size_t ended = 0; ended < SY_COUNT_OF(actors); sy_test_sleep_ms(50)) {
        for (size_t index = 0; index < SY_COUNT_OF(actors); index++) {
            int status = 0;
            ended += waitpid(children[index], &status, WNOHANG) > 0;
            if (status != 0) {
                fail_msg("actor %zu failed", index);
            }
        }
    }
}

static void start_server(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max = SY_SOAK_DESCRIPTORS;
    if (setrlimit(RLIMIT_NOFILE, &files) != 0) {
        fail_msg("the soak needs a limit of %d open files", SY_SOAK_DESCRIPTORS);
    }
    sy_class_open(
        sy_test_format("--workers %d --memory-budget %dMiB --client-timeout-ms %d --log-rate 0",
                       WORKERS, MEMORY_CAP_MIB / 2, SY_SOAK_CLIENT_TIMEOUT_MS));
}

/* The store starts its threads as it needs them, so its files are counted apart. */
static size_t other_descriptors(void) {
    const char *line =
        sy_test_format("ls -l /proc/%d/fd | grep -c stackyard.db", sy_class.server->pid);
    size_t store_files = strtoul(sy_shell(line).out, NULL, 10);
    assert_in_range(store_files, 1, MOST_STORE_FILES);
    return sy_test_server_descriptors(sy_class.server) - store_files;
}

static void wake_and_measure_workers(sy_soak_counts *counts) {
    pid_t workers[SY_TEST_MAXIMUM_WORKERS];
    for (size_t count = sy_test_server_workers(sy_class.server, workers); count > 0; count--) {
        kill(workers[count - 1], SIGCONT);
        sy_soak_measure_worker(counts, workers[count - 1]);
    }
}

/* Only a control group could enforce the cap, and making one takes privilege. This misses no peak:
 * it is as if the server had had its own at the moment when every worker had the highest. */
static long long memory_bound(const sy_soak_counts *counts) {
    return sy_test_process_number(sy_class.server->pid, "status", "VmHWM:") +
           WORKERS * counts->worker_peak_kibibytes;
}

/* One that died unharmed would also have gone unmeasured. */
static void assert_only_victims_were_lost(const sy_soak_counts *counts) {
    const char *lost = sy_shell(sy_test_format("grep -o '\"worker [0-9]*' %s/log | cut -d ' ' -f 2",
                                               sy_class.server->folder))
                           .out;
    char *rest = NULL;
    for (long worker = 0; (worker = strtol(lost, &rest, 10)) > 0; lost = rest) {
        size_t index = 0;
        while (index < counts->harmed && abs((pid_t)counts->victims[index]) != worker) {
            index++;
        }
        if (index == counts->harmed) {
            fail_msg("worker %ld was lost without being harmed", worker);
        }
    }
}

static void test_the_server_keeps_its_promise_under_load(void **state) {
    (void)state;
    sy_soak_counts *counts =
        mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(counts != MAP_FAILED);
    start_server();
    sy_test_sleep_ms(500);
    size_t descriptors = other_descriptors();
    long long level = sy_test_server_kibibytes(sy_class.server);

    pid_t children[SY_COUNT_OF(actors)];
    for (size_t index = 0; index < SY_COUNT_OF(actors); index++) {
        children[index] = start_actor(actors[index], counts);
    }
    await_actors(children);
    wake_and_measure_workers(counts);
    long long peak = memory_bound(counts);
#define PRINT_COUNT(name, meaning) printf("%9lu %s\n", counts->name, meaning);
    SY_SOAK_COUNTS(PRINT_COUNT)
    sy_test_sleep_ms(3000);
    printf(
        "Memory: %lld MiB before, %lld at most, %lld after. Descriptors: %zu before, %zu after.\n",
        level >> 10, peak >> 10, sy_test_server_kibibytes(sy_class.server) >> 10, descriptors,
        other_descriptors());
    fflush(stdout);

    assert_only_victims_were_lost(counts);
    assert_true(counts->stored > 0 && counts->largest > 0 && counts->too_slow > 0 &&
                counts->no_room > 0);
    assert_in_range(peak >> 10, 0, MEMORY_CAP_MIB);
    assert_serving(sy_class.server);
    assert_eventually(other_descriptors() == descriptors);
    assert_eventually(sy_test_server_kibibytes(sy_class.server) <= level + (KEPT_MIB << 10));
}

int main(int count, char **arguments) {
    seconds = count == 2 ? strtol(arguments[1], NULL, 10) : 0;
    if (seconds <= 0) {
        fputs("usage: soak SECONDS\n", stderr);
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {SY_CLASS_TEST(test_the_server_keeps_its_promise_under_load)};
    return SY_RUN_ON_SQLITE(tests);
}
