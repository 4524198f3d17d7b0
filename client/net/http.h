/* Requests to a Stackyard server. */
#ifndef SY_CLIENT_HTTP_H
#define SY_CLIENT_HTTP_H

#include "protocol/json/refusal.h"

#include <stdint.h>

typedef struct {
    const char *address; /* an http:// or https:// URL, HOST:PORT, or unix:PATH */
    const char *token;   /* may be NULL */
} sy_endpoint;

/* The caller fills the first three members, and keeps the exchange in place while it runs. */
typedef struct {
    const char *method;
    const char *path;
    sy_bytes body;            /* none if its bytes are NULL */
    const char *content_type; /* NULL for JSON */
    const char *retry_key;    /* sent as Idempotency-Key, if set */
    long silence_seconds;     /* gives up on a server that is silent for so long; 0 never does */
    long status;
    int64_t retry_after; /* the reply's Retry-After in seconds, or 0 */
    bool is_cut_off;     /* no reply came, for a reason that may pass */
    sy_buffer reply;     /* the caller frees it */
    /* If set, is given the reply of a 200 as it grows, and removes what it has used. */
    bool (*take_events)(void *context, sy_buffer *reply);
    void *context;
    void *transfer; /* the rest is private */
    void *headers;
    char error[256];
    bool is_abandoned; /* take_events has complained */
} sy_http_request;

/* The address with its scheme and no query or final slash, or with its socket's full path. Lasting.
 */
const char *sy_full_address(const char *address);
/* The text as one part of a path or a query. Lasting. */
const char *sy_url_part(const char *text);

/* Keeps connections open between exchanges, and runs any number side by side. */
typedef struct sy_http sy_http;

/* Borrows the endpoint's strings. */
bool sy_http_open(const sy_endpoint *endpoint, sy_http **http);
bool sy_http_start(sy_http *http, sy_http_request *exchange);
/* Waits for any started exchange to end with a reply, whatever its status. */
bool sy_http_wait(sy_http *http, sy_http_request **finished);
/* Drops an exchange, whether or not it is still running, and frees its reply. */
void sy_http_drop(sy_http *http, sy_http_request *exchange);
/* Every exchange must have finished or been dropped. Accepts NULL. */
void sy_http_close(sy_http *http);

/* Complains, in the server's own words, unless the status is 2xx. */
bool sy_http_succeeded(const sy_http_request *exchange);

/* Always false: complains that a reply could not be read. */
bool sy_complain_of_reply(const sy_refusal *refusal);

/* One exchange on a connection of its own, which must succeed. The body may be NULL. With
 * take_events, it asks for an event stream. */
bool sy_http_perform(const sy_endpoint *endpoint, sy_http_request *exchange, const sy_buffer *body);

/* One exchange, which must succeed. The caller frees *reply whatever the outcome. */
bool sy_http_call(const sy_endpoint *endpoint, const char *method, const char *path,
                  const sy_buffer *body, sy_buffer *reply);

#endif
