#include "vm/support/hash.h"

#include "vm/support/clock.h"

uint64_t sy_hash_bytes(uint64_t seed, const char *bytes, size_t length) {
    uint64_t hash = length;
    uint64_t words[2];
    for (; length > sizeof words; bytes += sizeof words, length -= sizeof words) {
        memcpy(words, bytes, sizeof words);
        hash = sy_hash_words(seed + hash, words[0], words[1]);
    }
    words[0] = words[1] = 0;
    if (length > 0) {
        memcpy(words, bytes, length);
    }
    return sy_hash_words(seed + hash, words[0], words[1]);
}

uint64_t sy_hash_seed(void) {
    uint64_t now = sy_wall_nanoseconds();
    return sy_hash_words(0xD1B54A32D192ED03U, now, (uintptr_t)&now);
}
