/* Python over HTTP, against real servers. */
#include "protocol/run/python_image.h"
#include "server/worker/warm_up.h"
#include "tests/support/course.h"
#include "tests/support/events.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A line that makes a run hot. */
#define HOT "for _ in range(100000): pass\n"

static sy_test_reply run(const sy_test_server *server, const char *source, const char *members) {
    return sy_test_post_run(server, "python", source, members);
}

static sy_test_reply post(const sy_test_server *server, const char *target, const char *source,
                          const char *members) {
    return sy_test_request(server, "POST", target, sy_test_program_body("python", source, members));
}

/* A script of so many assignments, which is slow only to compile. Valid until the next call. */
static const char *long_script(unsigned lines) {
    static sy_buffer script;
    sy_buffer_clear(&script);
    for (unsigned line = 0; line < lines; line++) {
        sy_buffer_format(&script, "x%u = [%u, f'{%u}']\n", line, line, line);
    }
    sy_buffer_append_string(&script, "print(x1[0] + int(input()))\n");
    return sy_buffer_string(&script);
}

static size_t worker_count(const sy_test_server *server) {
    pid_t workers[SY_TEST_MAXIMUM_WORKERS];
    return sy_test_server_workers(server, workers);
}

static void test_a_small_script_stays_in_a_shared_worker(void **state) {
    size_t shared = worker_count(*state);
    sy_test_reply reply =
        run(*state, "import sys, helper\nprint(helper.x, open('a/b').read(), sys.argv[1], input())",
            "\"stdin\": \"in\", \"args\": [\"arg\"], \"files\": [{\"name\": \"helper.py\", "
            "\"content\": \"x = 7\"}, {\"name\": \"a/b\", \"content\": \"B\"}]");
    assert_ran(reply, "ok", "7 B arg in\n");
    assert_int_equal(worker_count(*state), shared);

    reply = run(*state, "import sys; print('CPython', sys.version.split()[0], end='')", "");
    assert_string_equal(sy_test_text(reply, "stats.toolchain"), sy_test_text(reply, "stdout"));
}

static void test_each_ending_has_its_status_and_line(void **state) {
    assert_reply(run(*state, "x = 1\ny = (", ""), 200,
                 "{'status': 'compile_error', 'errors': [{'line': 2, 'column': 5}]}");
    assert_reply(run(*state, "print(1)\n1 / 0", ""), 200,
                 "{'status': 'runtime_error', 'stdout': '1\\n', 'errors': [{'line': 2}]}");
    assert_reply(run(*state, HOT "x = [0] * 10 ** 9", ""), 200,
                 "{'status': 'heap_limit', 'errors': [{'line': 2}]}");
    assert_reply(run(*state, "print(1)\nwhile True: pass", "\"limits\": {\"instructions\": 5e7}"),
                 200, "{'status': 'instruction_limit', 'stdout': '1\\n', 'errors': [{'line': 2}]}");
}

static void test_what_python_cannot_do_is_refused_by_name(void **state) {
    assert_problem(post(*state, "/v1/run", "pass", "\"trace\": {}"), 400,
                   "`trace` is not available for the language python");
    assert_problem(
        post(*state, "/v1/run", "pass", "\"files\": [{\"name\": \"main.py\", \"content\": \"\"}]"),
        400, "the script itself is main.py");
    assert_problem(post(*state, "/v1/run", long_script(50000), ""), 413, "the limit is 1048576");
}

/* The first script spoils all that it can reach, and the second reports on the same things. */
static void test_nothing_of_one_job_reaches_the_next(void **state) {
    (void)state;
    static const char spoiler[] = "import builtins, math, os, random, sys\n"
                                  "open('left', 'w').write('x'); os.environ['LEFT'] = '1'\n"
                                  "math.pi = 3; sys.setrecursionlimit(77); random.seed(5)\n"
                                  "builtins.left = sys.modules['left'] = [0] * 100000\n";
    static const char reporter[] =
        "import builtins, math, os, random, sys, time\n"
        "print(os.listdir(), 'LEFT' in os.environ, math.pi, sys.getrecursionlimit())\n"
        "print(hasattr(builtins, 'left'), 'left' in sys.modules, id([]), id(object()))\n"
        "print(*{'ant', 'bee', 'cat', 'dog'}, random.random(), time.time())\n";
    sy_test_server *server = sy_test_server_start("--workers 1");
    sy_test_server *plain = sy_test_server_start("--no-native");
    for (int is_hot = 0; is_hot < 2; is_hot++) {
        char *source = strdup(sy_test_format("%s%s", is_hot ? HOT : "", reporter));
        sy_test_reply first = run(plain, source, "");
        assert_contains(sy_test_text(first, "stdout"),
                        "['main.py'] False 3.141592653589793 1000\nFalse False");
        assert_ran(run(server, sy_test_format("%s%s", is_hot ? HOT : "", spoiler), ""), "ok", "");
        sy_test_reply later = run(server, source, "");
        assert_ran(later, "ok", sy_test_text(first, "stdout"));
        assert_int_equal(sy_test_number(later, "stats.instructions"),
                         sy_test_number(first, "stats.instructions"));
        free(source);
    }
    sy_test_server_stop(plain);
    sy_test_server_stop(server);
}

