#include "client/problem/promises.h"

#include "client/problem/package.h"

#include <fnmatch.h>

/* Verdicts as the package format groups them. */
enum { RIGHT = 1, WRONG = 2, SLOW = 4, CRASHED = 8, ANY = 15, BROKEN = 16 };

typedef struct {
    const char *solutions; /* patterns for fnmatch */
    unsigned permitted;    /* every test's verdict is one of these */
    unsigned required;     /* and at least one is one of these */
    const char *tests;     /* NULL for all */
    const char *message;
    double score[2];
    bool bounds_score;
    bool earns_part;
} promise;

static const promise folders[] = {
    {"accepted", RIGHT, RIGHT, .earns_part = false},
    {"partially_accepted", ANY, RIGHT, .earns_part = true},
    {"wrong_answer", RIGHT | WRONG, WRONG, .earns_part = false},
    {"time_limit_exceeded", RIGHT | WRONG | SLOW, SLOW, .earns_part = false},
    {"brute_force", RIGHT | SLOW | CRASHED, SLOW | CRASHED, .earns_part = false},
    {"run_time_error", ANY, CRASHED, .earns_part = false},
    {"rejected", ANY, WRONG | SLOW | CRASHED, .earns_part = false},
};
enum { FOLDER_COUNT = sizeof folders / sizeof *folders };

/* ---- Reading ---- */

/* The format's {a,b} is fnmatch's @(a|b), and its only other wildcard is the star. */
static const char *pattern_of(const char *glob) {
    sy_buffer pattern = {0};
    for (; *glob != '\0'; glob++) {
        if (strchr("{,}", *glob) != NULL) {
            sy_buffer_append_string(&pattern, *glob == '{' ? "@(" : *glob == ',' ? "|" : ")");
        } else {
            sy_buffer_format(&pattern, "%s%c", strchr("()|[?\\", *glob) != NULL ? "\\" : "", *glob);
        }
    }
    return sy_lasting_bytes(&pattern).bytes;
}

static promise *add_promise(sy_promises *promises, promise made) {
    promise *added = memcpy(sy_lasting(sizeof made), &made, sizeof made);
    sy_pointers_add(&promises->all, added);
    return added;
}

static bool read_verdicts(const sy_package_file *file, const char *key, unsigned *kinds) {
    static const char *const names[] = {"AC", "WA", "TLE", "RTE", NULL};
    const char *text = sy_package_text(file, key, NULL);
    if (text == NULL) {
        return true;
    }
    *kinds = 0;
    sy_pointers words = sy_package_words(text);
    const char *word = NULL;
    SY_EACH(word, words) {
        *kinds |= 1U << sy_place_among(word, names);
    }
    return *kinds <= ANY ||
           SY_PACKAGE_FAULT(file, "`%s` takes AC, WA, TLE and RTE, not %s", key, text);
}

static bool read_score(const sy_package_file *file, promise *made) {
    json_t *score = json_object_get(file->values, "score");
    bool is_range = json_array_size(score) == 2;
    made->bounds_score = score != NULL;
    for (size_t index = 0; score != NULL && index < 2; index++) {
        const json_t *bound = is_range ? json_array_get(score, index) : score;
        if (!json_is_number(bound)) {
            return SY_PACKAGE_FAULT(file, "`score` must be a number, or a list of two");
        }
        made->score[index] = json_number_value(bound);
    }
    return true;
}

/* Any key that is not the format's own is a pattern of tests, with terms for those alone. */
static bool read_terms(sy_promises *promises, const sy_package_file *file, promise *made) {
    static const char *const keys[] = {"permitted", "required",       "score",
                                       "message",   "language",       "entrypoint",
                                       "authors",   "model_solution", "use_for_time_limit",
                                       NULL};
    made->message = sy_package_text(file, "message", NULL);
    bool read = read_verdicts(file, "permitted", &made->permitted) &&
                read_verdicts(file, "required", &made->required) && read_score(file, made);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(file->values, key, value) {
        if (!read || sy_is_among(key, keys)) {
            continue;
        }
        if (made->tests != NULL || !json_is_object(value)) {
            return SY_PACKAGE_FAULT(file, "unknown key `%s`", key);
        }
        promise part = {made->solutions, ANY, ANY, .tests = pattern_of(key)};
        read = read_terms(promises, &(sy_package_file){file->path, value},
                          add_promise(promises, part));
    }
    return read;
}

