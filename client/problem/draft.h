/* A problem while it is being loaded.
 *
 * Each layout describes its groups and tests in the judge's own JSON form, less the tests' data.
 * stackyard.yaml is laid over that, the judge's reader checks the whole, and the data comes last,
 * since the checker decides how far it may be tidied. */
#ifndef SY_CLIENT_DRAFT_H
#define SY_CLIENT_DRAFT_H

#include "client/problem/problem.h"
#include "client/problem/yaml.h"

#define SY_SETTINGS_FILE "stackyard.yaml"

/* A test's files, or a folder beside them. What is absent is NULL. */
typedef struct {
    const char *name; /* its path from the top of the tests, with no extension */
    sy_node *folder;
    sy_node *input;
    sy_node *answer;
    sy_node *hint;
    sy_node *settings;
} sy_case;

typedef struct {
    sy_node *root;
    const char *title;
    json_t *settings; /* what stackyard.yaml holds */
    json_t *problem;
    json_t *groups;
    json_t *tests;
    sy_pointers cases; /* the files of each test */
    size_t entries_seen;
    bool has_legacy_rules;
    bool has_default_output; /* the problem's `output_bytes` is only the layout's default */
} sy_draft;

typedef enum { SY_LAYOUT_PLAIN, SY_LAYOUT_PACKAGE } sy_layout;

/* Adds a folder's tests and folders to the list, in the order that the layout gives them. The
 * folder's own name is "" at the top. */
bool sy_draft_list(sy_draft *draft, sy_node *folder, const char *name, sy_layout layout,
                   sy_pointers *cases);

/* Refuses a listed folder that holds a test or settings file which would be passed over. */
bool sy_draft_check_names(const sy_draft *draft, const sy_node *folder, sy_layout layout);

/* Each returns the new object. The parent is a group, or the problem itself. */
json_t *sy_draft_add_test(sy_draft *draft, json_t *parent, sy_case *files);
json_t *sy_draft_add_group(sy_draft *draft, json_t *parent, const char *name);
/* Takes the last group back, when no test was found for it. */
void sy_draft_drop_group(sy_draft *draft);

bool sy_draft_plain_folder(sy_draft *draft);
bool sy_draft_package(sy_draft *draft);
bool sy_draft_apply_settings(sy_draft *draft);

/* Makes the checker run this program, which must compile. */
bool sy_draft_program_checker(json_t *checker, sy_node *file);

#endif
