#include "server/course/revision.h"

#include "server/store/queries.h"

static void forget_contents(sy_revision *revision) {
    sy_judge_problem_free(&revision->problem);
    json_decref(revision->document.object);
    revision->problem = (sy_judge_problem){0};
    revision->document.object = NULL;
}

/* A limit is stored as not given only where the languages' defaults differed, so the ceiling was
 * then above the lowest of them. Under a ceiling below that, a mark would not be the same. */
static bool check_defaults(sy_revision *self) {
    sy_limits ceilings = sy_highest_ceilings(&self->dispatcher->settings.ceilings);
    sy_limits lowest = sy_lowest_default_limits();
    for (size_t index = 0; index < self->problem.test_count; index++) {
        const sy_limits *limits = &self->problem.tests[index].settings.limits;
#define CHECK_DEFAULT(key)                                                         \
    if (limits->key == SY_UNLIMITED && ceilings.key < lowest.key) {                \
        return sy_refuse(&self->refusal, 400,                                      \
                         "The default of `limits." #key "` is over the ceiling."); \
    }
        SY_LIMITS(CHECK_DEFAULT)
    }
    return true;
}

static bool read_revision(sy_operation *operation, sy_database *database) {
    sy_revision *self = SY_CONTAINER(operation, sy_revision, reading);
    self->refusal.status = 0;
    if (!SY_FIND(database, sy_sql_read_definition, self->problem_id, self->number)) {
        sy_refuse(&self->refusal, 500, "Its tests are missing from the store.");
        return true;
    }
    sy_bytes text = sy_row_bytes(database, "definition");
    self->bytes = text.length;
    return (sy_fields_parse(&self->document, text, SIZE_MAX, &self->refusal) &&
            sy_judge_problem_read(
                &self->document,
                &(sy_problem_bounds){&self->dispatcher->settings.ceilings, 0, SY_MAXIMUM_TESTS},
                &self->problem) &&
            check_defaults(self)) ||
           self->refusal.status != 503;
}

static void on_read(sy_operation *operation) {
    sy_revision *self = SY_CONTAINER(operation, sy_revision, reading);
    if (operation->outcome == SY_COMMITTED) {
        self->state = SY_REVISION_READ;
        sy_budget_force(self->dispatcher->settings.budget, self->bytes);
    } else {
        self->state = SY_REVISION_UNREAD;
        self->dispatcher->is_backing_off = true;
        forget_contents(self);
    }
    sy_dispatcher_start_ready_work(self->dispatcher);
}

bool sy_revision_prepare(sy_revision *revision) {
    if (revision->state == SY_REVISION_UNREAD) {
        revision->state = SY_REVISION_READING;
        revision->reading = (sy_operation){.run = read_revision, .done = on_read};
        sy_store_submit(revision->dispatcher->store, SY_STORE_REPORT, &revision->reading);
    }
    return revision->state == SY_REVISION_READ;
}

sy_revision *sy_revision_use(sy_dispatcher *dispatcher, const sy_claim *claim) {
    SY_EACH_LINKED(sy_revision, revision, &dispatcher->revisions) {
        if (revision->problem_id == claim->problem && revision->number == claim->revision &&
            revision->languages == claim->problem_languages) {
            revision->users++;
            return revision;
        }
    }
    sy_revision *revision = malloc(sizeof *revision);
    if (revision != NULL) {
        *revision = (sy_revision){.dispatcher = dispatcher,
                                  .problem_id = claim->problem,
                                  .number = claim->revision,
                                  .languages = claim->problem_languages,
                                  .users = 1};
        sy_list_put_first(&dispatcher->revisions, &revision->link);
    }
    return revision;
}

void sy_revisions_drop_unused(sy_dispatcher *dispatcher) {
    SY_EACH_LINKED(sy_revision, revision, &dispatcher->revisions) {
        if (revision->users == 0 && revision->state != SY_REVISION_READING) {
            sy_budget_return(dispatcher->settings.budget,
                             revision->state == SY_REVISION_READ ? revision->bytes : 0);
            sy_link_remove(&revision->link);
            forget_contents(revision);
            free(revision);
        }
    }
}
