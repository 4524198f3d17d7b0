#include "server/store/driver.h"

#include <assert.h>

/* ---- Connections ---- */

bool sy_address_is_postgres(const char *address) {
    return strncmp(address, "postgres://", strlen("postgres://")) == 0 ||
           strncmp(address, "postgresql://", strlen("postgresql://")) == 0;
}

sy_database *sy_database_new(const sy_database_settings *settings) {
    sy_database *database = calloc(1, sizeof *database);
    if (database != NULL) {
        database->settings = *settings;
        database->driver =
            sy_address_is_postgres(settings->address) ? &sy_postgres_driver : &sy_sqlite_driver;
    }
    return database;
}

const char *sy_database_failure(const sy_database *database) {
    return database->failure[0] == '\0' ? NULL : database->failure;
}

static bool has_failed(const sy_database *database) {
    return sy_database_failure(database) != NULL;
}

bool sy_database_fail(sy_database *database, const char *format, ...) {
    if (!has_failed(database)) {
        SY_FORMAT_INTO(database->failure, format);
    }
    return false;
}

void sy_database_check_buffer(sy_database *database, const sy_buffer *buffer) {
    if (buffer->failed) {
        sy_database_fail(database, "out of memory");
    }
}

static void end_statement(sy_database *database) {
    if (database->in_statement) {
        database->in_statement = false;
        database->driver->stop(database);
    }
}

void sy_database_disconnect(sy_database *database) {
    if (database->connection != NULL) {
        end_statement(database);
        database->driver->disconnect(database);
        database->connection = NULL;
        database->statement_count = 0;
    }
}

bool sy_database_connect(sy_database *database) {
    database->failure[0] = '\0';
    if (database->connection == NULL && !database->driver->connect(database)) {
        sy_database_disconnect(database);
    }
    return database->connection != NULL;
}

void sy_database_free(sy_database *database) {
    if (database != NULL) {
        sy_database_disconnect(database);
        free(database);
    }
}

/* ---- Statements ---- */

/* Fails the database and returns NULL when memory ran out. */
static const char *translate(sy_database *database, const char *sql, sy_buffer *out) {
    while (*sql != '\0') {
        const sy_dialect_entry *entry = database->driver->dialect;
        while (entry->mark != NULL && strncmp(sql, entry->mark, strlen(entry->mark)) != 0) {
            entry++;
        }
        if (entry->mark == NULL) {
            sy_buffer_append(out, sql++, 1);
        } else {
            sy_buffer_append_string(out, entry->words);
            sql += strlen(entry->mark);
        }
    }
    const char *text = sy_buffer_string(out);
    sy_database_check_buffer(database, out);
    return text;
}

bool sy_database_run_script(sy_database *database, const char *sql) {
    end_statement(database);
    sy_buffer buffer = {0};
    const char *text = has_failed(database) ? NULL : translate(database, sql, &buffer);
    bool succeeded = text != NULL && database->driver->run_script(database, text);
    sy_buffer_free(&buffer);
    return succeeded;
}

static bool prepare(sy_database *database, const char *sql, const sy_cell *parameters,
                    size_t count) {
    size_t slot = database->statement_count;
    assert(slot < SY_MAXIMUM_STATEMENTS && count <= SY_MAXIMUM_COLUMNS);
    sy_buffer buffer = {0};
    const char *text = translate(database, sql, &buffer);
    bool prepared =
        text != NULL && database->driver->prepare(database, slot, text, parameters, count);
    sy_buffer_free(&buffer);
    if (prepared) {
        database->statements[database->statement_count++] = sql;
    }
    return prepared;
}

void sy_database_query(sy_database *database, const char *sql, const sy_cell *parameters,
                       size_t count) {
    end_statement(database);
    size_t slot = 0;
    while (slot < database->statement_count && database->statements[slot] != sql) {
        slot++;
    }
    database->in_statement =
        !has_failed(database) &&
        (slot < database->statement_count || prepare(database, sql, parameters, count)) &&
        database->driver->start(database, slot, parameters, count);
}

