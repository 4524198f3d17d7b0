/* A circular, doubly linked list whose links are inside its members, so it owns no memory and has
 * no lock. A link that is in no list is zeroed or points to itself. A list's head must be
 * given to sy_link_init first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SY_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

typedef struct sy_link {
    struct sy_link *next;
    struct sy_link *previous;
} sy_link;

static inline void sy_link_init(sy_link *link) {
    link->next = link;
    link->previous = link;
}

static inline bool sy_link_is_alone(const sy_link *link) {
    return link->next == link;
}

static inline void sy_link_remove(sy_link *link) {
    if (link->next != NULL) {
        link->previous->next = link->next;
        link->next->previous = link->previous;
    }
    sy_link_init(link);
}

/* Loops over a list whose members have the type and are joined by their `link`. The body may remove
 * or free the current member, and no other. `break` does not end the loop. */
#define SY_EACH_LINKED(type, item, list)                                               \
    for (sy_link *at_ = (list)->next, *next_ = at_->next; at_ != (list);               \
         at_ = next_, next_ = at_->next)                                               \
        for (__typeof__(type) *(item) = SY_CONTAINER(at_, type, link); (item) != NULL; \
             (item) = NULL)

/* Each of these first takes the link out of any list that it is in. */
static inline void sy_list_put_first(sy_link *list, sy_link *link) {
    sy_link_remove(link);
    *link = (sy_link){.next = list->next, .previous = list};
    list->next->previous = link;
    list->next = link;
}

static inline void sy_list_put_last(sy_link *list, sy_link *link) {
    sy_link_remove(link);
    sy_list_put_first(list->previous, link);
}
