#include "protocol/course/policy.h"

#include "protocol/json/writer.h"
#include "protocol/judge/result.h"

#include <math.h>

enum { MAXIMUM_LATE_DAYS = 36500 };

const char *const sy_phase_names[] = {"upcoming", "open", "late", "closed"};
static const char *const counting_names[] = {"best", "last"};

/* ---- JSON ---- */

static bool read_late(const sy_fields *body, sy_policy *policy) {
    static const char *const names[] = {"penalty", "penalty_per_day", "days", NULL};
    sy_fields late;
    double days = -1;
    if (!sy_fields_object(body, "late", "late.", &late) || !sy_fields_allow(&late, names) ||
        !sy_fields_real(&late, "penalty", 1, &policy->penalty) ||
        !sy_fields_real(&late, "penalty_per_day", 1, &policy->penalty_per_day) ||
        !sy_fields_real(&late, "days", MAXIMUM_LATE_DAYS, &days)) {
        return false;
    }
    if (late.object == NULL) {
        return true;
    }
    policy->late_ms = days < 0 ? SY_FOR_EVER : llround(days * SY_DAY_MS);
    return policy->due_at != 0 || sy_fields_refuse(body, "late", "needs `due_at`");
}

static bool read_board(const sy_fields *body, sy_policy *policy) {
    bool is_shown = true;
    bool has_names = false;
    bool read = sy_fields_flag(body, "leaderboard", &is_shown) &&
                sy_fields_flag(body, "leaderboard_names", &has_names);
    policy->board = !is_shown ? SY_BOARD_HIDDEN : has_names ? SY_BOARD_NAMED : SY_BOARD_ANONYMOUS;
    return read;
}

bool sy_policy_read(const sy_fields *body, sy_policy *policy) {
    uint64_t max_attempts = 0;
    size_t counting = 0;
    *policy = (sy_policy){0};
    bool read = sy_fields_time(body, "opens_at", &policy->opens_at) &&
                sy_fields_time(body, "due_at", &policy->due_at) && read_late(body, policy) &&
                sy_fields_number(body, "max_attempts", 1, SY_MAXIMUM_ATTEMPTS, &max_attempts) &&
                sy_fields_choice(body, "counting", counting_names, 2, &counting) &&
                sy_language_set_read(body, &policy->languages) && read_board(body, policy);
    policy->max_attempts = (int64_t)max_attempts;
    policy->counts_last = counting != 0;
    return read && (policy->due_at == 0 || policy->opens_at < policy->due_at ||
                    sy_fields_refuse(body, "due_at", "must come after `opens_at`"));
}

void sy_policy_write_json(sy_buffer *out, const sy_policy *policy) {
    sy_json_time(out, "opens_at", policy->opens_at);
    sy_json_time(out, "due_at", policy->due_at);
    if (policy->due_at != 0 && policy->late_ms != SY_FOR_EVER) {
        sy_json_time(out, "closes_at", policy->due_at + policy->late_ms);
    }
    if (policy->late_ms != 0) {
        sy_json_open(out, "late", '{');
        sy_json_real(out, "penalty", policy->penalty);
        sy_json_real(out, "penalty_per_day", policy->penalty_per_day);
        if (policy->late_ms != SY_FOR_EVER) {
            sy_json_real(out, "days", (double)policy->late_ms / SY_DAY_MS);
        }
        sy_json_close(out, '}');
    }
    sy_json_number_unless(out, "max_attempts", (uint64_t)policy->max_attempts, 0);
    if (policy->original_due_at != 0 || policy->extra_attempts != 0) {
        sy_json_open(out, "extension", '{');
        sy_json_time(out, "original_due_at", policy->original_due_at);
        sy_json_number(out, "extra_attempts", (uint64_t)policy->extra_attempts);
        sy_json_close(out, '}');
    }
    sy_json_string(out, "counting", counting_names[policy->counts_last]);
    sy_language_set_write_json(out, policy->languages);
    sy_json_flag(out, "leaderboard", policy->board != SY_BOARD_HIDDEN);
    sy_json_flag(out, "leaderboard_names", policy->board == SY_BOARD_NAMED);
}

/* ---- Rules ---- */

sy_phase sy_policy_phase(const sy_policy *policy, int64_t moment) {
    if (moment < policy->opens_at) {
        return SY_UPCOMING;
    }
    if (policy->due_at == 0 || moment <= policy->due_at) {
        return SY_OPEN;
    }
    return moment - policy->due_at <= policy->late_ms ? SY_LATE : SY_CLOSED;
}

double sy_policy_penalty(const sy_policy *policy, int64_t moment) {
    sy_phase phase = sy_policy_phase(policy, moment);
    if (phase != SY_LATE) {
        return phase == SY_CLOSED ? 1 : 0;
    }
    int64_t days_begun = (moment - policy->due_at + SY_DAY_MS - 1) / SY_DAY_MS;
    return sy_round_score(fmin(1, policy->penalty + policy->penalty_per_day * (double)days_begun));
}

double sy_score_after(double score, double penalty) {
    return sy_round_score(score * (1 - penalty));
}
