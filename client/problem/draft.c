#include "client/problem/draft.h"

#include "client/support/files.h"
#include "protocol/base/encoding.h"

#include <stddef.h>

/* Links to folders can make a small tree look endless. */
enum { MAXIMUM_ENTRIES_SEEN = 1000000 };

/* One file of a test, or a folder. */
typedef struct {
    const char *stem;
    size_t role; /* the offset of its place in a sy_case */
    sy_node *node;
} entry;

static bool find_role(const char *name, sy_layout layout, size_t *role) {
    static const struct {
        const char *extension[2]; /* by sy_layout */
        size_t role;
    } roles[] = {
        {{".in", ".in"}, offsetof(sy_case, input)},
        {{".ans", ".ans"}, offsetof(sy_case, answer)},
        {{".out", ".ans"}, offsetof(sy_case, answer)},
        {{".hint", ".hint"}, offsetof(sy_case, hint)},
        {{".hint", ".yaml"}, offsetof(sy_case, settings)},
    };
    for (size_t index = 0; index < sizeof roles / sizeof *roles; index++) {
        if (sy_has_extension(name, roles[index].extension[layout])) {
            *role = roles[index].role;
            return true;
        }
    }
    return false;
}

static bool package_allows(const char *name) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    return name[0] != '-' && name[strspn(name, allowed)] == '\0';
}

static bool add_entry(sy_pointers *entries, sy_node *node, sy_layout layout) {
    const char *name = node->name;
    entry found = {name, offsetof(sy_case, folder), node};
    bool has_role = node->kind != SY_NODE_FOLDER && find_role(name, layout, &found.role);
    if (layout == SY_LAYOUT_PACKAGE && !package_allows(name)) {
        if (node->kind == SY_NODE_FOLDER || found.role == offsetof(sy_case, input)) {
            sy_notice("%s is passed over: the package format forbids that name", node->path);
        }
        return true;
    }
    bool may_matter = has_role || layout == SY_LAYOUT_PACKAGE || *sy_extension(name) == '\0';
    if (may_matter && !sy_node_follow(&found.node)) {
        return false;
    }
    if (has_role) {
        found.stem = sy_lasting_format("%.*s", (int)(sy_extension(name) - name), name);
    }
    if (has_role || found.node->kind == SY_NODE_FOLDER) {
        sy_pointers_add(entries, memcpy(sy_lasting(sizeof found), &found, sizeof found));
    }
    return true;
}

/* Of a test and a folder that share a name, the test comes first. */
static int compare_entries(const entry *left, const entry *right,
                           int (*compare)(const char *, const char *)) {
    int order = compare(left->stem, right->stem);
    return order != 0 ? order : (int)right->role - (int)left->role;
}

static int compare_naturally(const void *left, const void *right) {
    return compare_entries(left, right, strverscmp);
}

static int compare_bytewise(const void *left, const void *right) {
    return compare_entries(left, right, strcmp);
}

static const char *join_names(const char *folder, const char *stem) {
    sy_buffer name = {0};
    sy_buffer_format(&name, "%s%s", folder, *folder != '\0' ? "/" : "");
    sy_utf8_repair(&name, sy_bytes_of(stem));
    return sy_lasting_bytes(&name).bytes;
}

static bool keep_case(sy_pointers *cases, sy_case *files, const char *stem, sy_layout layout) {
    if (files->input != NULL && files->answer == NULL) {
        return SY_COMPLAIN(EX_DATAERR, "%s has no answer: %s.%s is missing", files->input->path,
                           stem, layout == SY_LAYOUT_PLAIN ? "out (or .ans)" : "ans");
    }
    if (files->input == NULL && files->answer != NULL) {
        return SY_COMPLAIN(EX_DATAERR, "%s has no input: add %s.in, even if it is empty",
                           files->answer->path, stem);
    }
    if (files->input != NULL || files->folder != NULL) {
        sy_pointers_add(cases, files);
    }
    return true;
}

static bool is_same_test(const entry *item, const entry *next) {
    return strcmp(next->stem, item->stem) == 0 && next->role != offsetof(sy_case, folder);
}

static bool pair_entries(sy_pointers entries, const char *name, sy_layout layout,
                         sy_pointers *cases) {
    sy_case *files = NULL;
    for (size_t index = 0; index < entries.count; index++) {
        const entry *item = entries.items[index];
        if (files == NULL) {
            files = sy_lasting(sizeof *files);
            files->name = join_names(name, item->stem);
        }
        sy_node **place = (sy_node **)((char *)files + item->role);
        if (*place != NULL) {
            return SY_COMPLAIN(EX_DATAERR, "%s and %s serve the same purpose; remove one",
                               (*place)->path, item->node->path);
        }
        *place = item->node;
        if (index + 1 == entries.count || !is_same_test(item, entries.items[index + 1])) {
            if (!keep_case(cases, files, item->stem, layout)) {
                return false;
            }
            files = NULL;
        }
    }
    return true;
}

bool sy_draft_list(sy_draft *draft, sy_node *folder, const char *name, sy_layout layout,
                   sy_pointers *cases) {
    size_t depth = 1;
    for (const char *slash = name; (slash = strchr(slash, '/')) != NULL; slash++) {
        depth++;
    }
    if (!sy_node_list(folder) || !sy_draft_check_names(draft, folder, layout)) {
        return false;
    }
    draft->entries_seen += folder->children.count;
    if (depth > SY_MAXIMUM_GROUP_DEPTH || draft->entries_seen > MAXIMUM_ENTRIES_SEEN) {
        return SY_COMPLAIN(EX_DATAERR, "%s: the folders nest too deeply or hold too much, at %s",
                           draft->root->path, name);
    }
    sy_pointers entries = {0};
    sy_node *child = NULL;
    SY_EACH(child, folder->children) {
        if (!add_entry(&entries, child, layout)) {
            return false;
        }
    }
    sy_pointers_sort(&entries, layout == SY_LAYOUT_PLAIN ? compare_naturally : compare_bytewise);
    return pair_entries(entries, name, layout, cases);
}

static json_t *add_member(json_t *array, json_t *parent, const char *name) {
    json_t *member = json_pack("{sssO*}", "name", name, "group", json_object_get(parent, "name"));
    json_array_append_new(array, member);
    return member;
}

json_t *sy_draft_add_test(sy_draft *draft, json_t *parent, sy_case *files) {
    json_t *test = add_member(draft->tests, parent, files->name);
    json_object_set_new(test, "expected", json_string(""));
    sy_pointers_add(&draft->cases, files);
    return test;
}

json_t *sy_draft_add_group(sy_draft *draft, json_t *parent, const char *name) {
    return add_member(draft->groups, parent, name);
}

void sy_draft_drop_group(sy_draft *draft) {
    json_array_remove(draft->groups, json_array_size(draft->groups) - 1);
}
