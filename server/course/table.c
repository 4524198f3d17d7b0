#include "server/course/table.h"

#include <csv.h>

enum { BLOCK_BYTES = 64 << 10 }; /* libcsv's room for a cell grows by this much at a time. */

static void refuse_open_quote(const sy_table_reader *reader) {
    sy_refuse(reader->refusal, 400,
              "Row %zu opens a quote that does not close at the end of its cell.", reader->row);
}

/* After `"Ada" Lovelace`, libcsv stays in the cell until a later quote ends it, rows away. */
static bool has_swallowed_rows(const sy_table_reader *reader, sy_bytes cell) {
    return reader->has_stray_quotes && memchr(cell.bytes, '"', cell.length) != NULL &&
           (memchr(cell.bytes, '\n', cell.length) != NULL ||
            memchr(cell.bytes, '\r', cell.length) != NULL);
}

static void on_cell(void *bytes, size_t length, void *context) {
    sy_table_reader *reader = context;
    sy_bytes cell = {bytes, length};
    reader->column++;
    if (reader->refusal->status != 0) {
        return;
    }
    if (has_swallowed_rows(reader, cell)) {
        refuse_open_quote(reader);
    } else {
        reader->take_cell(reader, cell);
    }
}

static void on_row(int ending, void *context) {
    sy_table_reader *reader = context;
    bool is_rest_of_crlf = ending == '\n' && reader->last_ending == '\r' && reader->column == 0;
    reader->last_ending = ending;
    if (!is_rest_of_crlf && reader->refusal->status == 0) {
        reader->end_row(reader);
        reader->row++;
        reader->column = 0;
    }
}

/* Returns libcsv's error code. If the reader is NULL, it only checks the text, in strict mode. */
static int parse(sy_table_reader *reader, sy_bytes text, char separator) {
    void (*cell)(void *, size_t, void *) = reader != NULL ? on_cell : NULL;
    void (*row)(int, void *) = reader != NULL ? on_row : NULL;
    struct csv_parser parser;
    csv_init(&parser, reader != NULL ? CSV_REPALL_NL : CSV_STRICT);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, BLOCK_BYTES);
    if (csv_parse(&parser, text.bytes, text.length, cell, row, reader) == text.length) {
        csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
        csv_fini(&parser, cell, row, reader);
    }
    int error = csv_error(&parser);
    csv_free(&parser);
    return error;
}

bool sy_table_read(sy_table_reader *reader, sy_bytes text, char separator) {
    reader->row = 1;
    reader->column = 0;
    reader->last_ending = 0;
    reader->refusal->status = 0;
    reader->has_stray_quotes = parse(NULL, text, separator) != CSV_SUCCESS;
    int error = parse(reader, text, separator);
    if (reader->refusal->status == 0 && error == CSV_EPARSE) {
        refuse_open_quote(reader);
    } else if (reader->refusal->status == 0 && error != CSV_SUCCESS) {
        sy_refuse_for_memory(reader->refusal);
    }
    return reader->refusal->status == 0;
}
