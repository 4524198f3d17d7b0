#include "server/course/token_cache.h"

#include <sodium.h>

void sy_token_cache_start(sy_token_cache *cache) {
    randombytes_buf(cache->secret, sizeof cache->secret);
}

sy_token_tag sy_token_cache_tag(const sy_token_cache *cache, sy_bytes token) {
    sy_token_tag tag;
    crypto_shorthash_siphashx24((unsigned char *)tag.words, (const unsigned char *)token.bytes,
                                token.length, cache->secret);
    return tag;
}

static size_t set_of(sy_token_tag tag) {
    return tag.words[0] % SY_TOKEN_CACHE_SETS;
}

static bool is_for(const sy_cached_token *cached, sy_token_tag tag) {
    return cached->tag.words[0] == tag.words[0] && cached->tag.words[1] == tag.words[1];
}

const sy_cached_token *sy_token_cache_find(const sy_token_cache *cache, sy_token_tag tag,
                                           uint64_t now) {
    const sy_cached_token *set = cache->tokens[set_of(tag)];
    for (const sy_cached_token *cached = set; cached < set + SY_TOKEN_CACHE_WAYS; cached++) {
        if (is_for(cached, tag) && cached->generation == cache->generation &&
            now - cached->asked_at < SY_TOKEN_CACHE_MS) {
            return cached;
        }
    }
    return NULL;
}

void sy_token_cache_add(sy_token_cache *cache, const sy_cached_token *cached) {
    sy_cached_token *set = cache->tokens[set_of(cached->tag)];
    sy_cached_token *place = set;
    for (sy_cached_token *other = set;
         other < set + SY_TOKEN_CACHE_WAYS && !is_for(place, cached->tag); other++) {
        if (is_for(other, cached->tag) || other->asked_at < place->asked_at) {
            place = other;
        }
    }
    *place = *cached;
}
