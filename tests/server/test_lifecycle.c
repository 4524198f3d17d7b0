/* Starting, configuring and stopping the server. */
#include "server/app/resources.h"
#include "tests/support/expect.h"
#include "tests/support/http.h"
#include "tests/support/scratch.h"

#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

static void assert_example_works(const sy_test_server *server) {
    sy_outcome outcome = sy_shell(sy_test_format("no_proxy='*' %s", server->example));
    assert_contains(outcome.out, "\"stdout\":\"30\\n\"");
    assert_contains(outcome.out, "\"gc\":{");
}

static void test_the_printed_curl_line_works(void **state) {
    (void)state;
    static const char *const flags[] = {"", "--listen localhost:0", "--listen \"unix:it's here\"",
                                        "--listen unix:$(printf %0107d 0)"};
    for (size_t index = 0; index < SY_COUNT_OF(flags); index++) {
        sy_test_server *server = sy_test_server_start(flags[index]);
        assert_example_works(server);
        sy_test_server_stop(server);
    }
    assert_int_not_equal(access("it's here", F_OK), 0);
}

static void test_ipv6_is_served(void **state) {
    (void)state;
    struct sockaddr_in6 loopback = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int probe = socket(AF_INET6, SOCK_STREAM, 0);
    bool has_ipv6 = bind(probe, (struct sockaddr *)&loopback, sizeof loopback) == 0;
    close(probe);
    if (!has_ipv6) {
        assert_refused("stackyardd --listen [::1]:0", 1, "cannot listen on [::1]:0");
        skip();
    }
    sy_test_server *server = sy_test_server_start("--listen [::1]:0");
    assert_contains(server->address, "http://[::1]:");
    assert_example_works(server);
    sy_test_server_stop(server);
}

static void test_an_address_is_taken_over_only_from_a_dead_server(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start("");
    assert_refused(sy_test_format("stackyardd --listen %s", server->address + strlen("http://")), 1,
                   "address already in use");
    sy_test_server_stop(server);

    server = sy_test_server_start("--listen unix:socket");
    assert_refused("stackyardd --listen unix:socket", 1, "address already in use");
    assert_serving(server);
    kill(server->pid, SIGKILL);
    sy_test_server_wait(server);
    server = sy_test_server_start("--listen unix:socket");
    assert_serving(server);
    sy_test_server_stop(server);

    sy_scratch_write("notes", "keep me");
    assert_refused("stackyardd --listen unix:notes", 1, "address already in use");
    assert_shell("cat notes", 0, "keep me", "");
}

static void test_wrong_options_are_explained(void **state) {
    (void)state;
    assert_refused("stackyardd --wokers 2", 64, "--wokers");
    assert_refused("stackyardd --workers", 64, "--workers needs a value");
    assert_refused("stackyardd --workers 0", 64, "--workers takes a whole number from 1 to");
    assert_refused("stackyardd --workers -1", 64, "not '-1'");
    assert_refused("stackyardd --memory-budget 512MB", 64, "KiB, MiB or GiB may follow");
    assert_refused("STACKYARD_REQUIRE_TOKENS=1 stackyardd --listen 0", 1,
                   "STACKYARD_REQUIRE_TOKENS is not an option");
    assert_refused("stackyardd --max-heap-bytes 99999999999GiB", 64, "--max-heap-bytes");
    assert_refused("STACKYARD_MAX_TIME_MS=2s stackyardd", 64, "STACKYARD_MAX_TIME_MS");
    assert_refused("stackyardd serve", 64, "unexpected argument 'serve'");
    assert_refused("stackyardd --listen 8080", 1, "HOST:PORT");
    assert_refused("stackyardd --listen 127.0.0.1:65536", 1, "HOST:PORT");
    assert_refused("stackyardd --listen unix:$(printf %0108d 0)", 1, "107 bytes");
    assert_refused("touch file; stackyardd --listen 127.0.0.1:0 --data-dir file", 1,
                   "data directory file: Not a directory");
    assert_shell("stackyardd --version", 0, "stackyardd " SY_VERSION "\n", "");
}

