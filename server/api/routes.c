#include "server/api/api.h"
#include "server/api/course/handlers.h"

/* Each of these is also in openapi.yaml, and a test holds the two together. */
const sy_route sy_api_routes[] = {
    {"POST", "/v1/run", sy_handle_run, SY_GUEST},
    {"POST", "/v1/compile", sy_handle_compile, SY_GUEST},
    {"POST", "/v1/judge", sy_handle_judge, SY_GUEST},
    {"GET", "/v1/info", sy_handle_info, SY_GUEST},
    {"GET", "/openapi.yaml", sy_handle_openapi, SY_GUEST},
    {"GET", "/healthz", sy_handle_health, SY_ANYONE},
    {"GET", "/readyz", sy_handle_readiness, SY_ANYONE},

    {"GET", "/v1/me", sy_handle_me, SY_STUDENT},
    {"POST", "/v1/tokens", sy_handle_new_token, SY_ADMIN},
    {"GET", "/v1/tokens", sy_handle_token_list, SY_ADMIN},
    {"DELETE", "/v1/tokens/{id}", sy_handle_revocation, SY_ADMIN},
    {"POST", "/v1/roster", sy_handle_roster, SY_ADMIN},
    {"GET", "/v1/problems", sy_handle_problem_list, SY_STUDENT},
    {"GET", "/v1/problems/{slug}", sy_handle_problem, SY_STUDENT},
    {"PUT", "/v1/problems/{slug}", sy_handle_problem_upload, SY_INSTRUCTOR},
    {"DELETE", "/v1/problems/{slug}", sy_handle_problem_removal, SY_INSTRUCTOR},
    {"PUT", "/v1/problems/{slug}/extensions/{name}", sy_handle_extension, SY_INSTRUCTOR},
    {"DELETE", "/v1/problems/{slug}/extensions/{name}", sy_handle_extension_removal, SY_INSTRUCTOR},
    {"POST", "/v1/problems/{slug}/submissions", sy_handle_new_submission, SY_STUDENT},
    {"GET", "/v1/submissions", sy_handle_submission_list, SY_STUDENT},
    {"GET", "/v1/submissions/{id}", sy_handle_submission, SY_STUDENT},
    {"GET", "/v1/problems/{slug}/gradebook", sy_handle_gradebook, SY_INSTRUCTOR},
    {"GET", "/v1/problems/{slug}/gradebook.csv", sy_handle_gradebook_csv, SY_INSTRUCTOR},
    {"GET", "/v1/gradebook.csv", sy_handle_course_gradebook_csv, SY_INSTRUCTOR},
    {"GET", "/v1/problems/{slug}/leaderboard", sy_handle_leaderboard, SY_STUDENT},
    {"POST", "/v1/problems/{slug}/rejudge", sy_handle_new_rejudge, SY_INSTRUCTOR},
    {"GET", "/v1/rejudges/{id}", sy_handle_rejudge, SY_INSTRUCTOR},
    {"POST", "/v1/jobs", sy_handle_new_job, SY_STUDENT},
    {"GET", "/v1/jobs", sy_handle_job_list, SY_STUDENT},
    {"GET", "/v1/jobs/{id}", sy_handle_job, SY_STUDENT},
    {"DELETE", "/v1/jobs/{id}", sy_handle_job_removal, SY_STUDENT},
    {0},
};
