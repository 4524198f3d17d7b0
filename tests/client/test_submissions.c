/* Finding each student's program. */
#include "tests/support/grading.h"

#include <archive.h>
#include <archive_entry.h>

#define RIGHT ",accepted,1,1\n"

/* For paths that the zip command will not store. */
static void write_archive_of(const char *path) {
    struct archive *writer = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_write_set_format_zip(writer);
    assert_int_equal(archive_write_open_filename(writer, "odd.zip"), ARCHIVE_OK);
    archive_entry_set_pathname(entry, path);
    archive_entry_set_filetype(entry, AE_IFREG);
    assert_int_equal(archive_write_header(writer, entry), ARCHIVE_OK);
    archive_write_data(writer, SY_DOUBLER, strlen(SY_DOUBLER));
    archive_entry_free(entry);
    assert_int_equal(archive_write_free(writer), ARCHIVE_OK);
}

static void hand_in(const char *const *paths) {
    sy_write_doubling_test("p/1", 21);
    for (; *paths != NULL; paths++) {
        sy_scratch_write(sy_lasting_format("c/%s", *paths), SY_DOUBLER);
    }
}

#define HAND_IN(...) hand_in((const char *[]){__VA_ARGS__, NULL})

/* The folder, a zip of it, and a zip of its contents give the same rows. */
#define assert_class(rows)                                           \
    do {                                                             \
        assert_done("zip -qry c.zip c; cd c; zip -qry ../in.zip ."); \
        assert_marks("p c/", rows);                                  \
        assert_marks("p c.zip", rows);                               \
        assert_marks("p in.zip", rows);                              \
    } while (0)

static void test_files_and_folders_among_clutter(void **state) {
    (void)state;
    HAND_IN("s10.lox", "s10.pdf", "s10.lox~", "s2/src/Main.LOX", "s2/._Main.lox", "s2/.git/x.lox",
            "__MACOSX/s2/x.lox", ".DS_Store", "Thumbs.db", "Zo\xC3\xAB.lox", "s3/a.lox", "s4.lox",
            "s5/a.lox");
    assert_done("cd c; stackyard compile s3/a.lox; stackyard compile s4.lox; rm s4.lox; zip -qrm "
                "s5.zip s5");
    assert_class("Zo\xC3\xAB" RIGHT "s2" RIGHT "s3" RIGHT "s4" RIGHT "s5" RIGHT "s10" RIGHT);
}

static void test_no_student_drops_out(void **state) {
    (void)state;
    HAND_IN("fine.lox", "many/main.lox", "many/old.lox", "python.py", "nothing/.DS_Store",
            "damaged.zip", "twice.lox", "twice.asm");
    assert_done("cd c; printf '\\357\\273\\277 \\r\\n' > blank.lox; ln -s fine.lox copycat.lox; "
                "printf '%4194305s' x > vast.lox");
    assert_class("blank,empty,0,1\ncopycat,unreadable,0,1\ndamaged,unreadable,0,1\nfine" RIGHT
                 "many,ambiguous,0,1\nnothing,missing,0,1\npython,wrong_language,0,1\n"
                 "twice,ambiguous,0,1\nvast,unreadable,0,1\n");
    assert_contains(sy_shell("stackyard grade p c").out, "main.lox, old.lox");
    assert_contains(sy_shell("stackyard grade p c --program MAIN.lox -f csv").out,
                    "\"many\",accepted");
    assert_marks("p c/fine.lox --language assembly", "fine,wrong_language,0,1\n");
    assert_marks("p c/nothing c/fine.lox", "fine" RIGHT "nothing,missing,0,1\n");
    assert_refused("stackyard grade p c/nothing", 65, "holds no submissions");
    assert_refused("stackyard grade p c/fine.lox c/typo.lox", 74, "cannot open c/typo.lox");
}

static void test_files_of_one_name_are_told_apart(void **state) {
    (void)state;
    HAND_IN("ada/main.lox", "bob/main.lox");
    assert_marks("p c/*/main.lox", "c/ada/main" RIGHT "c/bob/main" RIGHT);
}

