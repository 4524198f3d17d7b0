#include "server/course/dispatcher.h"

#include "server/course/assignment.h"
#include "server/course/edition.h"

#include <sys/param.h>

enum {
    LONGEST_TICK_MS = 1000,
    LONGEST_EXPIRY_GAP_MS = 60000,
    /* Enough to keep the workers busy while claims and results wait for their commits. */
    BASE_ASSIGNMENTS = 32,
    ASSIGNMENTS_PER_WORKER = 8,
};

/* The action may free the assignment that it is given. */
static void for_each(sy_dispatcher *self, void (*action)(sy_assignment *)) {
    for (sy_link *link = self->assignments.next; link != &self->assignments;) {
        sy_assignment *assignment = SY_CONTAINER(link, sy_assignment, link);
        link = link->next;
        action(assignment);
    }
}

/* ---- Claiming ---- */

static bool run_claim(sy_operation *operation, sy_database *database) {
    sy_dispatcher *self = SY_CONTAINER(operation, sy_dispatcher, claiming);
    self->claim_count =
        sy_backlog_claim(database, self->settings.lease_ms, self->claims, self->claims_wanted);
    return true;
}

static void on_claimed(sy_operation *operation) {
    sy_dispatcher *self = SY_CONTAINER(operation, sy_dispatcher, claiming);
    if (operation->outcome == SY_COMMITTED) {
        self->may_have_work |= self->claim_count == self->claims_wanted;
        for (size_t index = 0; index < self->claim_count; index++) {
            sy_assignment_add(self, &self->claims[index]);
        }
    }
    self->claims_wanted = 0;
    sy_dispatcher_stir(self);
}

void sy_dispatcher_stir(sy_dispatcher *dispatcher) {
    for_each(dispatcher, sy_assignment_advance);
    size_t room = dispatcher->assignment_limit - dispatcher->assignment_count;
    sy_refusal ignored;
    bool can_claim =
        dispatcher->is_claiming && room > 0 && sy_pool_is_ready(dispatcher->judge.pool, &ignored);
    bool is_busy = !can_claim || dispatcher->assignment_count >= dispatcher->worker_count;
    sy_store_set_busy(dispatcher->store, is_busy);
    if (can_claim && dispatcher->claims_wanted == 0 &&
        (dispatcher->may_have_work || (dispatcher->is_help_wanted && !is_busy))) {
        dispatcher->may_have_work = dispatcher->is_help_wanted = false;
        dispatcher->claims_wanted = MIN(room, SY_CLAIM_BATCH);
        sy_store_submit(dispatcher->store, SY_STORE_WRITE, &dispatcher->claiming);
    }
}

/* ---- Expiry ---- */

static bool run_expiry(sy_operation *operation, sy_database *database) {
    SY_CONTAINER(operation, sy_dispatcher, expiring)->found_expired = sy_jobs_expire(database);
    return true;
}

static void on_expired(sy_operation *operation) {
    sy_dispatcher *self = SY_CONTAINER(operation, sy_dispatcher, expiring);
    if (operation->outcome == SY_COMMITTED && self->found_expired && !self->is_closed) {
        sy_store_submit(self->store, SY_STORE_WRITE, operation);
    } else {
        self->expire_at = uv_now(self->judge.loop) +
                          (uint64_t)MIN(self->settings.job_expiry_ms, LONGEST_EXPIRY_GAP_MS);
    }
}

/* ---- Events ---- */

/* No news tells of a lease that has run out, so the queue is also looked at on each tick. */
static void on_tick(uv_timer_t *timer) {
    sy_dispatcher *self = timer->data;
    for_each(self, sy_assignment_keep_lease);
    sy_editions_drop_unused(self);
    if (uv_now(timer->loop) >= self->expire_at) {
        self->expire_at = UINT64_MAX;
        sy_store_submit(self->store, SY_STORE_WRITE, &self->expiring);
    }
    self->is_resting = false;
    self->may_have_work = true;
    sy_dispatcher_stir(self);
}

void sy_dispatcher_hear(sy_dispatcher *dispatcher, sy_news news) {
    if (news.kind == SY_NEWS_JOB_CANCELLED) {
        for (sy_link *link = dispatcher->assignments.next; link != &dispatcher->assignments;
             link = link->next) {
            sy_assignment *assignment = SY_CONTAINER(link, sy_assignment, link);
            if (assignment->claim.entry == news.id) {
                sy_assignment_cancel(assignment);
            }
        }
        sy_dispatcher_stir(dispatcher);
    } else if (news.kind == SY_NEWS_WORK_READY || news.kind == SY_NEWS_MISSED) {
        dispatcher->may_have_work = true;
        sy_dispatcher_stir(dispatcher);
    } else if (news.kind == SY_NEWS_HELP_WANTED) {
        dispatcher->is_help_wanted = true;
        sy_dispatcher_stir(dispatcher);
    }
}

void sy_dispatcher_start(sy_dispatcher *dispatcher, uv_loop_t *loop, sy_store *store,
                         const sy_dispatch_settings *settings, sy_pool *pool,
                         const sy_pool_settings *pool_settings) {
    *dispatcher = (sy_dispatcher){
        .settings = *settings,
        .store = store,
        .assignment_limit = BASE_ASSIGNMENTS + ASSIGNMENTS_PER_WORKER * pool_settings->worker_count,
        .worker_count = pool_settings->worker_count,
        .is_claiming = true,
        .claiming = {.run = run_claim, .done = on_claimed},
        .expiring = {.run = run_expiry, .done = on_expired},
    };
    sy_link_init(&dispatcher->assignments);
    sy_link_init(&dispatcher->editions);
    sy_judge_open(&dispatcher->judge, loop, pool, pool_settings);
    uv_timer_init(loop, &dispatcher->tick);
    dispatcher->tick.data = dispatcher;
    uv_timer_start(&dispatcher->tick, on_tick, 0,
                   (uint64_t)MIN(settings->lease_ms / 5, LONGEST_TICK_MS));
}

void sy_dispatcher_close(sy_dispatcher *dispatcher) {
    dispatcher->is_claiming = false;
    dispatcher->is_closed = true;
    uv_close((uv_handle_t *)&dispatcher->tick, NULL);
    for_each(dispatcher, sy_assignment_drop);
    sy_judge_close(&dispatcher->judge);
    sy_dispatcher_stir(dispatcher);
}

void sy_dispatcher_free(sy_dispatcher *dispatcher) {
    sy_editions_drop_unused(dispatcher);
    sy_judge_free(&dispatcher->judge);
}