static void test_the_manual_has_every_flag(void **state) {
    (void)state;
    assert_contains(sy_shell("stackyardd --help").out, "--listen ADDRESS");
    assert_shell(
        "for flag in $(stackyardd --help | grep -o '^  --[a-z-]*'); do"
        " grep -q -e \"\\`$flag\" \"$REPOSITORY/docs/operator/server.md\" || echo $flag; done",
        0, "", "");
}

static void test_flags_win_over_the_environment(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start_line(
        "export STACKYARD_LISTEN=127.0.0.1:0 STACKYARD_DATA_DIR=a/b STACKYARD_WORKERS=wrong"
        " STACKYARD_MAX_HEAP_BYTES=2MiB STACKYARD_MAX_TIME_MS= STACKYARD_MAX_INSTRUCTIONS=3G;"
        " exec stackyardd --workers=2");
    sy_test_reply info = sy_test_request(server, "GET", "/v1/info", NULL);
    assert_int_equal(sy_test_number(info, "workers"), 2);
    assert_int_equal(sy_test_number(info, "limits.default.heap_bytes"), 2 << 20);
    assert_int_equal(sy_test_number(info, "limits.ceiling_without_token.heap_bytes"), 2 << 20);
    for (sy_language language = 0; language < SY_LANGUAGE_COUNT; language++) {
        const char *path =
            sy_test_format("language_details.%d.limits.ceiling.heap_bytes", language);
        assert_int_equal(sy_test_number(info, path), 2 << 20);
    }
    assert_int_equal(sy_test_number(info, "limits.ceiling.time_ms"), 120000);
    assert_int_equal(sy_test_number(info, "limits.ceiling.instructions"), 3000000000);
    assert_ran(sy_test_post_run(server, "lox", "repeat(\"x\", 3000000);", ""), "heap_limit", "");
    assert_shell("stat -c %a a/b", 0, "700\n", "");
    sy_test_server_stop(server);
}

static void test_data_goes_to_the_xdg_state_directory(void **state) {
    (void)state;
    sy_test_server_stop(
        sy_test_server_start_line("XDG_STATE_HOME=\"$PWD/state\" exec stackyardd --listen unix:s"));
    sy_test_server_stop(
        sy_test_server_start_line("XDG_STATE_HOME=relative exec stackyardd --listen unix:s"));
    assert_shell("stat -c %a state/stackyard ~/.local/state/stackyard", 0, "700\n700\n", "");
}

static void assert_resources(const char *listing, uint64_t memory_bytes, uint64_t processors) {
    sy_resources resources = {9000, 64};
    sy_scratch_write("listing", listing);
    sy_resources_lower(&resources, "listing", "groups");
    assert_int_equal(resources.memory_bytes, memory_bytes);
    assert_int_equal(resources.processors, processors);
}

