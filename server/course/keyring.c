#include "server/course/keyring.h"

static size_t set_of(const sy_digest *digest) {
    return (size_t)(digest->bytes[0] << 8 | digest->bytes[1]) % SY_KEYRING_SETS;
}

/* Its timing can tell a caller only about hashes, from which no token follows. */
static bool is_for(const sy_key *key, const sy_digest *digest) {
    return memcmp(&key->digest, digest, sizeof *digest) == 0;
}

const sy_key *sy_keyring_find(const sy_keyring *keyring, const sy_digest *digest, uint64_t now) {
    const sy_key *set = keyring->keys[set_of(digest)];
    for (const sy_key *key = set; key < set + SY_KEYRING_WAYS; key++) {
        if (is_for(key, digest) && key->generation == keyring->generation &&
            now - key->asked_at < SY_KEY_LIFE_MS) {
            return key;
        }
    }
    return NULL;
}

void sy_keyring_add(sy_keyring *keyring, const sy_key *key) {
    sy_key *set = keyring->keys[set_of(&key->digest)];
    sy_key *place = set;
    for (sy_key *other = set; other < set + SY_KEYRING_WAYS && !is_for(place, &key->digest);
         other++) {
        if (is_for(other, &key->digest) || other->asked_at < place->asked_at) {
            place = other;
        }
    }
    *place = *key;
}
