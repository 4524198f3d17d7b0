/* Rosters and dates as people really write them, and the arithmetic of lateness. */
#include "protocol/course/times.h"
#include "server/course/roster.h"
#include "server/course/stored_problem.h"
#include "tests/support/expect.h"
#include "tests/support/shell.h"

#include <stdlib.h>
#include <time.h>

/* As "name|full name|email;" for each student, or the refusal. Valid until the next call. */
static const char *read_roster_with(sy_bytes file, sy_roster_choices choices) {
    static sy_buffer outcome;
    sy_buffer text = {0};
    sy_roster roster = {0};
    sy_refusal refusal;
    sy_buffer_clear(&outcome);
    sy_buffer_append(&text, file.bytes, file.length);
    bool read = sy_roster_read(&text, &choices, &roster, &refusal);
    for (size_t index = 0; read && index < roster.count; index++) {
        sy_person student;
        sy_roster_student(&roster, index, &student);
        sy_buffer_format(&outcome, "%s|%s|%s;", student.name.text, student.full_name.text,
                         student.email.text);
    }
    sy_buffer_append_string(&outcome, read ? "" : refusal.detail);
    sy_roster_free(&roster);
    sy_buffer_free(&text);
    return sy_buffer_string(&outcome);
}

static const char *read_roster(sy_bytes file, const char *heading) {
    sy_roster_choices choices = {0};
    sy_name_read(sy_bytes_of(heading), &choices.naming);
    return read_roster_with(file, choices);
}

static void test_every_spelling_of_a_roster_is_the_same(void **state) {
    (void)state;
    static const char *const files[] = {
        "username,name\nada,Ada L\nzoe,Zoë Z\n",
        "\xEF\xBB\xBFUSERNAME,Name\r\nada,Ada L\r\nzoe,Zoë Z",
        "User name;Full Name\rada;Ada L\rzoe;Zo\xEB Z\r",
        "Name\tRole\tLogin\n\"Ada L\"\tStudent\t ada \n\t\t\nZoë Z\t\tzoe\xC2\xA0\n",
        "sep=;\nCS 1, fall\nName:;CS\n\nlogin;First name;Surname\nada;Ada;L\n;;\nzoe;Zoë;Z\n",
        "id,Name,Surname,netid,notes\n1,Ada,L,ada,\"two\nlines\"\n2,Zoë,Z,zoe,5\" tall,,\n",
        "login,name,notes\nada,Ada L,\"says \"\"hi\"\"\nand goes\"\nzoe,Zoë Z,\n",
        "Student,ID,SIS Login ID\n    Points Possible,,\nAda L,9,ada\nZoë Z,8,zoe\n",
        ("Name,ID,Login\xC2\xA0"
         "ID\nPoints\xC2\xA0Possible,,\nAda L,9,ada\nZoë Z,8,zoe\nTotal,17,\n"),
        "Student,ID,SIS Login ID\nAda L,9,ada\nZoë Z,8,zoe\n\"Student, Test\",7,\n",
        "Student,ID,SIS Login ID\nAda L,9,ada\n\"Student, Test\",7,3f9a\nZoë Z,8,zoe\n",
        ("LastName,FirstName,ID,SIS Login ID\nL,Ada,9,ada\nZ,Zoë,8,zoe\n"
         "Student,Test,7,0a4d55a8d778e5022fab701977c5d840bbc486d0\n"),
    };
    for (size_t index = 0; index < SY_COUNT_OF(files); index++) {
        assert_string_equal(read_roster(sy_bytes_of(files[index]), ""), "ada|Ada L|;zoe|Zoë Z|;");
    }
    static const char wide[] = "\xFF\xFEn\0a\0m\0e\0\r\0\n\0Z\0o\0\xEB\0";
    assert_string_equal(read_roster((sy_bytes){wide, sizeof wide - 1}, ""), "Zoë|Zoë|;");
}

static void test_the_naming_column_is_chosen(void **state) {
    (void)state;
    sy_bytes moodle =
        sy_bytes_of("First name,Last name,ID number,Email address\nJo,Li,,a@b\nJo,Li,,c@d");
    assert_string_equal(read_roster(moodle, ""), "a@b|Jo Li|a@b;c@d|Jo Li|c@d;");
    assert_string_equal(read_roster(sy_bytes_of("Student ID,email\n007,a@b"), ""), "007||a@b;");
    assert_string_equal(read_roster(sy_bytes_of("name\n\"Li, Jo\""), ""), "Li, Jo|Li, Jo|;");
    assert_string_equal(read_roster(sy_bytes_of("Matrikel-Nr.;Name\n12;Jo"), "matrikel nr"),
                        "12|Jo|;");
    assert_contains(read_roster(moodle, "Seat"), "no `column` headed \"Seat\"");
}

