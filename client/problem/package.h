/* What the parts of the Kattis package reader share. */
#ifndef SY_CLIENT_PACKAGE_H
#define SY_CLIENT_PACKAGE_H

#include "client/problem/draft.h"
#include "client/support/text.h"

typedef enum {
    SY_FLAGS_FOR_TOKENS,  /* options of the default validator */
    SY_FLAGS_FOR_PROGRAM, /* a checker's `args` */
    SY_FLAGS_UNUSED,      /* stackyard.yaml has chosen another checker */
} sy_flag_use;

/* A settings file and what it holds. */
typedef struct {
    const char *path;
    json_t *values;
} sy_package_file;

typedef struct {
    sy_draft *draft;
    bool is_legacy; /* groups are described by testdata.yaml, and not by test_group.yaml */
    bool is_scoring;
    sy_flag_use flag_use;
    const char *common_flags; /* problem.yaml's validator_flags */
    json_t *constants;        /* problem.yaml's, or NULL */
    sy_package_file domjudge;
} sy_package;

/* The file may be NULL. If `keys`, which end with NULL, are given, any other is refused. */
bool sy_package_file_read(sy_node *file, const char *const *keys, sy_package_file *read);
/* A settings file that is not YAML, as UTF-8 in lasting memory. */
bool sy_package_read_text(sy_node *file, sy_bytes *text);
/* The package's domjudge-problem.ini, which reads as empty if there is none. */
bool sy_package_read_domjudge(const sy_node *root, sy_package_file *read);
bool sy_package_check_keys(const sy_package_file *file, json_t *object, const char *const *keys);
/* A scalar or a list of them as one text, with spaces between; `otherwise` if it is absent. */
const char *sy_package_text(const sy_package_file *file, const char *key, const char *otherwise);
/* Leaves the number as it is if the key is absent. */
bool sy_package_number(const sy_package_file *file, const char *key, double *number);
/* Splits on white space. */
sy_pointers sy_package_words(const char *text);

#define SY_PACKAGE_FAULT(file, format, ...) \
    SY_COMPLAIN(EX_DATAERR, "%s: " format, (file)->path, ##__VA_ARGS__)
/* For what is valid, and would be misjudged here. */
#define SY_PACKAGE_UNSUPPORTED(file, what) SY_PACKAGE_FAULT(file, "Stackyard cannot judge %s", what)

/* Refuses a text of that file, with a NUL after it, in which a constant is to be filled in. */
bool sy_package_check_constants(const sy_package *package, const char *path, sy_bytes text);

/* Gives a group, a test or the problem the checker that these validator flags ask for. */
bool sy_package_set_flags(const sy_package *package, const sy_package_file *file, const char *flags,
                          json_t *target);

bool sy_package_read_limits(const sy_package *package, const sy_package_file *file);
bool sy_package_add_data(const sy_package *package, sy_node *data);

#endif
