/* Defines the handlers that run one step, and chooses the handler for each step. */
#include "vm/stack/exec/fast/calls.h"
#include "vm/stack/exec/fast/families.h"
#include "vm/stack/exec/fast/tests.h"

__attribute__((noinline, cold)) int sy_decline(sy_step *step, char *base, sy_vm *vm,
                                               sy_call_frame *frame, int64_t fuel) {
    sy_save_state(&(sy_machine){step, base, vm, frame, fuel, 0});
    return SY_EXIT_DECLINED;
}

__attribute__((noinline, cold)) int sy_pause(sy_step *step, char *base, sy_vm *vm,
                                             sy_call_frame *frame, int64_t fuel) {
    sy_save_state(&(sy_machine){step, base, vm, frame, fuel, 0});
    return SY_EXIT_PAUSED;
}

/* Each of these applies X to every combination of places that its operands can have. */
#define PLACES_NONE(X, name) X(name, 0)
#define PLACES_A(X, name) X(name, 0) X(name, 1)
#define PLACES_B(X, name) X(name, 0) X(name, 2)
#define PLACES_AB(X, name) X(name, 0) X(name, 1) X(name, 2) X(name, 3)
#define PLACES_BC(X, name) X(name, 0) X(name, 2) X(name, 4) X(name, 6)
#define PLACES_ABC(X, name) PLACES_AB(X, name) X(name, 4) X(name, 5) X(name, 6) X(name, 7)
#define PLACES_ANY(X, name) X(name, 64)

_Static_assert(SY_STATIC_A == 1 && SY_STATIC_B == 2 && SY_STATIC_C == 4 && SY_ANY_PLACES == 64,
               "the lists above spell the places out, to make names of them");

enum { MASK_NONE, MASK_A, MASK_B, MASK_AB, MASK_BC = 6, MASK_ABC, MASK_ANY = 0 };

#define DEFINE_HANDLER(name, places) SY_HANDLER(name##_##places, SY_STEP(name, places))
#define DEFINE_HANDLERS(name, operands) PLACES_##operands(DEFINE_HANDLER, name)
SY_FAST_PATHS(DEFINE_HANDLERS)

#define LIST_HANDLER(name, places) [(places) % SY_ANY_PLACES] = name##_##places,
#define LIST_HANDLERS(name, operands) \
    [SY_FAST_PATH_##name] = {MASK_##operands, {PLACES_##operands(LIST_HANDLER, name)}},

static const struct {
    int operands;
    sy_step_handler *by_places[MASK_ABC + 1];
} handlers[SY_FAST_PATH_COUNT] = {[SY_FAST_PATH_NONE] = {MASK_NONE, {sy_decline}},
                                  SY_FAST_PATHS(LIST_HANDLERS)};

int sy_places_of(const sy_step *step) {
    return step->statics & handlers[step->fast_path].operands;
}

void sy_choose_handler(sy_step *step, const sy_step *end) {
    sy_fusion floats = sy_fuse_floats(step, end - step);
    sy_fusion ints = sy_fuse_ints(step, end - step);
    if (ints.handler != NULL && (floats.handler == NULL || ints.step_count > floats.step_count)) {
        step->handler = ints.handler;
    } else if (floats.handler != NULL) {
        step->handler = floats.handler;
    } else {
        step->handler = handlers[step->fast_path].by_places[sy_places_of(step)];
    }
}
