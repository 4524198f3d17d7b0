/* Generated programs must do the same optimised and not, under any limit and any collector
 * settings.
 *
 * STACKYARD_TEST_SEEDS sets how many programs of each language to try, and
 * STACKYARD_TEST_FIRST_SEED where to start. When there is only one, its source is printed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/chance.h"
#include "tests/support/difference.h"
#include "tests/support/expect.h"
#include "tests/support/generators.h"
#include "vm/stack/bytecode/module.h"

enum { USUAL_SEEDS = SY_ADDRESS_SANITIZER ? 200 : 500, LONGEST_RUN = 150000, LIMITS_TRIED = 3 };

typedef struct {
    uint64_t finished;
    uint64_t failed;
    uint64_t instructions;
    bool has_opcode[SY_COUNT_OF(sy_opcodes)];
} tally;

static uint64_t setting(const char *name, uint64_t usual) {
    const char *text = getenv(name);
    return text == NULL ? usual : strtoull(text, NULL, 10);
}

static void check_against(const sy_test_run *expected, const sy_module *module, sy_options options,
                          uint64_t seed) {
    sy_test_run run = sy_test_run_module(module, &options);
    sy_test_agree(expected, &run,
                  sy_test_format("seed %" PRIu64 ", limit %" PRIu64 ", nursery %" PRIu64 "%s%s",
                                 seed, options.limits.instructions, options.gc.young_bytes,
                                 options.gc.stress ? ", under stress" : "",
                                 options.optimize ? "" : ", not optimised"));
    /* These runs are too short to fill the heap, so its limit can only refuse an absurd size. */
    assert_int_equal(run.result.status, expected->result.status);
    sy_test_run_free(&run);
}

static void check_under_limits(const sy_module *module, sy_options options, uint64_t seed) {
    options.optimize = false;
    sy_test_run expected = sy_test_run_module(module, &options);
    options.optimize = true;
    check_against(&expected, module, options, seed);
    sy_test_run_free(&expected);
}

static void check_program(const sy_module *module, uint64_t seed, tally *totals) {
    uint64_t chance = seed;
    sy_options options = sy_default_options();
    options.limits.instructions = LONGEST_RUN;
    options.optimize = false;
    sy_test_run whole = sy_test_run_module(module, &options);
    uint64_t cost = whole.result.stats.instructions;
    totals->finished += whole.result.status == SY_OK;
    totals->failed += whole.result.status == SY_RUNTIME_ERROR;
    totals->instructions += cost;

    options.optimize = true;
    options.limits.instructions = cost;
    check_against(&whole, module, options, seed);
    sy_options collecting = options;
    collecting.gc.young_bytes = SY_MINIMUM_YOUNG_BYTES << sy_chance_below(&chance, 4);
    collecting.gc.promote_age = 1 + (uint32_t)sy_chance_below(&chance, 3);
    check_against(&whole, module, collecting, seed);
    collecting.gc.stress = true;
    collecting.optimize = !sy_chance_one_in(&chance, 4);
    check_against(&whole, module, collecting, seed);

    for (int attempt = 0; attempt < LIMITS_TRIED; attempt++) {
        options.limits.instructions = attempt == 0 ? cost - 1 : sy_chance_below(&chance, cost);
        check_under_limits(module, options, seed);
    }
    options.limits.instructions = cost;
    options.limits.output_bytes = sy_chance_below(&chance, 2 * whole.output_length + 1);
    options.limits.call_depth = sy_chance_below(&chance, 2 * whole.result.stats.max_call_depth + 1);
    check_under_limits(module, options, seed);
    sy_test_run_free(&whole);
}

static tally check_programs(sy_language language, char *(*generate)(uint64_t seed)) {
    uint64_t first = setting("STACKYARD_TEST_FIRST_SEED", 0);
    uint64_t count = setting("STACKYARD_TEST_SEEDS", USUAL_SEEDS);
    tally totals = {0};
    for (uint64_t seed = first; seed < first + count; seed++) {
        char *source = generate(seed);
        if (count == 1) {
            puts(source);
        }
        sy_module *module = sy_test_compile(language, source);
        check_program(module, seed, &totals);
        for (uint32_t number = 0; number < sy_bytecode_of(module)->function_count; number++) {
            const sy_function *function = &sy_bytecode_of(module)->functions[number];
            for (uint32_t index = 0; index < function->length; index++) {
                totals.has_opcode[function->code[index].opcode] = true;
            }
        }
        sy_module_free(module);
        free(source);
    }
    print_message("%" PRIu64 " programs: %" PRIu64 " finished, %" PRIu64 " failed, %" PRIu64
                  " instructions\n",
                  count, totals.finished, totals.failed, totals.instructions);
    /* Programs that stopped early would agree, and prove little. */
    assert_true(count < USUAL_SEEDS || (totals.finished > count / 4 && totals.failed > 0 &&
                                        totals.instructions > count * 5000));
    return totals;
}

static void test_assembly(void **state) {
    (void)state;
    tally totals = check_programs(SY_LANGUAGE_ASSEMBLY, sy_generate_assembly);
    for (size_t opcode = 0; opcode < SY_COUNT_OF(sy_opcodes); opcode++) {
        if (sy_opcodes[opcode].mnemonic != NULL && !totals.has_opcode[opcode] &&
            totals.finished > USUAL_SEEDS / 4) {
            fail_msg("No program has %s.", sy_opcodes[opcode].mnemonic);
        }
    }
}

static void test_lox(void **state) {
    (void)state;
    check_programs(SY_LANGUAGE_LOX, sy_generate_lox);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_assembly),
        cmocka_unit_test(test_lox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
