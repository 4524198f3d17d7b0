/* Loads a problem from disk: a plain folder of tests or a Kattis package, either of which may be
 * zipped. The caller owns the loaded problem, whose texts are in the arena. */
#pragma once

#include "client/tree/tree.h"
#include "protocol/judge/problem.h"

/* What a problem keeps within: the ceilings that a server has by default for its languages. */
sy_problem_bounds sy_local_problem_bounds(sy_language_set languages);

typedef struct {
    const char *title;
    sy_node *root;
    bool is_package;
    bool has_legacy_rules; /* It is a package, and older rules than those of 2025-09 judge it. */
    sy_language_set languages;
    sy_limits ceilings;     /* the lowest of those languages' */
    sy_judge_problem judge; /* ready to be judged against */
    json_t *rules;          /* the deadline and so on, which only a server reads */
    json_t *document;       /* the JSON that `judge` borrows from */
} sy_loaded_problem;

/* Fills a zeroed problem, which the caller frees whatever the outcome. Each of the `given` limits
 * that is not SY_UNLIMITED replaces that limit in every test. */
bool sy_load_problem(const char *path, const sy_limits *given, sy_loaded_problem *problem);
void sy_loaded_problem_free(sy_loaded_problem *problem);

/* Says so, and how to change it, if a package's subtasks can never earn part marks. */
void sy_warn_of_lost_part_marks(const sy_loaded_problem *problem);
