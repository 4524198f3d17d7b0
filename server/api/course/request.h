/* The life of a request that one transaction answers. */
#ifndef SY_SERVER_COURSE_REQUEST_H
#define SY_SERVER_COURSE_REQUEST_H

#include "protocol/json/writer.h"
#include "server/api/api.h"
#include "server/base/offload.h"
#include "server/course/clock.h"
#include "server/course/course.h"
#include "server/store/queries.h"

typedef struct sy_course_request sy_course_request;

typedef struct {
    size_t size; /* of the route's own struct, which starts with a sy_course_request; or 0 */
    sy_store_kind kind;
    const char *parameters[8]; /* all that the query may have */
    /* If the parameters include "wait": the event of {id} that is worth another look. */
    sy_store_event_kind awaited;
    uint64_t wait_ms; /* how long a route without that parameter waits for the event */
    /* On any thread, before the transaction, which so holds no lock meanwhile. May be NULL. */
    bool (*read)(sy_course_request *request);
    /* On a store thread. Writes the reply, or fills the problem and is undone. */
    bool (*run)(sy_course_request *request, sy_database *database);
    /* Frees what the route's struct holds, however far it got. May be NULL. */
    void (*release)(sy_course_request *request);
} sy_course_route;

struct sy_course_request {
    sy_exchange *exchange;
    const sy_api *api;
    sy_identity caller;
    sy_buffer *out;
    sy_fields body;
    bool is_last_check; /* This transaction's reply will be sent, finished or not. */

    /* For the route to set. */
    int status;               /* 200 at first */
    const char *content_type; /* JSON at first */
    const char *header_name;
    char header[128];
    bool is_unfinished; /* so the caller may wish to wait */
    sy_refusal refusal;

    const sy_course_route *route;
    sy_offload offload;
    bool is_valid;
    sy_operation operation;
    uint64_t wait_ms;
    struct sy_long_poll *long_poll;
};

void sy_request_begin(sy_exchange *exchange, const sy_course_route *route);

static inline const sy_allowance *sy_request_allowance(const sy_course_request *request) {
    return sy_allowance_of(&request->api->course->settings.dispatch.allowances,
                           request->caller.role);
}

/* Each of these refuses the request if it returns false. */

/* Parses the body, which may have only the named fields unless they are NULL. */
bool sy_request_parse(sy_course_request *request, const char *const *names);
/* Absent is empty. */
bool sy_request_query(sy_course_request *request, const char *name, sy_name *value);
bool sy_request_query_choice(sy_course_request *request, const char *name,
                             const char *const *choices, size_t count, sy_name *value);
bool sy_request_query_flag(sy_course_request *request, const char *name, bool *value);
/* The problem that the path's {slug} names, with that account's extension. */
bool sy_request_find_problem(sy_course_request *request, sy_database *database, int64_t account,
                             sy_stored_problem *problem);
bool sy_request_find_named_problem(sy_course_request *request, sy_database *database,
                                   const char *slug, int64_t account, sy_stored_problem *problem);
/* For a caller who has been removed since their token was checked. */
bool sy_request_refuse_removed(sy_course_request *request);
bool sy_request_check_opened(sy_course_request *request, const sy_stored_problem *problem,
                             int64_t moment);

/* Empty, or 0, for what could name nothing. */
sy_name sy_request_path(const sy_course_request *request, const char *name);
int64_t sy_request_id(const sy_course_request *request);

void sy_request_add_header(sy_course_request *request, const char *name, const char *format, ...)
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
bool sy_pagination_open(sy_pagination *page, sy_course_request *request, const char *name);
/* False if the page is full. */
bool sy_pagination_admit(sy_pagination *page, int64_t id);
void sy_pagination_close(const sy_pagination *page, sy_buffer *out);

#endif
