/* Divides files, folders and archives among students. */
#include "client/grading/submissions.h"

#include "client/support/files.h"

/* More programs than a command line has paths. */
#define SURELY_A_CLASS ((size_t)1 << 24)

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

static bool may_be_class(const sy_node *root) {
    return (root->kind == SY_NODE_FOLDER ||
            (root->kind == SY_NODE_FILE && sy_has_extension(root->name, ".zip"))) &&
           !owner_of(root).from_platform;
}

static bool open_folder(sy_node *root, sy_node **folder) {
    *folder = root;
    return root->kind == SY_NODE_FOLDER || sy_tree_unzip(root, sy_wanted_of_students, folder);
}

/* The most students that a class in this node could have, going by programs and archives. */
static size_t count_work(sy_node *node, int depth) {
    sy_language language;
    if (depth > SY_MAXIMUM_TREE_DEPTH || strstr(node->name, SY_MOODLE_MARK) != NULL ||
        (depth == 1 && owner_of(node).from_platform)) {
        return SURELY_A_CLASS;
    }
    if (node->kind != SY_NODE_FOLDER) {
        bool is_source =
            sy_language_of_path(node->name, &language) && language != SY_LANGUAGE_BYTECODE;
        return is_source || sy_has_extension(node->name, ".zip");
    }
    size_t count = sy_node_list(node) ? 0 : SURELY_A_CLASS;
    sy_node *child = NULL;
    SY_EACH(child, node->children) {
        count += count_work(child, depth + 1);
    }
    return count;
}

/* A shell turns `class/` and a star into a path for each student. Where several folders or archives
 * hold at most one program, each is a student, and so is any with no more programs than there are
 * such folders. Returns, for each root, whether it is one. */
static const bool *find_lone_students(sy_pointers roots) {
    bool *is_student = sy_lasting(roots.count * sizeof *is_student);
    size_t *work = sy_lasting(roots.count * sizeof *work);
    size_t small_folders = 0;
    sy_complaint unheard = {0}; /* A fault is met again when the root is read for good. */
    sy_divert_complaints(&unheard);
    for (size_t index = 0; roots.count > 1 && index < roots.count; index++) {
        sy_node *folder = NULL;
        if (may_be_class(roots.items[index]) && open_folder(roots.items[index], &folder)) {
            work[index] = count_work(folder, 0);
            small_folders += work[index] <= 1;
        }
    }
    sy_divert_complaints(NULL);
    sy_buffer_free(&unheard.message);
    for (size_t index = 0; small_folders > 1 && index < roots.count; index++) {
        is_student[index] = work[index] <= small_folders;
    }
    return is_student;
}

static bool add_root(sy_pointers *items, sy_node *root, bool is_class, bool is_alone) {
    size_t earlier = items->count;
    sy_node *folder = NULL;
    if (is_class && !(open_folder(root, &folder) && add_class(items, folder))) {
        return false;
    }
    if (items->count == earlier) {
        add_item(items, root);
        return !is_class || !is_alone ||
               SY_COMPLAIN(EX_DATAERR, "%s holds no submissions", root->path);
    }
    return true;
}

static bool add_paths(sy_pointers *items, char *const *paths, size_t count) {
    sy_pointers roots = {0};
    for (size_t index = 0; index < count; index++) {
        sy_node *root = NULL;
        if (!sy_tree_open(paths[index], &root)) {
            return false;
        }
        sy_pointers_add(&roots, root);
    }
    const bool *is_student = find_lone_students(roots);
    for (size_t index = 0; index < roots.count; index++) {
        sy_node *root = roots.items[index];
        if (!add_root(items, root, may_be_class(root) && !is_student[index], count == 1)) {
            return false;
        }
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
    if (!add_paths(&items, paths, count)) {
        return false;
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
            const sy_node *last = nodes.count > 0 ? nodes.items[nodes.count - 1] : NULL;
            /* A file that was named twice is still one; an archive may hold two of one name. */
            if (last == NULL || !last->on_disk || strcmp(last->path, own->node->path) != 0) {
                sy_pointers_add(&nodes, own->node);
            }
        }
        tell_apart(&owner, first, before, next < items.count ? items.items[next] : NULL);
        sy_pointers_add(submissions, sy_submission_of(owner, nodes, rules));
    }
    return true;
}
