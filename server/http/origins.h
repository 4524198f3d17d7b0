/* Which other sites' pages a browser may let read our replies (CORS). Tokens travel in a header and
 * never in a cookie, so no reply allows credentials. */
#ifndef SY_SERVER_ORIGINS_H
#define SY_SERVER_ORIGINS_H

#include "server/http/exchange.h"

/* The list is origins, or "*", between commas. Says what is wrong with it, if anything is. */
bool sy_origins_check(const char *list);

/* Appends the headers that every reply to this request needs. */
void sy_origins_write_headers(const char *list, const sy_exchange *exchange, sy_buffer *head);

/* Ends the exchange if it is a browser asking leave for a request, and otherwise returns false. */
bool sy_origins_answer_preflight(const char *list, sy_exchange *exchange);

#endif
