/* One connection to SQLite or PostgreSQL, used by one thread at a time.
 *
 * A failure sticks: later statements do nothing and give no rows, and the commit fails. So a
 * transaction is written straight through, and its outcome is checked once. */
#ifndef SY_SERVER_DATABASE_H
#define SY_SERVER_DATABASE_H

#include "protocol/base/buffer.h"

#include <stdint.h>

typedef struct sy_database sy_database;

typedef struct {
    enum { SY_CELL_NULL, SY_CELL_INTEGER, SY_CELL_REAL, SY_CELL_TEXT, SY_CELL_BYTES } kind;
    union {
        int64_t integer;
        double real;
        sy_bytes bytes; /* text must be UTF-8 with no NUL, which is all that PostgreSQL takes */
    };
} sy_cell;

static inline sy_cell sy_integer_cell(int64_t value) {
    return (sy_cell){SY_CELL_INTEGER, .integer = value};
}

static inline sy_cell sy_real_cell(double value) {
    return (sy_cell){SY_CELL_REAL, .real = value};
}

static inline sy_cell sy_text_cell(sy_bytes text) {
    return (sy_cell){SY_CELL_TEXT, .bytes = text};
}

static inline sy_cell sy_string_cell(const char *string) {
    return sy_text_cell(sy_bytes_of(string));
}

static inline sy_cell sy_bytes_cell(sy_bytes bytes) {
    return (sy_cell){SY_CELL_BYTES, .bytes = bytes};
}

/* NULL in place of 0, or of no bytes. */
static inline sy_cell sy_optional(sy_cell cell) {
    bool is_empty = cell.kind == SY_CELL_INTEGER ? cell.integer == 0 : cell.bytes.length == 0;
    return is_empty ? (sy_cell){.kind = SY_CELL_NULL} : cell;
}

/* ---- Connections ---- */

typedef enum {
    SY_OPEN_LIVE,    /* creating it if need be */
    SY_OPEN_SOURCE,  /* only to read it */
    SY_OPEN_ARCHIVE, /* a new SQLite file that will stand alone */
} sy_open_mode;

typedef struct {
    const char *address; /* a SQLite file's path, or a PostgreSQL URL, which may hold a password */
    sy_open_mode mode;
    /* How long a transaction may sit idle and keep others waiting, at most a day; 0 for ever.
     * Waits for PostgreSQL's locks and answers are bounded by multiples of it. */
    uint64_t stall_ms;
} sy_database_settings;

bool sy_address_is_postgres(const char *address);

/* It connects on first use, and again after losing its connection. NULL when memory ran out. */
sy_database *sy_database_new(const sy_database_settings *settings);
void sy_database_free(sy_database *database);

/* Why it failed, or NULL. */
const char *sy_database_failure(const sy_database *database);
/* Returns false. The first failure is the one that is kept. */
bool sy_database_fail(sy_database *database, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Fails the database if the buffer has failed. */
void sy_database_check_buffer(sy_database *database, const sy_buffer *buffer);

/* Forgets any failure. A transaction that only reads sees one moment throughout. */
bool sy_database_begin(sy_database *database, bool writes);
/* True once the transaction is durable. One that has failed is rolled back. */
bool sy_database_commit(sy_database *database);
void sy_database_rollback(sy_database *database);

/* ---- Statements ---- */

/* Starts a statement, ending the one before. It is prepared once and remembered by its address, so
 * its text must not change. Bytes are borrowed for as long as rows are asked for. */
void sy_database_query(sy_database *database, const char *sql, const sy_cell *parameters,
                       size_t count);
/* Moves to the statement's next row, if it has one. */
bool sy_next_row(sy_database *database);
/* Runs what is left of the statement, and returns whether that gave a row. */
bool sy_finish_rows(sy_database *database);

/* Any number of statements, with no parameters and not prepared. */
bool sy_database_run_script(sy_database *database, const char *sql);
/* A statement with no parameters, run to its end. */
void sy_database_execute(sy_database *database, const char *sql);
/* Runs each statement to its end, with the one parameter. They end with NULL. */
void sy_database_execute_steps(sy_database *database, const char *const *steps, sy_cell parameter);

#define SY_CELLS(...)   \
    (const sy_cell[]) { \
        __VA_ARGS__     \
    }
#define SY_QUERY(database, sql, ...)                        \
    sy_database_query(database, sql, SY_CELLS(__VA_ARGS__), \
                      sizeof(SY_CELLS(__VA_ARGS__)) / sizeof(sy_cell))
/* Whether there is a row, which becomes the current one. */
#define SY_FIND(database, ...) (SY_QUERY(database, __VA_ARGS__), sy_next_row(database))
#define SY_EXECUTE(database, ...) (SY_QUERY(database, __VA_ARGS__), sy_finish_rows(database))

/* Each reads the current row's column of that name, which the query must have. NULL reads as 0 or
 * as empty. Bytes last until the next row or statement. */
int64_t sy_row_integer(sy_database *database, const char *column);
bool sy_row_flag(sy_database *database, const char *column);
double sy_row_real(sy_database *database, const char *column);
sy_bytes sy_row_bytes(sy_database *database, const char *column);
/* The text is cut to fit the string, and ends with a NUL. */
void sy_row_string(sy_database *database, const char *column, char *string, size_t size);

/* Runs a statement that has no parameters and gives one number, and returns that number. */
int64_t sy_database_read_number(sy_database *database, const char *sql);

#endif
