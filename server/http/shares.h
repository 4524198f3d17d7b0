/* A share counts the connections and the memory that one address holds, so that no address can take
 * them all. Each connection is a member of one address's share: its peer's, or that of the last
 * caller for whom a trusted proxy used it.
 *
 * A share is freed with its last member. This header is private to its folder, and only the event
 * loop's thread uses it. */
#pragma once

#include "server/base/budget.h"
#include "server/base/list.h"
#include "server/http/network.h"

typedef struct {
    sy_network network; /* first, since the tree compares shares as networks */
    size_t member_count;
    size_t connection_count; /* those in these two lists, each with its oldest first */
    sy_link idle;
    sy_link busy;
    size_t held_bytes[2]; /* by small members, and by large ones */
} sy_share;

typedef struct {
    const sy_budget *budget;
    void *tree;        /* for tsearch */
    sy_share *largest; /* the one last seen to have the most connections; may be NULL */
    sy_link closing;   /* connections that have had their last reply, oldest first */
    size_t open_count;
} sy_shares;

typedef enum {
    SY_MEMBER_CLOSED,
    SY_MEMBER_CLOSING,
    SY_MEMBER_IDLE,
    SY_MEMBER_BUSY
} sy_member_state;

/* A connection's part in a share. Starts zeroed. */
typedef struct {
    sy_share *share;
    sy_link link;
    sy_member_state state;
    size_t held_bytes;
} sy_member;

/* Moves the member into the network's share. If memory runs out, returns false and changes
 * nothing. */
bool sy_member_join(sy_shares *shares, sy_member *member, sy_network network);
void sy_member_leave(sy_shares *shares, sy_member *member);
void sy_member_set_state(sy_shares *shares, sy_member *member, sy_member_state state);

/* Records the total that the member now holds. The budget itself is charged elsewhere. */
void sy_member_set_held_bytes(sy_member *member, size_t bytes);
/* Returns whether the member may hold that many more bytes. */
bool sy_member_has_room(const sy_shares *shares, const sy_member *member, size_t bytes);

void sy_shares_update_largest(sy_shares *shares, sy_share *share);
/* Chooses the connection to evict when a new one is over the limit. It may be the new one. */
sy_member *sy_shares_choose_victim(const sy_shares *shares, sy_member *newcomer);
