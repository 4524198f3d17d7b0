/* Tokens that the store has lately vouched for, so that a run with one need not wait for it. */
#ifndef SY_SERVER_TOKEN_CACHE_H
#define SY_SERVER_TOKEN_CACHE_H

#include "server/course/people.h"

/* Also the longest that a revoked token can go on running programs, if event of it is lost. */
#define SY_TOKEN_CACHE_MS 3000

/* A token's hash under this process's own secret: a tenth of the cost of the stored one. */
typedef struct {
    uint64_t words[2];
} sy_token_tag;

typedef struct {
    sy_token_tag tag;
    sy_identity identity;
    uint64_t asked_at;   /* the loop's time, and */
    uint64_t generation; /* the cache's generation, before the store was asked */
} sy_cached_token;

enum { SY_TOKEN_CACHE_SETS = 1024, SY_TOKEN_CACHE_WAYS = 4 };

typedef struct {
    unsigned char secret[16];
    uint64_t generation; /* Adding to it forgets every cached. */
    sy_cached_token tokens[SY_TOKEN_CACHE_SETS][SY_TOKEN_CACHE_WAYS];
} sy_token_cache;

/* For a zeroed cache. */
void sy_token_cache_start(sy_token_cache *cache);
sy_token_tag sy_token_cache_tag(const sy_token_cache *cache, sy_bytes token);
const sy_cached_token *sy_token_cache_find(const sy_token_cache *cache, sy_token_tag tag,
                                           uint64_t now);
void sy_token_cache_add(sy_token_cache *cache, const sy_cached_token *cached);

#endif
