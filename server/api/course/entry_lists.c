/* GET /v1/jobs and GET /v1/submissions. */
#include "protocol/judge/result.h"
#include "server/api/course/entries.h"
#include "server/api/course/handlers.h"

typedef struct {
    const char *name;
    const char *sql;
    sy_name verdict;
    int64_t owners[2]; /* the statement's own parameters; any that is 0 comes last */
} listing;

static bool list_entries(sy_errand *errand, sy_database *database, const listing *list) {
    sy_name state;
    sy_pagination page;
    if (!sy_errand_query_choice(errand, "state", sy_entry_state_names, SY_ENTRY_STATES, &state) ||
        !sy_pagination_open(&page, errand, list->name)) {
        return false;
    }
    int64_t now = sy_now();
    sy_cell parameters[] = {
        sy_integer_cell(now),
        sy_integer_cell(page.after == 0 ? INT64_MAX : page.after),
        sy_string_cell(list->verdict.text),
        sy_string_cell(state.text),
        sy_integer_cell(page.limit + 1),
        sy_integer_cell(list->owners[0]),
        sy_integer_cell(list->owners[1]),
    };
    size_t unused = (size_t)(list->owners[0] == 0) + (list->owners[1] == 0);
    sy_database_query(database, list->sql, parameters,
                      sizeof parameters / sizeof *parameters - unused);
    while (sy_next_row(database)) {
        sy_entry found;
        sy_take_entry(database, &found);
        if (sy_pagination_admit(&page, found.attempt.entry)) {
            sy_entry_write_summary(errand->out, &found, now);
            sy_json_close(errand->out, '}');
        }
    }
    sy_pagination_close(&page, errand->out);
    return true;
}

static bool read_verdict(sy_errand *errand, bool of_jobs, sy_name *verdict) {
    const char *names[SY_VERDICT_COUNT];
    size_t count = of_jobs ? SY_STATUS_COUNT : SY_VERDICT_COUNT;
    for (sy_verdict each = 0; each < count; each++) {
        names[each] = of_jobs ? sy_status_name((sy_status)each) : sy_verdict_name(each);
    }
    return sy_errand_query_choice(errand, of_jobs ? "status" : "verdict", names, count, verdict);
}

static bool list_jobs(sy_errand *errand, sy_database *database) {
    listing list = {.name = "jobs", .sql = sy_sql_list_jobs, .owners = {errand->caller.account}};
    return read_verdict(errand, true, &list.verdict) && list_entries(errand, database, &list);
}

void sy_handle_job_list(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.kind = SY_STORE_REPORT,
                                          .parameters = {"state", "status", SY_PAGE_PARAMETERS},
                                          .run = list_jobs};
    sy_errand_begin(exchange, &steps);
}

/* Leaves 0 for everyone. To a student, nobody else exists. */
static bool choose_account(sy_errand *errand, sy_database *database, int64_t *account) {
    sy_name name;
    sy_person student;
    *account = errand->caller.role == SY_STUDENT ? errand->caller.account : 0;
    if (!sy_errand_query(errand, "student", &name) || name.text[0] == '\0') {
        return errand->refusal.status == 0;
    }
    if (!sy_person_find_by_name(database, name.text, &student) ||
        (*account != 0 && *account != student.id)) {
        return sy_refuse(&errand->refusal, 404, "You have no `student` \"%.80s\".", name.text);
    }
    *account = student.id;
    return true;
}

/* Narrows the list to the caller's submission that was sent with the key, if there is one. */
static bool list_by_retry_key(sy_errand *errand, sy_database *database, const sy_name *key,
                              listing *list) {
    int64_t account = errand->caller.account;
    bool found = SY_FIND(database, sy_sql_find_retry, sy_integer_cell(account),
                         sy_bytes_cell(sy_bytes_of(key->text)));
    list->sql = sy_sql_list_submissions_with_key;
    list->owners[0] = account;
    list->owners[1] = found ? sy_row_integer(database, "id") : -1;
    return list_entries(errand, database, list);
}

static bool list_submissions(sy_errand *errand, sy_database *database) {
    listing list = {.name = "submissions"};
    sy_stored_problem problem = {0};
    sy_name slug;
    sy_name key;
    int64_t account = 0;
    if (!read_verdict(errand, false, &list.verdict) ||
        !sy_errand_query(errand, "idempotency_key", &key) ||
        !choose_account(errand, database, &account) || !sy_errand_query(errand, "problem", &slug) ||
        (slug.text[0] != '\0' &&
         !sy_errand_find_named_problem(errand, database, slug.text, 0, &problem))) {
        return false;
    }
    if (key.text[0] != '\0') {
        return list_by_retry_key(errand, database, &key, &list);
    }
    if (account != 0) {
        list.sql = problem.id != 0 ? sy_sql_list_attempts : sy_sql_list_submissions_of_account;
        list.owners[0] = account;
    } else {
        list.sql = problem.id != 0 ? sy_sql_list_submissions_to_problem : sy_sql_list_submissions;
    }
    list.owners[account != 0] = problem.id;
    return list_entries(errand, database, &list);
}

void sy_handle_submission_list(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.kind = SY_STORE_REPORT,
                                          .parameters = {"problem", "student", "state", "verdict",
                                                         "idempotency_key", SY_PAGE_PARAMETERS},
                                          .run = list_submissions};
    sy_errand_begin(exchange, &steps);
}
