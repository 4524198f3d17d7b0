/* Showing people. */
#include "server/api/course/errand.h"
#include "server/api/course/handlers.h"

/* ---- GET /v1/me ---- */

static bool show_caller(sy_errand *errand, sy_database *database) {
    sy_person person;
    if (!sy_person_find(database, errand->caller.account, &person)) {
        return sy_refuse(&errand->problem, 404, "Your account is gone.");
    }
    sy_buffer *out = errand->out;
    sy_json_open(out, NULL, '{');
    sy_person_write_json(out, &person);
    sy_json_open(out, "storage", '{');
    sy_json_number(out, "submission_bytes", (uint64_t)person.submission_bytes);
    sy_json_number(out, "job_bytes", (uint64_t)person.job_bytes);
    sy_json_number(out, "limit_bytes",
                   sy_course_allowance(errand->api->course, person.role)->storage_bytes);
    sy_json_close(out, '}');
    sy_json_close(out, '}');
    return true;
}

void sy_handle_me(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.kind = SY_STORE_LOOK_UP, .run = show_caller};
    sy_errand_begin(exchange, &steps);
}