bool sy_next_row(sy_database *database) {
    database->next_column = 0;
    database->column_count = 0;
    if (database->in_statement && (has_failed(database) || !database->driver->step(database))) {
        end_statement(database);
    }
    return database->in_statement;
}

bool sy_finish_rows(sy_database *database) {
    bool gave_row = false;
    while (sy_next_row(database)) {
        gave_row = true;
    }
    return gave_row;
}

void sy_database_execute(sy_database *database, const char *sql) {
    sy_database_query(database, sql, NULL, 0);
    sy_finish_rows(database);
}

void sy_database_execute_steps(sy_database *database, const char *const *steps, int64_t parameter) {
    for (; *steps != NULL; steps++) {
        SY_EXECUTE(database, *steps, parameter);
    }
}

/* The search starts after the column that was last read, since most readers follow the query's
 * order. */
static sy_cell find_cell(sy_database *database, const char *column) {
    for (size_t tried = 0; tried < database->column_count; tried++) {
        size_t index = database->next_column++ % database->column_count;
        const char *name = database->driver->column_name(database, index);
        if (name != NULL && strcmp(name, column) == 0) {
            return database->row[index];
        }
    }
    sy_database_fail(database, "a query has no column \"%s\"", column);
    return (sy_cell){.kind = SY_CELL_NULL};
}

int64_t sy_row_integer(sy_database *database, const char *column) {
    sy_cell cell = find_cell(database, column);
    return cell.kind == SY_CELL_INTEGER ? cell.integer : 0;
}

bool sy_row_flag(sy_database *database, const char *column) {
    return sy_row_integer(database, column) != 0;
}

double sy_row_real(sy_database *database, const char *column) {
    sy_cell cell = find_cell(database, column);
    return cell.kind == SY_CELL_REAL ? cell.real : 0;
}

sy_bytes sy_row_bytes(sy_database *database, const char *column) {
    sy_cell cell = find_cell(database, column);
    return cell.kind == SY_CELL_TEXT || cell.kind == SY_CELL_BYTES ? cell.bytes : (sy_bytes){0};
}

void sy_row_string(sy_database *database, const char *column, char *string, size_t size) {
    sy_bytes text = sy_row_bytes(database, column);
    size_t length = text.length < size ? text.length : size - 1;
    if (text.bytes != NULL) {
        memcpy(string, text.bytes, length);
    }
    string[length] = '\0';
}

int64_t sy_database_read_number(sy_database *database, const char *sql) {
    sy_database_query(database, sql, NULL, 0);
    bool found = sy_next_row(database) && database->row[0].kind == SY_CELL_INTEGER;
    int64_t number = found ? database->row[0].integer : 0;
    sy_finish_rows(database);
    return number;
}

/* ---- Transactions ---- */

void sy_database_rollback(sy_database *database) {
    end_statement(database);
    if (database->connection != NULL && !database->driver->roll_back(database)) {
        sy_database_disconnect(database);
    }
}

static bool try_to_begin(sy_database *database, bool writes) {
    const sy_driver *driver = database->driver;
    if (sy_database_connect(database) &&
        driver->run_script(database, writes ? driver->begin_writing : driver->begin_reading)) {
        return true;
    }
    sy_database_rollback(database);
    return false;
}

bool sy_database_begin(sy_database *database, bool writes) {
    /* A connection that broke while it was idle fails only now, so try once more on a new one. */
    bool was_connected = database->connection != NULL;
    return try_to_begin(database, writes) ||
           (was_connected && database->connection == NULL && try_to_begin(database, writes));
}

bool sy_database_commit(sy_database *database) {
    end_statement(database);
    if (!has_failed(database) && database->driver->run_script(database, "COMMIT")) {
        return true;
    }
    sy_database_rollback(database);
    return false;
}
