/* Native code is a good guest in its host's process: its pages, its signal and its threads. */
#include <fenv.h>
#include <pthread.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/difference.h"
#include "tests/support/guests.h"
#include "vm/native/code_cache.h"

enum { THREAD_COUNT = 4, PAGE_BYTES = 4096 };

static sy_module *module;
static sy_test_run interpreted;

static sy_test_run run_as(sy_native_mode mode) {
    sy_options options = sy_test_guest_options();
    options.native = mode;
    options.input = "a\n";
    options.input_length = 2;
    options.terminal = true;
    return sy_test_run_module(module, &options);
}

static int load(void **state) {
    (void)state;
    module = sy_test_guest("busy");
    interpreted = run_as(SY_NATIVE_NEVER);
    return interpreted.result.status;
}

static int unload(void **state) {
    (void)state;
    sy_test_run_free(&interpreted);
    sy_module_free(module);
    return 0;
}

static bool runs_right(void) {
    sy_test_run run = run_as(SY_NATIVE_AT_ONCE);
    bool is_right = strcmp(run.transcript, interpreted.transcript) == 0 &&
                    run.result.stats.instructions == interpreted.result.stats.instructions;
    sy_test_run_free(&run);
    return is_right;
}

/* Returns the wait status of a process that exits with 0 if the function returns true. */
static int in_own_process(bool (*function)(void)) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        signal(SIGSYS, SIG_DFL);
        alarm(60);
        _exit(!function());
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

/* ---- Pages ---- */

