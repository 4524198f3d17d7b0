/* make install, uninstall and dist, and what they leave to be used. */
#include "tests/support/scratch.h"
#include "tests/support/server.h"
#include "vm/stackyard.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The variant under test is the one that is installed, so nothing is built here. */
#define MAKE                                                                    \
    "build=" SY_BUILD_DIRECTORY "/; variant=${build#build/}; "                  \
    "env -u MAKEFLAGS -u DESTDIR -u PREFIX make >/dev/null -C \"$REPOSITORY\" " \
    "VARIANT=${variant%/} "
#define FLAGS " $(pkg-config --cflags --libs stackyard) "
#define STRICT " -Wall -Wextra -Wpedantic -Werror "
#define EXAMPLE "prefix/share/doc/stackyard/examples/embed/embed.c"
#define SERVE "prefix/bin/stackyardd --listen 127.0.0.1:0 --data-dir data"

static int install(void **state) {
    sy_scratch_enter(state);
    assert_shell(MAKE "install PREFIX=\"$PWD/prefix\"", 0, "", "");
    char path[PATH_MAX];
    assert_non_null(realpath("prefix/lib/pkgconfig", path));
    return setenv("PKG_CONFIG_PATH", path, 1);
}

static void test_both_programs_and_the_library_have_the_version(void **state) {
    (void)state;
    assert_shell("prefix/bin/stackyard --version && prefix/bin/stackyardd --version &&"
                 "pkg-config --modversion stackyard",
                 0, "stackyard " SY_VERSION "\nstackyardd " SY_VERSION "\n" SY_VERSION "\n", "");
}

static void test_the_embedding_example_builds_and_runs(void **state) {
    (void)state;
    assert_shell("cc -std=c99" STRICT EXAMPLE FLAGS "-o embed && ./embed 'print 10 + 20;'", 0,
                 "30\nok after 4 instructions\n", "");
    assert_contains(sy_shell("./embed 'while (true) {}'").out,
                    "instruction_limit after 1000000 instructions\n");
    assert_refused("./embed 'print'", 65, "line 1: ");
}

static void test_the_library_works_from_a_shared_object_in_cplusplus(void **state) {
    (void)state;
    assert_shell("c++ -shared -fPIC -Wl,-z,text" STRICT "-x c++ " EXAMPLE FLAGS "-o libembed.so &&"
                 "c++ -L. -lembed" FLAGS "-o embed && LD_LIBRARY_PATH=. ./embed 'print sqrt(49);'"
                 "| head -1",
                 0, "7\n", "");
}

static void test_the_library_exports_just_what_its_header_declares(void **state) {
    (void)state;
    assert_shell(
        "nm -gj --defined-only prefix/lib/libstackyard.a | grep -v -e : -e '^$' | sort >got;"
        "cc -E -P prefix/include/stackyard.h | grep -oE 'sy_\\w+\\(' | tr -d '(' | sort |"
        "diff - got && grep -x sy_run got",
        0, "sy_run\n", "");
}

static void probe(const char *line) {
    sy_test_server *server = sy_test_server_start_line(line);
    setenv("URL", server->address, 1);
    assert_shell("\"$REPOSITORY/tests/install/probe.sh\" \"$URL\"", 0, "", "");
    sy_test_server_stop(server);
}

static void test_the_server_and_the_grader_need_nothing_from_the_environment(void **state) {
    (void)state;
    probe("exec env -i " SERVE);
    assert_shell("problem=prefix/share/doc/stackyard/examples/problems/triangle;"
                 "env -i prefix/bin/stackyard grade --strict -o report $problem"
                 " $problem/submissions/accepted/formula.lox",
                 0, "", "");
}

static void test_the_server_works_with_the_source_tree_hidden(void **state) {
    (void)state;
    sy_outcome allowed = sy_shell("unshare -rm mount -t tmpfs none \"$REPOSITORY\"");
    if (allowed.exit_code != 0) {
        print_message("Hiding the tree takes a user namespace: %s", allowed.err);
        skip();
    }
    probe("exec unshare -rm sh -c 'mount -t tmpfs none \"$REPOSITORY\" && exec " SERVE "'");
}

static void test_the_manual_pages_and_completions_have_every_option(void **state) {
    (void)state;
    sy_scratch_write(
        "check",
        "for program in stackyard stackyardd; do\n"
        "  prefix/bin/$program --help >help\n"
        "  sed -n 's/^  \\([a-z][a-z ]*[a-z]\\)  .*/\\1/p' help |\n"
        "    while read -r command; do prefix/bin/$program $command --help; done >>help\n"
        "  sed 's/\\\\-/-/g' prefix/share/man/man1/$program.1 >manual\n"
        "  sed 's/ -l / --/' prefix/share/fish/vendor_completions.d/$program.fish >fish\n"
        "  for option in $(grep -oE -e '--[a-z-]+' help | sort -u); do\n"
        "    grep -L -e $option'[^a-z-]' manual fish prefix/share/zsh/*/_$program \\\n"
        "      prefix/share/bash-completion/completions/$program | sed \"s/$/ lacks $option/\"\n"
        "  done\n"
        "  grep -ohE -e '--(trace-steps|strict|drain-ms)' help | sort -u\n"
        "done\n");
    assert_shell("sh check", 0, "--strict\n--trace-steps\n--drain-ms\n", "");
    assert_shell("cat prefix/share/man/man1/* | grep -A1 -E '^.SS (problem init|backup) '", 0,
                 ".SS problem init FOLDER\nMake a problem to start from.\n--\n"
                 ".SS backup FILE\nCopy the course into a new SQLite file.\n",
                 "");
}

