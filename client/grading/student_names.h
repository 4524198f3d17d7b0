/* Whose a file or folder is, from the name that a learning platform or a lecturer gave it. */
#ifndef SY_CLIENT_STUDENT_NAMES_H
#define SY_CLIENT_STUDENT_NAMES_H

#include "client/tree/tree.h"

/* In lasting memory. */
typedef struct {
    const char *student;
    const char *id;        /* the platform's, or "" */
    const char *file_name; /* what the student called the file */
    bool late;
    bool from_platform;
} sy_owner;

/* The owner of each of these files and folders. They were handed in side by side, and a name is
 * read in the light of the others. */
const sy_owner *sy_owners_of(sy_pointers nodes);

#endif
