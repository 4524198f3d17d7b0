/* Writes numbers as text. */
#include "vm/support/number.h"

#include <math.h>

#include "vm/support/scale.h"

enum { FRACTION_BITS = 52, LOWEST_EXPONENT = -1074, WORD_DIGITS = 19, MOST_LEADING_ZEROS = 5 };

/* digits * base^exponent, in base two or ten. */
typedef struct {
    uint64_t digits;
    int exponent;
} scientific;

SY_INLINE int count_digits(uint64_t number) {
    int estimate = (64 - __builtin_clzll(number | 1)) * 1233 >> 12; /* 1233 / 2^12 is log10(2) */
    return estimate + ((number | 1) >= sy_power_of_ten(estimate));
}

/* Writes the number's last `count` digits, and returns the end of the text. */
SY_INLINE char *write_digits(char *text, uint64_t number, int count) {
#define PAIRS(tens) \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
    static const char pairs[] = PAIRS("0") PAIRS("1") PAIRS("2") PAIRS("3") PAIRS("4") PAIRS("5")
        PAIRS("6") PAIRS("7") PAIRS("8") PAIRS("9");
#undef PAIRS
    int left = count;
    for (; left >= 2; left -= 2, number /= 100) {
        memcpy(text + left - 2, pairs + number % 100 * 2, 2);
    }
    if (left == 1) {
        text[0] = (char)('0' + number % 10);
    }
    return text + count;
}

SY_INLINE char *write_whole(char *text, uint64_t number) {
    return write_digits(text, number, count_digits(number));
}

SY_INLINE char *write_sign(char *text, bool negative) {
    *text = '-';
    return text + negative;
}

/* number / 10^decimals, with a digit before the point. */
static char *write_with_point(char *text, uint64_t number, int decimals) {
    text = write_whole(text, decimals > WORD_DIGITS ? 0 : number / sy_power_of_ten(decimals));
    if (decimals > 0) {
        *text++ = '.';
    }
    return write_digits(text, number, decimals);
}

size_t sy_format_int(int64_t value, char text[SY_NUMBER_TEXT_BYTES]) {
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    return (size_t)(write_whole(write_sign(text, value < 0), magnitude) - text);
}

static scientific binary_parts(double magnitude) {
    const uint64_t hidden_bit = (uint64_t)1 << FRACTION_BITS;
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    int biased = (int)(bits >> FRACTION_BITS);
    return biased == 0 ? (scientific){bits, LOWEST_EXPONENT}
                       : (scientific){bits % hidden_bit + hidden_bit, biased - 1 + LOWEST_EXPONENT};
}

/* The decimals that read back as one float: low to high, times 10^dropped. */
typedef struct {
    uint64_t low;
    uint64_t high;
    int dropped;
} candidates;

SY_INLINE void drop_digits(candidates *range, int count, uint64_t power) {
    uint64_t low = (range->low + power - 1) / power;
    if (low <= range->high / power) {
        *range = (candidates){low, range->high / power, range->dropped + count};
    }
}

/* Finds the shortest decimal that reads back as this float. It scales the float, and the midpoints
 * between it and its neighbours, to whole numbers. It then drops digits for as long as a whole
 * number remains between the midpoints, and takes the one nearest to the float. */
static scientific shortest_decimal(double magnitude) {
    scientific binary = binary_parts(magnitude);
    uint64_t quarters = binary.digits * 4;
    int tens = 1 - ((binary.exponent - 2) * 315653 >> 20); /* 315653 / 2^20 is log10(2) */
    int twos = binary.exponent - 2 + tens;
    bool closer_below =
        binary.digits == (uint64_t)1 << FRACTION_BITS && binary.exponent > LOWEST_EXPONENT;
    bool wins_ties = binary.digits % 2 == 0;
    sy_scaled below = sy_scale(quarters - 2 + closer_below, twos, tens);
    sy_scaled middle = sy_scale(quarters, twos, tens);
    sy_scaled above = sy_scale(quarters + 2, twos, tens);

    candidates range = {.low = below.floor + !(below.exact && wins_ties),
                        .high = above.floor - (above.exact && !wins_ties)};
    drop_digits(&range, 16, 10000000000000000);
    drop_digits(&range, 8, 100000000);
    drop_digits(&range, 4, 10000);
    drop_digits(&range, 2, 100);
    drop_digits(&range, 1, 10);

    uint64_t unit = sy_power_of_ten(range.dropped);
    uint64_t digits = middle.floor / unit;
    uint64_t rest = middle.floor % unit;
    digits += rest > unit / 2 || (rest == unit / 2 && (!middle.exact || digits % 2 == 1));
    return (scientific){SY_MIN(SY_MAX(digits, range.low), range.high), range.dropped - tens};
}

