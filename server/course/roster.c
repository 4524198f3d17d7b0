#include "server/course/roster.h"

#include "protocol/encoding.h"

#include <csv.h>
#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/param.h>

/* Up to NAME, in the order in which they are tried as what names a student. A bare "id" comes late
 * because it is often only the row's number. */
typedef enum { WANTED, LOGIN, NUMBER, EMAIL, ID, NAME, GIVEN, FAMILY, KIND_COUNT } kind;

/* In small letters, with all but letters and digits left out. The best of each kind comes first. */
static const char *const headings[KIND_COUNT][7] = {
    [LOGIN] = {"username", "sisloginid", "loginid", "login", "netid", "user"},
    [NUMBER] = {"studentid", "studentnumber", "idnumber", "sisuserid", "sid"},
    [EMAIL] = {"email", "emailaddress", "mail"},
    [ID] = {"id"},
    [NAME] = {"fullname", "studentname", "name", "student"},
    [GIVEN] = {"firstname", "givenname"},
    [FAMILY] = {"lastname", "familyname", "surname"},
};

enum { HEADER_SEARCH_BYTES = 64 << 10, HEADER_SEARCH_ROWS = 30 };

typedef struct {
    unsigned char separator;
    size_t row;
    size_t width;
    size_t known_count;
    size_t columns[KIND_COUNT]; /* counted from 1; 0 if there is none */
    size_t ranks[KIND_COUNT];
    sy_name titles[KIND_COUNT];
} header;

typedef struct {
    size_t number;
    size_t cells[KIND_COUNT]; /* offsets in the roster's cells, where 0 is the empty string */
} student_row;

typedef struct reader reader;
struct reader {
    void (*take_cell)(reader *self, sy_bytes text);
    void (*end_row)(reader *self);
    size_t row; /* these two are counted from 1 */
    size_t column;
    int last_ending;

    const char *wanted_heading;
    header candidate;
    header best;

    sy_roster *roster;
    student_row student;
    sy_problem *problem; /* has a status once something is wrong */
};

/* ---- Cells and rows ---- */

static void on_cell(void *bytes, size_t length, void *context) {
    reader *self = context;
    self->column++;
    if (self->problem->status == 0) {
        self->take_cell(self, (sy_bytes){bytes, length});
    }
}

static void on_row(int ending, void *context) {
    reader *self = context;
    bool is_rest_of_crlf = ending == '\n' && self->last_ending == '\r' && self->column == 0;
    self->last_ending = ending;
    if (!is_rest_of_crlf && self->problem->status == 0) {
        self->end_row(self);
        self->row++;
        self->column = 0;
    }
}

/* Returns libcsv's error. Stray quotes pass, as people type them, but not one that never closes. */
static int parse(reader *self, sy_bytes text, unsigned char separator) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, separator);
    csv_set_blk_size(&parser, HEADER_SEARCH_BYTES);
    self->row = 1;
    self->column = 0;
    self->last_ending = 0;
    if (csv_parse(&parser, text.bytes, text.length, on_cell, on_row, self) == text.length) {
        csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
        csv_fini(&parser, on_cell, on_row, self);
    }
    int error = csv_error(&parser);
    csv_free(&parser);
    return error;
}

/* ---- The header ---- */

static sy_name simplify(const char *heading) {
    sy_name simple = {""};
    for (char *end = simple.text; *heading != '\0'; heading++) {
        unsigned char byte = (unsigned char)*heading;
        if (isalnum(byte) || byte >= 0x80) {
            *end++ = (char)tolower(byte);
        }
    }
    return simple;
}

static void offer_column(reader *self, kind offered, size_t rank, const sy_name *title) {
    header *candidate = &self->candidate;
    if (candidate->columns[offered] == 0 || rank < candidate->ranks[offered]) {
        candidate->known_count += candidate->columns[offered] == 0;
        candidate->columns[offered] = self->column;
        candidate->ranks[offered] = rank;
        candidate->titles[offered] = *title;
    }
}

static void take_heading(reader *self, sy_bytes text) {
    sy_name title;
    if (self->row > HEADER_SEARCH_ROWS || sy_name_read(text, &title) != NULL) {
        return;
    }
    sy_name simple = simplify(title.text);
    if (simple.text[0] != '\0' && strcmp(simple.text, simplify(self->wanted_heading).text) == 0) {
        offer_column(self, WANTED, 0, &title);
    }
    for (kind each = LOGIN; each < KIND_COUNT; each++) {
        for (size_t rank = 0; headings[each][rank] != NULL; rank++) {
            if (strcmp(simple.text, headings[each][rank]) == 0) {
                offer_column(self, each, rank, &title);
            }
        }
    }
}

