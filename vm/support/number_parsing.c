/* Reads numbers from text. */
#include <math.h>

#include "vm/support/number.h"
#include "vm/support/scale.h"
#include "vm/support/slices.h"

enum {
    WORD_DIGITS = 19,
    EXACT_POWER_OF_TEN = 22, /* the largest that a float holds */
    ORDINARY_EXPONENT = 280, /* within it, a word of digits is neither subnormal nor infinite */
    /* No midpoint between two floats has more digits than this, so all that matters about later
     * digits is whether any is not zero. */
    DECISIVE_DIGITS = 768,
};

/* Larger than any text's length, so an exponent may stop growing here. */
#define HUGE_EXPONENT ((int64_t)1 << 56)

/* Steps over a sign, and says whether it was a minus. */
SY_INLINE bool take_sign(const char **next, const char *end) {
    if (*next == end || (**next != '-' && **next != '+')) {
        return false;
    }
    return *(*next)++ == '-';
}

bool sy_parse_int(sy_text text, int64_t *value) {
    if (text.length == 0) {
        return false;
    }
    const char *next = text.bytes;
    const char *end = next + text.length;
    bool negative = take_sign(&next, end);
    uint64_t magnitude = 0;
    do {
        if (next == end || !sy_is_digit(*next) || magnitude > (uint64_t)INT64_MAX / 10) {
            return false;
        }
        magnitude = magnitude * 10 + (uint64_t)(*next - '0');
    } while (++next < end);
    if (magnitude > (uint64_t)INT64_MAX + negative) {
        return false;
    }
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return true;
}

typedef struct {
    const char *first; /* the first digit that is not zero; a point may lie among the rest */
    int64_t count;     /* of digits from there on */
    uint64_t digits;   /* their value, if they are no more than WORD_DIGITS */
    int64_t exponent;  /* of the last digit */
} decimal_number;

SY_INLINE const char *take_digits(const char *next, const char *end, decimal_number *number) {
    if (number->count == 0) {
        while (next < end && *next == '0') {
            next++;
        }
        number->first = next;
    }
    for (; next < end && sy_is_digit(*next); next++) {
        number->digits = number->digits * 10 + (uint64_t)(*next - '0');
        number->count++;
    }
    return next;
}

static bool take_exponent(const char *next, const char *end, decimal_number *number) {
    if (*next != 'e' && *next != 'E') {
        return false;
    }
    next++;
    bool negative = take_sign(&next, end);
    int64_t exponent = 0;
    do {
        if (next == end || !sy_is_digit(*next)) {
            return false;
        }
        exponent = SY_MIN(exponent * 10 + (*next - '0'), HUGE_EXPONENT);
    } while (++next < end);
    number->exponent += negative ? -exponent : exponent;
    return true;
}

/* Hands the C library a bounded text with no point, which reads the same in every locale. */
static double nearest_slowly(const decimal_number *number) {
    char text[DECISIVE_DIGITS + SY_NUMBER_TEXT_BYTES + 4];
    size_t length = 0;
    const char *next = number->first;
    for (int64_t left = number->count; left > 0 && length <= DECISIVE_DIGITS; left--, next++) {
        next += *next == '.';
        if (length < DECISIVE_DIGITS || *next != '0') {
            text[length++] = *next;
        }
    }
    int64_t exponent = number->exponent + number->count - (int64_t)length;
    text[length++] = 'e';
    length += sy_format_int(exponent, text + length);
    text[length] = '\0';
    return strtod(text, NULL);
}

SY_INLINE double nearest(const decimal_number *number) {
    if (number->count == 0) {
        return 0;
    }
    if (number->count > WORD_DIGITS || llabs(number->exponent) > ORDINARY_EXPONENT) {
        return nearest_slowly(number);
    }
    int tens = (int)number->exponent;
    if (number->digits <= (uint64_t)1 << 53 && abs(tens) <= EXACT_POWER_OF_TEN) {
        /* Both operands are exact, so the one rounding is the right one. */
        double digits = (double)(int64_t)number->digits;
        double power = (double)(int64_t)sy_powers_of_five[abs(tens)] * (1 << abs(tens));
        return tens < 0 ? digits / power : digits * power;
    }
    /* The number is scaled to about 61 bits, and the lowest bit is set if any were lost. It then
     * rounds as the exact value would. 1217359 / 2^19 is log2(5). */
    int twos = __builtin_clzll(number->digits) - 3 - (tens * 1217359 >> 19);
    sy_scaled scaled = sy_scale(number->digits, twos, tens);
    return ldexp((double)(int64_t)(scaled.floor | !scaled.exact), tens - twos);
}

bool sy_parse_float(sy_text text, double *value) {
    if (text.length == 0) {
        return false;
    }
    const char *start = text.bytes;
    const char *end = start + text.length;
    bool negative = take_sign(&start, end);
    decimal_number number = {0};
    const char *next = take_digits(start, end, &number);
    bool has_digits = next > start;
    if (next < end && *next == '.') {
        const char *fraction = next + 1;
        next = take_digits(fraction, end, &number);
        number.exponent = fraction - next;
        has_digits |= next > fraction;
    }
    if (!has_digits || (next < end && !take_exponent(next, end, &number))) {
        return false;
    }
    double magnitude = nearest(&number);
    *value = negative ? -magnitude : magnitude;
    return true;
}
