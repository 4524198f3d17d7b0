/* Any bytes as the body of each JSON route. A refusal must be a valid problem document, and what is
 * accepted must keep to the ceilings and read back the same once it is written. */
#include "client/net/http.h"
#include "protocol/json/writer.h"
#include "protocol/judge/scoring.h"
#include "server/course/stored_problem.h"
#include "server/http/exchange.h"
#include "server/piston/piston.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/expect.h"
#include "tests/support/shell.h"

#include <math.h>

static const sy_ceilings ceilings = {.chosen = {2000000000, 128 << 20, 1000000, 16 << 20, 120000}};

/* Reads a body, and writes what it has read. */
typedef bool rewriter(const sy_fields *body, sy_buffer *out);

static void check_limits(const sy_limits *limits) {
#define CHECK_LIMIT(key) assert_true(limits->key <= ceilings.chosen.key);
    SY_LIMITS(CHECK_LIMIT)
}

static void check_problem(const sy_judge_problem *problem) {
    assert_true(isfinite(sy_judge_problem_max_score(problem)));
    for (size_t index = 0; index < problem->test_count; index++) {
        check_limits(&problem->tests[index].settings.limits);
        check_limits(&problem->tests[index].settings.checker.limits);
    }
}

static bool rewrite_run(const sy_fields *body, sy_buffer *out) {
    sy_run_request request = {0};
    bool read = sy_run_request_read(body, &ceilings, &request);
    if (read) {
        check_limits(&request.settings.limits);
        sy_run_request_write_json(out, &request);
    }
    return read;
}

static bool rewrite_compile(const sy_fields *body, sy_buffer *out) {
    sy_program program;
    bool read = sy_compile_request_read(body, &program);
    if (read) {
        sy_compile_request_write_json(out, &program);
    }
    return read;
}

static bool rewrite_judge(const sy_fields *body, sy_buffer *out) {
    sy_program program;
    sy_judge_problem problem = {0};
    bool read = sy_judge_request_read(body, &ceilings, SY_MAXIMUM_TESTS, &program, &problem);
    if (read) {
        check_problem(&problem);
        sy_json_open(out, NULL, '{');
        sy_program_write_json(out, &program);
        sy_judge_problem_write_json(out, &problem);
        sy_json_close(out, '}');
    }
    sy_judge_problem_free(&problem);
    return read;
}

static bool rewrite_problem(const sy_fields *body, sy_buffer *out) {
    sy_policy policy = {0};
    sy_judge_problem problem = {0};
    bool read =
        sy_policy_read(body, &policy) &&
        sy_judge_problem_read(
            body,
            &(sy_problem_bounds){&ceilings, sy_only_language(SY_LANGUAGE_LOX), SY_MAXIMUM_TESTS},
            &problem);
    if (read) {
        check_problem(&problem);
        double penalty = sy_policy_penalty(&policy, (int64_t)1 << 42);
        assert_true(penalty >= 0 && penalty <= 1);
        sy_json_open(out, NULL, '{');
        sy_policy_write_json(out, &policy);
        sy_judge_problem_write_json(out, &problem);
        sy_json_close(out, '}');
    }
    sy_judge_problem_free(&problem);
    return read;
}

static bool rewrite_piston_as_run(const sy_fields *body, sy_buffer *out) {
    sy_piston_request request = {0};
    sy_run_request run = {0};
    sy_availability languages;
    sy_availability_init(&languages);
    bool read = sy_piston_read(body, &languages, &ceilings, &request, &run);
    if (read) {
        check_limits(&run.settings.limits);
        sy_run_request_write_json(out, &run);
    }
    sy_piston_request_free(&request);
    return read;
}

static bool rewrite(rewriter *route, sy_bytes text, sy_buffer *out, sy_refusal *refusal) {
    sy_fields body;
    bool read = sy_fields_parse(&body, text, SY_MAXIMUM_JSON_VALUES, refusal) && route(&body, out);
    json_decref(body.object);
    return read;
}

static void check_route(rewriter *route, rewriter *second_route, sy_bytes text) {
    sy_buffer first = {0};
    sy_buffer second = {0};
    sy_refusal refusal = {0};
    if (!rewrite(route, text, &first, &refusal)) {
        assert_in_range(refusal.status, 400, 499);
        sy_refusal_write_json(&first, &refusal);
        assert_true(sy_refusal_read_json(sy_buffer_bytes(&first), &refusal));
    } else if (rewrite(second_route, sy_buffer_bytes(&first), &second, &refusal)) {
        assert_string_equal(sy_buffer_string(&first), sy_buffer_string(&second));
    } else {
        fail_msg("%s\n%s", sy_buffer_string(&first), refusal.detail);
    }
    sy_buffer_free(&first);
    sy_buffer_free(&second);
}

__attribute__((constructor)) static void prepare_as_the_server_does(void) {
    sy_json_prepare();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    sy_bytes text = {(const char *)bytes, length};
    check_route(rewrite_run, rewrite_run, text);
    check_route(rewrite_compile, rewrite_compile, text);
    check_route(rewrite_judge, rewrite_judge, text);
    check_route(rewrite_problem, rewrite_problem, text);
    check_route(rewrite_piston_as_run, rewrite_run, text);
    return 0;
}