static void end_candidate(reader *self) {
    if (self->candidate.known_count > self->best.known_count) {
        self->best = self->candidate;
        self->best.row = self->row;
        self->best.width = self->column;
    }
    if (self->candidate.known_count > 0) {
        self->candidate = (header){.separator = self->candidate.separator};
    }
}

/* It is the first row with the most headings that we know, under whichever separator shows them. */
static bool find_header(reader *self, sy_bytes text) {
    text.length = MIN(text.length, HEADER_SEARCH_BYTES);
    self->take_cell = take_heading;
    self->end_row = end_candidate;
    for (const char *separator = ",;\t"; *separator != '\0'; separator++) {
        self->candidate = (header){.separator = (unsigned char)*separator};
        if (parse(self, text, self->candidate.separator) == CSV_ENOMEM) {
            return sy_refuse_for_memory(self->problem);
        }
    }
    if (self->wanted_heading[0] != '\0' && self->best.columns[WANTED] == 0) {
        return sy_refuse(self->problem, 400, "The roster has no `column` headed \"%.80s\".",
                         self->wanted_heading);
    }
    return self->best.known_count > 0 ||
           sy_refuse(self->problem, 400,
                     "The roster needs a header row, with a column such as username, student id, "
                     "email or name. Or give the heading to use as `column`.");
}

/* ---- Students ---- */

