/* Creates and migrates the tables, and copies them for backups. These functions block, so they run
 * before the event loop starts or in a command. Each prints why it failed. */
#ifndef SY_SERVER_SCHEMA_H
#define SY_SERVER_SCHEMA_H

#include "server/store/database.h"

/* Checks the database and migrates it, unless it is opened as a source. One that is damaged, newer
 * or not Stackyard's is left untouched, and gives NULL. The caller frees the result. */
sy_database *sy_schema_open(const sy_database_settings *settings);

/* Copies a snapshot of a course into a database that has no course, in one transaction. */
bool sy_schema_copy(sy_database *source, sy_database *target);

#endif
