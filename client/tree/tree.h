/* A folder or a zip archive, read the same way. Nothing is ever unpacked to disk.
 *
 * Nodes are in lasting memory. Clutter (hidden files, __MACOSX, editors' backups) is left out. */
#ifndef SY_CLIENT_TREE_H
#define SY_CLIENT_TREE_H

#include "client/support/lasting.h"

#define SY_MAXIMUM_TREE_DEPTH 32
/* The one hidden file that is not clutter. */
#define SY_TIME_LIMIT_FILE ".timelimit"
#define SY_MOODLE_MARK "_assignsubmission_"

typedef enum { SY_NODE_FILE, SY_NODE_FOLDER, SY_NODE_LINK, SY_NODE_OTHER } sy_node_kind;

typedef struct sy_node {
    sy_node_kind kind;
    const char *name;
    const char *path;       /* as messages show it, and where it is if it is on disk */
    struct sy_node *parent; /* NULL for a root */
    bool on_disk;
    bool listed;
    sy_pointers children; /* once listed, in byte order of their names */
    sy_bytes contents;    /* in an archive: a link's target, or a file that was wanted */
    size_t size;          /* in an archive */
} sy_node;

/* Which of an archive's files will be read, and so must be kept. Gives the most bytes to keep. */
typedef size_t sy_node_filter(const char *name);

/* A file or folder that the user named; a link to one is followed. */
bool sy_tree_open(const char *path, sy_node **root);
/* Reads a file as a zip archive, whose root takes the file's name. Refuses paths and links that
 * lead outside it, and an expansion out of all proportion. */
bool sy_tree_unzip(const sy_node *file, sy_node_filter *wanted, sy_node **root);

/* Fills a folder's children. */
bool sy_node_list(sy_node *folder);
/* The first child of a listed folder with this name in any letter case, or NULL. */
sy_node *sy_node_child(const sy_node *folder, const char *name);
/* Replaces a link with what it leads to, which must be in the same tree. */
bool sy_node_follow(sy_node **node);
/* A file's size in bytes, or 0 if it cannot be had. */
size_t sy_node_size(const sy_node *file);
/* Fills an empty buffer with a file's bytes. Does not follow a link. */
bool sy_node_read(const sy_node *file, size_t maximum, sy_buffer *contents);

/* For the readers of folders and archives. */
bool sy_is_clutter(const char *name);
sy_node *sy_node_add(sy_node *folder, const char *name, sy_node_kind kind);

#endif
