#include "client/grading/student_names.h"

#include "client/support/files.h"
#include "client/tree/tree.h"

#define DIGITS "0123456789"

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
static bool read_canvas(const char *name, sy_owner *owner) {
    for (const char *id = strchr(name, '_'); id != NULL; id = strchr(id + 1, '_')) {
        const char *rest = after_number(id);
        if (rest != NULL && canvas_file_name(rest - 1) != NULL) {
            long mark_length = strlen("_LATE");
            bool late = id - name >= mark_length &&
                        strncasecmp(id - mark_length, "_LATE", mark_length) == 0;
            *owner = (sy_owner){copy(name, late ? id - mark_length : id), copy(id + 1, rest - 1),
                                canvas_file_name(rest - 1), .late = late};
            return true;
        }
    }
    return false;
}

sy_owner sy_owner_of(const char *name, bool is_folder) {
    sy_owner owner = {is_folder ? name : copy(name, sy_extension(name)), "", name, .late = false};
    owner.from_platform =
        read_moodle(name, &owner) ||
        (!is_folder && (read_anonymous_canvas(name, &owner) || read_canvas(name, &owner)));
    if (*owner.student == '\0') {
        owner.student = *owner.id != '\0' ? owner.id : name;
    }
    return owner;
}
