/* Picks one student's program out of all that they handed in. */
#include "client/grading/submissions.h"

#include "client/support/files.h"
#include "client/tree/program_file.h"

#define MAXIMUM_INNER_ARCHIVE_BYTES ((size_t)32 << 20)
enum { NAMES_LISTED = 5 };

typedef struct {
    const sy_submission_rules *rules;
    sy_pointers sources;
    sy_pointers modules;
    sy_pointers archives;
    sy_pointers others;
} holdings;

size_t sy_wanted_of_students(const char *name) {
    sy_language language;
    if (sy_language_of_path(name, &language)) {
        return sy_maximum_source_bytes(language);
    }
    return sy_has_extension(name, ".zip") ? MAXIMUM_INNER_ARCHIVE_BYTES : 0;
}

static sy_pointers *pile_for(holdings *held, const sy_node *file) {
    sy_language language;
    int accepted = held->rules->language;
    if (sy_language_of_path(file->name, &language) &&
        (accepted == SY_LANGUAGE_FROM_NAME || accepted == (int)language)) {
        return language == SY_LANGUAGE_BYTECODE ? &held->modules : &held->sources;
    }
    bool is_archive = file->kind == SY_NODE_FILE && sy_has_extension(file->name, ".zip");
    return is_archive ? &held->archives : &held->others;
}

/* Links are never followed: one could lead to a classmate's work, or to the lecturer's. */
static bool gather(holdings *held, sy_node *node, int depth) {
    if (node->kind != SY_NODE_FOLDER) {
        sy_pointers_add(pile_for(held, node), node);
        return true;
    }
    if (depth > SY_MAXIMUM_TREE_DEPTH) {
        return SY_COMPLAIN(EX_DATAERR, "%s is nested too deeply", node->path);
    }
    bool gathered = sy_node_list(node);
    sy_node *child = NULL;
    SY_EACH(child, node->children) {
        gathered = gathered && gather(held, child, depth + 1);
    }
    return gathered;
}

/* Opens a lone archive when there is no program beside it, but no archive inside that. */
static bool gather_all(holdings *held, sy_pointers nodes) {
    sy_node *node = NULL;
    SY_EACH(node, nodes) {
        if (!gather(held, node, 0)) {
            return false;
        }
    }
    if (held->sources.count + held->modules.count > 0 || held->archives.count != 1) {
        return true;
    }
    node = held->archives.items[0];
    held->archives.count = 0;
    if (!node->on_disk && node->contents.bytes == NULL) {
        return sy_complain_of_size(node->path, MAXIMUM_INNER_ARCHIVE_BYTES);
    }
    return sy_tree_unzip(node, sy_wanted_of_students, &node) && gather(held, node, 0);
}

static const char *given_name(const sy_node *file) {
    return sy_owner_of(file->name, false).file_name;
}

static const char *list_names(sy_pointers files) {
    sy_buffer names = {0};
    for (size_t index = 0; index < files.count && index < NAMES_LISTED; index++) {
        sy_buffer_format(&names, "%s%s", index > 0 ? ", " : "", given_name(files.items[index]));
    }
    if (files.count > NAMES_LISTED) {
        sy_buffer_format(&names, " and %zu more", files.count - NAMES_LISTED);
    }
    return sy_lasting_bytes(&names).bytes;
}

/* Canvas renames a second main.lox to main-1.lox. */
static bool is_named(const char *name, const char *wanted) {
    const char *extension = sy_extension(wanted);
    size_t stem = (size_t)(extension - wanted);
    if (strncasecmp(name, wanted, stem) != 0) {
        return false;
    }
    size_t digits = name[stem] == '-' ? strspn(name + stem + 1, "0123456789") : 0;
    return strcasecmp(name + stem + (digits > 0 ? digits + 1 : 0), extension) == 0;
}

static sy_pointers candidates_of(const holdings *held) {
    /* A module beside a source is taken to be what was compiled from it. */
    sy_pointers programs = held->sources.count > 0 ? held->sources : held->modules;
    sy_pointers named = {0};
    sy_node *file = NULL;
    SY_EACH(file, programs) {
        if (held->rules->file_name != NULL && is_named(given_name(file), held->rules->file_name)) {
            sy_pointers_add(&named, file);
        }
    }
    return named.count > 0 ? named : programs;
}

static void set_fault(sy_submission *submission, const char *fault, const char *explanation) {
    submission->fault = fault;
    submission->explanation = explanation;
}

static bool read_program(sy_submission *submission, const sy_node *file) {
    sy_program *program = &submission->program;
    submission->file = file->path;
    sy_language_of_path(file->name, &program->language);
    if (!sy_node_read_program(file, program)) {
        return false;
    }
    if (strspn(program->source.bytes, " \t\r\n") == program->source.length) {
        set_fault(submission, "empty", sy_lasting_format("%s is empty", given_name(file)));
    }
    return true;
}

static bool choose_program(sy_submission *submission, const holdings *held) {
    sy_pointers candidates = candidates_of(held);
    if (candidates.count == 1) {
        return read_program(submission, candidates.items[0]);
    }
    if (candidates.count > 1 || held->archives.count > 1) {
        set_fault(
            submission, "ambiguous",
            sy_lasting_format("more than one file could be the program: %s",
                              list_names(candidates.count > 1 ? candidates : held->archives)));
    } else if (held->others.count + held->archives.count > 0) {
        int language = held->rules->language;
        set_fault(submission, SY_WRONG_LANGUAGE,
                  sy_lasting_format(
                      "no %s program, only %s",
                      language == SY_LANGUAGE_FROM_NAME ? ".lox, .asm or .syb"
                                                        : sy_language_name((sy_language)language),
                      list_names(held->others.count > 0 ? held->others : held->archives)));
    } else {
        set_fault(submission, "missing", "no file was handed in");
    }
    return true;
}

sy_submission *sy_submission_of(sy_owner owner, sy_pointers nodes,
                                const sy_submission_rules *rules) {
    sy_submission *submission = sy_lasting(sizeof *submission);
    *submission = (sy_submission){.owner = owner, .file = ""};
    holdings held = {.rules = rules};
    sy_complaint complaint = {0};
    sy_divert_complaints(&complaint);
    if (!gather_all(&held, nodes) || !choose_program(submission, &held)) {
        set_fault(submission, "unreadable", sy_lasting_bytes(&complaint.message).bytes);
    }
    sy_divert_complaints(NULL);
    return submission;
}

sy_submission *sy_submission_at(sy_node *node, const sy_submission_rules *rules) {
    sy_pointers nodes = {0};
    sy_pointers_add(&nodes, node);
    return sy_submission_of(sy_owner_of(node->name, node->kind == SY_NODE_FOLDER), nodes, rules);
}
