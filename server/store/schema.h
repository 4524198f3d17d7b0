/* Creates and migrates the tables, and copies them for backups. These functions block, so they run
 * before the event loop starts or in a command. Each prints why it failed. */
#pragma once

#include "server/store/database.h"

/* Opens a database, checks it, and migrates it unless the mode is SY_OPEN_SOURCE. One that is
 * damaged, newer or not Stackyard's is left untouched, and gives NULL. Free it with
 * sy_database_free. */
sy_database *sy_schema_open(const sy_database_settings *settings);

/* Copies a snapshot of a course into a database that has no course, in one transaction. */
bool sy_schema_copy(sy_database *source, sy_database *target);
