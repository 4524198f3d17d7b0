#include "server/course/keyring.h"

#include <sodium.h>

void sy_keyring_start(sy_keyring *keyring) {
    randombytes_buf(keyring->secret, sizeof keyring->secret);
}

sy_key_tag sy_keyring_tag(const sy_keyring *keyring, sy_bytes token) {
    sy_key_tag tag;
    crypto_shorthash_siphashx24((unsigned char *)tag.words, (const unsigned char *)token.bytes,
                                token.length, keyring->secret);
    return tag;
}

static size_t set_of(sy_key_tag tag) {
    return tag.words[0] % SY_KEYRING_SETS;
}

static bool is_for(const sy_key *key, sy_key_tag tag) {
    return key->tag.words[0] == tag.words[0] && key->tag.words[1] == tag.words[1];
}

const sy_key *sy_keyring_find(const sy_keyring *keyring, sy_key_tag tag, uint64_t now) {
    const sy_key *set = keyring->keys[set_of(tag)];
    for (const sy_key *key = set; key < set + SY_KEYRING_WAYS; key++) {
        if (is_for(key, tag) && key->generation == keyring->generation &&
            now - key->asked_at < SY_KEY_LIFE_MS) {
            return key;
        }
    }
    return NULL;
}

void sy_keyring_add(sy_keyring *keyring, const sy_key *key) {
    sy_key *set = keyring->keys[set_of(key->tag)];
    sy_key *place = set;
    for (sy_key *other = set; other < set + SY_KEYRING_WAYS && !is_for(place, key->tag); other++) {
        if (is_for(other, key->tag) || other->asked_at < place->asked_at) {
            place = other;
        }
    }
    *place = *key;
}
