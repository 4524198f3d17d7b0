#include "protocol/judge/scoring.h"

#include <math.h>
#include <stdlib.h>

/* A test, or a group whose tests have all been counted. */
typedef struct {
    sy_verdict verdict;
    double score;
    double max_score;
    bool ran;
    bool scored;
} scored_member;

static double combine(sy_scoring scoring, size_t count, double so_far, double next) {
    if (count > 0 && scoring == SY_SCORING_MIN) {
        return fmin(so_far, next);
    }
    return scoring == SY_SCORING_MAX ? fmax(so_far, next) : so_far + next;
}

static void add_member(sy_tally *tally, sy_scoring scoring, scored_member next) {
    bool passed = next.verdict == SY_ACCEPTED;
    if (!tally->any_failed) {
        tally->verdict = next.verdict;
    }
    tally->any_ran |= next.ran;
    tally->any_passed |= passed;
    tally->any_failed |= !passed;
    if (next.scored) {
        tally->any_short |= !passed || next.score < next.max_score;
        tally->score = combine(scoring, tally->scored_count, tally->score, next.score);
        tally->max_score = combine(scoring, tally->scored_count, tally->max_score, next.max_score);
        tally->scored_count++;
    }
}

static bool passes(sy_pass_rule rule, const sy_tally *tally) {
    return !tally->any_failed || (rule == SY_PASS_ANY && tally->any_passed) ||
           (rule == SY_PASS_ALWAYS && tally->any_ran);
}

static scored_member close_group(const sy_judge_group *group, const sy_tally *tally) {
    bool passed = passes(group->pass, tally);
    scored_member whole = {passed ? SY_ACCEPTED : tally->verdict, tally->score, tally->max_score,
                           tally->any_ran, group->scored};
    if (group->scoring == SY_SCORING_AVERAGE && tally->scored_count > 0) {
        whole.score /= (double)tally->scored_count;
        whole.max_score /= (double)tally->scored_count;
    }
    if (group->points >= 0) {
        /* Members that carry no points leave only their verdicts to go by. */
        double share = whole.max_score > 0 ? whole.score / whole.max_score : !tally->any_failed;
        whole.score = group->points * share;
        whole.max_score = group->points;
    }
    if ((group->scoring == SY_SCORING_ALL_OR_NOTHING && tally->any_short) ||
        (group->zero_if_failed && !passed)) {
        whole.score = 0;
    }
    return whole;
}

/* Adds the next test to its group, and closes each group that it ends. Returns the last thing
 * closed, which after the last test is the whole problem. */
static scored_member count(sy_scorer *scorer, sy_verdict verdict, double score) {
    const sy_judge_test *test = &scorer->problem->tests[scorer->counted++];
    scored_member next = {verdict, score, test->points, verdict != SY_SKIPPED, true};
    for (size_t index = test->group;; index = scorer->problem->groups[index].parent) {
        const sy_judge_group *group = &scorer->problem->groups[index];
        sy_tally *tally = &scorer->open[group->depth];
        add_member(tally, group->scoring, next);
        if (group->end_test != scorer->counted) {
            return next;
        }
        next = close_group(group, tally);
        *tally = (sy_tally){0};
        if (index == SY_ROOT_GROUP) {
            return next;
        }
        if (scorer->result != NULL) {
            sy_mark *row = &scorer->result->groups[index - 1];
            row->verdict = next.verdict;
            row->score = next.score;
            row->max_score = next.max_score;
        }
    }
}

void sy_scorer_count(sy_scorer *scorer) {
    sy_judge_result *result = scorer->result;
    const sy_mark *mark = &result->tests[scorer->counted].mark;
    if (scorer->counted == 0 || result->verdict == SY_ACCEPTED) {
        result->verdict = mark->verdict;
    }
    scored_member last = count(scorer, mark->verdict, mark->score);
    if (scorer->counted == result->test_count) {
        result->score = last.score;
        result->max_score = last.max_score;
    }
}

sy_skip sy_scorer_skip(const sy_scorer *scorer, size_t test) {
    const sy_judge_group *groups = scorer->problem->groups;
    sy_skip skip = {SY_SKIP_NONE, SY_ROOT_GROUP};
    /* Outward, so that the widest cause is the one named. */
    for (size_t index = scorer->problem->tests[test].group;; index = groups[index].parent) {
        const sy_judge_group *group = &groups[index];
        if (group->stop_at_first_failure && group->first_test < scorer->counted &&
            scorer->open[group->depth].any_failed) {
            skip = (sy_skip){SY_SKIP_STOPPED, index};
        }
        for (size_t place = group->required_count; place-- > 0;) {
            size_t required = group->required[place];
            if (groups[required].end_test <= scorer->counted &&
                scorer->result->groups[required - 1].verdict != SY_ACCEPTED) {
                skip = (sy_skip){SY_SKIP_REQUIRED, required};
            }
        }
        if (index == SY_ROOT_GROUP) {
            return skip;
        }
    }
}

double sy_judge_problem_max_score(const sy_judge_problem *problem) {
    sy_scorer scorer = {.problem = problem};
    scored_member last = {0};
    while (scorer.counted < problem->test_count) {
        last = count(&scorer, SY_SKIPPED, 0);
    }
    return last.max_score;
}

static bool name_mark(sy_mark *mark, sy_bytes name, size_t position, const sy_judge_group *group) {
    if (name.length == 0) {
        sy_buffer_append_decimal(&mark->name, position);
    }
    sy_buffer_append(&mark->name, name.bytes, name.length);
    sy_buffer_append(&mark->group, group->name.bytes, group->name.length);
    return !mark->name.failed && !mark->group.failed;
}

bool sy_judge_result_start(sy_judge_result *result, const sy_judge_problem *problem) {
    result->tests = calloc(problem->test_count, sizeof *result->tests);
    result->groups = calloc(problem->group_count, sizeof *result->groups);
    if (result->tests == NULL || result->groups == NULL) {
        return false;
    }
    result->test_count = problem->test_count;
    result->group_count = problem->group_count - 1;
    result->graded = true;
    bool named = true;
    for (size_t index = SY_ROOT_GROUP + 1; index < problem->group_count; index++) {
        const sy_judge_group *group = &problem->groups[index];
        named &= name_mark(&result->groups[index - 1], group->name, index,
                           &problem->groups[group->parent]);
    }
    sy_scorer scorer = {.problem = problem, .result = result};
    for (size_t index = 0; index < problem->test_count; index++) {
        const sy_judge_test *test = &problem->tests[index];
        sy_test_result *row = &result->tests[index];
        named &= name_mark(&row->mark, test->name, index + 1, &problem->groups[test->group]);
        row->mark.verdict = SY_SKIPPED;
        row->mark.max_score = test->points;
        row->hidden = test->settings.hidden;
        row->limits = test->settings.limits;
        sy_scorer_count(&scorer);
    }
    return named;
}
