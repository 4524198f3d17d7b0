/* Derives a package's time limit from its solutions, as the Kattis format does: the slowest one's
 * time, multiplied and rounded up.
 *
 * A solution counts only for languages that are no faster than its own. Otherwise one in Python,
 * which a contest would run on a faster interpreter, could let slow C++ through. */
#include "client/grading/references.h"

#include <math.h>

static uint64_t rate_of(sy_language language) {
    return sy_language_describe(language)->instructions_per_second;
}

/* Returns the language's limit in these settings, or NULL if that is not to be derived. */
static uint64_t *open_limit(sy_judge_settings *settings, sy_language language) {
    uint64_t *limit = &settings->language_limits.of[language].instructions;
    return *limit == sy_ceilings_for(&sy_default_ceilings, language).instructions ? limit : NULL;
}

/* A limit in stackyard.yaml, or on the command line, may have left none to derive. */
static sy_language_set open_languages(sy_loaded_problem *problem) {
    sy_language_set open = 0;
    for (size_t index = 0; index < problem->judge.test_count; index++) {
        SY_EACH_LANGUAGE(language, problem->time_rule.languages) {
            open |= open_limit(&problem->judge.tests[index].settings, language) != NULL
                        ? sy_only_language(language)
                        : 0;
        }
    }
    return open;
}

static sy_pointers choose_timed(const sy_loaded_problem *problem, const sy_references *references) {
    sy_pointers timed = {0};
    sy_reference *reference = NULL;
    SY_EACH(reference, references->all) {
        if (sy_has_language(problem->time_rule.languages,
                            reference->submission->program.language) &&
            sy_expectations_set_time_limit(reference->expectations, problem->has_legacy_rules)) {
            sy_pointers_add(&timed, reference);
        }
    }
    return timed;
}

/* Returns the slowest time in seconds among the languages up to this rate, or 0 if there is none.
 */
static double slowest_time(sy_pointers timed, uint64_t highest_rate) {
    double slowest = 0;
    const sy_reference *reference = NULL;
    SY_EACH(reference, timed) {
        uint64_t rate = rate_of(reference->submission->program.language);
        if (rate <= highest_rate && sy_reference_is_met(reference)) {
            slowest =
                fmax(slowest, (double)sy_reference_cost(reference).instructions / (double)rate);
        }
    }
    return slowest;
}

/* Returns SY_UNLIMITED, which leaves the default, if no solution could be timed. */
static uint64_t derive(const sy_time_rule *rule, sy_pointers timed, sy_language language) {
    double slowest = slowest_time(timed, rate_of(language));
    slowest = slowest > 0 ? slowest : slowest_time(timed, UINT64_MAX);
    double seconds = ceil(slowest * rule->multiplier / rule->resolution) * rule->resolution;
    double ceiling = (double)sy_ceilings_for(&sy_default_ceilings, language).instructions;
    return slowest > 0 ? (uint64_t)fmin(round(seconds * (double)rate_of(language)), ceiling)
                       : SY_UNLIMITED;
}

static void announce(const sy_loaded_problem *problem, sy_language_set languages,
                     const uint64_t *limits) {
    sy_buffer text = {0};
    for (sy_language_set alike = 0; languages != 0; languages &= ~alike) {
        sy_language first = sy_first_language(languages);
        double seconds = (double)limits[first] / (double)rate_of(first);
        alike = 0;
        SY_EACH_LANGUAGE(language, languages) {
            alike |= (double)limits[language] / (double)rate_of(language) == seconds
                         ? sy_only_language(language)
                         : 0;
        }
        sy_buffer_format(&text, "%s%g s for %s", text.length > 0 ? "; " : "", seconds,
                         sy_list_languages(alike, "and"));
    }
    sy_notice("%s has no time limit, and its solutions give %s", problem->root->path,
              sy_keep_bytes(&text).bytes);
}

static void apply(sy_loaded_problem *problem, sy_language_set languages, sy_pointers timed) {
    sy_pointers all_settings = sy_all_settings(&problem->judge);
    uint64_t limits[SY_LANGUAGE_COUNT] = {0};
    SY_EACH_LANGUAGE(language, languages) {
        limits[language] = derive(&problem->time_rule, timed, language);
        sy_judge_settings *settings = NULL;
        SY_EACH(settings, all_settings) {
            uint64_t *limit = open_limit(settings, language);
            if (limit != NULL) {
                *limit = limits[language];
            }
        }
    }
    if (slowest_time(timed, UINT64_MAX) > 0) {
        announce(problem, languages, limits);
    }
}

/* A solution that set the limit fares just the same under it, so only the others lose their rows.
 */
static bool derive_from(sy_loaded_problem *problem, sy_language_set languages,
                        sy_references *references) {
    sy_pointers timed = choose_timed(problem, references);
    if (!sy_references_judge(problem, references, timed)) {
        return false;
    }
    apply(problem, languages, timed);
    sy_reference *reference = NULL;
    SY_EACH(reference, timed) {
        if (reference->submission->fault == NULL && !sy_reference_is_met(reference)) {
            sy_notice("%s does not count towards the time limit: %s", reference->submission->file,
                      reference->row != NULL ? "it does not get its verdict" : reference->obstacle);
        }
        if (!sy_reference_is_met(reference) || problem->time_rule.multiplier < 1) {
            reference->row = NULL;
        }
    }
    return true;
}

bool sy_derive_time_limit(sy_loaded_problem *problem, sy_references *references) {
    sy_language_set languages = open_languages(problem);
    if (languages == 0 || references != NULL) {
        return languages == 0 || derive_from(problem, languages, references);
    }
    sy_references own = {0};
    bool derived = sy_references_find(problem, &own) && derive_from(problem, languages, &own);
    sy_references_free(&own);
    return derived;
}
