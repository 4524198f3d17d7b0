/* stackyard problem push */
#include "client/commands/commands.h"
#include "client/course/calls.h"
#include "client/course/display.h"
#include "client/course/rules.h"
#include "client/course/upload.h"
#include "client/problem/problem.h"

#include <sys/param.h>

static void lower_time_limit(sy_judge_settings *settings, uint64_t ours, uint64_t theirs) {
    if (settings->limits.time_ms == ours && ours > theirs) {
        settings->limits.time_ms = theirs;
    }
}

static uint64_t time_ceiling_of(const json_t *owner) {
    const json_t *ceilings = json_object_get(json_object_get(owner, "limits"), "ceiling");
    return (uint64_t)json_integer_value(json_object_get(ceilings, "time_ms"));
}

/* A server that gives no details of its languages has one ceiling for them all. */
static uint64_t lowest_time_ceiling(const json_t *info, sy_language_set languages) {
    uint64_t lowest = SY_UNLIMITED;
    const json_t *details = NULL;
    SY_EACH_ITEM(details, json_object_get(info, "language_details")) {
        sy_language language;
        if (sy_language_find(sy_bytes_of(sy_text_at(details, "name")), &language) &&
            sy_has_language(languages, language)) {
            lowest = MIN(lowest, time_ceiling_of(details));
        }
    }
    return lowest == SY_UNLIMITED ? time_ceiling_of(info) : lowest;
}

/* A problem that sets no time limit gets the highest, and this server's may be lower than ours. */
static bool fit_time_limits(const sy_endpoint *server, sy_loaded_problem *problem) {
    json_t *info = NULL;
    if (!sy_get(server, "/v1/info", &info)) {
        return false;
    }
    sy_judge_problem *judge = &problem->judge;
    uint64_t ceiling = lowest_time_ceiling(info, problem->languages);
    for (size_t index = 0; index < judge->group_count; index++) {
        lower_time_limit(&judge->groups[index].settings, problem->ceilings.time_ms, ceiling);
    }
    for (size_t index = 0; index < judge->test_count; index++) {
        lower_time_limit(&judge->tests[index].settings, problem->ceilings.time_ms, ceiling);
    }
    return true;
}

static bool point_out_stale_results(const sy_endpoint *server, const char *slug) {
    json_t *gradebook = NULL;
    if (!sy_get(server, sy_problem_path(slug, "/gradebook"), &gradebook)) {
        return false;
    }
    const json_t *row = NULL;
    SY_EACH_ITEM(row, json_object_get(gradebook, "students")) {
        if (sy_has(row, "revision") &&
            sy_number_at(row, "revision") != sy_number_at(gradebook, "revision")) {
            sy_notice("earlier work keeps its old results until 'stackyard rejudge %s'", slug);
            break;
        }
    }
    return true;
}

static bool push(const sy_endpoint *server, const char *slug, sy_loaded_problem *problem) {
    sy_http_request exchange = {.method = "PUT", .path = sy_problem_path(slug, "")};
    json_t *summary = NULL;
    if (sy_upload_find_statement(problem->root) == NULL) {
        sy_notice("%s has no statement.md, so students will see no statement", problem->root->path);
    }
    if (!fit_time_limits(server, problem) || !sy_upload_write(problem, &exchange.body) ||
        !sy_call_json(server, &exchange, &summary)) {
        return false;
    }
    sy_buffer out = {0};
    sy_buffer_append_string(&out, exchange.status == 201 ? "created " : "replaced ");
    sy_append_rules(&out, summary);
    bool printed = sy_print_text(&out);
    sy_warn_of_lost_part_marks(problem);
    if (sy_number_at(summary, "hidden_test_count") == 0) {
        sy_notice("students can read every test and its answer; those in a folder named secret "
                  "are hidden");
    }
    return printed && (exchange.status == 201 || point_out_stale_results(server, slug));
}

int sy_command_problem_push(sy_arguments *arguments) {
    sy_endpoint server = {0};
    const char *slug = NULL;
    const sy_option options[] = {
        {"slug", "NAME", "its name in the course, if not the folder's", .text = &slug},
        SY_COURSE_OPTION(&server),
        {0},
    };
    sy_limits limits = SY_LIMITS_NOT_GIVEN;
    sy_loaded_problem problem = {0};
    if (sy_start_course_command(arguments, options, &server) &&
        sy_load_problem(arguments->words[0], &limits, &problem)) {
        push(&server, slug != NULL ? slug : sy_upload_slug(arguments->words[0], problem.root),
             &problem);
    }
    sy_loaded_problem_free(&problem);
    return 0;
}