static void test_columns_with_other_headings_can_be_named(void **state) {
    (void)state;
    sy_bytes file = sy_bytes_of("Kurs 1\nMatrikelnummer;Name;Vorname;E-Post\n12;Li;Jo;a@b\n");
    assert_string_equal(
        read_roster_with(file,
                         (sy_roster_choices){{"Matrikelnummer"}, {"Vorname+Name"}, {"e post"}}),
        "12|Jo Li|a@b;");
    assert_string_equal(
        read_roster_with(file, (sy_roster_choices){.full_name = {"Vorname"}, .email = {"E-Post"}}),
        "a@b|Jo|a@b;");
    assert_contains(
        read_roster_with(file,
                         (sy_roster_choices){{"Matrikelnummer"}, .full_name = {"Vorname+Nom"}}),
        "no `name_column` headed \"Vorname+Nom\". Its headings are \"Matrikelnummer\", \"Name\"");
    assert_contains(read_roster(sy_bytes_of("Kurs 1\nNr;Vorname\n1;Jo\n"), ""),
                    "(--column) one of its headings: \"Nr\", \"Vorname\".");
    assert_string_equal(read_roster(sy_bytes_of("login,name\ntest,Test Student"), ""),
                        "test|Test Student|;");
}

static void test_a_doubtful_roster_is_refused_with_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "needs a header row"},
        {"ada\nbob\n", "needs a header row"},
        {"name\n\n", "has no students"},
        {"login,name\r\nada,A\r\n\r\n,B\r\n", "Row 4 has nothing under \"login\""},
        {"login\nada\nbob\nADA\n", "Rows 2 and 4 both have \"ADA\""},
        {"name\nLi, Jo\n", "Row 2 has more cells than the header"},
        {"login,notes\nada,\"open\nbob,x\n", "Row 2 opens a quote"},
        {"login,notes\nada,\"open\nbob,x\ncy,\"y\"\n", "Row 2 opens a quote"},
        {"login,notes\rada,\"The\" Countess\rbob,x\rcy,\"y, z\"\r", "Row 2 opens a quote"},
        {"name\n\"a\nb\"\n", "In row 2, \"name\" holds a line break"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        assert_contains(read_roster(sy_bytes_of(cases[index][0]), ""), cases[index][1]);
    }
    assert_contains(read_roster((sy_bytes){"PK\3\4\0\0", 6}, ""), "Save the spreadsheet as CSV");
}

static void test_a_roster_has_limits(void **state) {
    (void)state;
    sy_buffer file = {0};
    sy_buffer_append_string(&file, "login\n");
    for (size_t number = 1; number <= SY_MAXIMUM_ROSTER_STUDENTS; number++) {
        sy_buffer_format(&file, "s%zu\n", number);
    }
    while (file.length < SY_MAXIMUM_ROSTER_BYTES) {
        sy_buffer_append_string(&file, " ");
    }
    assert_contains(read_roster(sy_buffer_bytes(&file), ""), "s20000||;");
    file.bytes[file.length - 1] = 'x';
    assert_contains(read_roster(sy_buffer_bytes(&file), ""), "more than 20000 students");
    sy_buffer_append_string(&file, " ");
    assert_contains(read_roster(sy_buffer_bytes(&file), ""), "at most 8388608 bytes");
    sy_buffer_free(&file);

    char titled[] = "..............................login\nada\n";
    memset(titled, '\n', 30);
    assert_string_equal(read_roster(sy_bytes_of(titled + 1), ""), "ada||;");
    assert_contains(read_roster(sy_bytes_of(titled), ""), "needs a header row");
}

/* The moment in UTC, or the refusal. */
static const char *read_time(const char *text) {
    sy_refusal refusal;
    sy_fields fields = {json_pack("{ss}", "at", text), "", &refusal};
    int64_t moment = 0;
    bool read = sy_fields_time(&fields, "at", &moment);
    json_decref(fields.object);
    return sy_test_format("%s", read ? sy_time_format(moment).text : refusal.detail);
}

