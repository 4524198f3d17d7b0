/* Both sides of each limit on a problem's files. */
#include "tests/support/grading.h"

#define RIGHT "ada,accepted,1,1\n"

static void write_problem(void) {
    sy_write_doubling_test("p/1", 21);
    sy_scratch_write("c/ada.lox", SY_DOUBLER);
}

static void test_settings_may_be_a_mebibyte(void **state) {
    (void)state;
    write_problem();
    sy_scratch_write("p/stackyard.yaml", sy_lasting_format("%-*s", 1 << 20, "seed: 1 #"));
    assert_marks("p c", RIGHT);
    assert_refused("echo >> p/stackyard.yaml; stackyard grade p c", 65, "limit of 1048576 bytes");
}

static void test_settings_may_nest_thirty_two_deep(void **state) {
    (void)state;
    write_problem();
    sy_scratch_write(
        "nest",
        "printf \"seed: %$1s\" | tr ' ' '[' | sed 's/:\\[/: /'; printf \"%$1s\" | tr ' ' ']'");
    assert_refused("sh nest 32 > p/stackyard.yaml; stackyard grade p c", 65, "`seed` must be");
    assert_refused("sh nest 33 > p/stackyard.yaml; stackyard grade p c", 65, "nested too deeply");
}

static void test_a_path_in_an_archive_may_have_thirty_two_parts(void **state) {
    (void)state;
    write_problem();
    assert_done("d=c/$(seq -s / 30); mkdir -p $d; touch $d/.a; zip -qr deep.zip c; "
                "mkdir $d/31; touch $d/31/.a; zip -qr deeper.zip c");
    assert_contains(sy_shell("stackyard grade p deep.zip -f json").out, "\"accepted\"");
    assert_refused("stackyard grade p deeper.zip", 65, "too deep");
}

static void test_forty_links_may_lead_to_a_file(void **state) {
    (void)state;
    write_problem();
    assert_done(
        "cd p; mv 1.in l0; for i in $(seq 40); do ln -s l$((i - 1)) l$i; done; "
        "ln -s l39 1.in; zip -qry ../long.zip .; ln -sf l40 1.in; zip -qry ../longer.zip .");
    assert_marks("long.zip c", RIGHT);
    assert_refused("stackyard grade longer.zip c", 65, "circle of links");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_SCRATCH_TEST(test_settings_may_be_a_mebibyte),
        SY_SCRATCH_TEST(test_settings_may_nest_thirty_two_deep),
        SY_SCRATCH_TEST(test_a_path_in_an_archive_may_have_thirty_two_parts),
        SY_SCRATCH_TEST(test_forty_links_may_lead_to_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
