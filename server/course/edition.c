#include "server/course/edition.h"

#include "server/store/queries.h"

#include <stdlib.h>

static void forget_contents(sy_edition *edition) {
    sy_judge_problem_free(&edition->problem);
    json_decref(edition->document.object);
    edition->problem = (sy_judge_problem){0};
    edition->document.object = NULL;
}

static bool read_edition(sy_operation *operation, sy_database *database) {
    sy_edition *self = SY_CONTAINER(operation, sy_edition, reading);
    self->refusal.status = 0;
    if (!SY_FIND(database, sy_sql_read_definition, sy_integer_cell(self->problem_id),
                 sy_integer_cell(self->revision))) {
        sy_refuse(&self->refusal, 500, "Its tests are missing from the store.");
        return true;
    }
    sy_bytes text = sy_row_bytes(database, "definition");
    self->bytes = text.length;
    return (sy_fields_parse(&self->document, text, SIZE_MAX, &self->refusal) &&
            sy_judge_problem_read(
                &self->document,
                &(sy_problem_bounds){&self->dispatcher->settings.ceilings, 0, SY_MAXIMUM_TESTS},
                &self->problem)) ||
           self->refusal.status != 503;
}

static void on_read(sy_operation *operation) {
    sy_edition *self = SY_CONTAINER(operation, sy_edition, reading);
    if (operation->outcome == SY_COMMITTED) {
        self->state = SY_EDITION_READ;
        sy_budget_force(self->dispatcher->settings.budget, self->bytes);
    } else {
        self->state = SY_EDITION_UNREAD;
        self->dispatcher->is_resting = true;
        forget_contents(self);
    }
    sy_dispatcher_stir(self->dispatcher);
}

bool sy_edition_prepare(sy_edition *edition) {
    if (edition->state == SY_EDITION_UNREAD) {
        edition->state = SY_EDITION_READING;
        edition->reading = (sy_operation){.run = read_edition, .done = on_read};
        sy_store_submit(edition->dispatcher->store, SY_STORE_REPORT, &edition->reading);
    }
    return edition->state == SY_EDITION_READ;
}

sy_edition *sy_edition_use(sy_dispatcher *dispatcher, int64_t problem, int64_t revision) {
    for (sy_link *link = dispatcher->editions.next; link != &dispatcher->editions;
         link = link->next) {
        sy_edition *edition = SY_CONTAINER(link, sy_edition, link);
        if (edition->problem_id == problem && edition->revision == revision) {
            edition->users++;
            return edition;
        }
    }
    sy_edition *edition = malloc(sizeof *edition);
    if (edition != NULL) {
        *edition = (sy_edition){
            .dispatcher = dispatcher, .problem_id = problem, .revision = revision, .users = 1};
        sy_link_init(&edition->link);
        sy_list_put_first(&dispatcher->editions, &edition->link);
    }
    return edition;
}

void sy_editions_drop_unused(sy_dispatcher *dispatcher) {
    for (sy_link *link = dispatcher->editions.next; link != &dispatcher->editions;) {
        sy_edition *edition = SY_CONTAINER(link, sy_edition, link);
        link = link->next;
        if (edition->users == 0 && edition->state != SY_EDITION_READING) {
            sy_budget_return(dispatcher->settings.budget,
                             edition->state == SY_EDITION_READ ? edition->bytes : 0);
            sy_link_remove(&edition->link);
            forget_contents(edition);
            free(edition);
        }
    }
}
