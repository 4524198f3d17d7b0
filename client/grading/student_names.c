#include "client/grading/student_names.h"

#include "client/support/files.h"

#include <sys/param.h>

#define DIGITS "0123456789"

/* People number their own files with fewer digits than this, and Canvas rarely does. */
enum { LONG_NUMBER = 3 };

/* How a name of the form NAME_ID_FILEID_FILE would read, if Canvas gave it. */
typedef struct {
    sy_owner owner;
    const char *file_id; /* "" for a page */
    size_t index;        /* of its node */
    bool is_repeated;
} canvas_reading;

static const char *copy(const char *start, const char *end) {
    return sy_lasting_format("%.*s", (int)(end - start), start);
}

/* What follows "_DIGITS_", or NULL if the text does not start so. */
static const char *after_number(const char *text) {
    size_t digits = *text == '_' ? strspn(text + 1, DIGITS) : 0;
    return digits > 0 && text[digits + 1] == '_' ? text + digits + 2 : NULL;
}

/* "Ada Lovelace_ID_assignsubmission_file", then nothing or "_" for a folder, and "_FILE" for a
 * file. Text typed into the page has another word for "file", and the default team has no id. */
static bool read_moodle(const char *name, sy_owner *owner) {
    const char *mark = strstr(name, SY_MOODLE_MARK);
    if (mark == NULL) {
        return false;
    }
    const char *separator = memrchr(name, '_', (size_t)(mark - name));
    bool has_id = separator != NULL && after_number(separator) == mark + 1;
    const char *file_name = strchr(mark + strlen(SY_MOODLE_MARK), '_');
    owner->student = copy(name, has_id ? separator : mark);
    owner->id = has_id ? copy(separator + 1, mark) : "";
    owner->file_name = file_name != NULL ? file_name + 1 : "";
    return true;
}

/* What follows a Canvas user: "_FILEID_FILE", "_text.html" or "_link.html". */
static const char *canvas_file_name(const char *rest) {
    bool is_page = strcmp(rest, "_text.html") == 0 || strcmp(rest, "_link.html") == 0;
    return is_page ? rest + 1 : after_number(rest);
}

/* Under anonymous grading the user is "anon_CODE", after "LATE_" if it was. */
static bool read_anonymous_canvas(const char *name, sy_owner *owner) {
    bool late = strncmp(name, "LATE_", strlen("LATE_")) == 0;
    name += late ? strlen("LATE_") : 0;
    const char *rest =
        strncmp(name, "anon_", strlen("anon_")) == 0 ? strchr(name + strlen("anon_"), '_') : NULL;
    if (rest == NULL || canvas_file_name(rest) == NULL) {
        return false;
    }
    *owner = (sy_owner){copy(name, rest), "", canvas_file_name(rest), .late = late};
    return true;
}

/* The user is "lovelaceada_ID" or "lovelaceada_LATE_ID". Nothing may be left of the name. */
static canvas_reading *read_canvas(const char *name, size_t index) {
    for (const char *id = strchr(name, '_'); id != NULL; id = strchr(id + 1, '_')) {
        const char *rest = after_number(id);
        if (rest != NULL && canvas_file_name(rest - 1) != NULL) {
            long mark_length = strlen("_LATE");
            bool late = id - name >= mark_length &&
                        strncasecmp(id - mark_length, "_LATE", mark_length) == 0;
            canvas_reading *reading = sy_lasting(sizeof *reading);
            reading->owner =
                (sy_owner){copy(name, late ? id - mark_length : id), copy(id + 1, rest - 1),
                           canvas_file_name(rest - 1), .late = late, .from_platform = true};
            reading->file_id = copy(rest, rest + strspn(rest, DIGITS));
            reading->index = index;
            return reading;
        }
    }
    return NULL;
}

/* ---- Telling Canvas's names from ones like hw_1_2_ada.lox ---- */

static bool has_long_numbers(const canvas_reading *reading) {
    return strlen(reading->owner.id) >= LONG_NUMBER && strlen(reading->file_id) >= LONG_NUMBER;
}

/* Equal where two cannot both be Canvas's, which gives each upload a number of its own. */
static int compare_numbers(const void *left_reading, const void *right_reading) {
    const canvas_reading *left = left_reading;
    const canvas_reading *right = right_reading;
    int order = strcmp(left->file_id, right->file_id);
    order = order != 0 ? order : strcmp(left->owner.id, right->owner.id);
    return order != 0 || !has_long_numbers(left)
               ? order
               : strcmp(left->owner.student, right->owner.student);
}

typedef struct {
    bool has_several_students;
    size_t longest_file_id;
} canvas_survey;

static canvas_survey survey(sy_pointers *readings) {
    canvas_survey found = {0};
    sy_pointers_sort(readings, compare_numbers);
    canvas_reading *before = NULL;
    canvas_reading *reading = NULL;
    SY_EACH(reading, *readings) {
        found.longest_file_id = MAX(found.longest_file_id, strlen(reading->file_id));
        if (before != NULL) {
            found.has_several_students |=
                strcmp(before->owner.student, reading->owner.student) != 0;
            reading->is_repeated = compare_numbers(before, reading) == 0;
            before->is_repeated |= reading->is_repeated;
        }
        before = reading;
    }
    return found;
}

/* In doubt a file keeps its whole name, which can never be another student's. */
static void adopt_canvas_readings(sy_pointers readings, sy_owner *owners, size_t count) {
    canvas_survey found = survey(&readings);
    bool is_download = found.has_several_students && 2 * readings.count > count;
    const canvas_reading *reading = NULL;
    SY_EACH(reading, readings) {
        bool is_marked = reading->owner.late || *reading->file_id == '\0';
        bool stands_out =
            strlen(reading->file_id) < LONG_NUMBER && found.longest_file_id > LONG_NUMBER;
        bool fits = has_long_numbers(reading) ? found.has_several_students || readings.count == 1
                                              : is_download && !stands_out;
        if (is_marked || (fits && !reading->is_repeated)) {
            owners[reading->index] = reading->owner;
        }
    }
}

const sy_owner *sy_owners_of(sy_pointers nodes) {
    sy_owner *owners = sy_lasting(nodes.count * sizeof *owners);
    sy_pointers readings = {0};
    for (size_t index = 0; index < nodes.count; index++) {
        const sy_node *node = nodes.items[index];
        const char *name = node->name;
        bool is_file = node->kind != SY_NODE_FOLDER;
        sy_owner *owner = &owners[index];
        *owner =
            (sy_owner){is_file ? copy(name, sy_extension(name)) : name, "", name, .late = false};
        owner->from_platform =
            read_moodle(name, owner) || (is_file && read_anonymous_canvas(name, owner));
        canvas_reading *reading =
            is_file && !owner->from_platform ? read_canvas(name, index) : NULL;
        if (reading != NULL) {
            sy_pointers_add(&readings, reading);
        }
    }
    adopt_canvas_readings(readings, owners, nodes.count);
    for (size_t index = 0; index < nodes.count; index++) {
        const sy_node *node = nodes.items[index];
        if (*owners[index].student == '\0') {
            owners[index].student = *owners[index].id != '\0' ? owners[index].id : node->name;
        }
    }
    return owners;
}
