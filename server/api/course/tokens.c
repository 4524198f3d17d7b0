/* People and their tokens, one at a time or from a roster. */
#include "server/api/course/errand.h"
#include "server/api/course/handlers.h"
#include "server/course/roster.h"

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

/* ---- POST /v1/tokens ---- */

typedef struct {
    sy_errand errand;
    sy_person person;
    bool replaces;
} token_errand;

static bool read_person(sy_errand *errand) {
    static const char *const names[] = {"name", "role", "full_name", "email", "replace", NULL};
    token_errand *self = (token_errand *)errand;
    const sy_fields *body = &errand->body;
    size_t role = 0;
    bool read = sy_errand_parse(errand, names) && sy_fields_require(body, "name") &&
                sy_fields_require(body, "role") &&
                sy_fields_name(body, "name", &self->person.name) &&
                sy_fields_choice(body, "role", sy_role_names, SY_ADMIN - SY_STUDENT, &role) &&
                sy_fields_name(body, "full_name", &self->person.full_name) &&
                sy_fields_name(body, "email", &self->person.email) &&
                sy_fields_flag(body, "replace", &self->replaces);
    self->person.role = (sy_role)(SY_STUDENT + (int)role);
    return read &&
           (self->person.name.text[0] != '\0' || sy_fields_refuse(body, "name", "cannot be empty"));
}

static bool issue_token(sy_errand *errand, sy_database *database) {
    token_errand *self = (token_errand *)errand;
    sy_person *person = &self->person;
    sy_token token = sy_token_new();
    sy_enrolment outcome = sy_person_enrol(database, person, &token,
                                           self->replaces ? SY_REPLACE_ALWAYS : SY_REPLACE_REVOKED);
    if (outcome == SY_HAS_OTHER_ROLE) {
        return sy_refuse(&errand->problem, 409, "The `name` \"%.80s\" is taken, with the role %s.",
                         person->name.text, sy_role_name(person->role));
    }
    if (outcome == SY_KEPT) {
        return sy_refuse(&errand->problem, 409,
                         "\"%.80s\" already has a token. Give another `name` for someone else, or "
                         "`replace` if it is lost.",
                         person->name.text);
    }
    if (outcome == SY_REPLACED) {
        sy_operation_announce(&errand->operation, SY_NEWS_TOKEN_ENDED, 0);
    }
    errand->status = 201;
    sy_json_open(errand->out, NULL, '{');
    sy_json_string(errand->out, "token", token.text);
    sy_person_write_json(errand->out, person);
    sy_json_close(errand->out, '}');
    return true;
}

void sy_handle_new_token(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.size = sizeof(token_errand),
                                          .kind = SY_STORE_WRITE,
                                          .read = read_person,
                                          .run = issue_token};
    sy_errand_begin(exchange, &steps);
}

/* ---- GET /v1/tokens ---- */

static bool list_people(sy_errand *errand, sy_database *database) {
    sy_name role;
    sy_name name;
    sy_page page;
    if (!sy_errand_query_choice(errand, "role", sy_role_names, SY_ADMIN - SY_GUEST, &role) ||
        !sy_errand_query(errand, "name", &name) || !sy_page_open(&page, errand, "tokens")) {
        return false;
    }
    name = sy_name_key(name.text);
    SY_QUERY(database, sy_sql_list_people, sy_integer_cell(page.after), sy_string_cell(role.text),
             sy_string_cell(name.text), sy_integer_cell(page.limit + 1));
    while (sy_next_row(database)) {
        sy_person person;
        sy_take_person(database, &person);
        if (sy_page_admit(&page, person.id)) {
            sy_json_open(errand->out, NULL, '{');
            sy_person_write_json(errand->out, &person);
            sy_json_close(errand->out, '}');
        }
    }
    sy_page_close(&page, errand->out);
    return true;
}

void sy_handle_token_list(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.kind = SY_STORE_REPORT,
                                          .parameters = {"role", "name", SY_PAGE_PARAMETERS},
                                          .run = list_people};
    sy_errand_begin(exchange, &steps);
}

/* ---- DELETE /v1/tokens/{id} ---- */

static bool revoke_token(sy_errand *errand, sy_database *database) {
    sy_person person;
    if (!sy_person_find(database, sy_errand_id(errand), &person)) {
        return sy_refuse(&errand->problem, 404, "There is no token with that id.");
    }
    if (person.role == SY_ADMIN) {
        return sy_refuse(
            &errand->problem, 409,
            "The admin's token can only be replaced, by stackyardd reset-admin-token.");
    }
    SY_EXECUTE(database, sy_sql_set_token, sy_integer_cell(person.id),
               (sy_cell){.kind = SY_CELL_NULL});
    sy_operation_announce(&errand->operation, SY_NEWS_TOKEN_ENDED, 0);
    errand->status = 204;
    return true;
}

void sy_handle_revocation(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.kind = SY_STORE_WRITE, .run = revoke_token};
    sy_errand_begin(exchange, &steps);
}

