#include "server/http/shares.h"

#include <search.h>
#include <stdlib.h>

enum { SMALL_BYTES = 256 << 10, KEPT_FREE_FRACTION = 16 };

/* ---- Connections ---- */

void sy_shares_update_largest(sy_shares *shares, sy_share *share) {
    if (shares->largest == NULL || share->connection_count > shares->largest->connection_count) {
        shares->largest = share;
    }
}

void sy_member_set_state(sy_shares *shares, sy_member *member, sy_member_state state) {
    sy_share *share = member->share;
    bool was_open = member->state >= SY_MEMBER_IDLE;
    bool is_open = state >= SY_MEMBER_IDLE;
    member->state = state;
    if (is_open) {
        sy_list_put_last(state == SY_MEMBER_IDLE ? &share->idle : &share->busy, &member->link);
    } else if (state == SY_MEMBER_CLOSING) {
        sy_list_put_last(&shares->closing, &member->link);
    } else {
        sy_link_remove(&member->link);
    }
    if (is_open && !was_open) {
        shares->open_count++;
        share->connection_count++;
        sy_shares_update_largest(shares, share);
    } else if (was_open && !is_open) {
        shares->open_count--;
        share->connection_count--;
    }
}

/* A busy connection is evicted only for an address that will still have fewer connections. */
sy_member *sy_shares_choose_victim(const sy_shares *shares, sy_member *newcomer) {
    const sy_share *largest = shares->largest;
    if (!sy_link_is_alone(&largest->idle)) {
        return SY_CONTAINER(largest->idle.next, sy_member, link);
    }
    if (largest->connection_count > newcomer->share->connection_count) {
        return SY_CONTAINER(largest->busy.previous, sy_member, link);
    }
    return newcomer;
}

/* ---- Memory ---- */

void sy_member_set_held_bytes(sy_member *member, size_t bytes) {
    member->share->held_bytes[member->held_bytes > SMALL_BYTES] -= member->held_bytes;
    member->share->held_bytes[bytes > SMALL_BYTES] += bytes;
    member->held_bytes = bytes;
}

/* A request must leave free as many bytes as its address's other requests of the same class, large
 * or small, already hold. So an address gets at most about half of the free memory for large
 * requests, and half of the rest for small ones. A single request may still be nearly as large as
 * the budget. */
bool sy_member_has_room(const sy_shares *shares, const sy_member *member, size_t bytes) {
    bool is_large = member->held_bytes + bytes > SMALL_BYTES;
    size_t kept_free = member->share->held_bytes[is_large];
    if (is_large == (member->held_bytes > SMALL_BYTES)) {
        kept_free -= member->held_bytes;
    }
    if (is_large) {
        kept_free += shares->budget->limit / KEPT_FREE_FRACTION;
    }
    return bytes == 0 || bytes + kept_free <= sy_budget_left(shares->budget);
}

/* ---- Membership ---- */

static int compare_networks(const void *left, const void *right) {
    return memcmp(left, right, sizeof(sy_network));
}

static sy_share *find_share(sy_shares *shares, sy_network network) {
    sy_share **found = tfind(&network, &shares->tree, compare_networks);
    if (found != NULL) {
        return *found;
    }
    sy_share *share = malloc(sizeof *share);
    if (share == NULL) {
        return NULL;
    }
    *share = (sy_share){.network = network};
    sy_link_init(&share->idle);
    sy_link_init(&share->busy);
    if (tsearch(share, &shares->tree, compare_networks) == NULL) {
        free(share);
        return NULL;
    }
    return share;
}

void sy_member_leave(sy_shares *shares, sy_member *member) {
    sy_share *share = member->share;
    if (share == NULL) {
        return;
    }
    sy_member_set_state(shares, member, SY_MEMBER_CLOSED);
    sy_member_set_held_bytes(member, 0);
    member->share = NULL;
    if (--share->member_count == 0) {
        shares->largest = shares->largest == share ? NULL : shares->largest;
        tdelete(share, &shares->tree, compare_networks);
        free(share);
    }
}

bool sy_member_join(sy_shares *shares, sy_member *member, sy_network network) {
    sy_share *share = find_share(shares, network);
    if (share != NULL && share != member->share) {
        sy_member before = *member;
        sy_member_leave(shares, member);
        share->member_count++;
        member->share = share;
        sy_member_set_state(shares, member, before.state);
        sy_member_set_held_bytes(member, before.held_bytes);
    }
    return share != NULL;
}
