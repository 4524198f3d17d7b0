/* A stored problem's rules: when it takes submissions, how many, and what lateness costs. */
#ifndef SY_SERVER_POLICY_H
#define SY_SERVER_POLICY_H

#include "protocol/judge/problem.h"
#include "server/course/people.h"

#define SY_FOR_EVER INT64_MAX
#define SY_MAXIMUM_ATTEMPTS 1000000

/* What students see of the leaderboard. These numbers are stored. */
typedef enum { SY_BOARD_HIDDEN = 0, SY_BOARD_ANONYMOUS = 1, SY_BOARD_NAMED = 2 } sy_board;

typedef struct {
    int64_t opens_at;
    int64_t due_at;
    int64_t late_ms; /* how long after the deadline work is still taken */
    double penalty;
    double penalty_per_day;
    int64_t max_attempts; /* 0 for any number */
    bool counts_last;
    unsigned languages; /* a bit for each sy_language */
    sy_board board;
    /* What a student's extension has changed above. Both are 0 if it changed nothing. */
    int64_t original_due_at;
    int64_t extra_attempts;
} sy_policy;

bool sy_is_language_name(sy_bytes name);

bool sy_policy_read(const sy_fields *body, sy_policy *policy);
/* Members of an open object. */
void sy_policy_write_json(sy_buffer *out, const sy_policy *policy);

/* Each takes its columns of the current row. An extension changes the policy to its student's. */
void sy_take_policy(sy_database *database, sy_policy *policy);
void sy_take_extension(sy_database *database, sy_policy *policy);
sy_language sy_take_language(sy_database *database);

typedef enum { SY_UPCOMING, SY_OPEN, SY_LATE, SY_CLOSED, SY_PHASE_COUNT } sy_phase;
extern const char *const sy_phase_names[SY_PHASE_COUNT];

sy_phase sy_policy_phase(const sy_policy *policy, int64_t moment);
/* The share of its score that a submission which arrived then loses. */
double sy_policy_penalty(const sy_policy *policy, int64_t moment);
double sy_score_after(double score, double penalty);

/* A problem as one account sees it. */
typedef struct {
    int64_t id;
    sy_name slug;
    sy_name title;
    int64_t revision;
    double max_score;
    int64_t test_count;
    int64_t hidden_test_count;
    sy_policy policy;
    int64_t attempts;
} sy_stored_problem;

/* With the account 0, the policy has no extension. */
bool sy_stored_problem_find(sy_database *database, const char *slug, int64_t account,
                            sy_stored_problem *problem);
/* Replaces the problem with the one that was set after it. A zeroed one leads to the first. */
bool sy_stored_problem_next(sy_database *database, int64_t account, sy_stored_problem *problem);

#endif