static void test_nothing_of_one_test_reaches_the_next_in_a_dedicated_worker(void **state) {
    const char *source = HOT "import os, sys\n"
                             "print(len(os.listdir()), hasattr(sys, 'seen'))\n"
                             "sys.seen = open('seen', 'w')\n";
    assert_reply(post(*state, "/v1/judge", source,
                      "\"tests\": [{\"expected\": \"1 False\"}, {\"expected\": \"1 False\"},"
                      " {\"expected\": \"1 False\"}, {\"expected\": \"1 False\"}]"),
                 200, "{'verdict': 'accepted'}");
}

static void test_a_validator_in_python_judges_and_leaves_its_message(void **state) {
    const char *members =
        "\"tests\": [{\"expected\": \"7\"}, {\"expected\": \"8\"}], \"checker\": {\"mode\": "
        "\"program\", \"language\": \"python\", \"source\": \"import sys\\n"
        "open(sys.argv[3] + '/teammessage.txt', 'w').write('Not quite.')\\n"
        "sys.exit(42 if int(input()) == int(open(sys.argv[2]).read()) else 43)\"}";
    sy_test_reply reply = post(*state, "/v1/judge", "print('007')", members);
    assert_reply(reply, 200, "{'tests': [{'verdict': 'accepted'}, {'verdict': 'wrong_answer'}]}");
    assert_contains(reply.body, "Not quite.");
}

static void test_a_hot_stream_repeats_nothing(void **state) {
    const char *body = sy_test_program_body("python", "print('a')\n" HOT "print('b')", "");
    sy_test_events events = sy_test_finish_stream(sy_test_begin_stream(*state, body));
    assert_string_equal(events.output[SY_STDOUT].bytes, "a\nb\n");
    assert_string_equal(sy_test_text(events.result, "status"), "ok");
}

static void test_compile_gives_the_listing_and_a_run_its_profile(void **state) {
    sy_test_reply reply = post(*state, "/v1/compile", "def f():\n    return 7\n", "");
    assert_contains(sy_test_text(reply, "assembly"), "Disassembly of <code object f");
    assert_reply(post(*state, "/v1/compile", "def f(:", ""), 200, "{'status': 'compile_error'}");
    reply = run(*state, "def busy():\n    " HOT "busy()", "\"profile\": true");
    assert_string_equal(sy_test_text(reply, "profile.functions.0.name"), "busy");
}

/* Such a compilation is stopped as it changes lanes or turns hot, and must not be kept. */
static void test_a_script_that_is_slow_to_compile_passes_every_test(void **state) {
    (void)state;
    static const char *const flags[] = {"", "--workers 3 --no-native"};
    for (size_t index = 0; index < SY_COUNT_OF(flags); index++) {
        sy_test_server *server = sy_test_server_start(flags[index]);
        assert_reply(post(server, "/v1/judge", long_script(400),
                          "\"tests\": [{\"stdin\": \"1\", \"expected\": \"2\"}, {\"stdin\": \"2\","
                          " \"expected\": \"3\"}, {\"stdin\": \"3\", \"expected\": \"4\"}]"),
                     200, "{'verdict': 'accepted'}");
        sy_test_server_stop(server);
    }
}

/* Interpreted, these would take minutes, and a silent worker would be killed long before. */
static void
test_compiling_and_listing_hold_up_nothing_and_stop_when_the_caller_leaves(void **state) {
    (void)state;
    static const unsigned lines[] = {30000, 1500};
    sy_test_server *server = sy_test_server_start("--workers 1 --no-native --watchdog-ms 3000");
    for (size_t index = 0; index < SY_COUNT_OF(lines); index++) {
        int connection = sy_test_connect(server);
        sy_test_send_request(connection, "POST", "/v1/compile",
                             sy_test_program_body("python", long_script(lines[index]), ""));
        pid_t busy = sy_test_server_await_busy_worker(server);
        assert_eventually(sy_test_process_ticks(busy) > 100 * (long long)index);
        assert_serving(server);
        assert_false(sy_test_has_input(connection));
        sy_test_reset(connection);
        sy_test_server_await_idle_workers(server);
    }
    assert_null(strstr(sy_shell(sy_test_format("cat %s/log", server->folder)).out, "worker"));
    sy_test_server_stop(server);
}

static long long resident_image_kibibytes(const sy_test_server *server) {
    const char *line = sy_test_format(
        "for p in %d $(cat /proc/%d/task/*/children); do cat /proc/$p/smaps; done | awk "
        "'/^[0-9a-f]+-/"
        " { ours = /python.image/ } ours && /^Rss:/ { total += $2 } END { print total + 0 }'",
        server->pid, server->pid);
    return strtoll(sy_shell(line).out, NULL, 10);
}

