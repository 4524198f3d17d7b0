/* POST /v1/roster. */
#include "server/api/course/errand.h"
#include "server/api/course/handlers.h"
#include "server/course/roster.h"

typedef struct {
    sy_errand errand;
    sy_roster roster;
    sy_replace_rule rule;
    bool names_column;
} roster_errand;

static bool read_roster(sy_errand *errand) {
    roster_errand *self = (roster_errand *)errand;
    sy_name column;
    bool replaces = false;
    if (!sy_errand_query(errand, "column", &column) ||
        !sy_errand_query_flag(errand, "replace", &replaces)) {
        return false;
    }
    self->names_column = column.text[0] != '\0';
    self->rule = replaces ? SY_REPLACE_LIVE : SY_REPLACE_NEVER;
    return sy_roster_read(&errand->exchange->body, column.text, &self->roster, &errand->refusal);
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
    bool agrees = index_addresses(database, names) || sy_refuse_for_memory(&self->errand.refusal);
    for (size_t index = 0; agrees && index < self->roster.count; index++) {
        sy_person student;
        sy_person enrolled;
        size_t row = sy_roster_student(&self->roster, index, &student);
        const char *name =
            json_string_value(json_object_get(names, sy_name_key(student.email.text).text));
        if (name != NULL && !sy_person_find_by_name(database, student.name.text, &enrolled)) {
            agrees = sy_refuse(&self->errand.refusal, 409,
                               "Row %zu would enrol \"%.60s\", but has the address of \"%.60s\". "
                               "Rename that person, or say which `column` names the students.",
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
            return sy_refuse(&errand->refusal, 409, "Row %zu names \"%.80s\", who has the role %s.",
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
