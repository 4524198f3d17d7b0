/* Canvas names an upload in one of three ways:
 *
 *     lovelaceada_4021_FILEID_FILE                 to an assignment; "LATE_" may precede the id
 *     anon_CODE_FILEID_FILE                        the same, under anonymous grading
 *     lovelace_ada4021_question_777_FILEID_FILE    to a quiz
 *
 * People also give names like hw_1_2_ada.lox, so a name is taken for Canvas's only if it and the
 * names beside it look like a download. */
#include "client/grading/platforms.h"

#include <ctype.h>
#include <sys/param.h>

#define LATE_MARK "_LATE"
#define QUIZ_MARK "_question"

/* People number their own files with fewer digits than this, and Canvas rarely does. */
enum { LONG_NUMBER = 3 };

/* What a name means if Canvas gave it. */
typedef struct {
    sy_owner owner;
    const char *file_id; /* "" for typed text or a link */
    size_t index;        /* of its node */
    bool is_repeated;
} canvas_name;

/* After the user comes "_FILEID_FILE", "_text.html" or "_link.html". Returns the file's name, or
 * NULL if the text is none of those. */
static const char *file_name_in(const char *rest) {
    bool is_page = strcmp(rest, "_text.html") == 0 || strcmp(rest, "_link.html") == 0;
    return is_page ? rest + 1 : sy_after_number(rest);
}

static bool read_anonymous(const char *name, sy_owner *owner) {
    bool late = strncmp(name, "LATE_", strlen("LATE_")) == 0;
    name += late ? strlen("LATE_") : 0;
    const char *rest =
        strncmp(name, "anon_", strlen("anon_")) == 0 ? strchr(name + strlen("anon_"), '_') : NULL;
    if (rest == NULL || file_name_in(rest) == NULL) {
        return false;
    }
    *owner = (sy_owner){sy_substring(name, rest), "", file_name_in(rest), .late = late,
                        .from_platform = true};
    return true;
}

/* Returns where the mark starts if the text before `end` ends with it, and otherwise NULL. */
static const char *find_mark_before(const char *name, const char *end, const char *mark) {
    size_t length = strlen(mark);
    bool is_there = (size_t)(end - name) >= length && strncasecmp(end - length, mark, length) == 0;
    return is_there ? end - length : NULL;
}

/* Reads the user from a name whose first number runs from the underscore at `start` to `end`.
 * Canvas drops the letters that it cannot write, so nothing may be left of the student's name. */
static sy_owner read_user(const char *name, const char *start, const char *end) {
    const char *quiz = find_mark_before(name, start, QUIZ_MARK);
    const char *id = quiz;
    while (id != NULL && id > name && isdigit((unsigned char)id[-1])) {
        id--;
    }
    if (id != quiz) {
        bool has_name = name + strspn(name, "_") < id;
        return (sy_owner){sy_substring(name, has_name ? id : name), sy_substring(id, quiz),
                          .question = sy_substring(quiz + 1, end)};
    }
    const char *late = find_mark_before(name, start, LATE_MARK);
    return (sy_owner){sy_substring(name, late != NULL ? late : start), sy_substring(start + 1, end),
                      .late = late != NULL};
}

static canvas_name *read_name(const char *name, size_t index) {
    for (const char *start = strchr(name, '_'); start != NULL; start = strchr(start + 1, '_')) {
        const char *rest = sy_after_number(start);
        if (rest != NULL && file_name_in(rest - 1) != NULL) {
            canvas_name read = {read_user(name, start, rest - 1),
                                sy_substring(rest, rest + strspn(rest, SY_DIGITS)), .index = index};
            read.owner.file_name = file_name_in(rest - 1);
            read.owner.from_platform = true;
            return SY_COPY_OF(read);
        }
    }
    return NULL;
}

/* ---- Telling a download from names that people gave ---- */

static bool has_long_numbers(const canvas_name *name) {
    return strlen(name->owner.id) >= LONG_NUMBER && strlen(name->file_id) >= LONG_NUMBER;
}

/* Canvas gives each upload a number of its own, so two names that compare equal are not its. */
static int compare_numbers(const void *left_name, const void *right_name) {
    const canvas_name *left = left_name;
    const canvas_name *right = right_name;
    int order = strcmp(left->file_id, right->file_id);
    order = order != 0 ? order : strcmp(left->owner.id, right->owner.id);
    return order != 0 || !has_long_numbers(left)
               ? order
               : strcmp(left->owner.student, right->owner.student);
}

typedef struct {
    bool has_several_students;
    size_t longest_file_id;
} canvas_summary;

/* Sorts the names, and marks those that repeat another's numbers. */
static canvas_summary summarise(sy_pointers *names) {
    canvas_summary found = {0};
    sy_pointers_sort(names, compare_numbers);
    canvas_name *before = NULL;
    canvas_name *name = NULL;
    SY_EACH(name, *names) {
        found.longest_file_id = MAX(found.longest_file_id, strlen(name->file_id));
        if (before != NULL) {
            found.has_several_students |= strcmp(before->owner.student, name->owner.student) != 0;
            name->is_repeated = compare_numbers(before, name) == 0;
            before->is_repeated |= name->is_repeated;
        }
        before = name;
    }
    return found;
}

/* In doubt a file keeps its whole name, which can never be another student's. */
static void adopt_likely_names(sy_pointers names, sy_owner *owners, size_t node_count) {
    canvas_summary found = summarise(&names);
    bool is_download = found.has_several_students && 2 * names.count > node_count;
    const canvas_name *name = NULL;
    SY_EACH(name, names) {
        bool is_certain = name->owner.late || *name->file_id == '\0';
        bool stands_out =
            strlen(name->file_id) < LONG_NUMBER && found.longest_file_id > LONG_NUMBER;
        bool is_likely = has_long_numbers(name) ? found.has_several_students || names.count == 1 ||
                                                      name->owner.question != NULL
                                                : is_download && !stands_out;
        if (is_certain || (is_likely && !name->is_repeated)) {
            owners[name->index] = name->owner;
        }
    }
}

void sy_read_canvas_names(sy_pointers nodes, sy_owner *owners) {
    sy_pointers names = {0};
    for (size_t index = 0; index < nodes.count; index++) {
        const sy_node *node = nodes.items[index];
        bool is_open = node->kind != SY_NODE_FOLDER && !owners[index].from_platform &&
                       !read_anonymous(node->name, &owners[index]);
        canvas_name *name = is_open ? read_name(node->name, index) : NULL;
        if (name != NULL) {
            sy_pointers_add(&names, name);
        }
    }
    adopt_likely_names(names, owners, nodes.count);
}
