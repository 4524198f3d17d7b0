/* Showing, correcting and removing people. */
#include "server/api/course/errand.h"
#include "server/api/course/handlers.h"

#include <inttypes.h>

/* ---- GET /v1/me ---- */

static bool show_caller(sy_errand *errand, sy_database *database) {
    sy_person person;
    if (!sy_person_find(database, errand->caller.account, &person)) {
        return sy_errand_refuse_removed(errand);
    }
    sy_buffer *out = errand->out;
    sy_json_open(out, NULL, '{');
    sy_person_write_json(out, &person);
    sy_json_open(out, "storage", '{');
    sy_json_number(out, "submission_bytes", (uint64_t)person.submission_bytes);
    sy_json_number(out, "job_bytes", (uint64_t)person.job_bytes);
    sy_json_number(out, "limit_bytes", sy_errand_allowance(errand)->storage_bytes);
    sy_json_close(out, '}');
    sy_json_close(out, '}');
    return true;
}

void sy_handle_me(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.kind = SY_STORE_LOOK_UP, .run = show_caller};
    sy_errand_begin(exchange, &steps);
}

/* ---- PATCH /v1/people/{id} ---- */

/* The admin is known by name to stackyardd's own commands, and so must stay as it is. */
static bool find_person(sy_errand *errand, sy_database *database, sy_person *person) {
    if (!sy_person_find(database, sy_errand_id(errand), person)) {
        return sy_refuse(&errand->refusal, 404, "There is nobody with that id.");
    }
    return person->role != SY_ADMIN ||
           sy_refuse(&errand->refusal, 409, "The admin cannot be changed or removed.");
}

static bool read_correction(sy_errand *errand) {
    static const char *const names[] = {"name", "full_name", "email", NULL};
    return sy_errand_parse(errand, names);
}

static bool check_name_is_free(sy_errand *errand, sy_database *database, const sy_person *person) {
    sy_person other;
    if (person->name.text[0] == '\0') {
        return sy_fields_refuse(&errand->body, "name", "cannot be empty");
    }
    return !sy_person_find_by_name(database, person->name.text, &other) || other.id == person->id ||
           sy_refuse(&errand->refusal, 409, "The `name` \"%.80s\" is taken.", other.name.text);
}

static bool correct_person(sy_errand *errand, sy_database *database) {
    const sy_fields *body = &errand->body;
    sy_person person;
    sy_database_execute(database, sy_sql_lock_all_accounts); /* or two could take one name */
    if (!find_person(errand, database, &person) || !sy_fields_name(body, "name", &person.name) ||
        !sy_fields_name(body, "full_name", &person.full_name) ||
        !sy_fields_name(body, "email", &person.email) ||
        !check_name_is_free(errand, database, &person)) {
        return false;
    }
    sy_person_update(database, &person);
    sy_json_open(errand->out, NULL, '{');
    sy_person_write_json(errand->out, &person);
    sy_json_close(errand->out, '}');
    return true;
}

void sy_handle_person_correction(sy_exchange *exchange) {
    static const sy_errand_steps steps = {
        .kind = SY_STORE_WRITE, .read = read_correction, .run = correct_person};
    sy_errand_begin(exchange, &steps);
}

/* ---- DELETE /v1/people/{id} ---- */

/* Work of theirs that is running stops when its lease is next due, and records nothing. */
static bool remove_person(sy_errand *errand, sy_database *database) {
    sy_person person;
    bool erases = false;
    sy_account_lock(database, sy_errand_id(errand));
    if (!sy_errand_query_flag(errand, "erase", &erases) ||
        !find_person(errand, database, &person)) {
        return false;
    }
    sy_cell id = sy_integer_cell(person.id);
    int64_t count = SY_FIND(database, sy_sql_count_submissions_of_account, id)
                        ? sy_row_integer(database, "count")
                        : 0;
    if (count > 0 && !erases) {
        return sy_refuse(&errand->refusal, 409,
                         "\"%.80s\" has %" PRId64 " submission%s. Revoke their token to keep their "
                         "work, or give `erase` to destroy it for good.",
                         person.name.text, count, count == 1 ? "" : "s");
    }
    sy_database_execute_steps(database, sy_sql_erase_account, id);
    sy_operation_announce(&errand->operation, SY_NEWS_TOKEN_ENDED, 0);
    errand->status = 204;
    return true;
}

void sy_handle_person_removal(sy_exchange *exchange) {
    static const sy_errand_steps steps = {
        .kind = SY_STORE_WRITE, .parameters = {"erase"}, .run = remove_person};
    sy_errand_begin(exchange, &steps);
}
