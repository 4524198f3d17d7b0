/* A class list, as a spreadsheet saves it. */
#ifndef SY_SERVER_ROSTER_H
#define SY_SERVER_ROSTER_H

#include "server/course/roster_header.h"

#define SY_MAXIMUM_ROSTER_BYTES ((size_t)8 << 20)
#define SY_MAXIMUM_ROSTER_STUDENTS 20000

/* Starts zeroed. */
typedef struct {
    sy_name column; /* the heading of the one that names the students */
    size_t count;

    sy_column_kind naming_kind;
    sy_buffer rows;
    sy_buffer cells;
} sy_roster;

/* Recodes the text in place. The wanted heading may be empty. The caller frees the roster whatever
 * the outcome. */
bool sy_roster_read(sy_buffer *text, const char *wanted_heading, sy_roster *roster,
                    sy_refusal *refusal);
/* Fills in the student's names and role, and returns their row as a spreadsheet numbers it. */
size_t sy_roster_student(const sy_roster *roster, size_t index, sy_person *student);
void sy_roster_free(sy_roster *roster);

#endif
