/* What is done to a course's files outside the event loop. Each function says why it failed. The
 * URL is that of --database, or NULL for the SQLite file in the data directory. */
#ifndef SY_SERVER_MAINTENANCE_H
#define SY_SERVER_MAINTENANCE_H

#include "server/store/database.h"

/* Fills in the address of the settings, which is kept in the buffer, and opens the database. */
sy_database *sy_course_open_database(const char *directory, const char *url, sy_buffer *address,
                                     sy_database_settings *settings);
/* Marks the directory as one whose course is in PostgreSQL. From then on, nothing opens it without
 * a URL. */
void sy_course_note_move(const char *directory);
/* Does nothing if the course has its admin. */
bool sy_course_make_admin(sy_database *database, const char *directory);

/* The commands of stackyardd. Each may run beside a live server. */
bool sy_course_back_up(const char *directory, const char *url, const char *file);
bool sy_course_restore(const char *directory, const char *url, const char *file);
bool sy_course_reset_admin_token(const char *directory, const char *url);

#endif