static void test_an_idle_server_holds_none_of_the_image(void **state) {
    assert_int_equal(resident_image_kibibytes(*state), 0);
    assert_ran(run(*state, "print(1)", ""), "ok", "1\n");
    assert_eventually(resident_image_kibibytes(*state) == 0);
}

static void test_the_script_that_warms_a_spare_runs_to_its_end(void **state) {
    (void)state;
    sy_python_image image = {0};
    int descriptor = open(SY_BUILD_DIRECTORY "/python.image", O_RDONLY);
    sy_python_image_map(&image, descriptor);
    close(descriptor);
    assert_int_equal(sy_warm_up_python(sy_python_image_use(&image), (sy_host){0}), SY_OK);
    sy_python_image_release(&image);
}

static void test_piston_runs_it_by_any_name_and_shows_one_traceback(void **state) {
    static const char *const names[] = {"python", "python3", "py", "py3"};
    for (size_t index = 0; index < SY_COUNT_OF(names); index++) {
        const char *body = sy_test_format(
            "{'language': '%s', 'version': '3.x', 'args': ['7'], 'files': [{'content': 'import m'},"
            " {'name': 'm.py', 'content': 'import sys; print(sys.argv[1]); 1 / 0'}]}",
            names[index]);
        sy_class.server = *state;
        sy_test_reply reply = sy_ask(SY_NO_TOKEN, "POST /api/v2/execute", body);
        assert_reply(
            reply, 200,
            "{'language': 'python', 'compile': null, 'run': {'stdout': '7\\n', 'code': 1}}");
        assert_string_equal(strstr(sy_test_text(reply, "run.stderr"), "ZeroDivisionError"),
                            "ZeroDivisionError: division by zero\n");
    }
}

static void test_without_its_image_the_server_starts_and_says_how_to_add_it(void **state) {
    assert_contains(sy_test_request(*state, "GET", "/v1/info", NULL).body, "\"python\"");
    sy_test_server *server = sy_test_server_start_line(
        sy_test_format("cp '%s' $FOLDER && exec $FOLDER/stackyardd --listen 127.0.0.1:0 "
                       "--data-dir $FOLDER/data",
                       sy_test_server_program()));
    assert_null(strstr(sy_test_request(server, "GET", "/v1/info", NULL).body, "python"));
    assert_null(strstr(sy_test_request(server, "GET", "/api/v2/runtimes", NULL).body, "python"));
    assert_problem(post(server, "/v1/run", "pass", ""), 400, "Add it with: make python");
    assert_problem(post(server, "/v1/judge", "pass", "\"tests\": [{\"expected\": \"\"}]"), 400,
                   "make python");
    assert_serving(server);
    sy_test_server_stop(server);
}

static void test_workers_keep_the_image_that_the_server_started_with(void **state) {
    (void)state;
    sy_test_server *server = sy_test_server_start_line(sy_test_format(
        "ln -s \"$(dirname '%s')/python.image\" $FOLDER/chosen && exec '%s' --listen 127.0.0.1:0 "
        "--data-dir $FOLDER/data --python-image $FOLDER/chosen",
        sy_test_server_program(), sy_test_server_program()));
    assert_int_equal(unlink(sy_test_format("%s/chosen", server->folder)), 0);
    assert_ran(run(server, HOT "print(1)", ""), "ok", "1\n");
    sy_test_server_stop(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_SERVER_TEST(test_a_small_script_stays_in_a_shared_worker),
        SY_SERVER_TEST(test_each_ending_has_its_status_and_line),
        SY_SERVER_TEST(test_what_python_cannot_do_is_refused_by_name),
        cmocka_unit_test(test_nothing_of_one_job_reaches_the_next),
        SY_SERVER_TEST(test_nothing_of_one_test_reaches_the_next_in_a_dedicated_worker),
        SY_SERVER_TEST(test_a_validator_in_python_judges_and_leaves_its_message),
        SY_SERVER_TEST(test_a_hot_stream_repeats_nothing),
        SY_SERVER_TEST(test_compile_gives_the_listing_and_a_run_its_profile),
        cmocka_unit_test(test_a_script_that_is_slow_to_compile_passes_every_test),
        cmocka_unit_test(
            test_compiling_and_listing_hold_up_nothing_and_stop_when_the_caller_leaves),
        SY_SERVER_TEST(test_an_idle_server_holds_none_of_the_image),
        cmocka_unit_test(test_the_script_that_warms_a_spare_runs_to_its_end),
        SY_SERVER_TEST(test_piston_runs_it_by_any_name_and_shows_one_traceback),
        SY_SERVER_TEST(test_without_its_image_the_server_starts_and_says_how_to_add_it),
        cmocka_unit_test(test_workers_keep_the_image_that_the_server_started_with),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