static void test_a_date_needs_a_zone(void **state) {
    (void)state;
    static const char *const same[] = {
        "2030-05-01T15:00:00Z",   "2030-05-01t15:00:00.0000z", "2030-05-01 15:00 UTC",
        "2030-05-01T17:00+02:00", "2030-5-1 09:30:00 -0530",   "2030-05-02T05:00+14",
    };
    static const char *const refused[][2] = {
        {"2030-05-01T17:00:00", "unambiguous time zone"},
        {"2030-05-01 17:00 EST", "unambiguous time zone"},
        {"2030-05-01 5:00 pm", "unambiguous time zone"},
        {"2030-05-01 17:00 UTC+2", "unambiguous time zone"},
        {"2030-05-01 17:00+1401", "unambiguous time zone"},
        {"2030-05-01 17:00-53", "unambiguous time zone"},
        {"2030-05-01 17:00.30Z", "unambiguous time zone"},
        {"2030-05-01 17:00:61Z", "needs a time of day"},
        {"2030-05-01", "needs a time of day and a time zone"},
        {"2030-05-01 24:00Z", "needs a time of day"},
        {"01/05/2030 17:00Z", "must be a year, month, day"},
        {"01-05-30 17:00Z", "must be a year, month, day"},
        {"2030-02-29 17:00Z", "a day that does not exist"},
    };
    for (size_t index = 0; index < SY_COUNT_OF(same); index++) {
        assert_string_equal(read_time(same[index]), "2030-05-01T15:00:00.000Z");
    }
    assert_string_equal(read_time("2032-02-29 23:59:59.25Z"), "2032-02-29T23:59:59.250Z");
    for (size_t index = 0; index < SY_COUNT_OF(refused); index++) {
        assert_contains(read_time(refused[index][0]), refused[index][1]);
    }
}

static void test_a_named_zone_gives_the_offset_of_that_day(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"2030-01-15 17:00 Europe/London", "2030-01-15T17:00:00.000Z"},
        {"2030-07-15 17:00 europe/LONDON", "2030-07-15T16:00:00.000Z"},
        {"2099-07-15T17:00:30 America/New_York", "2099-07-15T21:00:30.000Z"},
        {"2030-01-15 17:00 Australia/Lord_Howe", "2030-01-15T06:00:00.000Z"},
        {"2030-01-15 17:00 Asia/Calcutta", "2030-01-15T11:30:00.000Z"},
        {"2030-01-15 17:00 America/Argentina/Buenos_Aires", "2030-01-15T20:00:00.000Z"},
        {"2030-03-31 00:59 Europe/London", "2030-03-31T00:59:00.000Z"},
        {"2030-03-31 01:00 Europe/London", "skips that time"},
        {"2030-03-31 02:00 Europe/London", "2030-03-31T01:00:00.000Z"},
        {"2030-10-27 00:59 Europe/London", "2030-10-26T23:59:00.000Z"},
        {"2030-10-27 01:59 Europe/London", "has that time twice"},
        {"2030-10-27 02:00 Europe/London", "2030-10-27T02:00:00.000Z"},
        {"2030-01-15 17:00 Europe/Londn", "Europe/Londn, which is not in"},
        {"2030-01-15 17:00 /etc/localtime", "is not in"},
    };
    setenv("TZ", "EST5", 1);
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        assert_contains(read_time(cases[index][0]), cases[index][1]);
    }
    assert_int_equal(localtime(&(time_t){0})->tm_hour, 19); /* The program's own zone is back. */
}

static void test_each_day_begun_costs_its_share(void **state) {
    (void)state;
    enum { DUE = 5000 };
    const sy_policy policy = {.opens_at = 1000,
                              .due_at = DUE,
                              .late_ms = 2 * SY_DAY_MS,
                              .penalty = 0.1,
                              .penalty_per_day = 0.2};
    static const struct {
        int64_t moment;
        sy_phase phase;
        double penalty;
    } cases[] = {
        {999, SY_UPCOMING, 0},
        {1000, SY_OPEN, 0},
        {DUE, SY_OPEN, 0},
        {DUE + 1, SY_LATE, 0.3},
        {DUE + SY_DAY_MS, SY_LATE, 0.3},
        {DUE + SY_DAY_MS + 1, SY_LATE, 0.5},
        {DUE + 2 * SY_DAY_MS, SY_LATE, 0.5},
        {DUE + 2 * SY_DAY_MS + 1, SY_CLOSED, 1},
    };
    for (size_t index = 0; index < SY_COUNT_OF(cases); index++) {
        assert_int_equal(sy_policy_phase(&policy, cases[index].moment), cases[index].phase);
        assert_true(sy_policy_penalty(&policy, cases[index].moment) == cases[index].penalty);
    }
    const sy_policy endless = {.due_at = DUE, .late_ms = SY_FOR_EVER, .penalty_per_day = 0.4};
    assert_true(sy_policy_penalty(&endless, DUE + 9 * SY_DAY_MS) == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_spelling_of_a_roster_is_the_same),
        cmocka_unit_test(test_the_naming_column_is_chosen),
        cmocka_unit_test(test_columns_with_other_headings_can_be_named),
        cmocka_unit_test(test_a_doubtful_roster_is_refused_with_its_cause),
        cmocka_unit_test(test_a_roster_has_limits),
        cmocka_unit_test(test_a_date_needs_a_zone),
        cmocka_unit_test(test_a_named_zone_gives_the_offset_of_that_day),
        cmocka_unit_test(test_each_day_begun_costs_its_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
