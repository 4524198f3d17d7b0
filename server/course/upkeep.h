/* What is done to a course's files outside the event loop. Each function says why it failed. The
 * URL is that of --database, or NULL for the SQLite file in the data directory. */
#ifndef SY_SERVER_UPKEEP_H
#define SY_SERVER_UPKEEP_H

#include "server/store/database.h"

/* Fills in the address of the settings, which is kept in the buffer, and opens the database. */
sy_database *sy_upkeep_open(const char *directory, const char *url, sy_buffer *address,
                            sy_database_settings *settings);
/* Marks the directory as one whose course is in PostgreSQL. From then on, nothing opens it without
 * a URL. */
void sy_upkeep_note_move(const char *directory);
/* Does nothing if the course has its admin. */
bool sy_upkeep_make_admin(sy_database *database, const char *directory);

/* The commands of stackyardd. Each may run beside a live server. */
bool sy_upkeep_back_up(const char *directory, const char *url, const char *file);
bool sy_upkeep_restore(const char *directory, const char *url, const char *file);
bool sy_upkeep_reset_admin_token(const char *directory, const char *url);

#endif