static void test_students_may_be_named_one_by_one(void **state) {
    (void)state;
    HAND_IN("ada/main.lox", "ada/notes.txt", "bob/src/main.lox", "cy/main.lox", "damaged.zip",
            "eve.lox", "many/main.lox", "many/old.lox");
    assert_done("cd c; zip -qrm cy.zip cy");
#define ROWS \
    "ada" RIGHT "bob" RIGHT "cy" RIGHT "damaged,unreadable,0,1\neve" RIGHT "many,ambiguous,0,1\n"
    assert_marks("p c", ROWS);
    assert_marks("p c/*", ROWS);
    assert_marks("p c/* c/eve.lox", ROWS);
}

static void test_sections_may_be_named_one_by_one(void **state) {
    (void)state;
    HAND_IN("1/ada.lox", "1/bob.lox", "2/cy/main.lox", "2/dee/main.lox", "3/eve.lox",
            "4/fay_1_2_main.lox", "4/gus_3_4_main.lox");
    assert_marks("p c/*", "ada" RIGHT "bob" RIGHT "cy" RIGHT "dee" RIGHT "eve" RIGHT "fay" RIGHT
                          "gus" RIGHT);
}

static void test_a_platforms_odd_names_are_not_clutter(void **state) {
    (void)state;
    HAND_IN(". Sukarno_7_assignsubmission_file/a.lox", "._Ada_8_assignsubmission_file",
            "ivy_12_21_main.lox~", "_LATE_6_16_main.lox", "_LATE_6_17_notes.pdf");
    assert_class(". Sukarno" RIGHT "6" RIGHT "ivy,wrong_language,0,1\n");
}

static void test_canvas(void **state) {
    (void)state;
    HAND_IN("lovelaceada_LATE_4021_88213_main-1.lox", "lovelaceada_LATE_4021_88214_try_1_2_.lox",
            "smithjo_17_900_a.lox", "smithjo_17_901_notes.pdf", "smithjo_18_902_a.lox",
            "de_morgan_19_text.html", "LATE_anon_12345_903_a.lox");
    assert_class("anon_12345" RIGHT "de_morgan,wrong_language,0,1\nlovelaceada,ambiguous,0,1\n"
                 "smithjo (17)" RIGHT "smithjo (18)" RIGHT);
    assert_contains(sy_shell("stackyard grade p in.zip --program main.lox -f csv").out,
                    "\"lovelaceada\",accepted,1,1,4021,yes,");
}

/* The class is these files alone. */
#define assert_students(rows, ...)     \
    do {                               \
        assert_done("rm -rf c *.zip"); \
        HAND_IN(__VA_ARGS__);          \
        assert_class(rows);            \
        assert_marks("p c/*", rows);   \
    } while (0)

static void test_numbered_names_are_not_taken_for_a_download(void **state) {
    (void)state;
    assert_students("bob" RIGHT "hw_1_2_ada" RIGHT, "hw_1_2_ada.lox", "bob.lox");
    assert_students("hw_1_2_ada" RIGHT "lab_1_2_bob" RIGHT, "hw_1_2_ada.lox", "lab_1_2_bob.lox");
    assert_students("cs_101_700_ada" RIGHT "cs_101_701_bob" RIGHT, "cs_101_700_ada.lox",
                    "cs_101_701_bob.lox");
    assert_students("cs_101_2026_ada" RIGHT "cs_101_2026_bob,wrong_language,0,1\ncy" RIGHT,
                    "cs_101_2026_ada.lox", "cs_101_2026_bob.py", "cy_412_8821_a.lox");
    assert_students("ada" RIGHT "bob" RIGHT "hw_1_2_cy" RIGHT, "ada_411_8820_a.lox",
                    "bob_412_8821_a.lox", "hw_1_2_cy.lox");
    assert_students("ada" RIGHT "bob" RIGHT, "ada_1_7_a.lox", "bob_2_8_a.lox");
    assert_students("ada" RIGHT "bob" RIGHT, "ada/cs_101_2026_a.lox", "bob/a.lox");
    assert_students("ada" RIGHT, "ada_411_8820_a.lox");
}

