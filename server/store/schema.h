/* The tables, their versions, and copying them whole. */
#ifndef SY_SERVER_SCHEMA_H
#define SY_SERVER_SCHEMA_H

#include "server/store/database.h"

/* Checks the database and, unless it is a source, migrates it. One that is damaged, newer or not
 * ours is left as it is. NULL, having said why. */
sy_database *sy_schema_open(const sy_database_settings *settings);

/* Copies one moment of a course, all or nothing, into a database that has none. Says why not. */
bool sy_schema_copy(sy_database *source, sy_database *target);

#endif
