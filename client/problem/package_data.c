/* A Kattis package's data folder: its groups, its tests and their scores. */
#include "client/problem/package.h"

#include "client/support/files.h"

#define CASE_KEYS                                                                   \
    "args", "full_feedback", "hint", "description", "input_validator_args",         \
        "input_validator_flags", "output_validator_args", "output_validator_flags", \
        "input_visualizer_args", "output_visualizer_args"

static const char *const case_keys[] = {CASE_KEYS, NULL};
static const char *const legacy_keys[] = {"on_reject",    "grading", "grader_flags", "accept_score",
                                          "reject_score", "range",   CASE_KEYS,      NULL};
static const char *const group_keys[] = {
    "max_score", "score_aggregation", "require_pass", "static_validator_args", CASE_KEYS, NULL};

/* A group, or the data folder, while its members are being added. */
typedef struct {
    const char *name;
    json_t *object;
    sy_package_file file; /* in a legacy package, with what it inherits */
    bool is_sample;
    size_t own_tests;
    size_t own_groups;
} level;

static void set_flag(json_t *object, const char *key, bool value) {
    json_object_set_new(object, key, json_boolean(value));
}

static void set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, json_string_nocheck(text));
}

/* ---- What groups and tests have in common ---- */

static bool apply_case_keys(const sy_package *package, const sy_package_file *file,
                            json_t *target) {
    if (*sy_package_text(file, "args", "") != '\0') {
        return SY_PACKAGE_UNSUPPORTED(file, "tests that pass command-line `args`");
    }
    json_t *full_feedback = json_object_get(file->values, "full_feedback");
    if (full_feedback != NULL) {
        if (!json_is_boolean(full_feedback)) {
            return SY_PACKAGE_FAULT(file, "`full_feedback` must be true or false");
        }
        set_flag(target, "hidden", json_is_false(full_feedback));
    }
    sy_package_file named = {file->path, json_object_get(file->values, "output_validator_flags")};
    const char *flags = json_is_object(named.values)
                            ? sy_package_text(&named, "flags", "")
                            : sy_package_text(file, "output_validator_flags", NULL);
    flags = sy_package_text(file, "output_validator_args", flags);
    return flags == NULL || sy_package_set_flags(package, file, flags, target);
}

static bool read_score(const sy_package_file *file, const char *key, json_t *test,
                       const char *our_key) {
    double score = SY_NOT_GIVEN;
    bool read = sy_package_number(file, key, &score);
    if (read && score >= 0) {
        json_object_set_new(test, our_key, json_real(score));
    }
    return read;
}

static bool add_test(const sy_package *package, level *group, sy_case *files) {
    json_t *test = sy_draft_add_test(package->draft, group->object, files);
    group->own_tests++;
    sy_package_file file;
    if (!sy_package_file_read(files->settings, case_keys, &file) ||
        !apply_case_keys(package, &file, test)) {
        return false;
    }
    const char *hint = sy_package_text(&file, "hint", NULL);
    if (hint != NULL) {
        set_text(test, "hint", hint);
    }
    return !package->is_scoring ||
           (read_score(&group->file, "accept_score", test, "points") &&
            read_score(&group->file, "reject_score", test, "failed_points"));
}

/* ---- Legacy scoring ---- */

static bool apply_grader_flags(const sy_package *package, const level *group) {
    static const char *const scorings[] = {"sum", "avg", "min", "max", NULL};
    static const char *const verdicts[] = {"worst_error", "first_error", "no_errors",
                                           "always_accept", NULL};
    sy_pointers flags = sy_package_words(sy_package_text(&group->file, "grader_flags", ""));
    bool always = false;
    bool any = false;
    const char *flag = NULL;
    SY_EACH(flag, flags) {
        if (sy_is_among(flag, scorings)) {
            set_text(group->object, "scoring", package->is_scoring ? flag : "sum");
        } else if (sy_is_among(flag, verdicts)) {
            always = strcmp(flag, "always_accept") == 0;
        } else if (strcmp(flag, "accept_if_any_accepted") == 0) {
            any = true;
        } else if (strcmp(flag, "ignore_sample") != 0) {
            return SY_PACKAGE_FAULT(&group->file, "unknown grader flag `%s`", flag);
        }
    }
    set_text(group->object, "pass", always ? "always" : any ? "any" : "all");
    return true;
}

