#include "server/pool/queue.h"

#include <search.h>
#include <stdlib.h>

static void init_turns(sy_queue_node turns[SY_LANE_COUNT]) {
    for (size_t lane = 0; lane < SY_LANE_COUNT; lane++) {
        sy_link_init(&turns[lane].link);
        sy_link_init(&turns[lane].members);
    }
}

void sy_queue_init(sy_queue *queue) {
    *queue = (sy_queue){0};
    for (size_t lane = 0; lane < SY_LANE_COUNT; lane++) {
        sy_link_init(&queue->rounds[lane][false]);
        sy_link_init(&queue->rounds[lane][true]);
    }
}

static int compare_keys(const void *left, const void *right) {
    return memcmp(left, right, sizeof(sy_caller_key));
}

bool sy_queue_join(sy_queue *queue, sy_task *task, const sy_caller_key *key) {
    sy_caller **found = tfind(key, &queue->callers, compare_keys);
    sy_caller *caller = found != NULL ? *found : malloc(sizeof *caller);
    if (caller == NULL) {
        return false;
    }
    if (found == NULL) {
        *caller = (sy_caller){.key = *key};
        init_turns(caller->turns);
        if (tsearch(caller, &queue->callers, compare_keys) == NULL) {
            free(caller);
            return false;
        }
    }
    caller->task_count++;
    task->caller = caller;
    init_turns(task->turns);
    return true;
}

void sy_queue_leave(sy_queue *queue, sy_task *task) {
    if (--task->caller->task_count == 0) {
        tdelete(task->caller, &queue->callers, compare_keys);
        free(task->caller);
    }
    task->caller = NULL;
}

static void enter_round(sy_link *round, sy_link *link, bool goes_first) {
    if (goes_first) {
        sy_list_put_first(round, link);
    } else if (sy_link_is_alone(link)) {
        sy_list_put_last(round, link);
    }
}

void sy_queue_add(sy_queue *queue, sy_job *job, bool goes_first) {
    sy_caller *caller = job->task->caller;
    sy_queue_node *task_turn = &job->task->turns[job->lane];
    sy_queue_node *caller_turn = &caller->turns[job->lane];
    queue->lengths[job->lane]++;
    enter_round(&task_turn->members, &job->link, goes_first);
    enter_round(&caller_turn->members, &task_turn->link, goes_first);
    enter_round(&queue->rounds[job->lane][caller->key.has_token], &caller_turn->link, goes_first);
}

static void leave_if_empty(sy_queue_node *turn) {
    if (sy_link_is_alone(&turn->members)) {
        sy_link_remove(&turn->link);
    }
}

void sy_queue_remove(sy_queue *queue, sy_job *job) {
    queue->lengths[job->lane]--;
    sy_link_remove(&job->link);
    leave_if_empty(&job->task->turns[job->lane]);
    leave_if_empty(&job->task->caller->turns[job->lane]);
}

static sy_link *first_member(const sy_link *turn_link) {
    return SY_CONTAINER(turn_link, sy_queue_node, link)->members.next;
}

sy_job *sy_queue_next(const sy_queue *queue, sy_lane lane) {
    bool is_token_turn = (queue->turns_taken[lane] + 1) % SY_OPEN_TURN_PERIOD != 0;
    const sy_link *round = &queue->rounds[lane][is_token_turn];
    if (sy_link_is_alone(round)) {
        round = &queue->rounds[lane][!is_token_turn];
    }
    if (sy_link_is_alone(round)) {
        return NULL;
    }
    return SY_CONTAINER(first_member(first_member(round->next)), sy_job, link);
}

sy_job *sy_queue_first_of(const sy_task *task, sy_lane lane) {
    const sy_link *jobs = &task->turns[lane].members;
    return sy_link_is_alone(jobs) ? NULL : SY_CONTAINER(jobs->next, sy_job, link);
}

/* In a list of one, both of the member's neighbours are the list's head. */
static bool is_only_member(const sy_link *link) {
    return link->next == link->previous;
}

bool sy_queue_has_only_task(const sy_queue *queue, const sy_job *job) {
    const sy_caller *caller = job->task->caller;
    return is_only_member(&job->task->turns[job->lane].link) &&
           is_only_member(&caller->turns[job->lane].link) &&
           sy_link_is_alone(&queue->rounds[job->lane][!caller->key.has_token]);
}

void sy_queue_pass_turn(sy_queue *queue, sy_job *job) {
    sy_caller *caller = job->task->caller;
    sy_queue_node *caller_turn = &caller->turns[job->lane];
    sy_list_put_last(&caller_turn->members, &job->task->turns[job->lane].link);
    sy_list_put_last(&queue->rounds[job->lane][caller->key.has_token], &caller_turn->link);
    queue->turns_taken[job->lane]++;
}

void sy_queue_take(sy_queue *queue, sy_job *job) {
    sy_queue_pass_turn(queue, job);
    sy_queue_remove(queue, job);
}
