/* Which other sites' pages may call the server from a browser, and read its replies (CORS). Tokens
 * travel in a header and never in a cookie, so no reply allows credentials. Only the loop's thread
 * calls this. */
#pragma once

#include "server/http/exchange.h"

/* The list is origins, or "*", between commas. Reports what is wrong with it, if anything is. */
bool sy_origins_check(const char *list);

/* Fills the refusal if a browser sent the request for a page of another site that the list, which
 * may be NULL, does not name. */
bool sy_origins_admit(const char *list, const sy_exchange *exchange, sy_refusal *refusal);

/* Appends the headers that every reply to this request needs. */
void sy_origins_write_headers(const char *list, const sy_exchange *exchange, sy_buffer *head);

/* Answers the exchange if it is a browser's preflight request, and otherwise returns false. */
bool sy_origins_answer_preflight(const char *list, sy_exchange *exchange);