bool sy_promises_read(const sy_loaded_problem *problem, sy_node *file, sy_promises *promises) {
    for (size_t index = 0; index < FOLDER_COUNT; index++) {
        promise *made = add_promise(promises, folders[index]);
        /* Since 2025-09, a solution that is filed under one way to fail may fail in no other. */
        if (problem->is_package && !problem->has_legacy_rules) {
            made->permitted &= made->earns_part ? ANY : RIGHT | made->required;
        }
    }
    sy_package_file stated;
    bool read = sy_package_file_read(file, NULL, &stated);
    const char *glob = NULL;
    json_t *terms = NULL;
    json_object_foreach(stated.values, glob, terms) {
        /* A folder's own name changes its promise, and any other pattern adds one. */
        size_t index = 0;
        while (index < FOLDER_COUNT && strcmp(glob, folders[index].solutions) != 0) {
            index++;
        }
        promise *made =
            index < FOLDER_COUNT
                ? promises->all.items[index]
                : add_promise(promises, (promise){pattern_of(glob), ANY, ANY, .tests = NULL});
        read = read &&
               (json_is_object(terms) ||
                SY_PACKAGE_FAULT(&stated, "%s must hold lines like 'permitted: [AC]'", glob)) &&
               read_terms(promises, &(sy_package_file){stated.path, terms}, made);
    }
    return read;
}

/* ---- Checking ---- */

static bool matches(const char *pattern, const char *path, int flags) {
    return fnmatch(pattern, path, FNM_PATHNAME | FNM_EXTMATCH | FNM_CASEFOLD | flags) == 0;
}

sy_pointers sy_promises_of(const sy_promises *promises, const char *solution) {
    sy_pointers binding = {0};
    promise *made = NULL;
    SY_EACH(made, promises->all) {
        if (matches(made->solutions, solution, FNM_LEADING_DIR)) {
            sy_pointers_add(&binding, made);
        }
    }
    return binding;
}

static unsigned kind_of(sy_verdict verdict) {
    switch (verdict) {
    case SY_ACCEPTED:
        return RIGHT;
    case SY_SKIPPED:
        return 0;
    case SY_WRONG_ANSWER:
    case SY_OUTPUT_LIMIT:
        return WRONG;
    case SY_INSTRUCTION_LIMIT:
    case SY_TIME_LIMIT:
        return SLOW;
    case SY_RUNTIME_ERROR:
    case SY_HEAP_LIMIT:
    case SY_STACK_LIMIT:
        return CRASHED;
    default:
        return BROKEN;
    }
}

static const char *name_of(const sy_mark *mark) {
    return sy_lasting_format("%.*s", (int)mark->name.length, mark->name.bytes);
}

static bool keeps_verdicts(const promise *made, const sy_judge_result *result) {
    unsigned kinds = 0;
    bool has_message = made->message == NULL || *made->message == '\0';
    for (const sy_test_result *test = result->tests; test < result->tests + result->test_count;
         test++) {
        if (made->tests == NULL || matches(made->tests, name_of(&test->mark), FNM_LEADING_DIR)) {
            kinds |= kind_of(test->mark.verdict);
            has_message = has_message || (test->feedback.length > 0 &&
                                          memmem(test->feedback.bytes, test->feedback.length,
                                                 made->message, strlen(made->message)) != NULL);
        }
    }
    return (kinds & ~made->permitted) == 0 &&
           (made->required == ANY || (kinds & made->required) != 0) && has_message;
}

static bool allows_score(const promise *made, double score) {
    return !made->bounds_score || (made->score[0] <= score && score <= made->score[1]);
}

static bool keeps_score(const promise *made, const sy_judge_result *result) {
    if (made->tests == NULL) {
        return allows_score(made, result->score) &&
               (!made->earns_part || (result->score > 0 && result->score < result->max_score));
    }
    bool kept = true;
    for (size_t index = 0; index < result->group_count; index++) {
        const sy_mark *group = &result->groups[index];
        kept =
            kept && (!matches(made->tests, name_of(group), 0) || allows_score(made, group->score));
    }
    return kept;
}

bool sy_promises_are_kept(sy_pointers promises, const sy_judge_result *result) {
    const promise *made = NULL;
    SY_EACH(made, promises) {
        if (!keeps_verdicts(made, result) || !keeps_score(made, result)) {
            return false;
        }
    }
    return true;
}