static bool score_legacy_group(const sy_package *package, const level *group) {
    const sy_package_file *file = &group->file;
    const char *on_reject = sy_package_text(file, "on_reject", "break");
    if (!sy_is_among(on_reject, (const char *[]){"break", "continue", NULL})) {
        return SY_PACKAGE_FAULT(file, "`on_reject` must be break or continue, not %s", on_reject);
    }
    if (strcmp(sy_package_text(file, "grading", "default"), "default") != 0) {
        return SY_PACKAGE_UNSUPPORTED(file, "groups with a custom grader");
    }
    set_flag(group->object, "stop_at_first_failure", strcmp(on_reject, "break") == 0);
    set_flag(group->object, "zero_if_failed", package->is_scoring);
    return apply_grader_flags(package, group);
}

/* ---- 2025-09 scoring ---- */

static void add_requirements(const sy_package *package, const level *group) {
    sy_pointers names = sy_package_words(sy_package_text(&group->file, "require_pass", ""));
    json_t *first = json_object_get(json_array_get(package->draft->groups, 0), "name");
    bool has_sample = strcasecmp(json_string_value(first), "sample") == 0;
    json_t *required = json_array();
    const char *name = NULL;
    SY_EACH(name, names) {
        if (has_sample || strcmp(name, "sample") != 0) {
            json_array_append_new(required, json_string_nocheck(name));
        }
    }
    json_object_set_new(group->object, "requires", required);
}

static void share_points(const sy_package *package, const level *group, double each) {
    size_t count = json_array_size(package->draft->tests);
    for (size_t index = count - group->own_tests; index < count; index++) {
        json_object_set_new(json_array_get(package->draft->tests, index), "points",
                            json_real(each));
    }
}

static bool score_group(const sy_package *package, const level *group) {
    const sy_package_file *file = &group->file;
    bool is_secret = strchr(group->name, '/') == NULL;
    const char *aggregation =
        sy_package_text(file, "score_aggregation", is_secret ? "sum" : "pass-fail");
    bool is_pass_fail = strcmp(aggregation, "pass-fail") == 0;
    if (!is_pass_fail && !sy_is_among(aggregation, (const char *[]){"sum", "min", NULL})) {
        return SY_PACKAGE_FAULT(file, "`score_aggregation` must be pass-fail, sum or min, not %s",
                                aggregation);
    }
    if (group->own_tests > 0 && group->own_groups > 0) {
        return SY_COMPLAIN(EX_DATAERR, "%s: data/%s holds both groups and tests of its own",
                           package->draft->root->path, group->name);
    }
    set_text(group->object, "scoring", is_pass_fail ? "all_or_nothing" : aggregation);
    add_requirements(package, group);
    if (group->own_groups > 0 && !is_pass_fail) {
        return true;
    }
    double maximum = 100;
    if (strcmp(sy_package_text(file, "max_score", is_secret ? "" : "unbounded"), "unbounded") ==
        0) {
        return SY_PACKAGE_UNSUPPORTED(file, "unbounded scores; give a `max_score`");
    }
    if (!sy_package_number(file, "max_score", &maximum)) {
        return false;
    }
    json_object_set_new(group->object, "points", json_real(maximum));
    bool is_least = strcmp(aggregation, "min") == 0;
    share_points(package, group, is_least ? maximum : maximum / (double)group->own_tests);
    return true;
}

/* ---- The walk ---- */

static bool read_group_file(const sy_package *package, sy_node *folder, const level *parent,
                            level *group) {
    static const char *const names[] = {"test_group.yaml", "testdata.yaml"};
    sy_node *file = sy_node_child(folder, names[package->is_legacy]);
    sy_package_file stray;
    if (!sy_package_file_read(file, package->is_legacy ? legacy_keys : group_keys, &group->file) ||
        !sy_package_file_read(file == NULL ? sy_node_child(folder, names[!package->is_legacy])
                                           : NULL,
                              NULL, &stray)) {
        return false;
    }
    json_object_del(stray.values, "input_validator_flags");
    json_object_del(stray.values, "input_validator_args");
    if (json_object_size(stray.values) > 0) {
        return SY_PACKAGE_FAULT(&stray, "this problem_format_version reads %s instead",
                                names[package->is_legacy]);
    }
    if (!apply_case_keys(package, &group->file, group->object)) {
        return false;
    }
    if (package->is_legacy && parent != NULL) {
        json_object_update_missing(group->file.values, parent->file.values);
    }
    return !package->is_legacy || score_legacy_group(package, group);
}

