/* Handlers that run two steps, or three, with no dispatch between them. The tables that this
 * header defines are constant, so any thread may use them.
 *
 * Each step keeps its own record, so a jump may land on any of them, and one that declines runs
 * alone on the general path. A file that includes this lists the forms that it fuses, and gets a
 * handler for every pairing:
 *
 *   SY_PRODUCERS  forms that write operand a, and may come first or second
 *   SY_OTHERS     forms that may come first or second
 *   SY_ENDINGS    forms that always leave, so they come second only
 *   SY_CONSUMERS  forms that come second, and take a producer's result without reloading it
 *   SY_LOOP_ENDS  a producer and a consumer that may together follow any first step
 *
 * A form is a fast path and the places of operands a, b and c: F for the frame, S for the statics,
 * L for the last result, and _ for none. */
#pragma once

#include "vm/stack/exec/fast/calls.h"
#include "vm/stack/exec/fast/families.h"
#include "vm/stack/exec/fast/tests.h"

#define PLACE__ 0
#define PLACE_F 0
#define PLACE_S 1
#define PLACE_L (1 << SY_LAST_SHIFT)
#define PLACES(a, b, c) \
    (PLACE_##a * SY_STATIC_A | PLACE_##b * SY_STATIC_B | PLACE_##c * SY_STATIC_C)

#define LEADERS(X, ...) SY_PRODUCERS(X, __VA_ARGS__) SY_OTHERS(X, __VA_ARGS__)
#define FOLLOWERS(X, ...) LEADERS(X, __VA_ARGS__) SY_ENDINGS(X, __VA_ARGS__)

/* ---- The forms' numbers, from 1, with the leaders first ---- */

#define FORM_CONSTANT(name, a, b, c, ...) FORM_##name##_##a##b##c,
#define FORM_ENTRY(name, a, b, c, ...) \
    [SY_FAST_PATH_##name][PLACES(a, b, c)] = FORM_##name##_##a##b##c,
#define COUNT_ONE(...) +1 /* NOLINT(bugprone-macro-parentheses) */

enum { NO_FORM, FOLLOWERS(FORM_CONSTANT, ) SY_CONSUMERS(FORM_CONSTANT, ) FORM_COUNT };
enum { LEADER_COUNT = 1 LEADERS(COUNT_ONE, ), PRODUCER_COUNT = 1 SY_PRODUCERS(COUNT_ONE, ) };

static const uint8_t forms[SY_FAST_PATH_COUNT][SY_PLACES_COUNT] = {FOLLOWERS(FORM_ENTRY, )
                                                                       SY_CONSUMERS(FORM_ENTRY, )};

/* ---- Every pairing. A macro cannot expand inside itself, so the inner list waits for a second
 * scan, which RESCAN gives it. ---- */

#define NOTHING()
#define FOLLOWERS_LATER() FOLLOWERS
#define RESCAN(...) __VA_ARGS__

#define WITH_FOLLOWERS(name, a, b, c, X) FOLLOWERS_LATER NOTHING()()(X, name, a, b, c)
#define WITH_CONSUMERS(name, a, b, c, X) SY_CONSUMERS(X, name, a, b, c)
#define WITH_LOOP_ENDS(name, a, b, c, X) SY_LOOP_ENDS(X, name, a, b, c)
#define PAIRS(X) RESCAN(LEADERS(WITH_FOLLOWERS, X)) SY_PRODUCERS(WITH_CONSUMERS, X)

#define DEFINE_PAIR(second, d, e, f, first, a, b, c)     \
    SY_HANDLER(first##_##a##b##c##_##second##_##d##e##f, \
               SY_STEP(first, PLACES(a, b, c)) SY_STEP(second, PLACES(d, e, f)))
#define LIST_PAIR(second, d, e, f, first, a, b, c)          \
    [FORM_##first##_##a##b##c][FORM_##second##_##d##e##f] = \
        first##_##a##b##c##_##second##_##d##e##f,

#define DEFINE_TRIPLE(second, d, e, f, third, g, h, i, first, a, b, c)          \
    SY_HANDLER(first##_##a##b##c##_##second##_##d##e##f##_##third##_##g##h##i,  \
               SY_STEP(first, PLACES(a, b, c)) SY_STEP(second, PLACES(d, e, f)) \
                   SY_STEP(third, PLACES(g, h, i)))
#define LIST_TRIPLE(second, d, e, f, third, g, h, i, first, a, b, c)              \
    [FORM_##first##_##a##b##c][LOOP_##second##_##d##e##f##_##third##_##g##h##i] = \
        first##_##a##b##c##_##second##_##d##e##f##_##third##_##g##h##i,
#define LOOP_CONSTANT(second, d, e, f, third, g, h, i, ...) \
    LOOP_##second##_##d##e##f##_##third##_##g##h##i,
#define LOOP_FORMS(second, d, e, f, third, g, h, i, ...) \
    {FORM_##second##_##d##e##f, FORM_##third##_##g##h##i},

enum { SY_LOOP_ENDS(LOOP_CONSTANT, ) LOOP_END_COUNT };

PAIRS(DEFINE_PAIR)
LEADERS(WITH_LOOP_ENDS, DEFINE_TRIPLE)

static sy_step_handler *const pairs[LEADER_COUNT][FORM_COUNT] = {PAIRS(LIST_PAIR)};
static sy_step_handler *const triples[LEADER_COUNT][LOOP_END_COUNT] = {
    LEADERS(WITH_LOOP_ENDS, LIST_TRIPLE)};
static const uint8_t loop_ends[LOOP_END_COUNT][2] = {SY_LOOP_ENDS(LOOP_FORMS, )};

/* ---- Choosing one ---- */

static int plain_form(const sy_step *step) {
    return forms[step->fast_path][sy_places_of(step)];
}

/* Returns the step's form as a consumer of the previous step's result, or NO_FORM. */
static int consumer_form(const sy_step *step) {
    const sy_step *producer = step - 1;
    int produced = plain_form(producer);
    if (produced == NO_FORM || produced >= PRODUCER_COUNT) {
        return NO_FORM;
    }
    const uint32_t offsets[] = {step->a, step->b, step->c};
    int places = sy_places_of(step);
    for (size_t operand = 0; operand < SY_COUNT_OF(offsets); operand++) {
        int bit = 1 << operand;
        int form = forms[step->fast_path][(places & ~bit) | bit << SY_LAST_SHIFT];
        if (form != NO_FORM && offsets[operand] == producer->a &&
            !(step->statics & bit) == !(producer->statics & SY_STATIC_A)) {
            return form;
        }
    }
    return NO_FORM;
}

static sy_fusion fuse(const sy_step *step, ptrdiff_t available) {
    int first = plain_form(step);
    if (first == NO_FORM || first >= LEADER_COUNT || available < 2) {
        return (sy_fusion){0};
    }
    int third = available > 2 ? consumer_form(step + 2) : NO_FORM;
    for (size_t loop = 0; third != NO_FORM && loop < LOOP_END_COUNT; loop++) {
        if (loop_ends[loop][0] == plain_form(step + 1) && loop_ends[loop][1] == third) {
            return (sy_fusion){triples[first][loop], 3};
        }
    }
    int second = consumer_form(step + 1);
    return (sy_fusion){pairs[first][second == NO_FORM ? plain_form(step + 1) : second], 2};
}
