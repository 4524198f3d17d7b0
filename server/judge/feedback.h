/* What a student is told about a test. Each function adds whole lines to its feedback. */
#ifndef SY_SERVER_JUDGE_FEEDBACK_H
#define SY_SERVER_JUDGE_FEEDBACK_H

#include "protocol/judge/scoring.h"

/* Why a run did not end well, with its trace. The subject is "program" or "checker". */
void sy_explain_ending(sy_buffer *out, const char *subject, const sy_result *result,
                       const sy_limits *limits);
void sy_explain_difference(sy_buffer *out, const sy_difference *difference);
/* Words from a checker or from the problem's author. Adds nothing if there are none. */
void sy_explain_remark(sy_buffer *out, const char *label, sy_bytes remark);
void sy_explain_cost(sy_buffer *out, const sy_stats *stats, const sy_limits *limits);
/* What an accepted run lost by its cost, if anything. */
void sy_explain_cost_share(sy_buffer *out, const sy_judge_settings *settings, double share);
void sy_explain_skip(sy_buffer *out, const sy_judge_problem *problem, sy_skip skip);

#endif
