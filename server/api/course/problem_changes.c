/* PUT and DELETE /v1/problems/{slug}. */
#include "protocol/course/upload.h"
#include "protocol/judge/scoring.h"
#include "server/api/course/handlers.h"
#include "server/api/course/problems.h"
#include "server/course/definitions.h"

/* ---- What students may see of the tests ---- */

/* Writes the settings that differ from the problem's, or all of them if those are NULL. A checker's
 * program and arguments may hold answers, so only the mode of such a checker is written. */
static void write_open_settings(sy_buffer *out, const sy_judge_settings *settings,
                                const sy_judge_settings *problem_settings) {
    sy_judge_settings unsaid = {.checker.mode = SY_CHECK_PROGRAM};
    if (problem_settings != NULL) {
        unsaid = *problem_settings;
    }
    unsaid.hidden = settings->hidden;
    if (settings->checker.mode == SY_CHECK_PROGRAM) {
        unsaid.checker = settings->checker;
        sy_json_raw(out, "checker", sy_bytes_of("{\"mode\":\"program\"}"));
    }
    sy_judge_settings_write_json(out, settings, &unsaid);
}

/* Spells out every limit. `limits` gets those of the first language, and `language_limits` those in
 * which the others differ. */
static void complete_settings(sy_judge_settings *settings, const sy_ceilings *ceilings,
                              sy_language_set languages) {
    sy_judge_settings given = *settings;
    settings->limits = sy_judge_limits_for(&given, ceilings, sy_first_language(languages));
    sy_language_limits_clear(&settings->language_limits);
    SY_EACH_LANGUAGE(language, languages) {
        sy_limits own = sy_judge_limits_for(&given, ceilings, language);
#define DROP_SHARED_LIMIT(key) own.key = own.key == settings->limits.key ? SY_UNLIMITED : own.key;
        SY_LIMITS(DROP_SHARED_LIMIT)
        settings->language_limits.of[language] = own;
    }
}

static void complete_limits(sy_problem_upload *upload, const sy_ceilings *ceilings) {
    sy_judge_problem *problem = &upload->tests;
    sy_language_set languages = upload->policy.languages;
    complete_settings(&problem->groups[SY_ROOT_GROUP].settings, ceilings, languages);
    for (size_t index = 0; index < problem->test_count; index++) {
        complete_settings(&problem->tests[index].settings, ceilings, languages);
    }
}

/* Writes what a student may see of the tests, and returns how many it leaves out as hidden. */
static int64_t write_student_view(sy_buffer *out, const sy_judge_problem *problem) {
    const sy_judge_settings *settings = &problem->groups[SY_ROOT_GROUP].settings;
    int64_t hidden_count = 0;
    sy_json_open(out, NULL, '{');
    write_open_settings(out, settings, NULL);
    sy_json_number_unless(out, "max_source_bytes", problem->maximum_source_bytes, 0);
    sy_included_files_write_json(out, problem);
    sy_json_open(out, "tests", '[');
    for (size_t index = 0; index < problem->test_count; index++) {
        const sy_judge_test *test = &problem->tests[index];
        if (test->settings.hidden) {
            hidden_count++;
            continue;
        }
        sy_json_open(out, NULL, '{');
        if (test->name.length == 0) {
            sy_json_id(out, "name", (int64_t)index + 1);
        }
        sy_json_text_unless_empty(out, "name", test->name);
        sy_json_text_unless_empty(out, "group", problem->groups[test->group].name);
        sy_json_bytes(out, "stdin", "stdin_base64", test->input);
        sy_json_bytes(out, "expected", "expected_base64", test->expected);
        sy_json_real(out, "points", test->points);
        write_open_settings(out, &test->settings, settings);
        sy_json_close(out, '}');
    }
    sy_json_close(out, ']');
    sy_json_close(out, '}');
    return hidden_count;
}

/* ---- PUT /v1/problems/{slug} ---- */

typedef struct {
    sy_course_request request;
    sy_name slug;
    sy_problem_upload upload;
    int64_t hidden_test_count;
    sy_buffer definition; /* the tests in a standard form, so that equal ones have equal digests */
    sy_digest digest;
    sy_buffer student_view;
} upload_request;

static bool read_upload(sy_course_request *request) {
    upload_request *self = (upload_request *)request;
    self->slug = sy_request_path(request, "slug");
    if (!sy_slug_check(self->slug.text, &request->refusal) ||
        !sy_problem_upload_read(sy_buffer_bytes(&request->exchange->body), &request->api->ceilings,
                                &self->upload, &request->refusal)) {
        return false;
    }
    sy_json_open(&self->definition, NULL, '{');
    sy_judge_problem_write_json(&self->definition, &self->upload.tests);
    sy_json_close(&self->definition, '}');
    self->digest = sy_digest_of(sy_buffer_bytes(&self->definition));
    complete_limits(&self->upload, &request->api->ceilings);
    self->hidden_test_count = write_student_view(&self->student_view, &self->upload.tests);
    return !(self->definition.failed || self->student_view.failed) ||
           sy_refuse_for_memory(&request->refusal);
}

