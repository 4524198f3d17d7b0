#include "server/course/people.h"

#include "protocol/course/times.h"
#include "protocol/json/writer.h"
#include "server/store/queries.h"

#include <sodium.h>

#define TOKEN_PREFIX "sy_"

/* ---- Roles ---- */

const char *const sy_role_names[] = {"metrics", "student", "instructor", "admin"};

const char *sy_role_name(sy_role role) {
    return sy_role_names[role - SY_METRICS];
}

sy_role sy_row_role(sy_database *database) {
    sy_bytes name = sy_row_bytes(database, "role");
    sy_role role = SY_ADMIN;
    while (role > SY_METRICS && !sy_bytes_equal(name, sy_role_name(role))) {
        role--;
    }
    return role;
}

/* ---- Tokens ---- */

sy_token sy_token_new(void) {
    sy_token token = {TOKEN_PREFIX};
    unsigned char secret[32];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2base64(token.text + strlen(TOKEN_PREFIX), sizeof token.text - strlen(TOKEN_PREFIX),
                      secret, sizeof secret, sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return token;
}

bool sy_token_is_well_formed(sy_bytes text) {
    return text.length == SY_TOKEN_LENGTH && sy_bytes_start_with(text, TOKEN_PREFIX);
}

sy_digest sy_digest_of(sy_bytes bytes) {
    sy_digest digest;
    crypto_generichash(digest.bytes, sizeof digest.bytes, (const unsigned char *)bytes.bytes,
                       bytes.length, NULL, 0);
    return digest;
}

/* ---- People ---- */

sy_name sy_row_name(sy_database *database, const char *column) {
    sy_name name;
    sy_row_string(database, column, name.text, sizeof name.text);
    return name;
}

void sy_row_person(sy_database *database, sy_person *person) {
    person->id = sy_row_integer(database, "id");
    person->name = sy_row_name(database, "name");
    person->role = sy_row_role(database);
    person->full_name = sy_row_name(database, "full_name");
    person->email = sy_row_name(database, "email");
    person->created_at = sy_row_integer(database, "created_at");
    person->is_revoked = sy_row_flag(database, "revoked");
    person->submission_bytes = sy_row_integer(database, "submission_bytes");
    person->job_bytes = sy_row_integer(database, "job_bytes");
}

static bool find(sy_database *database, const char *sql, sy_cell key, sy_person *person) {
    bool found = SY_FIND(database, sql, key);
    if (found) {
        sy_row_person(database, person);
    }
    return found;
}

bool sy_person_find(sy_database *database, int64_t id, sy_person *person) {
    return find(database, sy_sql_find_person, SY_CELL(id), person);
}

bool sy_person_find_by_name(sy_database *database, const char *name, sy_person *person) {
    sy_name key = sy_name_key(name);
    return find(database, sy_sql_find_person_by_name, SY_CELL(key.text), person);
}

void sy_person_write_json(sy_buffer *out, const sy_person *person) {
    sy_json_id(out, "id", person->id);
    sy_json_string(out, "name", person->name.text);
    sy_json_string(out, "role", sy_role_name(person->role));
    sy_json_text_unless_empty(out, "full_name", sy_bytes_of(person->full_name.text));
    sy_json_text_unless_empty(out, "email", sy_bytes_of(person->email.text));
    sy_json_time(out, "created_at", person->created_at);
    sy_json_flag(out, "revoked", person->is_revoked);
}

static bool add(sy_database *database, sy_person *person, const sy_name *key, sy_cell hash) {
    person->created_at = sy_now();
    if (!SY_FIND(database, sy_sql_add_person, person->name.text, key->text,
                 sy_role_name(person->role), person->full_name.text, person->email.text,
                 person->created_at, hash)) {
        return false;
    }
    person->id = sy_row_integer(database, "id");
    return true;
}

void sy_person_update(sy_database *database, const sy_person *person) {
    sy_name key = sy_name_key(person->name.text);
    SY_EXECUTE(database, sy_sql_update_person, person->id, person->name.text, key.text,
               person->full_name.text, person->email.text);
}

static void update_details(sy_database *database, sy_person *stored, const sy_person *given) {
    if (given->full_name.text[0] != '\0') {
        stored->full_name = given->full_name;
    }
    if (given->email.text[0] != '\0') {
        stored->email = given->email;
    }
    sy_person_update(database, stored);
}

sy_enrolment sy_person_enrol(sy_database *database, sy_person *person, const sy_token *token,
                             sy_replace_rule rule) {
    sy_name key = sy_name_key(person->name.text);
    sy_digest digest = sy_digest_of(sy_bytes_of(token->text));
    sy_cell hash = sy_bytes_cell(sy_digest_bytes(&digest));
    if (!SY_EXECUTE(database, sy_sql_lock_named_account, key.text) &&
        add(database, person, &key, hash)) {
        return SY_CREATED;
    }
    sy_person given = *person;
    if (!sy_person_find_by_name(database, key.text, person) || person->role != given.role) {
        return SY_HAS_OTHER_ROLE;
    }
    update_details(database, person, &given);
    if ((rule & (person->is_revoked ? SY_REPLACE_REVOKED : SY_REPLACE_LIVE)) == 0) {
        return SY_KEPT;
    }
    person->is_revoked = false;
    SY_EXECUTE(database, sy_sql_set_token, person->id, hash);
    return SY_REPLACED;
}
