/* A plain folder: NAME.in with NAME.out or NAME.ans, and a group for each folder inside. */
#include "client/problem/draft.h"

#include "client/support/files.h"

static bool add_folder(sy_draft *draft, sy_node *folder, const char *name, json_t *parent);

static bool add_group(sy_draft *draft, const sy_case *item, json_t *parent) {
    json_t *group = sy_draft_add_group(draft, parent, item->name);
    const char *name = sy_base_name(item->name);
    if (strcasecmp(name, "secret") == 0 || strcasecmp(name, "hidden") == 0) {
        json_object_set_new(group, "hidden", json_true());
    }
    size_t earlier = draft->cases.count;
    bool added = add_folder(draft, item->folder, item->name, group);
    if (added && draft->cases.count == earlier) {
        sy_draft_drop_group(draft);
    }
    return added;
}

static bool add_folder(sy_draft *draft, sy_node *folder, const char *name, json_t *parent) {
    sy_pointers cases = {0};
    if (!sy_draft_list(draft, folder, name, SY_LAYOUT_PLAIN, &cases)) {
        return false;
    }
    sy_case *item = NULL;
    SY_EACH(item, cases) {
        if (item->folder == NULL) {
            sy_draft_add_test(draft, parent, item);
        } else if (strcasecmp(item->name, "submissions") != 0 && !add_group(draft, item, parent)) {
            return false;
        }
    }
    return true;
}

bool sy_draft_plain_folder(sy_draft *draft) {
    return add_folder(draft, draft->root, "", draft->problem) &&
           (draft->cases.count > 0 ||
            SY_COMPLAIN(EX_DATAERR, "%s holds no tests: each is NAME.in with NAME.out or NAME.ans",
                        draft->root->path));
}