static void test_bash_completes_commands_options_and_choices(void **state) {
    (void)state;
    sy_scratch_write("complete", ". prefix/share/bash-completion/completions/$1\n"
                                 "COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1))\n"
                                 "_$1; echo \"${COMPREPLY[*]}\"\n");
    assert_shell("bash complete stackyard comp", 0, "compile\n", "");
    assert_shell("bash complete stackyard problem ch", 0, "check\n", "");
    assert_shell("bash complete stackyard run a.lox --no-o", 0, "--no-optimize\n", "");
    assert_shell("bash complete stackyard repl --no-o", 0, "\n", "");
    assert_shell("bash complete stackyard grade -f j", 0, "json junit\n", "");
    assert_shell("bash complete stackyard grade --format = c", 0, "csv\n", "");
    assert_shell("bash complete stackyardd --data-dir course ba", 0, "backup\n", "");
    assert_shell("bash complete stackyardd --data-d", 0, "--data-dir\n", "");
}

static void test_a_staged_install_is_readable_and_uninstall_takes_only_its_own(void **state) {
    (void)state;
#define STAGED " DESTDIR=\"$PWD/the stage\" PREFIX='/opt/our tools'"
    sy_scratch_write("the stage/opt/our tools/bin/other", "");
    assert_shell("chmod -R a+rX 'the stage'; umask 077;" MAKE "install" STAGED, 0, "", "");
    assert_shell("find 'the stage' ! -perm -o=r; grep -rlF \"$PWD/the stage\" 'the stage';"
                 "PKG_CONFIG_PATH='the stage/opt/our tools/lib/pkgconfig' pkg-config --cflags "
                 "stackyard | xargs -n1",
                 0, "-I/opt/our tools/include\n", "");
    assert_shell(MAKE "uninstall" STAGED "; find 'the stage' ! -type d -o -name '*stackyard*'", 0,
                 "the stage/opt/our tools/bin/other\n", "");
}

/* In a repository of its own, since this tree may itself have come from the archive. */
static void test_dist_packs_the_last_commit_and_nothing_else(void **state) {
    (void)state;
    assert_shell("mkdir tree && (cd \"$REPOSITORY\" && cp --parents Makefile packaging/dist "
                 "scripts/version vm/stackyard.h \"$OLDPWD/tree\")",
                 0, "", "");
#define IN_TREE "cd tree && unset MAKEFLAGS $(git rev-parse --local-env-vars) && "
    assert_refused(IN_TREE "make -s dist", 2, "not a git checkout");
    assert_shell(IN_TREE "git init -q && git add . && git -c user.name=test -c user.email= commit "
                         "-qm test && touch stray && make -s dist >/dev/null && "
                         "tar -tf build/stackyard-" SY_VERSION
                         ".tar.gz | grep -e Makefile -e stray",
                 0, "stackyard-" SY_VERSION "/Makefile\n", "");
}

/* The description of the system is replaced, and pkg-config is shown only some old libraries. */
static void test_another_system_is_told_what_it_lacks(void **state) {
    (void)state;
    sy_scratch_write("os-release",
                     "PRETTY_NAME=\"Ubuntu 22.04\"\nID=ubuntu\nVERSION_ID=\"22.04\"\n");
    sy_scratch_write("old/libuv.pc", "Name: libuv\nDescription: old\nVersion: 1.43.0\n");
    sy_scratch_write("old/jansson.pc", "Name: jansson\nDescription: new\nVersion: 2.14\n");
#define ELSEWHERE \
    "OS_RELEASE=os-release PKG_CONFIG_LIBDIR=old \"$REPOSITORY/scripts/install-packages\" "
    sy_outcome refused = sy_shell(ELSEWHERE "build");
    assert_int_equal(refused.exit_code, 1);
    assert_contains(refused.err, "Debian 12 and 13. This is Ubuntu 22.04");
    assert_contains(refused.err, "libuv>=1.44");
    assert_contains(refused.err, "libllhttp>=");
    assert_null(strstr(refused.err, "jansson"));
    assert_null(strstr(refused.err, "csv.h"));
    assert_shell(ELSEWHERE "deb", 0, "", "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_both_programs_and_the_library_have_the_version),
        cmocka_unit_test(test_the_embedding_example_builds_and_runs),
        cmocka_unit_test(test_the_library_works_from_a_shared_object_in_cplusplus),
        cmocka_unit_test(test_the_library_exports_just_what_its_header_declares),
        cmocka_unit_test(test_the_server_and_the_grader_need_nothing_from_the_environment),
        cmocka_unit_test(test_the_server_works_with_the_source_tree_hidden),
        cmocka_unit_test(test_the_manual_pages_and_completions_have_every_option),
        cmocka_unit_test(test_bash_completes_commands_options_and_choices),
        cmocka_unit_test(test_a_staged_install_is_readable_and_uninstall_takes_only_its_own),
        cmocka_unit_test(test_dist_packs_the_last_commit_and_nothing_else),
        cmocka_unit_test(test_another_system_is_told_what_it_lacks),
    };
    return cmocka_run_group_tests(tests, install, sy_scratch_leave);
}
