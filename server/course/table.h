/* Reads CSV text with libcsv, and hands each cell and row to the caller. Any thread may call it. */
#pragma once

#include "protocol/base/buffer.h"
#include "protocol/json/refusal.h"

typedef struct sy_table_reader sy_table_reader;
struct sy_table_reader {
    void (*take_cell)(sy_table_reader *reader, sy_bytes text);
    void (*end_row)(sy_table_reader *reader);
    sy_refusal *refusal; /* Once this has a status, neither function is called again. */

    size_t row; /* These two are counted from 1, as in a spreadsheet. */
    size_t column;
    int last_ending;
    bool has_stray_quotes;
};

/* A stray quote is taken as text, unless it would join several rows into one. */
bool sy_table_read(sy_table_reader *reader, sy_bytes text, char separator);
