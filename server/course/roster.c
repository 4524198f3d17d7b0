#include "server/course/roster.h"

#include "protocol/base/encoding.h"
#include "server/course/table.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    size_t number;
    size_t cells[SY_COLUMN_KINDS]; /* offsets in the roster's cells, where 0 is the empty string */
} student_row;

typedef struct {
    sy_table_reader table;
    sy_roster_header header;
    sy_roster *roster;
    student_row student;
} reader;

/* ---- Students ---- */

static const char *cell_of(const sy_roster *roster, const student_row *row, sy_column_kind which) {
    return roster->cells.bytes + row->cells[which];
}

static size_t keep_cell(sy_roster *roster, const char *text) {
    size_t offset = roster->cells.length;
    sy_buffer_append(&roster->cells, text, strlen(text) + 1);
    return text[0] == '\0' || roster->cells.failed ? 0 : offset;
}

/* Our own CSV files put an apostrophe before what a spreadsheet would alter or run. */
static sy_bytes unguard(sy_bytes text) {
    bool is_guarded = text.length > 1 && text.bytes[0] == '\'' &&
                      strchr("0123456789.=+-@", text.bytes[1]) != NULL;
    return sy_bytes_after(text, is_guarded);
}

static void take_student_cell(sy_table_reader *table, sy_bytes text) {
    reader *self = (reader *)table;
    if (self->table.row <= self->header.row || text.length == 0) {
        return;
    }
    if (self->table.column > self->header.width) {
        sy_refuse(
            self->table.refusal, 400,
            "Row %zu has more cells than the header. One that holds a separator needs quotes.",
            self->table.row);
    }
    for (sy_column_kind each = 0; each < SY_COLUMN_KINDS; each++) {
        if (self->header.columns[each] == self->table.column) {
            sy_name cell;
            const char *complaint = sy_name_read(unguard(text), &cell);
            self->student.cells[each] = keep_cell(self->roster, cell.text);
            if (complaint != NULL) {
                sy_refuse(self->table.refusal, 400, "In row %zu, \"%.80s\" %s.", self->table.row,
                          self->header.titles[each].text, complaint);
            }
        }
    }
}

/* Beside a surname, a column that is headed only "name" holds given names. */
static void join_names(reader *self, student_row *row) {
    const sy_roster_header *header = &self->header;
    bool name_is_given =
        header->columns[SY_COLUMN_FAMILY] != 0 && header->columns[SY_COLUMN_GIVEN] == 0 &&
        strcmp(sy_heading_key(header->titles[SY_COLUMN_NAME].text).text, "name") == 0;
    if (row->cells[SY_COLUMN_NAME] == 0 || name_is_given) {
        char joined[2 * sizeof(sy_name)];
        snprintf(joined, sizeof joined, "%s %s",
                 cell_of(self->roster, row, name_is_given ? SY_COLUMN_NAME : SY_COLUMN_GIVEN),
                 cell_of(self->roster, row, SY_COLUMN_FAMILY));
        sy_name name;
        if (sy_name_read(sy_bytes_of(joined), &name) != NULL) {
            sy_refuse(self->table.refusal, 400, "In row %zu, the name is too long.",
                      self->table.row);
        }
        row->cells[SY_COLUMN_NAME] = keep_cell(self->roster, name.text);
    }
}

/* An empty row, a ruled line, a spreadsheet's totals, or the row that Canvas puts under the header:
 * none has more to say of a person than such a label. */
static bool is_no_student(const sy_roster *roster, const student_row *row) {
    static const char *const labels[] = {"",           "total",   "totals",
                                         "grandtotal", "average", "pointspossible"};
    for (sy_column_kind each = 0; each < SY_COLUMN_KINDS; each++) {
        sy_name key = sy_heading_key(cell_of(roster, row, each));
        bool is_label = false;
        for (size_t index = 0; index < sizeof labels / sizeof *labels; index++) {
            is_label = is_label || strcmp(key.text, labels[index]) == 0;
        }
        if (!is_label) {
            return false;
        }
    }
    return true;
}

static void end_student(sy_table_reader *table) {
    reader *self = (reader *)table;
    student_row row = self->student;
    self->student = (student_row){0};
    if (is_no_student(self->roster, &row)) {
        return;
    }
    row.number = self->table.row;
    join_names(self, &row);
    sy_buffer_append(&self->roster->rows, &row, sizeof row);
    if (++self->roster->count > SY_MAXIMUM_ROSTER_STUDENTS) {
        sy_refuse(self->table.refusal, 413, "The roster has more than %d students.",
                  SY_MAXIMUM_ROSTER_STUDENTS);
    }
}

