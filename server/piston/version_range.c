#include "server/piston/version_range.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { PARTS = 3 };

/* A version such as 1.2.3, or one such as 1.2 or 1.2.x, which has two parts. */
typedef struct {
    unsigned long numbers[PARTS];
    size_t count;
} partial_version;

static bool take(const char **text, const char *start) {
    bool is_there = strncmp(*text, start, strlen(start)) == 0;
    *text += is_there ? strlen(start) : 0;
    return is_there;
}

static bool take_version(const char **text, partial_version *version) {
    *version = (partial_version){0};
    *text += strspn(*text, " v=");
    size_t part = 0;
    do {
        if (isdigit((unsigned char)**text)) {
            char *end = NULL;
            version->numbers[part] = strtoul(*text, &end, 10);
            version->count += version->count == part;
            *text = end;
        } else if (!take(text, "*") && !take(text, "x") && !take(text, "X")) {
            return false;
        }
    } while (++part < PARTS && take(text, "."));
    return strchr(" |", **text) != NULL;
}

/* Compares the first `count` parts, and returns a sign as strcmp does. */
static int compare(const partial_version *left, const partial_version *right, size_t count) {
    for (size_t part = 0; part < count && part < right->count; part++) {
        if (left->numbers[part] != right->numbers[part]) {
            return left->numbers[part] < right->numbers[part] ? -1 : 1;
        }
    }
    return 0;
}

/* A caret fixes every part up to and including the first that is not 0. */
static size_t parts_fixed_by_caret(const partial_version *version) {
    return version->numbers[0] != 0 ? 1 : version->numbers[1] != 0 ? 2 : PARTS;
}

/* Clears *holds if the version fails the comparison. False if the text is not one. */
static bool take_comparison(const char **text, const partial_version *version, bool *holds) {
    int sign = **text != '\0' && strchr("<>~^", **text) != NULL ? *(*text)++ : '=';
    bool or_equal = take(text, "=");
    partial_version bound;
    if (!take_version(text, &bound)) {
        return false;
    }
    int order = compare(version, &bound, PARTS);
    if (sign == '<' || sign == '>') {
        *holds &= order == 0 ? or_equal : (order < 0) == (sign == '<');
    } else if (sign != '=') {
        size_t fixed = sign == '~' ? 2 : parts_fixed_by_caret(&bound);
        *holds &= order >= 0 && compare(version, &bound, fixed) == 0;
    } else if (take(text, " - ")) {
        bool has_end = take_version(text, &bound);
        *holds &= order >= 0 && compare(version, &bound, PARTS) <= 0;
        return has_end;
    } else {
        *holds &= order == 0;
    }
    return true;
}

bool sy_version_is_in_range(const char *version, const char *range) {
    partial_version ours;
    take_version(&version, &ours);
    bool any_holds = false;
    do {
        bool all_hold = true;
        for (range += strspn(range, " "); strchr("|", *range) == NULL;
             range += strspn(range, " ")) {
            if (!take_comparison(&range, &ours, &all_hold)) {
                return false;
            }
        }
        any_holds |= all_hold;
    } while (take(&range, "||"));
    return any_holds && *range == '\0';
}
