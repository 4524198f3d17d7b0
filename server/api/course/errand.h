/* The life of a request that one transaction answers. */
#ifndef SY_SERVER_ERRAND_H
#define SY_SERVER_ERRAND_H

#include "protocol/json/writer.h"
#include "server/api/api.h"
#include "server/base/offload.h"
#include "server/course/clock.h"
#include "server/course/course.h"
#include "server/store/queries.h"

typedef struct sy_errand sy_errand;

typedef struct {
    size_t size; /* of the route's own struct, which starts with a sy_errand; or 0 */
    sy_store_kind kind;
    const char *parameters[8]; /* all that the query may have */
    /* If the parameters include "wait": the news of {id} that is worth another look. */
    sy_news_kind awaited;
    uint64_t wait_ms; /* how long a route without that parameter waits for the news */
    /* On any thread, before the transaction, which so holds no lock meanwhile. May be NULL. */
    bool (*read)(sy_errand *errand);
    /* On a store thread. Writes the reply, or fills the problem and is undone. */
    bool (*run)(sy_errand *errand, sy_database *database);
    /* Frees what the route's struct holds, however far it got. May be NULL. */
    void (*release)(sy_errand *errand);
} sy_errand_steps;

struct sy_errand {
    sy_exchange *exchange;
    const sy_api *api;
    sy_identity caller;
    sy_buffer *out;
    sy_fields body;
    bool is_last_look; /* This transaction's reply will be sent, finished or not. */

    /* For the steps to set. */
    int status;               /* 200 at first */
    const char *content_type; /* JSON at first */
    const char *header_name;
    char header[128];
    bool is_unfinished; /* so the caller may wish to wait */
    sy_refusal refusal;

    const sy_errand_steps *steps;
    sy_offload offload;
    bool is_valid;
    sy_operation operation;
    uint64_t wait_ms;
    struct sy_vigil *vigil;
};

void sy_errand_begin(sy_exchange *exchange, const sy_errand_steps *steps);

static inline const sy_allowance *sy_errand_allowance(const sy_errand *errand) {
    return sy_allowance_of(&errand->api->course->settings.dispatch.allowances, errand->caller.role);
}

/* Each of these refuses the errand if it returns false. */

/* Parses the body, which may have only the named fields unless they are NULL. */
bool sy_errand_parse(sy_errand *errand, const char *const *names);
/* Absent is empty. */
bool sy_errand_query(sy_errand *errand, const char *name, sy_name *value);
bool sy_errand_query_choice(sy_errand *errand, const char *name, const char *const *choices,
                            size_t count, sy_name *value);
bool sy_errand_query_flag(sy_errand *errand, const char *name, bool *value);
/* The problem that the path's {slug} names, with that account's extension. */
bool sy_errand_find_problem(sy_errand *errand, sy_database *database, int64_t account,
                            sy_stored_problem *problem);
bool sy_errand_find_named_problem(sy_errand *errand, sy_database *database, const char *slug,
                                  int64_t account, sy_stored_problem *problem);
/* For a caller who has been removed since their token was checked. */
bool sy_errand_refuse_removed(sy_errand *errand);
bool sy_errand_check_opened(sy_errand *errand, const sy_stored_problem *problem, int64_t moment);

/* Empty, or 0, for what could name nothing. */
sy_name sy_errand_path(const sy_errand *errand, const char *name);
int64_t sy_errand_id(const sy_errand *errand);

void sy_errand_add_header(sy_errand *errand, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- Lists ---- */

#define SY_PAGE_PARAMETERS "limit", "after"

typedef struct {
    int64_t limit;
    int64_t after; /* 0 for the first page */
    int64_t count;
    int64_t last;
    bool has_more;
} sy_pagination;

/* Opens the reply and its array. The query should ask for one row more than the limit. */
bool sy_pagination_open(sy_pagination *page, sy_errand *errand, const char *name);
/* False if the page is full. */
bool sy_pagination_admit(sy_pagination *page, int64_t id);
void sy_pagination_close(const sy_pagination *page, sy_buffer *out);

#endif
