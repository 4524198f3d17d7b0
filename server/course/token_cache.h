/* Remembers tokens that the store has recently confirmed, so that a run with a token need not wait
 * for the database. The course owns the cache, and only the event loop uses it. */
#pragma once

#include "server/course/people.h"

/* How long a token is remembered. If the event of its revocation is lost, it can run programs for
 * this long. */
#define SY_TOKEN_CACHE_MS 3000

/* A token's hash under this process's own secret. It is ten times as fast as the stored hash. */
typedef struct {
    uint64_t words[2];
} sy_token_tag;

typedef struct {
    sy_token_tag tag;
    sy_identity identity;
    uint64_t asked_at;   /* the loop's time when the store was asked */
    uint64_t generation; /* the cache's generation at that time */
} sy_cached_token;

enum { SY_TOKEN_CACHE_SETS = 1024, SY_TOKEN_CACHE_WAYS = 4 };

typedef struct {
    unsigned char secret[16];
    uint64_t generation; /* Raising this makes the cache forget every token. */
    sy_cached_token tokens[SY_TOKEN_CACHE_SETS][SY_TOKEN_CACHE_WAYS];
} sy_token_cache;

/* The cache must be zeroed first. */
void sy_token_cache_start(sy_token_cache *cache);
sy_token_tag sy_token_cache_tag(const sy_token_cache *cache, sy_bytes token);
const sy_cached_token *sy_token_cache_find(const sy_token_cache *cache, sy_token_tag tag,
                                           uint64_t now);
void sy_token_cache_add(sy_token_cache *cache, const sy_cached_token *cached);
