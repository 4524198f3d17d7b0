/* Sums the cost of each instruction by line and by function. */

#include "vm/stack/exec/observer.h"

static int by_line(const void *left, const void *right) {
    uint32_t first = ((const sy_line_cost *)left)->line;
    uint32_t second = ((const sy_line_cost *)right)->line;
    return (first > second) - (first < second);
}

static int by_falling_cost(const void *left, const void *right) {
    const sy_function_cost *first = left;
    const sy_function_cost *second = right;
    if (first->instructions != second->instructions) {
        return first->instructions < second->instructions ? 1 : -1;
    }
    if (first->line != second->line) {
        return first->line > second->line ? 1 : -1;
    }
    return strcmp(first->name, second->name);
}

static void add_to_line(sy_profile *profile, sy_line_cost cost) {
    if (profile->line_count > 0 && profile->lines[profile->line_count - 1].line == cost.line) {
        profile->lines[profile->line_count - 1].instructions += cost.instructions;
    } else {
        profile->lines[profile->line_count++] = cost;
    }
}

static sy_status add_function(sy_observer *observer, sy_profile *profile,
                              const sy_routine *routine) {
    const sy_function *function = sy_routine_function(routine);
    const uint64_t *costs = observer->costs + observer->first_instructions[routine->function];
    sy_function_cost total = {
        .name = sy_observer_copy_excerpt(observer, routine->name),
        .line = function->length == 0 ? 0 : function->code[0].line,
        .calls = observer->calls[routine->function],
    };
    SY_TRY_MEMORY(total.name != NULL);
    SY_TRY(sy_observer_copy_class(observer, routine, &total.class_name));
    for (uint32_t index = 0; index < function->length; index++) {
        if (costs[index] > 0) {
            total.instructions += costs[index];
            add_to_line(profile, (sy_line_cost){function->code[index].line, costs[index], NULL});
        }
    }
    profile->functions[profile->function_count++] = total;
    return SY_OK;
}

sy_status sy_profile_summarize(sy_vm *vm, sy_profile *profile) {
    sy_observer *observer = vm->observer;
    const sy_unit *unit = vm->newest_unit;
    profile->lines =
        sy_arena_allocate(observer->storage, observer->instruction_count * sizeof(sy_line_cost));
    profile->functions = sy_arena_allocate(observer->storage,
                                           unit->module->function_count * sizeof(sy_function_cost));
    SY_TRY_MEMORY(profile->lines != NULL && profile->functions != NULL);
    for (uint32_t index = 0; index < unit->module->function_count; index++) {
        if (observer->calls[index] > 0) {
            SY_TRY(add_function(observer, profile, &unit->routines[index]));
        }
    }
    qsort(profile->functions, profile->function_count, sizeof(sy_function_cost), by_falling_cost);
    qsort(profile->lines, profile->line_count, sizeof(sy_line_cost), by_line);
    size_t count = profile->line_count;
    profile->line_count = 0;
    for (size_t index = 0; index < count; index++) {
        add_to_line(profile, profile->lines[index]);
    }
    return SY_OK;
}