static bool add_members(const sy_package *package, sy_node *folder, const char *name, level *group);

static bool add_group(const sy_package *package, level *parent, const sy_case *item) {
    sy_draft *draft = package->draft;
    bool is_top = parent->object == draft->problem;
    level group = {.name = item->name,
                   .object = sy_draft_add_group(draft, parent->object, item->name),
                   .is_sample = parent->is_sample || strcasecmp(item->name, "sample") == 0};
    size_t earlier = draft->cases.count;
    if (is_top && !group.is_sample) {
        set_flag(group.object, "hidden", true);
    }
    if (!read_group_file(package, item->folder, parent, &group) ||
        !add_members(package, item->folder, item->name, &group)) {
        return false;
    }
    if (draft->cases.count == earlier) {
        sy_draft_drop_group(draft);
        return true;
    }
    parent->own_groups++;
    if (is_top && group.is_sample &&
        strstr(sy_package_text(&parent->file, "grader_flags", ""), "ignore_sample") != NULL) {
        set_flag(group.object, "scored", false);
        set_text(group.object, "pass", "always");
    }
    if (package->is_legacy || !package->is_scoring) {
        return true;
    }
    set_flag(group.object, "scored", !group.is_sample);
    return group.is_sample || score_group(package, &group);
}

static bool add_folder(const sy_package *package, level *group, const sy_case *item) {
    if (sy_has_extension(item->name, ".files")) {
        return SY_PACKAGE_UNSUPPORTED(item->folder, "tests that give the program files to read");
    }
    if (!sy_node_list(item->folder)) {
        return false;
    }
    bool is_group = package->is_legacy || group->object == package->draft->problem ||
                    sy_node_child(item->folder, "test_group.yaml") != NULL ||
                    sy_node_child(item->folder, "testdata.yaml") != NULL;
    return is_group ? add_group(package, group, item)
                    : add_members(package, item->folder, item->name, group);
}

static bool add_members(const sy_package *package, sy_node *folder, const char *name,
                        level *group) {
    sy_pointers cases = {0};
    if (!sy_draft_list(package->draft, folder, name, SY_LAYOUT_PACKAGE, &cases)) {
        return false;
    }
    sy_case *item = NULL;
    SY_EACH(item, cases) {
        if (!(item->folder != NULL ? add_folder(package, group, item)
                                   : add_test(package, group, item))) {
            return false;
        }
    }
    return true;
}

/* The other folders of data/ are there to test the package's validators. */
static bool add_top_folder(const sy_package *package, sy_node *data, const char *name, level *top) {
    sy_case item = {.name = name, .folder = sy_node_child(data, name)};
    return item.folder == NULL || (sy_node_follow(&item.folder) && add_folder(package, top, &item));
}

bool sy_package_add_data(const sy_package *package, sy_node *data) {
    sy_draft *draft = package->draft;
    level top = {.name = "", .object = draft->problem};
    if (!sy_node_list(data) || !sy_draft_check_names(draft, data, SY_LAYOUT_PACKAGE) ||
        !read_group_file(package, data, NULL, &top) ||
        !add_top_folder(package, data, "sample", &top)) {
        return false;
    }
    size_t samples = draft->cases.count;
    if (!package->is_scoring) {
        set_text(draft->problem, "scoring", "all_or_nothing");
        json_object_set_new(draft->problem, "points", json_integer(1));
    }
    return add_top_folder(package, data, "secret", &top) &&
           (draft->cases.count > samples ||
            SY_COMPLAIN(EX_DATAERR, "%s/secret holds no tests: each is NAME.in with NAME.ans",
                        data->path));
}
