/* `stackyard problem check` judges a problem's reference solutions, says whether each did what was
 * expected of it, and suggests limits. */
#include "client/commands/commands.h"
#include "client/course/upload.h"
#include "client/grading/marking.h"
#include "client/problem/expectations.h"
#include "client/program/building.h"
#include "client/reports/grid.h"
#include "client/support/files.h"
#include "client/support/terminal.h"
#include "protocol/judge/scoring.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

/* Suggested limits leave room for a student's solution that is correct, but slower than the
 * reference. */
enum { HEADROOM = 4, LEAST_INSTRUCTIONS = 100000, LEAST_HEAP_BYTES = 1000000 };

typedef struct {
    sy_expectations stated;
    sy_pointers submissions;
    sy_pointers expectations; /* for each solution, a sy_pointers of those that apply */
} references;

static bool add_folder(references *found, sy_node *folder) {
    if (!sy_node_list(folder)) {
        return false;
    }
    sy_node *node = NULL;
    SY_EACH(node, folder->children) {
        sy_submission *solution =
            sy_submission_at(node, &(sy_submission_rules){.languages = SY_ALL_LANGUAGES});
        if (solution->fault != NULL && strcmp(solution->fault, SY_WRONG_LANGUAGE) == 0) {
            continue;
        }
        solution->owner.student = sy_sprintf("%s/%s", folder->name, node->name);
        sy_pointers *expectations = sy_allocate(sizeof *expectations);
        *expectations = sy_expectations_of(&found->stated, solution->owner.student);
        if (expectations->count == 0) {
            sy_notice("%s is passed over: its folder's name is not a verdict", node->path);
        } else {
            sy_pointers_add(&found->submissions, solution);
            sy_pointers_add(&found->expectations, expectations);
        }
    }
    return true;
}

static bool find_references(const sy_loaded_problem *problem, references *found) {
    sy_node *submissions = sy_node_child(problem->root, "submissions");
    if (submissions == NULL || submissions->kind != SY_NODE_FOLDER) {
        return true;
    }
    bool listed = sy_node_list(submissions) &&
                  sy_expectations_read(problem, sy_node_child(submissions, "submissions.yaml"),
                                       &found->stated);
    sy_node *folder = NULL;
    SY_EACH(folder, submissions->children) {
        listed = listed && (folder->kind != SY_NODE_FOLDER || add_folder(found, folder));
    }
    return listed;
}

/* Raises each figure in `highest` to the highest that any of the result's tests had. */
static void take_highest(sy_stats *highest, const sy_judge_result *result) {
    for (size_t index = 0; index < result->test_count; index++) {
        const sy_stats *stats = &result->tests[index].run.result.stats;
        highest->instructions = MAX(highest->instructions, stats->instructions);
        highest->peak_heap_bytes = MAX(highest->peak_heap_bytes, stats->peak_heap_bytes);
    }
}

/* Returns a limit that leaves headroom above the cost, rounded up to one significant digit. */
static uint64_t suggest(uint64_t cost, uint64_t least, uint64_t ceiling) {
    uint64_t limit = MAX(cost * HEADROOM, least);
    uint64_t unit = 1;
    while (limit / unit >= 10) {
        unit *= 10;
    }
    return MIN(roundup(limit, unit), ceiling);
}

/* Counts on one engine say nothing of another's. So if the problem takes languages whose engine ran
 * none of the accepted solutions, this suggests leaving those out. */
static void suggest_languages(sy_buffer *out, sy_language_set allowed, sy_language_set solved) {
    sy_language_set measured = allowed & sy_languages_on_engines_of(solved);
    const char *before = "# These limits were not measured for the other languages.\nlanguages: [";
    for (sy_language each = 0; measured != allowed && each < SY_LANGUAGE_COUNT; each++) {
        if (sy_has_language(measured, each)) {
            sy_buffer_format(out, "%s%s%s", before, sy_language_name(each),
                             measured >> each == 1 ? "]\n" : "");
            before = ", ";
        }
    }
}

