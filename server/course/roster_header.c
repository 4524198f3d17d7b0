#include "server/course/roster_header.h"

#include "server/course/table.h"

#include <ctype.h>
#include <sys/param.h>

/* As keys. The best of each kind comes first. */
static const char *const headings[SY_COLUMN_KINDS][7] = {
    [SY_COLUMN_LOGIN] = {"username", "sisloginid", "loginid", "login", "netid", "user"},
    [SY_COLUMN_NUMBER] = {"studentid", "studentnumber", "idnumber", "sisuserid", "sid"},
    [SY_COLUMN_EMAIL] = {"email", "emailaddress", "mail"},
    [SY_COLUMN_ID] = {"id"},
    [SY_COLUMN_NAME] = {"fullname", "studentname", "name", "student"},
    [SY_COLUMN_GIVEN] = {"firstname", "givenname"},
    [SY_COLUMN_FAMILY] = {"lastname", "familyname", "surname"},
};

enum { SEARCHED_BYTES = 64 << 10, SEARCHED_ROWS = 30 };

typedef struct {
    sy_roster_header header;
    size_t ranks[SY_COLUMN_KINDS];
    size_t known_count;
} candidate;

typedef struct {
    sy_table_reader table;
    char separator;
    sy_name wanted_key;
    candidate current;
    candidate best;
} search;

sy_name sy_heading_key(const char *heading) {
    sy_name key = {""};
    for (char *end = key.text; *heading != '\0'; heading++) {
        unsigned char byte = (unsigned char)*heading;
        if (isalnum(byte) || byte >= 0x80) {
            *end++ = (char)tolower(byte);
        }
    }
    return key;
}

static void offer_column(search *self, sy_column_kind kind, size_t rank, const sy_name *title) {
    candidate *current = &self->current;
    bool is_first = current->header.columns[kind] == 0;
    if (is_first || rank < current->ranks[kind]) {
        current->known_count += is_first;
        current->ranks[kind] = rank;
        current->header.columns[kind] = self->table.column;
        current->header.titles[kind] = *title;
    }
}

static void take_heading(sy_table_reader *table, sy_bytes text) {
    search *self = (search *)table;
    sy_name title;
    if (table->row > SEARCHED_ROWS || sy_name_read(text, &title) != NULL) {
        return;
    }
    sy_name key = sy_heading_key(title.text);
    if (key.text[0] != '\0' && strcmp(key.text, self->wanted_key.text) == 0) {
        offer_column(self, SY_COLUMN_WANTED, 0, &title);
    }
    for (sy_column_kind kind = SY_COLUMN_LOGIN; kind < SY_COLUMN_KINDS; kind++) {
        for (size_t rank = 0; headings[kind][rank] != NULL; rank++) {
            if (strcmp(key.text, headings[kind][rank]) == 0) {
                offer_column(self, kind, rank, &title);
            }
        }
    }
}

static void end_candidate(sy_table_reader *table) {
    search *self = (search *)table;
    if (self->current.known_count > self->best.known_count) {
        self->best = self->current;
        self->best.header.separator = self->separator;
        self->best.header.row = table->row;
        self->best.header.width = table->column;
    }
    if (self->current.known_count > 0) {
        self->current = (candidate){0};
    }
}

/* It is the first row with the most headings that we know, under whichever separator shows them.
 * A wrong separator, or the cut, can make quotes look broken, so that is no refusal yet. */
bool sy_roster_header_find(sy_bytes text, const char *wanted_heading, sy_roster_header *header,
                           sy_refusal *refusal) {
    search self = {{take_heading, end_candidate, .refusal = refusal},
                   .wanted_key = sy_heading_key(wanted_heading)};
    text.length = MIN(text.length, SEARCHED_BYTES);
    for (const char *separator = ",;\t"; *separator != '\0'; separator++) {
        self.separator = *separator;
        self.current = (candidate){0};
        if (!sy_table_read(&self.table, text, *separator) && refusal->status != 400) {
            return false;
        }
    }
    *header = self.best.header;
    if (wanted_heading[0] != '\0' && header->columns[SY_COLUMN_WANTED] == 0) {
        return sy_refuse(refusal, 400, "The roster has no `column` headed \"%.80s\".",
                         wanted_heading);
    }
    return self.best.known_count > 0 ||
           sy_refuse(refusal, 400,
                     "The roster needs a header row, with a column such as username, student id, "
                     "email or name. Or give the heading to use as `column`.");
}
