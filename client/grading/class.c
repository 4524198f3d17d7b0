/* Divides files, folders and archives among students. */
#include "client/grading/submissions.h"

#include "client/support/files.h"

/* A file or folder of one student's. */
typedef struct {
    sy_owner owner;
    const char *place; /* the folder or archive that holds it, ending with a slash, or "" */
    sy_node *node;
} item;

static sy_owner owner_of(const sy_node *node) {
    return sy_owner_of(node->name, node->kind == SY_NODE_FOLDER);
}

static void add_item(sy_pointers *items, sy_node *node) {
    item *added = sy_lasting(sizeof *added);
    int length = (int)(sy_base_name(node->path) - node->path);
    *added = (item){owner_of(node), sy_lasting_format("%.*s", length, node->path), node};
    sy_pointers_add(items, added);
}

/* Whether the only thing in a class's folder is the class itself, as zipping a folder leaves it,
 * rather than the only student. */
static bool wraps_class(const sy_node *folder) {
    size_t students = 0;
    sy_language language;
    const sy_node *child = NULL;
    SY_EACH(child, folder->children) {
        if (owner_of(child).from_platform) {
            return true;
        }
        students += child->kind == SY_NODE_FOLDER ? 2 : sy_language_of_path(child->name, &language);
    }
    return !folder->on_disk && students > 1;
}

static bool add_class(sy_pointers *items, sy_node *folder) {
    if (!sy_node_list(folder)) {
        return false;
    }
    sy_node *child = folder->children.count == 1 ? folder->children.items[0] : NULL;
    if (child != NULL && child->kind == SY_NODE_FOLDER && !owner_of(child).from_platform &&
        sy_node_list(child) && wraps_class(child)) {
        return add_class(items, child);
    }
    SY_EACH(child, folder->children) {
        if (child->kind == SY_NODE_FILE && strcasecmp(owner_of(child).student, "README") == 0) {
            sy_notice("%s is passed over, as no student's work", child->path);
        } else {
            add_item(items, child);
        }
    }
    return sy_exit_code(0) == 0;
}

static bool add_path(sy_pointers *items, const char *path, bool is_alone) {
    sy_node *root = NULL;
    if (!sy_tree_open(path, &root)) {
        return false;
    }
    bool is_archive = root->kind == SY_NODE_FILE && sy_has_extension(root->name, ".zip");
    size_t earlier = items->count;
    sy_node *folder = root;
    if ((is_archive || root->kind == SY_NODE_FOLDER) && !owner_of(root).from_platform) {
        if ((is_archive && !sy_tree_unzip(root, sy_wanted_of_students, &folder)) ||
            !add_class(items, folder)) {
            return false;
        }
        if (items->count == earlier && is_alone) {
            return SY_COMPLAIN(EX_DATAERR, "%s holds no submissions", path);
        }
    }
    if (items->count == earlier) {
        add_item(items, root);
    }
    return true;
}

static int compare_students(const item *left, const item *right) {
    int order = strverscmp(left->owner.student, right->owner.student);
    order = order != 0 ? order : strverscmp(left->owner.id, right->owner.id);
    return order != 0 ? order : strverscmp(left->place, right->place);
}

static int compare_items(const void *left_item, const void *right_item) {
    const item *left = left_item;
    const item *right = right_item;
    int order = compare_students(left, right);
    return order != 0 ? order : strcmp(left->node->name, right->node->name);
}

/* Two students of one name are told apart by their ids, or else by where their files are. */
static void tell_apart(sy_owner *owner, const item *own, const item *before, const item *after) {
    bool shares_name = false;
    bool shares_id = false;
    const item *neighbours[] = {before, after};
    for (size_t index = 0; index < 2; index++) {
        const item *other = neighbours[index];
        if (other != NULL && strcmp(other->owner.student, own->owner.student) == 0) {
            shares_name = true;
            shares_id = shares_id || strcmp(other->owner.id, own->owner.id) == 0;
        }
    }
    if (shares_name && *owner->id != '\0') {
        owner->student = sy_lasting_format("%s (%s)", owner->student, owner->id);
    }
    if (shares_id) {
        owner->student = sy_lasting_format("%s%s", own->place, owner->student);
    }
}

bool sy_find_class(char *const *paths, size_t count, const sy_submission_rules *rules,
                   sy_pointers *submissions) {
    sy_pointers items = {0};
    for (size_t index = 0; index < count; index++) {
        if (!add_path(&items, paths[index], count == 1)) {
            return false;
        }
    }
    sy_pointers_sort(&items, compare_items);
    for (size_t next = 0; next < items.count;) {
        const item *before = next > 0 ? items.items[next - 1] : NULL;
        const item *first = items.items[next];
        sy_owner owner = first->owner;
        sy_pointers nodes = {0};
        for (; next < items.count && compare_students(first, items.items[next]) == 0; next++) {
            const item *own = items.items[next];
            owner.late = owner.late || own->owner.late;
            sy_pointers_add(&nodes, own->node);
        }
        tell_apart(&owner, first, before, next < items.count ? items.items[next] : NULL);
        sy_pointers_add(submissions, sy_submission_of(owner, nodes, rules));
    }
    return true;
}
