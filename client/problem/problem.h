/* A problem on disk: a plain folder of tests or a Kattis package, as a folder or a zip archive. */
#ifndef SY_CLIENT_PROBLEM_H
#define SY_CLIENT_PROBLEM_H

#include "client/tree/tree.h"
#include "protocol/judge/problem.h"

/* The most that a problem may ask for, and so what its private server is told to allow. */
extern const sy_limits sy_problem_ceilings;

typedef struct {
    const char *title;
    sy_node *root;
    bool is_package;
    bool has_legacy_rules;  /* It is a package, and older rules than those of 2025-09 judge it. */
    sy_judge_problem judge; /* finished; what it borrows is in lasting memory */
    json_t *rules;          /* the deadline and so on, which only a server reads */
    json_t *document;       /* private */
} sy_loaded_problem;

/* Each of the `given` limits that is not SY_UNLIMITED replaces that of every test. The caller frees
 * the zeroed problem whatever the outcome. */
bool sy_load_problem(const char *path, const sy_limits *given, sy_loaded_problem *problem);
void sy_loaded_problem_free(sy_loaded_problem *problem);

/* Says so, and how to change it, if a package's subtasks can never earn part marks. */
void sy_warn_of_lost_part_marks(const sy_loaded_problem *problem);

#endif
