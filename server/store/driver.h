/* What differs between SQLite and PostgreSQL. */
#ifndef SY_SERVER_DRIVER_H
#define SY_SERVER_DRIVER_H

#include "server/store/database.h"

enum { SY_MAXIMUM_COLUMNS = 32, SY_MAXIMUM_STATEMENTS = 128 };

/* A mark such as {bytes} in portable SQL, and this dialect's words for it. */
typedef struct {
    const char *mark;
    const char *words;
} sy_dialect_entry;

typedef void sy_message_handler(void *context, const char *message);

/* A function that fails says why through sy_database_fail. */
typedef struct {
    const sy_dialect_entry *dialect; /* ends with a zeroed entry */
    const char *begin_reading;
    const char *begin_writing;

    bool (*connect)(sy_database *database);
    void (*disconnect)(sy_database *database);
    /* Runs statements that take no parameters, and drops their rows. */
    bool (*run_script)(sy_database *database, const char *sql);
    /* Does nothing outside a transaction. False if the connection is of no more use. */
    bool (*roll_back)(sy_database *database);
    bool (*prepare)(sy_database *database, size_t slot, const char *sql, const sy_cell *parameters,
                    size_t count);
    bool (*start)(sy_database *database, size_t slot, const sy_cell *parameters, size_t count);
    /* Fills database->row, if there is another. */
    bool (*step)(sy_database *database);
    /* The name of a column of the current row, counted from 0. */
    const char *(*column_name)(sy_database *database, size_t column);
    /* Ends a statement that was started. */
    void (*stop)(sy_database *database);

    /* For a database that several servers share, and otherwise NULL. Passes on notifications until
     * the descriptor can be read (true) or the connection is lost (false). */
    bool (*listen)(sy_database *database, int stop_descriptor, sy_message_handler *handle,
                   void *context);
    /* Either may be NULL. The first looks for damage and changes nothing; the second follows once
     * the database is known to be ours. */
    bool (*inspect)(sy_database *database);
    bool (*adopt)(sy_database *database);
} sy_driver;

struct sy_database {
    const sy_driver *driver;
    sy_database_settings settings;
    void *connection; /* the driver's, or NULL */
    const char *statements[SY_MAXIMUM_STATEMENTS];
    size_t statement_count;
    bool in_statement;
    sy_cell row[SY_MAXIMUM_COLUMNS];
    size_t column_count;
    size_t next_column;
    char failure[400];
};

extern const sy_driver sy_sqlite_driver;
extern const sy_driver sy_postgres_driver;

/* Forgets any failure, and connects if need be. */
bool sy_database_connect(sy_database *database);
void sy_database_disconnect(sy_database *database);

#endif
