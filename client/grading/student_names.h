/* Whose a file or folder is, from the name that a learning platform or a lecturer gave it. */
#ifndef SY_CLIENT_STUDENT_NAMES_H
#define SY_CLIENT_STUDENT_NAMES_H

#include <stdbool.h>

/* In lasting memory. */
typedef struct {
    const char *student;
    const char *id;        /* the platform's, or "" */
    const char *file_name; /* what the student called the file */
    bool late;
    bool from_platform;
} sy_owner;

sy_owner sy_owner_of(const char *name, bool is_folder);

#endif
