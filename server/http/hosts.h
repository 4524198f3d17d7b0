/* Which host names the server answers to. Only the loop's thread calls this.
 *
 * A web page can point its own name at 127.0.0.1 (DNS rebinding). The browser then takes a server
 * on loopback for part of that page's site, and only the Host header gives the page away. */
#pragma once

#include "server/http/server.h"

/* The list is host names between commas. Reports what is wrong with it, if anything is. */
bool sy_hosts_check(const char *list);

/* Fills the refusal if the request's Host header names a site that this server is not. */
bool sy_hosts_admit(const sy_http_server *server, const sy_exchange *exchange,
                    bool is_from_trusted_proxy, sy_refusal *refusal);

/* Whether a Host header's value can only be known inside a private network: it is an IP address,
 * localhost, or a name without a dot. */
bool sy_host_is_internal(sy_bytes host);