static void test_the_tightest_control_group_counts(void **state) {
    (void)state;
    sy_scratch_write("groups/a/memory.max", "1000\n");
    sy_scratch_write("groups/a/cpu.max", "max 100000\n");
    sy_scratch_write("groups/a/b/memory.max", "max\n");
    sy_scratch_write("groups/a/b/cpu.max", "250000 100000\n");
    sy_scratch_write("groups/a/b/c/memory.max", "3000\n");
    assert_resources("0::/a/b/c\n", 1000, 3);
    assert_resources("0::/a\n", 1000, 64);
    assert_resources("0::/\n", 9000, 64);

    sy_scratch_write("groups/memory/memory.limit_in_bytes", "9223372036854771712\n");
    sy_scratch_write("groups/memory/a/memory.limit_in_bytes", "2000\n");
    sy_scratch_write("groups/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    sy_scratch_write("groups/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    sy_scratch_write("groups/cpu/cpu.cfs_quota_us", "-1\n");
    sy_scratch_write("groups/cpu/cpu.cfs_period_us", "100000\n");
    assert_resources("4:memory:/a\n1:cpu:/\n0::/\n", 2000, 64);
    assert_resources("4:memory:/container\n1:cpu,cpuacct:/container\n", 9000, 1);
}

static void test_default_workers_stop_at_66(void **state) {
    (void)state;
    assert_int_equal(sy_default_worker_count(&(sy_resources){.processors = 31}), 64);
    assert_int_equal(sy_default_worker_count(&(sy_resources){.processors = 32}), 66);
    assert_int_equal(sy_default_worker_count(&(sy_resources){.processors = 33}), 66);
}

static void test_a_stop_finishes_work_and_refuses_more(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(SY_TEST_ENDLESS_FLAGS "--drain-ms 100000");
    int idle = sy_test_connect(server);
    int endless = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    pid_t worker = sy_test_server_await_busy_worker(server);
    kill(worker, SIGINT); /* A terminal sends it to the whole group. */
    kill(server->pid, SIGINT);
    assert_eventually(sy_test_request(server, "GET", "/readyz", NULL).status == 503);
    assert_int_equal(sy_test_request(server, "GET", "/healthz", NULL).status, 200);
    assert_problem(sy_test_request(server, "POST", "/v1/run", SY_TEST_ENDLESS_BODY), 503,
                   "stopping");
    assert_false(sy_test_has_input(endless));
    kill(server->pid, SIGINT);
    assert_ran(sy_test_finish_run(endless), "cancelled", "1\n");
    sy_test_expect_end(idle);
    assert_int_equal(sy_test_server_wait(server), 0);
    assert_int_equal(sy_test_process_state(worker), 'X');
}

static void test_a_closed_terminal_stops_it_cleanly_unless_under_nohup(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start_line(
        "exec env --default-signal=HUP stackyardd --listen 127.0.0.1:0 --data-dir data");
    kill(server->pid, SIGHUP);
    assert_int_equal(sy_test_server_wait(server), 0);

    server = sy_test_server_start_line(
        "exec nohup stackyardd --listen 127.0.0.1:0 --data-dir data " SY_TEST_ENDLESS_FLAGS);
    int endless = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    kill(sy_test_server_await_busy_worker(server), SIGHUP);
    kill(server->pid, SIGHUP);
    shutdown(endless, SHUT_WR);
    assert_ran(sy_test_finish_run(endless), "cancelled", "1\n");
    assert_serving(server);
    sy_test_server_stop(server);
}

static void test_a_stop_does_not_wait_for_ever(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start(
        SY_TEST_ENDLESS_FLAGS "--drain-ms 50 --workers 1 --watchdog-ms 1000000");
    int running = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    kill(sy_test_server_await_busy_worker(server), SIGSTOP);
    int queued = sy_test_begin_run(server, SY_TEST_ENDLESS_BODY);
    sy_test_request(server, "GET", "/healthz", NULL);
    sy_test_server_stop(server);
    /* A spare worker may or may not have started it by then. */
    assert_string_equal(sy_test_text(sy_test_finish_run(queued), "status"), "cancelled");
    sy_test_expect_end(running);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_SCRATCH_TEST(test_the_printed_curl_line_works),
        SY_SCRATCH_TEST(test_ipv6_is_served),
        SY_SCRATCH_TEST(test_an_address_is_taken_over_only_from_a_dead_server),
        SY_SCRATCH_TEST(test_wrong_options_are_explained),
        SY_SCRATCH_TEST(test_the_manual_has_every_flag),
        SY_SCRATCH_TEST(test_flags_win_over_the_environment),
        SY_SCRATCH_TEST(test_data_goes_to_the_xdg_state_directory),
        SY_SCRATCH_TEST(test_the_tightest_control_group_counts),
        cmocka_unit_test(test_default_workers_stop_at_66),
        SY_SCRATCH_TEST(test_a_stop_finishes_work_and_refuses_more),
        SY_SCRATCH_TEST(test_a_closed_terminal_stops_it_cleanly_unless_under_nohup),
        SY_SCRATCH_TEST(test_a_stop_does_not_wait_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