static void test_only_what_a_platform_named_is_renamed(void **state) {
    (void)state;
    HAND_IN("ada/main.lox", "ada/old_101_202_main.lox", "bob/main.lox");
    assert_done("cd c; zip -qr ../cs_101_2026_all.zip .; zip -qj ../bob_412_8821_a.zip bob/*");
    assert_marks("p cs_101_2026_all.zip --program main.lox", "ada" RIGHT "bob" RIGHT);
    assert_marks("p bob_412_8821_a.zip", "bob" RIGHT);
}

static void test_a_zipped_folder_of_zips_beside_a_readme(void **state) {
    (void)state;
    HAND_IN("ada/a.lox", "bob/a.lox");
    assert_done("cd c; zip -qrm ada.zip ada; zip -qrm bob.zip bob; cd ..; touch README.md; "
                "zip -qr c.zip c README.md");
    assert_contains(sy_shell("stackyard grade p c.zip").out, "2 of 2 accepted");
}

static void test_which_of_several_files_is_judged(void **state) {
    (void)state;
    HAND_IN("ada/out.lox", "bob/1.py", "bob/2.py", "bob/3.py", "bob/4.py", "bob/5.py", "bob/6.py",
            "cy/a.zip", "cy/b.zip");
    assert_done("cd c/ada; stackyard compile out.lox; echo 'print 0;' > out.lox");
#define OTHERS "bob,wrong_language,0,1\ncy,ambiguous,0,1\n"
    assert_marks("p c", "ada,wrong_answer,0,1\n" OTHERS);
    assert_marks("p c --program out.syb", "ada" RIGHT OTHERS);
    sy_scratch_write("p/stackyard.yaml", "languages: [assembly, bytecode]");
    assert_marks("p c", "ada" RIGHT OTHERS);
    assert_marks("p c --language lox", "ada,wrong_answer,0,1\n" OTHERS);
    assert_contains(
        sy_shell("stackyard grade p c").out,
        "no assembly or bytecode program, only 1.py, 2.py, 3.py, 4.py, 5.py and 1 more");
    assert_refused("echo 'languages: [lox, c]' > p/stackyard.yaml; stackyard grade p c", 65,
                   "`languages` must list");
}

/* A path that is too long is one that even root cannot open. */
static void test_a_file_that_cannot_be_opened_is_no_mark(void **state) {
    (void)state;
    HAND_IN("ada.lox", "bob/main.lox");
    sy_outcome graded = sy_shell("stackyard grade p c$(printf %2042s | sed 's| |/.|g') -f csv");
    assert_contains(graded.out, "\"ada\",accepted,1,1,");
    assert_contains(graded.out, "\"bob\",unreadable,,1,");
    assert_int_equal(graded.exit_code, 70);
}

static void test_archives_as_other_tools_write_them(void **state) {
    (void)state;
    HAND_IN("ada.lox");
    write_archive_of("Zo\x89.lox");
    assert_marks("p odd.zip", "Zo\xC3\xAB" RIGHT);
    assert_done("cd c; zip -q - ada.lox | cat > ../streamed.zip; zip -q -fz ../wide.zip ada.lox; "
                "zip -q0 ../stored.zip ada.lox; cat ada.lox ../stored.zip > ../prefixed.zip");
    assert_marks("p streamed.zip", "ada" RIGHT);
    assert_marks("p wide.zip", "ada" RIGHT);
    assert_marks("p prefixed.zip", "ada" RIGHT);
    assert_refused("sed -i 's/\\* 2/* 3/' stored.zip; stackyard grade p stored.zip", 65,
                   "'ada.lox' cannot be unpacked: ZIP bad CRC");
}

static void test_large_programs_take_turns(void **state) {
    (void)state;
    HAND_IN("ada.lox", "bob.lox", "cy.lox", "dee.lox");
    assert_done("for name in ada bob dee; do printf %200000s >> c/$name.lox; done");
    assert_marks("p c", "ada" RIGHT "bob" RIGHT "cy" RIGHT "dee" RIGHT);
}

