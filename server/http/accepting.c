/* Accepts a new connection, and evicts another if there are too many. */
#include "server/http/connection.h"

enum {
    /* A client is stalled if after this long it has sent no whole head, or hardly any body. */
    STALLED_AFTER_MS = 1000,
    SMALL_BODY_BYTES = 4 << 10,
    SEARCH_LENGTH = 256,
};

static bool is_stalled(const sy_connection *connection) {
    return sy_connection_is_reading(connection) &&
           connection->request.body_bytes < SMALL_BODY_BYTES &&
           uv_now(connection->server->loop) - connection->entered_at >= STALLED_AFTER_MS;
}

static sy_connection *choose_victim(sy_http_server *server, sy_connection *newcomer) {
    sy_link *link = server->connections.next;
    for (int tried = 0; tried < SEARCH_LENGTH && link != &server->connections; tried++) {
        sy_connection *connection = SY_CONTAINER(link, sy_connection, link);
        if (is_stalled(connection)) {
            return connection;
        }
        link = link->next;
    }
    sy_member *victim = sy_shares_choose_victim(&server->shares, &newcomer->member);
    return SY_CONTAINER(victim, sy_connection, member);
}

/* A connection that has only just become idle may have a request on its way, so it gets a 503
 * too. */
static void evict(sy_connection *connection) {
    bool is_quiet = connection->state == SY_CONNECTION_IDLE && is_stalled(connection);
    if (sy_connection_is_reading(connection) && !is_quiet) {
        sy_refuse(&connection->refusal, 503, "The server has as many connections as it can hold.");
        sy_connection_begin_exchange(connection);
    }
    if (connection->state != SY_CONNECTION_LINGERING) {
        sy_connection_close(connection);
    }
}

/* Prefers a client that has sent little. Closing on one that is still sending resets the
 * connection, perhaps before it has read our reply. */
static sy_connection *choose_closing_victim(sy_http_server *server) {
    sy_link *closing = &server->shares.closing;
    sy_link *link = closing->next;
    for (int tried = 0; tried < SEARCH_LENGTH && link != closing; tried++) {
        sy_connection *connection = SY_CONTAINER(link, sy_connection, member.link);
        if (connection->request.body_bytes + connection->dropped_bytes < SMALL_BODY_BYTES) {
            return connection;
        }
        link = link->next;
    }
    return SY_CONTAINER(closing->next, sy_connection, member.link);
}

/* A descriptor is always freed at once. Otherwise clients that ignored their 503 could keep
 * everyone else waiting to be accepted. */
static void make_room(sy_http_server *server, sy_connection *newcomer) {
    const sy_http_settings *settings = &server->settings;
    if (server->shares.open_count > settings->maximum_connections) {
        evict(choose_victim(server, newcomer));
    }
    if (server->connection_count > settings->maximum_connections + settings->spare_connections) {
        sy_connection_close(choose_closing_victim(server));
    }
}

static bool open_socket(sy_connection *connection) {
    sy_http_server *server = connection->server;
    sy_socket *socket = &connection->socket;
    bool is_tcp = server->listener.handle.type == UV_TCP;
    if (is_tcp) {
        uv_tcp_init(server->loop, &socket->tcp);
    } else {
        uv_pipe_init(server->loop, &socket->pipe, 0);
    }
    socket->handle.data = connection;
    connection->peer.ss_family = AF_UNIX;
    return uv_accept(&server->listener.stream, &socket->stream) == 0 &&
           (!is_tcp || uv_tcp_getpeername(&socket->tcp, (struct sockaddr *)&connection->peer,
                                          &(int){sizeof connection->peer}) == 0);
}

bool sy_connection_accept(sy_http_server *server) {
    sy_connection *connection = calloc(1, sizeof *connection);
    if (connection == NULL) {
        return false;
    }
    connection->server = server;
    connection->exchange.context = server->settings.context;
    connection->exchange.peer = &connection->peer;
    sy_budget_force(server->settings.budget, SY_CONNECTION_BYTES);
    sy_list_put_last(&server->connections, &connection->link);
    server->connection_count++;
    if (!open_socket(connection) ||
        !sy_member_join(&server->shares, &connection->member, sy_network_of(&connection->peer))) {
        sy_connection_close(connection);
        return true;
    }
    sy_connection_start(connection);
    make_room(server, connection);
    return true;
}
