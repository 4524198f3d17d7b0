/* All that a server keeps: its store, the tokens that it knows, and its share of stored work. */
#ifndef SY_SERVER_COURSE_H
#define SY_SERVER_COURSE_H

#include "server/course/dispatcher.h"
#include "server/course/token_cache.h"

typedef struct {
    const char *data_directory;
    const char *database; /* a PostgreSQL URL, or NULL */
    sy_dispatch_settings dispatch;
} sy_course_settings;

/* Someone who waits for one piece of event. */
typedef struct sy_waiter {
    sy_link link;
    sy_store_event event;
    void (*wake)(struct sy_waiter *waiter); /* It may remove this waiter, and no other. */
} sy_waiter;

enum { SY_WAITER_LISTS = 256 };

typedef struct {
    sy_course_settings settings; /* Any thread may read these. */
    sy_buffer address;
    sy_store *store;
    sy_dispatcher dispatcher;
    bool is_draining;
    sy_link waiters[SY_WAITER_LISTS];
    sy_token_cache token_cache;
} sy_course;

/* Opens the store, which on a first start also makes the admin. NULL, having said why. */
sy_course *sy_course_open(uv_loop_t *loop, const sy_course_settings *settings);
/* Starts on stored work. */
void sy_course_start(sy_course *course, uv_loop_t *loop, sy_pool *pool,
                     const sy_pool_settings *pool_settings);

/* Each of these three does nothing for NULL. */
/* Takes no more stored work, and wakes every waiter. */
void sy_course_drain(sy_course *course);
/* Must come before the pool is closed. */
void sy_course_close(sy_course *course);
/* Once the loop has ended, and before it is closed. */
void sy_course_free(sy_course *course);

/* Until the waiter's link is removed. */
void sy_course_await(sy_course *course, sy_waiter *waiter);

#endif