static char *write_shortest(char *text, double magnitude) {
    scientific decimal = shortest_decimal(magnitude);
    int decimals = count_digits(decimal.digits) - 1;
    int exponent = decimal.exponent + decimals;
    if (decimal.exponent < 0 && exponent >= -1 - MOST_LEADING_ZEROS) {
        return write_with_point(text, decimal.digits, -decimal.exponent);
    }
    text = write_with_point(text, decimal.digits, decimals);
    *text++ = 'e';
    *text++ = exponent < 0 ? '-' : '+';
    return write_whole(text, (uint64_t)(exponent < 0 ? -exponent : exponent));
}

static char *write_large_whole(char *text, double magnitude) {
    const int low_digits = 18;
    scientific binary = binary_parts(magnitude);
    unsigned __int128 whole = (unsigned __int128)binary.digits << binary.exponent;
    text = write_whole(text, (uint64_t)(whole / sy_power_of_ten(low_digits)));
    return write_digits(text, (uint64_t)(whole % sy_power_of_ten(low_digits)), low_digits);
}

size_t sy_format_float(double value, char text[SY_NUMBER_TEXT_BYTES]) {
    double magnitude = fabs(value);
    char *end = write_sign(text, signbit(value) && !isnan(value));
    if (magnitude < 0x1p63 && (double)(int64_t)magnitude == magnitude) {
        end = write_whole(end, (uint64_t)(int64_t)magnitude);
    } else if (!isfinite(value)) {
        end = mempcpy(end, isnan(value) ? "nan" : "inf", 3);
    } else if (magnitude >= 0x1p63 && magnitude < 1e21) {
        end = write_large_whole(end, magnitude);
    } else {
        end = write_shortest(end, magnitude);
    }
    return (size_t)(end - text);
}

bool sy_fixed_is_quick(double value, int decimals) {
    return !isfinite(value) ||
           (decimals <= WORD_DIGITS && fabs(value) * (double)sy_power_of_ten(decimals) < 0x1p62);
}

/* The C library writes its locale's point, which may take several bytes. */
static size_t format_fixed_slowly(double value, int decimals, char text[SY_FIXED_TEXT_BYTES]) {
    size_t length = (size_t)snprintf(text, SY_FIXED_TEXT_BYTES, "%.*f", decimals, value);
    if (decimals == 0) {
        return length;
    }
    size_t point = strspn(text, "-0123456789");
    text[point] = '.';
    memmove(text + point + 1, text + length - decimals, (size_t)decimals);
    return point + 1 + (size_t)decimals;
}

size_t sy_format_fixed(double value, int decimals, char text[SY_FIXED_TEXT_BYTES]) {
    if (!isfinite(value)) {
        return sy_format_float(value, text);
    }
    if (!sy_fixed_is_quick(value, decimals)) {
        return format_fixed_slowly(value, decimals, text);
    }
    scientific binary = binary_parts(fabs(value));
    sy_scaled halves = sy_scale(binary.digits, binary.exponent + decimals + 1, decimals);
    uint64_t units = halves.floor / 2;
    units += halves.floor % 2 == 1 && (!halves.exact || units % 2 == 1);
    return (size_t)(write_with_point(write_sign(text, signbit(value)), units, decimals) - text);
}