static void test_moodle(void **state) {
    (void)state;
    HAND_IN("Ada Lovelace_55_assignsubmission_file_/a.lox",
            "Ada Lovelace_55_assignsubmission_onlinetext_/onlinetext.html",
            "J. R. O'Neil_56_assignsubmission_file/src/a.lox",
            "Flat Name_57_assignsubmission_file_my_1_2_a.lox",
            "Only Text_58_assignsubmission_onlinetext/onlinetext.html");
    assert_class("Ada Lovelace" RIGHT "Flat Name" RIGHT "J. R. O'Neil" RIGHT
                 "Only Text,wrong_language,0,1\n");
}

static void test_unsafe_archives_are_refused(void **state) {
    (void)state;
    HAND_IN("ada.lox");
    write_archive_of("ada\\main.lox");
    assert_marks("p odd.zip", "ada" RIGHT);
    static const char *const outside[] = {"../a.lox", "a/../../a.lox", "..\\a/b.lox", "/a.lox",
                                          "C:/a.lox"};
    for (size_t index = 0; index < sizeof outside / sizeof *outside; index++) {
        write_archive_of(outside[index]);
        assert_refused("stackyard grade p odd.zip", 65, "outside the archive");
        assert_refused("stackyard grade odd.zip c", 65, "outside the archive");
    }
    assert_refused("ln -s ../../x c/bob.lox; zip -qry out.zip c; stackyard grade p out.zip", 65,
                   "'c/bob.lox' is a link that leads outside");
    assert_refused("head -c 100 out.zip > cut.zip; stackyard grade p cut.zip", 65,
                   "cannot be read as a zip archive");
    assert_refused("zip -qj -P word locked.zip c/ada.lox; stackyard grade p locked.zip", 65,
                   "needs a password");
    assert_refused(
        "ln -s 2.in p/2.in; touch p/2.out; zip -qry circle.zip p; stackyard grade circle.zip c", 65,
        "circle of links");
}

static void test_expansion_is_bounded(void **state) {
    (void)state;
    HAND_IN("ada/a.lox", "bob.lox");
    assert_done("truncate -s 60M c/ada/zeros; zip -qr large.zip c; truncate -s 90M c/ada/zeros; "
                "zip -qr huge.zip c");
    assert_marks("p large.zip", "ada" RIGHT "bob" RIGHT);
    assert_refused("stackyard grade p huge.zip", 65, "'c/ada/zeros' expands it past");
    assert_done("mv huge.zip c/eve.zip");
    assert_marks("p c", "ada" RIGHT "bob" RIGHT "eve,unreadable,0,1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SY_SCRATCH_TEST(test_files_and_folders_among_clutter),
        SY_SCRATCH_TEST(test_no_student_drops_out),
        SY_SCRATCH_TEST(test_files_of_one_name_are_told_apart),
        SY_SCRATCH_TEST(test_students_may_be_named_one_by_one),
        SY_SCRATCH_TEST(test_sections_may_be_named_one_by_one),
        SY_SCRATCH_TEST(test_a_platforms_odd_names_are_not_clutter),
        SY_SCRATCH_TEST(test_canvas),
        SY_SCRATCH_TEST(test_numbered_names_are_not_taken_for_a_download),
        SY_SCRATCH_TEST(test_only_what_a_platform_named_is_renamed),
        SY_SCRATCH_TEST(test_a_zipped_folder_of_zips_beside_a_readme),
        SY_SCRATCH_TEST(test_which_of_several_files_is_judged),
        SY_SCRATCH_TEST(test_a_file_that_cannot_be_opened_is_no_mark),
        SY_SCRATCH_TEST(test_archives_as_other_tools_write_them),
        SY_SCRATCH_TEST(test_large_programs_take_turns),
        SY_SCRATCH_TEST(test_moodle),
        SY_SCRATCH_TEST(test_unsafe_archives_are_refused),
        SY_SCRATCH_TEST(test_expansion_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