/* ---- POST /v1/roster ---- */

typedef struct {
    sy_errand errand;
    sy_roster roster;
    sy_replace_rule rule;
    bool names_column;
} roster_errand;

static bool read_roster(sy_errand *errand) {
    static const char *const flags[] = {"true", "false"};
    roster_errand *self = (roster_errand *)errand;
    sy_name column;
    sy_name replace;
    if (!sy_errand_query(errand, "column", &column) ||
        !sy_errand_query_choice(errand, "replace", flags, 2, &replace)) {
        return false;
    }
    self->names_column = column.text[0] != '\0';
    self->rule = strcmp(replace.text, "true") == 0 ? SY_REPLACE_ALWAYS : SY_REPLACE_NEVER;
    return sy_roster_read(&errand->exchange->body, column.text, &self->roster, &errand->problem);
}

static void write_student(sy_buffer *out, const sy_person *student, sy_enrolment outcome,
                          const sy_token *token) {
    const char *kept = student->is_revoked ? "revoked" : "existing";
    const char *issued = outcome == SY_CREATED ? "created" : "replaced";
    sy_json_open(out, NULL, '{');
    sy_person_write_json(out, student);
    sy_json_string(out, "status", outcome == SY_KEPT ? kept : issued);
    if (outcome != SY_KEPT) {
        sy_json_string(out, "token", token->text);
    }
    sy_json_close(out, '}');
}

/* Fills the object with each student's name, under their address. */
static bool index_addresses(sy_database *database, json_t *names) {
    bool has_room = names != NULL;
    SY_QUERY(database, sy_sql_list_people, sy_integer_cell(0),
             sy_string_cell(sy_role_name(SY_STUDENT)), sy_string_cell(""),
             sy_integer_cell(INT32_MAX));
    while (sy_next_row(database)) {
        sy_person person;
        sy_take_person(database, &person);
        if (has_room && person.email.text[0] != '\0') {
            has_room = json_object_set_new(names, sy_name_key(person.email.text).text,
                                           json_string(person.name.text)) == 0;
        }
    }
    return has_room;
}

/* A later export may have other columns, and would enrol the class again under other names. */
static bool check_same_naming(roster_errand *self, sy_database *database) {
    json_t *names = json_object();
    bool agrees = index_addresses(database, names) || sy_refuse_for_memory(&self->errand.problem);
    for (size_t index = 0; agrees && index < self->roster.count; index++) {
        sy_person student;
        sy_person enrolled;
        size_t row = sy_roster_student(&self->roster, index, &student);
        const char *name =
            json_string_value(json_object_get(names, sy_name_key(student.email.text).text));
        if (name != NULL && !sy_person_find_by_name(database, student.name.text, &enrolled)) {
            agrees = sy_refuse(&self->errand.problem, 409,
                               "Row %zu would enrol \"%.60s\", but has the address of \"%.60s\". "
                               "Say which `column` names the students.",
                               row, student.name.text, name);
        }
    }
    json_decref(names);
    return agrees;
}

static bool import_roster(sy_errand *errand, sy_database *database) {
    roster_errand *self = (roster_errand *)errand;
    uint64_t created = 0;
    sy_database_execute(database, sy_sql_lock_all_accounts);
    if (!self->names_column && !check_same_naming(self, database)) {
        return false;
    }
    sy_json_open(errand->out, NULL, '{');
    sy_json_open(errand->out, "students", '[');
    for (size_t index = 0; index < self->roster.count; index++) {
        sy_person student;
        size_t row = sy_roster_student(&self->roster, index, &student);
        sy_token token = sy_token_new();
        sy_enrolment outcome = sy_person_enrol(database, &student, &token, self->rule);
        if (outcome == SY_HAS_OTHER_ROLE) {
            return sy_refuse(&errand->problem, 409, "Row %zu names \"%.80s\", who has the role %s.",
                             row, student.name.text, sy_role_name(student.role));
        }
        if (outcome == SY_REPLACED) {
            sy_operation_announce(&errand->operation, SY_NEWS_TOKEN_ENDED, 0);
        }
        created += outcome == SY_CREATED;
        write_student(errand->out, &student, outcome, &token);
    }
    sy_json_close(errand->out, ']');
    sy_json_string(errand->out, "column", self->roster.column.text);
    sy_json_number(errand->out, "created", created);
    sy_json_close(errand->out, '}');
    return true;
}

static void release_roster(sy_errand *errand) {
    sy_roster_free(&((roster_errand *)errand)->roster);
}

void sy_handle_roster(sy_exchange *exchange) {
    static const sy_errand_steps steps = {.size = sizeof(roster_errand),
                                          .kind = SY_STORE_WRITE,
                                          .parameters = {"column", "replace"},
                                          .read = read_roster,
                                          .run = import_roster,
                                          .release = release_roster};
    sy_errand_begin(exchange, &steps);
}
