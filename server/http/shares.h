/* What each caller holds of the connections and the memory, so that none can take them all. A
 * connection belongs to its peer, or to the last caller for whom a trusted proxy used it. Private
 * to this folder. */
#ifndef SY_SERVER_SHARES_H
#define SY_SERVER_SHARES_H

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
    sy_share *largest; /* by connections, of those compared since it became so; may be NULL */
    sy_link leaving;   /* connections that have had their last reply, oldest first */
    size_t staying_count;
} sy_shares;

typedef enum { SY_MEMBER_CLOSED, SY_MEMBER_LEAVING, SY_MEMBER_IDLE, SY_MEMBER_BUSY } sy_standing;

/* A connection's part in a share. Starts zeroed. */
typedef struct {
    sy_share *share;
    sy_link link;
    sy_standing standing;
    size_t held_bytes;
} sy_member;

/* Also moves a member from its present share. False, with nothing changed, if memory ran out. */
bool sy_member_join(sy_shares *shares, sy_member *member, sy_network network);
void sy_member_leave(sy_shares *shares, sy_member *member);
void sy_member_stand(sy_shares *shares, sy_member *member, sy_standing standing);

/* Notes all that the member now holds. The budget itself is charged elsewhere. */
void sy_member_hold(sy_member *member, size_t bytes);
/* Whether the budget can spare this member so much more. */
bool sy_member_has_room(const sy_shares *shares, const sy_member *member, size_t bytes);

void sy_shares_compare(sy_shares *shares, sy_share *share);
/* Who gives way when an idle newcomer is one too many, which may be that newcomer. */
sy_member *sy_shares_choose_loser(const sy_shares *shares, sy_member *newcomer);

#endif
