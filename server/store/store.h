/* The database as the event loop sees it: transactions that run on threads of their own, each of
 * which keeps a connection, and event of what they changed, on this server or another. */
#ifndef SY_SERVER_STORE_H
#define SY_SERVER_STORE_H

#include "protocol/json/refusal.h"
#include "server/base/list.h"
#include "server/store/database.h"

#include <uv.h>

typedef struct sy_store sy_store;
typedef struct sy_operation sy_operation;

/* Each kind has its own threads, so that a gradebook delays no look-up. */
typedef enum { SY_STORE_WRITE, SY_STORE_LOOK_UP, SY_STORE_REPORT, SY_STORE_KINDS } sy_store_kind;

typedef enum {
    SY_EVENT_MISSED, /* anything may have changed */
    SY_EVENT_TOKEN_ENDED,
    SY_EVENT_WORK_READY,
    SY_EVENT_ENTRY_FINISHED,
    SY_EVENT_JOB_CANCELLED,
    SY_EVENT_REJUDGE_FINISHED,
    SY_EVENT_HELP_WANTED, /* how other servers hear that work is ready, if this one is busy */
} sy_store_event_kind;

/* Only a hint, which can be lost: whoever waits for event also looks from time to time. */
typedef struct {
    sy_store_event_kind kind;
    int64_t id;
} sy_store_event;

enum { SY_MAXIMUM_EVENTS = 6 };

struct sy_operation {
    /* On a store thread, as one transaction. Returning false undoes it. */
    bool (*run)(sy_operation *operation, sy_database *database);
    /* On the loop, once the transaction is durable or undone. It may free the operation. */
    void (*done)(sy_operation *operation);
    /* Owners take turns, so one's flood delays no other. The server's own work has 0, and goes
     * first. */
    uint64_t owner;
    enum { SY_COMMITTED, SY_UNDONE, SY_STORE_FAILED } outcome;

    /* The store's. */
    sy_link link;
    uint64_t turn;
    sy_store_event events[SY_MAXIMUM_EVENTS];
    size_t event_count;
};

typedef struct {
    sy_database_settings database; /* whose address is borrowed */
    void (*on_event)(void *context, sy_store_event event);
    void *context;
} sy_store_settings;

/* Takes over a connection from sy_schema_open. NULL, having said why. An idle store does not keep
 * the loop alive. */
sy_store *sy_store_start(uv_loop_t *loop, const sy_store_settings *settings, sy_database *first);
/* Once the loop has ended. */
void sy_store_free(sy_store *store);

void sy_store_submit(sy_store *store, sy_store_kind kind, sy_operation *operation);
/* From `run`. The event goes out if the transaction commits. */
void sy_operation_announce(sy_operation *operation, sy_store_event_kind kind, int64_t id);

/* A server that is not busy does new work itself, and spares the others a race for it. */
void sy_store_set_busy(sy_store *store, bool is_busy);

/* Whether other servers may be using the same database. */
bool sy_store_is_shared(const sy_store *store);
/* False, with a 503, from a failure until a write succeeds again. */
bool sy_store_is_ready(const sy_store *store, sy_refusal *refusal);
/* What to tell a caller whose operation failed. The cause goes to the log. */
bool sy_refuse_for_store(sy_refusal *refusal);

#endif