/* Gives every call that asks for at least this protection to the action. */
static bool filter_protection(unsigned protection, uint32_t action) {
    const int calls[] = {SCMP_SYS(mmap), SCMP_SYS(mprotect), SCMP_SYS(pkey_mprotect)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int failures = 0;
    for (size_t index = 0; index < SY_COUNT_OF(calls); index++) {
        failures += seccomp_rule_add(filter, action, calls[index], 1,
                                     SCMP_A2(SCMP_CMP_MASKED_EQ, protection, protection)) != 0;
    }
    return failures == 0 && seccomp_load(filter) == 0;
}

static bool run_where_writable_code_is_fatal(void) {
    return filter_protection(PROT_WRITE | PROT_EXEC, SCMP_ACT_KILL_PROCESS) && runs_right();
}

static bool run_where_new_code_is_fatal(void) {
    return filter_protection(PROT_EXEC, SCMP_ACT_KILL_PROCESS) && runs_right();
}

static bool run_where_new_code_is_refused(void) {
    return filter_protection(PROT_EXEC, SCMP_ACT_ERRNO(1)) && runs_right();
}

static void test_no_page_is_ever_writable_and_executable(void **state) {
    (void)state;
    assert_int_equal(in_own_process(run_where_writable_code_is_fatal), 0);
    /* This shows that such a filter does see the calls that make code. */
    assert_int_equal(WTERMSIG(in_own_process(run_where_new_code_is_fatal)),
                     sy_native_is_usable() ? SIGSYS : 0);
}

static void test_a_host_that_refuses_new_code_gets_the_interpreter(void **state) {
    (void)state;
    assert_int_equal(in_own_process(run_where_new_code_is_refused), 0);
}

/* ---- SIGSEGV ---- */

static volatile char *guarded_page;
static volatile sig_atomic_t own_faults;

static void open_the_page(int number) {
    (void)number;
    own_faults++;
    /* NOLINTNEXTLINE(bugprone-signal-handler): on Linux this is a plain system call. */
    mprotect((void *)guarded_page, PAGE_BYTES, PROT_READ);
}

static void open_the_page_if_it_faulted(int number, siginfo_t *details, void *context) {
    (void)context;
    if (details->si_addr != guarded_page) {
        _exit(2);
    }
    open_the_page(number);
}

static bool fault(void) {
    guarded_page = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return *guarded_page == 0;
}

static bool fault_with_a_handler(void) {
    struct sigaction action = {.sa_sigaction = open_the_page_if_it_faulted, .sa_flags = SA_SIGINFO};
    return sigaction(SIGSEGV, &action, NULL) == 0 && runs_right() && fault() && runs_right() &&
           own_faults == 1;
}

static bool fault_with_a_later_handler(void) {
    return runs_right() && signal(SIGSEGV, open_the_page) != SIG_ERR && runs_right() && fault() &&
           own_faults == 1;
}

static bool fault_after_a_handler_was_put_back(void) {
    return fault_with_a_handler() && signal(SIGSEGV, signal(SIGSEGV, SIG_DFL)) != SIG_ERR &&
           runs_right() && fault() && own_faults == 2;
}

static bool fault_with_no_handler(void) {
    return runs_right() && fault();
}

static bool raise_with_no_handler(void) {
    return runs_right() && raise(SIGSEGV) == 0;
}

static void test_the_host_still_gets_its_own_faults(void **state) {
    (void)state;
    assert_int_equal(in_own_process(fault_with_a_handler), 0);
    assert_int_equal(in_own_process(fault_with_a_later_handler), 0);
    assert_int_equal(in_own_process(fault_after_a_handler_was_put_back), 0);
    assert_int_equal(WTERMSIG(in_own_process(fault_with_no_handler)), SIGSEGV);
    assert_int_equal(WTERMSIG(in_own_process(raise_with_no_handler)), SIGSEGV);
}

/* ---- Threads ---- */

static void block_every_signal(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void *run_many_times(void *is_right) {
    block_every_signal();
    for (int turn = 0; turn < 10; turn++) {
        *(bool *)is_right &= runs_right();
    }
    return NULL;
}

static void test_threads_run_one_module_at_once(void **state) {
    (void)state;
    pthread_t threads[THREAD_COUNT];
    bool is_right[THREAD_COUNT];
    for (size_t index = 0; index < THREAD_COUNT; index++) {
        is_right[index] = true;
        assert_int_equal(pthread_create(&threads[index], NULL, run_many_times, &is_right[index]),
                         0);
    }
    for (size_t index = 0; index < THREAD_COUNT; index++) {
        assert_int_equal(pthread_join(threads[index], NULL), 0);
        assert_true(is_right[index]);
    }
}

static void *resume(void *execution) {
    block_every_signal();
    sy_execution_resume(execution);
    return NULL;
}

static void test_a_run_that_waits_may_move_to_another_thread(void **state) {
    (void)state;
    sy_options options = sy_test_guest_options();
    options.native = SY_NATIVE_AT_ONCE;
    options.terminal = true;
    sy_execution *execution = sy_execution_start(module, &options);
    assert_int_equal(sy_execution_resume(execution), SY_EXECUTION_NEEDS_INPUT);
    sy_execution_add_input(execution, "a\n", 2);
    sy_execution_end_input(execution);
    pthread_t thread;
    sy_result result;
    assert_int_equal(pthread_create(&thread, NULL, resume, execution), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    sy_execution_finish(execution, &result);
    assert_int_equal(result.status, SY_OK);
    assert_int_equal(result.stats.instructions, interpreted.result.stats.instructions);
    sy_result_free(&result);
}

/* ---- Floating point ---- */

static void test_the_host_and_the_program_keep_their_own_rounding_and_flags(void **state) {
    (void)state;
    sy_module *rounder = sy_test_guest("cpp_library");
    sy_options options = sy_test_guest_options();
    options.native = SY_NATIVE_AT_ONCE;
    sy_test_run usual = sy_test_run_module(rounder, &options);
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_DIVBYZERO);
    sy_test_run run = sy_test_run_module(rounder, &options);
    int flags = fetestexcept(FE_ALL_EXCEPT);
    volatile double one = 1;
    volatile double tenth = one / 10;
    fesetround(FE_TONEAREST);
    assert_int_equal(flags, FE_DIVBYZERO);
    assert_true(tenth < 0.1);
    sy_test_agree(&usual, &run, "while the host rounds down");
    sy_test_run_free(&usual);
    sy_test_run_free(&run);
    sy_module_free(rounder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_page_is_ever_writable_and_executable),
        cmocka_unit_test(test_a_host_that_refuses_new_code_gets_the_interpreter),
        cmocka_unit_test(test_the_host_still_gets_its_own_faults),
        cmocka_unit_test(test_threads_run_one_module_at_once),
        cmocka_unit_test(test_a_run_that_waits_may_move_to_another_thread),
        cmocka_unit_test(test_the_host_and_the_program_keep_their_own_rounding_and_flags),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