static bool read_students(reader *self, sy_bytes text) {
    sy_roster *roster = self->roster;
    keep_cell(roster, "");
    if (!roster->cells.failed && !sy_table_read(&self->table, text, self->header.separator)) {
        return false;
    }
    if (roster->cells.failed || roster->rows.failed) {
        return sy_refuse_for_memory(self->table.refusal);
    }
    return roster->count > 0 || sy_refuse(self->table.refusal, 400, "The roster has no students.");
}

/* ---- Naming them ---- */

static const student_row *row_at(const sy_roster *roster, size_t index) {
    return (const student_row *)(const void *)roster->rows.bytes + index;
}

/* A column that is blank throughout, as Moodle's "ID number" often is, is passed over. */
static sy_column_kind choose_naming_kind(const reader *self) {
    for (sy_column_kind each = 0; each < SY_COLUMN_NAME; each++) {
        for (size_t index = 0; index < self->roster->count; index++) {
            if (row_at(self->roster, index)->cells[each] != 0) {
                return each;
            }
        }
    }
    return SY_COLUMN_NAME;
}

static bool check_name(const sy_roster *roster, const student_row *row, json_t *seen,
                       sy_refusal *refusal) {
    const char *name = cell_of(roster, row, roster->naming_kind);
    sy_name key = sy_name_key(name);
    const json_t *earlier = json_object_get(seen, key.text);
    if (name[0] == '\0') {
        return sy_refuse(refusal, 400, "Row %zu has nothing under \"%.80s\".", row->number,
                         roster->column.text);
    }
    if (earlier != NULL) {
        return sy_refuse(refusal, 400, "Rows %lld and %zu both have \"%.80s\" under \"%.80s\".",
                         json_integer_value(earlier), row->number, name, roster->column.text);
    }
    return json_object_set_new(seen, key.text, json_integer((json_int_t)row->number)) == 0 ||
           sy_refuse_for_memory(refusal);
}

static bool name_students(reader *self) {
    sy_roster *roster = self->roster;
    sy_column_kind naming =
        self->header.columns[SY_COLUMN_WANTED] != 0 ? SY_COLUMN_WANTED : choose_naming_kind(self);
    roster->naming_kind = naming;
    roster->column =
        self->header.columns[naming] != 0 ? self->header.titles[naming] : (sy_name){"name"};
    json_t *seen = json_object();
    bool named = true;
    for (size_t index = 0; named && index < roster->count; index++) {
        named = check_name(roster, row_at(roster, index), seen, self->table.refusal);
    }
    json_decref(seen);
    return named;
}

/* ---- The file ---- */

static bool decode(sy_buffer *text, sy_refusal *refusal) {
    if (text->length > SY_MAXIMUM_ROSTER_BYTES) {
        return sy_refuse(refusal, 413, "A roster may have at most %zu bytes.",
                         SY_MAXIMUM_ROSTER_BYTES);
    }
    bool is_text =
        sy_text_unmark(text) &&
        (text->length == 0 || memchr(text->bytes, '\0', text->length) == NULL) &&
        (sy_utf8_is_valid(sy_buffer_bytes(text)) || sy_text_recode(text, "WINDOWS-1252"));
    if (text->failed) {
        return sy_refuse_for_memory(refusal);
    }
    return is_text ||
           sy_refuse(refusal, 400, "The roster is not text. Save the spreadsheet as CSV in UTF-8.");
}

bool sy_roster_read(sy_buffer *text, const char *wanted_heading, sy_roster *roster,
                    sy_refusal *refusal) {
    reader self = {{take_student_cell, end_student, .refusal = refusal}, .roster = roster};
    return decode(text, refusal) &&
           sy_roster_header_find(sy_buffer_bytes(text), wanted_heading, &self.header, refusal) &&
           read_students(&self, sy_buffer_bytes(text)) && name_students(&self);
}

size_t sy_roster_student(const sy_roster *roster, size_t index, sy_person *student) {
    const student_row *row = row_at(roster, index);
    *student = (sy_person){.role = SY_STUDENT};
    sy_name_read(sy_bytes_of(cell_of(roster, row, roster->naming_kind)), &student->name);
    sy_name_read(sy_bytes_of(cell_of(roster, row, SY_COLUMN_NAME)), &student->full_name);
    sy_name_read(sy_bytes_of(cell_of(roster, row, SY_COLUMN_EMAIL)), &student->email);
    return row->number;
}

void sy_roster_free(sy_roster *roster) {
    sy_buffer_free(&roster->rows);
    sy_buffer_free(&roster->cells);
}
