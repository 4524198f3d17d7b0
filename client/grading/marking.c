#include "client/grading/marking.h"

#include "client/grading/private_server.h"
#include "protocol/judge/scoring.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { REQUESTS_PER_PROCESSOR = 4, MAXIMUM_REQUESTS = 128, BAR_WIDTH = 30 };
/* Such a program takes milliseconds to compile. */
enum { LARGE_SOURCE_BYTES = 128 << 10 };

typedef struct {
    sy_http_request exchange; /* first, so that a finished exchange leads back here */
    sy_buffer body;
    sy_row *row;   /* NULL while the slot is free */
    bool is_alone; /* no other request has been in flight beside it */
} slot;

typedef struct {
    sy_marks *marks;
    sy_http *http;
    sy_pointers waiting; /* rows, the next one last */
    slot slots[MAXIMUM_REQUESTS];
    size_t window; /* how many slots may be in use */
    size_t in_flight;
    bool shows_progress;
} session;

static void show_progress(const session *run) {
    static const char bar[BAR_WIDTH + 1] = "##############################";
    size_t total = run->marks->count;
    size_t done = total - run->waiting.count - run->in_flight;
    if (run->shows_progress) {
        fprintf(stderr, "\r[%-*.*s] %zu/%zu", BAR_WIDTH, (int)(done * BAR_WIDTH / total), bar, done,
                total);
    }
}

static bool is_large(const sy_row *row) {
    return row != NULL && row->submission->program.source.length > LARGE_SOURCE_BYTES;
}

/* A worker keeps one large module, so two that took turns would be compiled again for each test. */
static bool may_send(const session *run) {
    bool may = run->waiting.count > 0 && run->in_flight < run->window;
    if (may && is_large(run->waiting.items[run->waiting.count - 1])) {
        for (size_t index = 0; may && index < MAXIMUM_REQUESTS; index++) {
            may = !is_large(run->slots[index].row);
        }
    }
    return may;
}

static bool send_next(session *run) {
    slot *vacant = run->slots;
    while (vacant->row != NULL) {
        vacant++;
    }
    for (slot *other = run->slots; other < run->slots + MAXIMUM_REQUESTS; other++) {
        other->is_alone = run->in_flight == 0;
    }
    vacant->row = run->waiting.items[--run->waiting.count];
    run->in_flight++;
    sy_compile_request_write_json(&vacant->body, &vacant->row->submission->program);
    vacant->exchange = (sy_http_request){
        .method = "POST", .path = "/v1/judge", .body = sy_buffer_bytes(&vacant->body)};
    return vacant->body.failed ? SY_OUT_OF_MEMORY() : sy_http_start(run->http, &vacant->exchange);
}

static void vacate(session *run, slot *used) {
    sy_http_drop(run->http, &used->exchange);
    sy_buffer_free(&used->body);
    used->row = NULL;
}

static bool receive_next(session *run) {
    sy_http_request *exchange = NULL;
    if (!sy_http_wait(run->http, &exchange)) {
        return false;
    }
    slot *finished = (slot *)exchange;
    bool received = true;
    if ((exchange->status == 503 || exchange->status == 429) && !finished->is_alone) {
        /* A small machine has no room for so many at once. */
        run->window = MAX(run->window / 2, 1);
        sy_pointers_add(&run->waiting, finished->row);
    } else {
        sy_refusal refusal;
        received = sy_http_succeeded(exchange) &&
                   (sy_judge_result_read_json(sy_buffer_bytes(&exchange->reply),
                                              &finished->row->result, &refusal) ||
                    sy_complain_of_reply(&refusal));
    }
    vacate(run, finished);
    run->in_flight--;
    return received;
}

static bool judge_waiting(session *run) {
    sy_private_server server;
    bool judged =
        sy_private_server_start(&server, &sy_problem_ceilings, &run->marks->problem->judge) &&
        sy_http_open(&server.endpoint, &run->http);
    while (judged && run->waiting.count + run->in_flight > 0) {
        show_progress(run);
        judged = may_send(run) ? send_next(run) : receive_next(run);
    }
    if (run->shows_progress) {
        fputs("\r\033[K", stderr);
    }
    for (size_t index = 0; index < MAXIMUM_REQUESTS; index++) {
        vacate(run, &run->slots[index]);
    }
    sy_http_close(run->http);
    sy_private_server_stop(&server);
    return judged;
}

static bool give_nothing(sy_row *row, const sy_judge_problem *problem) {
    sy_judge_result *result = &row->result;
    bool started = sy_judge_result_start(result, problem);
    result->verdict = SY_SKIPPED;
    result->max_score = sy_judge_problem_max_score(problem);
    result->graded = !row->submission->is_fault_ours;
    return started || SY_OUT_OF_MEMORY();
}

bool sy_mark_submissions(const sy_loaded_problem *problem, sy_pointers submissions,
                         sy_marks *marks) {
    *marks = (sy_marks){problem, sy_lasting(submissions.count * sizeof(sy_row)), submissions.count};
    session run = {.marks = marks,
                   .window = MIN(REQUESTS_PER_PROCESSOR * get_nprocs(), MAXIMUM_REQUESTS),
                   .shows_progress = isatty(STDERR_FILENO)};
    for (size_t index = marks->count; index-- > 0;) {
        sy_row *row = &marks->rows[index];
        row->submission = submissions.items[index];
        if (row->submission->fault == NULL) {
            sy_pointers_add(&run.waiting, row);
        } else if (!give_nothing(row, &problem->judge)) {
            return false;
        }
    }
    return run.waiting.count == 0 || judge_waiting(&run);
}

void sy_marks_free(sy_marks *marks) {
    for (size_t index = 0; index < marks->count; index++) {
        sy_judge_result_free(&marks->rows[index].result);
    }
}

const char *sy_row_verdict(const sy_row *row) {
    const char *fault = row->submission->fault;
    return fault != NULL ? fault : sy_verdict_name(row->result.verdict);
}

bool sy_row_is_accepted(const sy_row *row) {
    return row->result.graded && row->result.verdict == SY_ACCEPTED;
}

size_t sy_row_passed_count(const sy_row *row) {
    size_t count = 0;
    for (size_t index = 0; index < row->result.test_count; index++) {
        count += row->result.tests[index].mark.verdict == SY_ACCEPTED;
    }
    return count;
}

const char *sy_row_note(const sy_row *row) {
    const sy_judge_result *result = &row->result;
    if (row->submission->fault != NULL) {
        return row->submission->explanation;
    }
    if (!result->graded) {
        return sy_lasting_format("%.*s", SY_SPREAD(result->not_graded));
    }
    if (result->errors.count > 0) {
        const sy_error *error = &result->errors.items[0];
        return error->line > 0 ? sy_lasting_format("line %u: %s", error->line, error->message)
                               : error->message;
    }
    for (size_t index = 0; index < result->test_count; index++) {
        const sy_test_result *test = &result->tests[index];
        if (test->mark.verdict != SY_ACCEPTED) {
            char *note = sy_lasting_format("test %.*s: %.*s", SY_SPREAD(test->mark.name),
                                           SY_SPREAD(test->feedback));
            *strchrnul(note, '\n') = '\0';
            return note;
        }
    }
    return "";
}