static void write_suggestion(sy_buffer *out, const sy_stats *accepted, const sy_limits *ceilings) {
    sy_buffer_format(
        out,
        "\nSuggested for stackyard.yaml, at %d times the accepted solutions' cost or more:\n"
        "limits:\n  instructions: %" PRIu64 "\n  heap_bytes: %" PRIu64 "\n",
        HEADROOM, suggest(accepted->instructions, LEAST_INSTRUCTIONS, ceilings->instructions),
        suggest(accepted->peak_heap_bytes, LEAST_HEAP_BYTES, ceilings->heap_bytes));
}

static void add_row(sy_grid *grid, const sy_report_row *row, bool met) {
    sy_stats cost = {0};
    take_highest(&cost, &row->result);
    sy_grid_add(grid, NULL, row->submission->owner.student);
    sy_grid_add(grid, NULL, sy_report_row_verdict(row));
    sy_grid_add(grid, NULL, sy_sprintf("%g", row->result.score));
    sy_grid_add(grid, NULL, sy_sprintf("%" PRIu64, cost.instructions));
    sy_grid_add(grid, !met && sy_wants_colour(STDOUT_FILENO) ? SY_STYLE_RED : NULL,
                met ? "yes" : sy_sprintf("NO  %s", sy_report_row_note(row)));
}

/* Returns whether every solution did as expected. */
static bool write_solutions(sy_buffer *out, const sy_marks *marks, sy_pointers expectations) {
    static const char *const headings[] = {"solution", "verdict", "score", "instructions",
                                           "as expected"};
    sy_grid grid = {.alignments = "llrrl"};
    for (size_t index = 0; index < sizeof headings / sizeof *headings; index++) {
        sy_grid_add(&grid, NULL, headings[index]);
    }
    bool all_met = true;
    sy_language_set solved = 0;
    sy_stats accepted = {0};
    for (size_t index = 0; index < marks->count; index++) {
        const sy_report_row *row = &marks->rows[index];
        bool met = row->submission->fault == NULL &&
                   sy_expectations_are_met(*(sy_pointers *)expectations.items[index], &row->result);
        all_met = all_met && met;
        add_row(&grid, row, met);
        if (met && sy_report_row_is_accepted(row)) {
            solved |= sy_only_language(row->submission->program.language);
            take_highest(&accepted, &row->result);
        }
    }
    sy_grid_write(out, &grid);
    if (solved != 0) {
        write_suggestion(out, &accepted, &marks->problem->ceilings);
        suggest_languages(out, marks->problem->languages, solved);
    }
    return all_met;
}

static int report(const sy_marks *marks, sy_pointers expectations) {
    const sy_judge_problem *judge = &marks->problem->judge;
    sy_buffer out = {0};
    sy_append_escaped(&out, sy_bytes_of(marks->problem->title));
    sy_buffer_format(&out, ": %zu test%s, worth %g\n\n", judge->test_count,
                     judge->test_count == 1 ? "" : "s", sy_judge_problem_max_score(judge));
    bool all_met = true;
    if (marks->count > 0) {
        all_met = write_solutions(&out, marks, expectations);
    } else {
        sy_buffer_append_string(&out, "The answers are unchecked: submissions/accepted holds no "
                                      "solution that Stackyard can run.\n");
    }
    sy_write_file("-", &out);
    sy_warn_of_lost_part_marks(marks->problem);
    sy_buffer_free(&out);
    return all_met ? 0 : SY_EXIT_UNMET;
}

int sy_command_problem_check(sy_arguments *arguments) {
    sy_limits limits = SY_LIMITS_NOT_GIVEN;
    const sy_option options[] = {
        SY_LIMIT_OPTIONS(&limits), SY_UNCONFINED_OPTION, SY_PYTHON_IMAGE_OPTION, {0}};
    sy_loaded_problem problem = {0};
    references found = {0};
    sy_marks marks = {0};
    bool marked = sy_arguments_parse(arguments, options) &&
                  sy_load_problem(arguments->words[0], &limits, &problem) &&
                  sy_upload_check_policy(&problem) && find_references(&problem, &found) &&
                  sy_mark_submissions(&problem, found.submissions, &marks);
    int exit_code = marked ? report(&marks, found.expectations) : 0;
    if (marked) { /* This comes last, so that a problem too large for a course is still tried. */
        sy_upload_check(arguments->words[0], &problem);
    }
    sy_marks_free(&marks);
    sy_loaded_problem_free(&problem);
    return exit_code;
}
