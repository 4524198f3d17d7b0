/* Finding a class list's header row, and what its columns hold. */
#ifndef SY_SERVER_ROSTER_HEADER_H
#define SY_SERVER_ROSTER_HEADER_H

#include "server/course/people.h"

/* Up to the name, in the order in which they are tried as what names a student. A bare "id" comes
 * late because it is often only the row's number. */
typedef enum {
    SY_COLUMN_WANTED,
    SY_COLUMN_LOGIN,
    SY_COLUMN_NUMBER,
    SY_COLUMN_EMAIL,
    SY_COLUMN_ID,
    SY_COLUMN_NAME,
    SY_COLUMN_GIVEN,
    SY_COLUMN_FAMILY,
    SY_COLUMN_KINDS,
} sy_column_kind;

typedef struct {
    char separator;
    size_t row;
    size_t width;
    size_t columns[SY_COLUMN_KINDS]; /* counted from 1; 0 if there is none */
    sy_name titles[SY_COLUMN_KINDS];
} sy_roster_header;

/* The wanted heading may be empty. */
bool sy_roster_header_find(sy_bytes text, const char *wanted_heading, sy_roster_header *header,
                           sy_refusal *refusal);
/* In small letters, with all but letters and digits left out. */
sy_name sy_heading_key(const char *heading);

#endif