/* A change of languages changes the definition, which spells out only the limits that they share.
 * That is no new revision if each language that stays, or that has results, is judged as before. */
static bool only_languages_change(upload_request *self, sy_database *database) {
    sy_stored_problem stored;
    sy_language_set wanted = self->upload.policy.languages;
    if (!sy_stored_problem_find(database, self->slug.text, 0, &stored) ||
        stored.policy.languages == wanted) {
        return false;
    }
    sy_language_set affected = stored.policy.languages & wanted;
    for (SY_QUERY(database, sy_sql_list_used_languages, stored.id); sy_next_row(database);) {
        affected |= sy_only_language(sy_row_language(database));
    }
    return SY_FIND(database, sy_sql_read_definition, stored.id, stored.revision) &&
           sy_definitions_agree(sy_row_bytes(database, "definition"),
                                sy_buffer_bytes(&self->definition), &self->request.api->ceilings,
                                affected);
}

static void store_definition(upload_request *self, sy_database *database, bool keeps_revision) {
    sy_bytes student_view = sy_buffer_bytes(&self->student_view);
    if (SY_FIND(database, sy_sql_revise_problem, self->slug.text, sy_digest_bytes(&self->digest),
                (int64_t)!keeps_revision)) {
        SY_EXECUTE(database, sy_sql_put_revision, sy_row_integer(database, "id"),
                   sy_row_integer(database, "revision"), student_view,
                   sy_buffer_bytes(&self->definition));
    } else { /* The limits that students are shown still depend on the languages. */
        SY_EXECUTE(database, sy_sql_update_student_view, self->slug.text, student_view);
    }
}

static bool store_problem(sy_course_request *request, sy_database *database) {
    upload_request *self = (upload_request *)request;
    const sy_problem_upload *given = &self->upload;
    const sy_policy *policy = &given->policy;
    double max_score = sy_round_score(sy_judge_problem_max_score(&given->tests));
    if (SY_EXECUTE(database, sy_sql_add_problem, self->slug.text, (sy_bytes){0})) {
        request->status = 201;
        sy_request_add_header(request, "Location", "/v1/problems/%s", self->slug.text);
    }
    SY_EXECUTE(database, sy_sql_lock_problem, self->slug.text);
    bool keeps_revision = request->status != 201 && only_languages_change(self, database);
    SY_EXECUTE(database, sy_sql_update_problem, self->slug.text, given->title.text,
               policy->opens_at, policy->due_at, policy->late_ms, policy->penalty,
               policy->penalty_per_day, policy->max_attempts, policy->counts_last,
               policy->languages, policy->board, max_score, (int64_t)given->tests.test_count,
               self->hidden_test_count, given->statement);
    store_definition(self, database, keeps_revision);
    sy_stored_problem stored;
    if (!sy_request_find_problem(request, database, request->caller.account, &stored)) {
        return false;
    }
    sy_json_open(request->out, NULL, '{');
    sy_problem_write_summary(request, database, &stored);
    sy_json_close(request->out, '}');
    return true;
}

static void release_upload(sy_course_request *request) {
    upload_request *self = (upload_request *)request;
    sy_problem_upload_free(&self->upload);
    sy_buffer_free(&self->definition);
    sy_buffer_free(&self->student_view);
}

SY_DEFINE_COURSE_HANDLER(sy_handle_problem_upload, .size = sizeof(upload_request),
                         .kind = SY_STORE_WRITE, .read = read_upload, .run = store_problem,
                         .release = release_upload)

/* ---- DELETE /v1/problems/{slug} ---- */

/* Instructors' own submissions are removed with the problem. */
static bool remove_problem(sy_course_request *request, sy_database *database) {
    sy_stored_problem problem;
    /* The lock keeps anyone from submitting meanwhile. */
    sy_database_execute(database, sy_sql_lock_all_accounts);
    if (!sy_request_find_problem(request, database, 0, &problem)) {
        return false;
    }
    if (SY_FIND(database, sy_sql_find_work_to_keep, problem.id)) {
        return sy_refuse(&request->refusal, 409,
                         sy_row_role(database) == SY_STUDENT
                             ? "This problem has students' submissions, so it stays."
                             : "A submission to this problem is still being judged.");
    }
    sy_database_execute_steps(database, sy_sql_remove_problem, problem.id);
    request->status = 204;
    return true;
}

SY_DEFINE_COURSE_HANDLER(sy_handle_problem_removal, .kind = SY_STORE_WRITE, .run = remove_problem)
