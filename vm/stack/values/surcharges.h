/* The surcharges, which are what instructions and builtins cost beyond their count of one. They are
 * set so that each charged instruction stands for a similar amount of time. A change to one needs a
 * new cost model, and a change to docs/student/limits.md. */
#pragma once

/* Work that grows with size is charged by the full group, at a rate of 1 unless one is given. */
#define SY_BYTES_PER_CHARGE 64
#define SY_ITEMS_PER_CHARGE 8
#define SY_LOCALS_PER_CHARGE 64 /* on entering a function */

/* The cost of each group of SY_ITEMS_PER_CHARGE items. */
enum {
    SY_RATE_COMPARED_ITEMS = 4,
    SY_RATE_COMPARED_LISTS = 96,
    SY_RATE_COMPARED_OBJECTS = 24, /* other objects within lists */
    SY_RATE_CLONED_ITEMS = 2,
    SY_RATE_CLONED_KEYS = 64,
    SY_RATE_CLONED_OBJECTS = 256,
    SY_RATE_CONVERTED_ITEMS = 2, /* keys() and Vector() */
    SY_RATE_CAPTURES = 4,        /* and open upvalues passed */
    SY_RATE_COPIED_MEMBERS = 4,  /* beyond copying their map */
    SY_RATE_JOINED_STRINGS = 8,
    SY_RATE_SPLIT_PIECES = 48,
    SY_RATE_SORTED_NUMBERS = 8, /* in each of the sort's rounds */
    SY_RATE_SORTED_STRINGS = 24,
    SY_RATE_REVERSED_ITEMS = 2,
    SY_RATE_REPLACEMENTS = 48,
};

/* The cost of each group of SY_BYTES_PER_CHARGE bytes. */
enum {
    SY_RATE_SCANNED_BYTES = 8,   /* bytes that are handled one by one */
    SY_RATE_SEARCHED_BYTES = 32, /* bytes that are searched for a pattern of two bytes or more */
    SY_RATE_PARSED_BYTES = 32,
};

/* The cost of turning one value into text. */
enum {
    SY_COST_TEXT_SIMPLE = 2,
    SY_COST_TEXT_CONTAINER = 16,
    SY_COST_TEXT_FRACTION = 4,
    SY_COST_TEXT_EXTREME = 64, /* a float that is written with an exponent */
    SY_COST_TEXT_LONG_FIXED_BYTE = 3,
};

/* The cost of ordering one pair of values in a heap or in a list. */
enum {
    SY_COST_ORDERED_NUMBERS = 1,
    SY_COST_ORDERED_STRINGS = 3,
    SY_COST_ORDERED_LISTS = 4,
};

/* The fixed cost of one use. */
enum {
    SY_COST_SHORT_RESULT = 1, /* making a string or list, however short */
    SY_COST_READ = 2,
    SY_COST_PARSE = 3,
    SY_COST_PARSE_SLOWLY = 64,
    SY_COST_JOIN = 4,
    SY_COST_SPLIT = 12,
    SY_COST_SEARCH = 12,
    SY_COST_SORT = 8,
    SY_COST_HEAP = 2,
    SY_COST_EDIT_STRING = 4, /* trim, upper, lower and reverse */
    SY_COST_LIST_KEY = 4,
    SY_COST_LIST_KEY_ITEM = 2,
    SY_COST_CLONE = 12,
    SY_COST_MATHEMATICS = 8,
    SY_COST_REMAINDER_ROUND = 2, /* for each 64 bits between two floats' exponents */
    SY_COST_MULMOD = 2,
    SY_COST_POWMOD_BIT = 2,
    SY_COST_CLOCK = 64,
    SY_COST_CLASS = 8,
    SY_COST_SHAPE = 8, /* a new order of fields */
};
