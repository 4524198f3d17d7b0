/* The rules that turn tests' verdicts into skips and scores. They depend only on the order in which
 * the tests are listed. The caller owns the scorer, and any thread may use one. */
#pragma once

#include "protocol/judge/result.h"

/* The score that a perfect submission earns. The problem must have been finished. */
double sy_judge_problem_max_score(const sy_judge_problem *problem);

/* Gives a zeroed result a named row for each test and group, all skipped and scoring nothing.
 * False when memory ran out. */
bool sy_judge_result_start(sy_judge_result *result, const sy_judge_problem *problem);

/* A group's running totals, over the members that have been counted so far. */
typedef struct {
    double score;
    double max_score;
    size_t scored_count;
    bool any_ran;
    bool any_passed;
    bool any_failed;
    bool any_short;     /* a scored member earned less than it could */
    sy_verdict verdict; /* the first that is not SY_ACCEPTED */
} sy_tally;

/* Counts a result's tests one by one, in listed order, into its groups' rows and its total. It
 * starts with only the problem and the result set. */
typedef struct {
    const sy_judge_problem *problem;
    sy_judge_result *result;
    size_t counted;
    sy_tally open[SY_MAXIMUM_GROUP_DEPTH + 1]; /* the groups around the next test, by depth */
} sy_scorer;

typedef enum { SY_SKIP_NONE, SY_SKIP_STOPPED, SY_SKIP_REQUIRED } sy_skip_cause;

typedef struct {
    sy_skip_cause cause;
    size_t group; /* the one that stopped, or the required one that did not pass */
} sy_skip;

/* Whether the tests counted so far rule out this one, which is not yet counted. */
sy_skip sy_scorer_skip(const sy_scorer *scorer, size_t test);
/* Counts the next test, whose row holds its verdict and score. The last completes the result. */
void sy_scorer_count(sy_scorer *scorer);