static const char *cell_of(const sy_roster *roster, const student_row *row, kind which) {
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

static void take_student_cell(reader *self, sy_bytes text) {
    if (self->row <= self->best.row || text.length == 0) {
        return;
    }
    if (self->column > self->best.width) {
        sy_refuse(
            self->problem, 400,
            "Row %zu has more cells than the header. One that holds a separator needs quotes.",
            self->row);
    }
    for (kind each = 0; each < KIND_COUNT; each++) {
        if (self->best.columns[each] == self->column) {
            sy_name cell;
            const char *complaint = sy_name_read(unguard(text), &cell);
            self->student.cells[each] = keep_cell(self->roster, cell.text);
            if (complaint != NULL) {
                sy_refuse(self->problem, 400, "In row %zu, \"%.80s\" %s.", self->row,
                          self->best.titles[each].text, complaint);
            }
        }
    }
}

/* Beside a surname, a column that is headed only "name" holds given names. */
static void join_names(reader *self, student_row *row) {
    const header *best = &self->best;
    bool name_is_given = best->columns[FAMILY] != 0 && best->columns[GIVEN] == 0 &&
                         strcmp(simplify(best->titles[NAME].text).text, "name") == 0;
    if (row->cells[NAME] == 0 || name_is_given) {
        char joined[2 * sizeof(sy_name)];
        snprintf(joined, sizeof joined, "%s %s",
                 cell_of(self->roster, row, name_is_given ? NAME : GIVEN),
                 cell_of(self->roster, row, FAMILY));
        sy_name name;
        if (sy_name_read(sy_bytes_of(joined), &name) != NULL) {
            sy_refuse(self->problem, 400, "In row %zu, the name is too long.", self->row);
        }
        row->cells[NAME] = keep_cell(self->roster, name.text);
    }
}

/* An empty row, a ruled line, a spreadsheet's totals, or the row that Canvas puts under the header:
 * none has more to say of a person than such a label. */
static bool is_no_student(const sy_roster *roster, const student_row *row) {
    static const char *const labels[] = {"",           "total",   "totals",
                                         "grandtotal", "average", "pointspossible"};
    for (kind each = 0; each < KIND_COUNT; each++) {
        sy_name simple = simplify(cell_of(roster, row, each));
        bool is_label = false;
        for (size_t index = 0; index < sizeof labels / sizeof *labels; index++) {
            is_label = is_label || strcmp(simple.text, labels[index]) == 0;
        }
        if (!is_label) {
            return false;
        }
    }
    return true;
}

static void end_student(reader *self) {
    student_row row = self->student;
    self->student = (student_row){0};
    if (is_no_student(self->roster, &row)) {
        return;
    }
    row.number = self->row;
    join_names(self, &row);
    sy_buffer_append(&self->roster->rows, &row, sizeof row);
    if (++self->roster->count > SY_MAXIMUM_ROSTER_STUDENTS) {
        sy_refuse(self->problem, 413, "The roster has more than %d students.",
                  SY_MAXIMUM_ROSTER_STUDENTS);
    }
}

static bool read_students(reader *self, sy_bytes text) {
    sy_roster *roster = self->roster;
    self->take_cell = take_student_cell;
    self->end_row = end_student;
    keep_cell(roster, "");
    int error = roster->cells.failed ? CSV_ENOMEM : parse(self, text, self->best.separator);
    if (self->problem->status != 0) {
        return false;
    }
    if (error == CSV_EPARSE) {
        return sy_refuse(self->problem, 400, "Row %zu opens a quote that never closes.", self->row);
    }
    if (error != CSV_SUCCESS || roster->cells.failed || roster->rows.failed) {
        return sy_refuse_for_memory(self->problem);
    }
    return roster->count > 0 || sy_refuse(self->problem, 400, "The roster has no students.");
}

/* ---- Naming them ---- */

static const student_row *row_at(const sy_roster *roster, size_t index) {
    return (const student_row *)(const void *)roster->rows.bytes + index;
}

/* A column that is blank throughout, as Moodle's "ID number" often is, is passed over. */
static kind choose_naming_kind(const reader *self) {
    for (kind each = 0; each < NAME; each++) {
        for (size_t index = 0; index < self->roster->count; index++) {
            if (row_at(self->roster, index)->cells[each] != 0) {
                return each;
            }
        }
    }
    return NAME;
}

static bool check_name(const sy_roster *roster, const student_row *row, json_t *seen,
                       sy_problem *problem) {
    const char *name = cell_of(roster, row, (kind)roster->naming_kind);
    sy_name key = sy_name_key(name);
    const json_t *earlier = json_object_get(seen, key.text);
    if (name[0] == '\0') {
        return sy_refuse(problem, 400, "Row %zu has nothing under \"%.80s\".", row->number,
                         roster->column.text);
    }
    if (earlier != NULL) {
        return sy_refuse(problem, 400, "Rows %lld and %zu both have \"%.80s\" under \"%.80s\".",
                         json_integer_value(earlier), row->number, name, roster->column.text);
    }
    return json_object_set_new(seen, key.text, json_integer((json_int_t)row->number)) == 0 ||
           sy_refuse_for_memory(problem);
}

static bool name_students(reader *self) {
    sy_roster *roster = self->roster;
    kind naming = self->wanted_heading[0] != '\0' ? WANTED : choose_naming_kind(self);
    roster->naming_kind = naming;
    roster->column =
        self->best.columns[naming] != 0 ? self->best.titles[naming] : (sy_name){"name"};
    json_t *seen = json_object();
    bool named = true;
    for (size_t index = 0; named && index < roster->count; index++) {
        named = check_name(roster, row_at(roster, index), seen, self->problem);
    }
    json_decref(seen);
    return named;
}

/* ---- The file ---- */

static bool decode(sy_buffer *text, sy_problem *problem) {
    if (text->length > SY_MAXIMUM_ROSTER_BYTES) {
        return sy_refuse(problem, 413, "A roster may have at most %zu bytes.",
                         SY_MAXIMUM_ROSTER_BYTES);
    }
    bool is_text =
        sy_text_unmark(text) &&
        (text->length == 0 || memchr(text->bytes, '\0', text->length) == NULL) &&
        (sy_utf8_is_valid(sy_buffer_bytes(text)) || sy_text_recode(text, "WINDOWS-1252"));
    if (text->failed) {
        return sy_refuse_for_memory(problem);
    }
    return is_text ||
           sy_refuse(problem, 400, "The roster is not text. Save the spreadsheet as CSV in UTF-8.");
}

bool sy_roster_read(sy_buffer *text, const char *wanted_heading, sy_roster *roster,
                    sy_problem *problem) {
    reader self = {.wanted_heading = wanted_heading, .roster = roster, .problem = problem};
    problem->status = 0;
    return decode(text, problem) && find_header(&self, sy_buffer_bytes(text)) &&
           read_students(&self, sy_buffer_bytes(text)) && name_students(&self);
}

size_t sy_roster_student(const sy_roster *roster, size_t index, sy_person *student) {
    const student_row *row = row_at(roster, index);
    *student = (sy_person){.role = SY_STUDENT};
    sy_name_read(sy_bytes_of(cell_of(roster, row, (kind)roster->naming_kind)), &student->name);
    sy_name_read(sy_bytes_of(cell_of(roster, row, NAME)), &student->full_name);
    sy_name_read(sy_bytes_of(cell_of(roster, row, EMAIL)), &student->email);
    return row->number;
}

void sy_roster_free(sy_roster *roster) {
    sy_buffer_free(&roster->rows);
    sy_buffer_free(&roster->cells);
}
