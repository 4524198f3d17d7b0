/* Tokens that the store has lately vouched for, so that a run with one need not wait for it. */
#ifndef SY_SERVER_KEYRING_H
#define SY_SERVER_KEYRING_H

#include "server/course/people.h"

/* Also the longest that a revoked token can go on running programs, if news of it is lost. */
#define SY_KEY_LIFE_MS 3000

/* A token's hash under this process's own secret: a tenth of the cost of the stored one. */
typedef struct {
    uint64_t words[2];
} sy_key_tag;

typedef struct {
    sy_key_tag tag;
    sy_identity identity;
    uint64_t asked_at;   /* the loop's time, and */
    uint64_t generation; /* the keyring's generation, before the store was asked */
} sy_key;

enum { SY_KEYRING_SETS = 1024, SY_KEYRING_WAYS = 4 };

typedef struct {
    unsigned char secret[16];
    uint64_t generation; /* Adding to it forgets every key. */
    sy_key keys[SY_KEYRING_SETS][SY_KEYRING_WAYS];
} sy_keyring;

/* For a zeroed keyring. */
void sy_keyring_start(sy_keyring *keyring);
sy_key_tag sy_keyring_tag(const sy_keyring *keyring, sy_bytes token);
const sy_key *sy_keyring_find(const sy_keyring *keyring, sy_key_tag tag, uint64_t now);
void sy_keyring_add(sy_keyring *keyring, const sy_key *key);

#endif
