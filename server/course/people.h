/* People's accounts, roles and tokens. Functions that take a database run in a transaction, on a
 * store thread, and any thread may call the others. */
#pragma once

#include "protocol/course/names.h"
#include "server/base/identity.h"
#include "server/store/store.h"

#define SY_ADMIN_NAME "admin"

/* The first is the name of SY_METRICS. */
extern const char *const sy_role_names[SY_ADMIN - SY_METRICS + 1];
const char *sy_role_name(sy_role role);
sy_role sy_row_role(sy_database *database);

typedef struct {
    uint64_t rate; /* jobs and submissions a minute */
    uint64_t storage_bytes;
} sy_allowance;

typedef struct {
    sy_allowance student;
    sy_allowance staff;
} sy_allowances;

static inline const sy_allowance *sy_allowance_of(const sy_allowances *allowances, sy_role role) {
    return role == SY_STUDENT ? &allowances->student : &allowances->staff;
}

/* ---- Tokens ---- */

enum { SY_TOKEN_LENGTH = 46 };

typedef struct {
    char text[SY_TOKEN_LENGTH + 1];
} sy_token;

typedef struct {
    unsigned char bytes[32];
} sy_digest;

sy_token sy_token_new(void);
bool sy_token_is_well_formed(sy_bytes text);
/* A token has 256 random bits, so a fast hash without salt keeps it as safe as a slow one would. */
sy_digest sy_digest_of(sy_bytes bytes);

static inline sy_bytes sy_digest_bytes(const sy_digest *digest) {
    return (sy_bytes){(const char *)digest->bytes, sizeof digest->bytes};
}

/* ---- People ---- */

typedef struct {
    int64_t id;
    sy_name name;
    sy_role role;
    sy_name full_name;
    sy_name email;
    int64_t created_at;
    bool is_revoked;
    int64_t submission_bytes;
    int64_t job_bytes;
} sy_person;

sy_name sy_row_name(sy_database *database, const char *column);
void sy_row_person(sy_database *database, sy_person *person);
bool sy_person_find(sy_database *database, int64_t id, sy_person *person);
bool sy_person_find_by_name(sy_database *database, const char *name, sy_person *person);
/* Stores their name, which must be free, their full name and their address. */
void sy_person_update(sy_database *database, const sy_person *person);
/* Writes the person as members of an open object. */
void sy_person_write_json(sy_buffer *out, const sy_person *person);

typedef enum {
    SY_REPLACE_NEVER = 0,
    SY_REPLACE_REVOKED = 1,
    SY_REPLACE_LIVE = 2,
    SY_REPLACE_ALWAYS = SY_REPLACE_REVOKED | SY_REPLACE_LIVE,
} sy_replace_rule;
typedef enum { SY_CREATED, SY_REPLACED, SY_KEPT, SY_HAS_OTHER_ROLE } sy_enrolment;

/* Gives the token to the person of that name and role, and adds them if need be. The rule says when
 * it may replace an earlier token. Afterwards *person is as stored, with any new details. */
sy_enrolment sy_person_enrol(sy_database *database, sy_person *person, const sy_token *token,
                             sy_replace_rule rule);
