#include "protocol/json/memory.h"

#include <malloc.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/param.h>

/* A failed allocation jumps out of the parser, and all that it was given is freed. So that this
 * frees nothing twice, what the parser releases waits until it is done. */
typedef struct {
    jmp_buf way_out;
    sy_buffer given; /* pointers */
    void *released;  /* each block starts with a pointer to the next */
} parse;

/* Larger blocks are few, and worth a search to free them at once. */
enum { LARGEST_WAITING_BYTES = 64 << 10 };

static _Thread_local parse *current;

static void *allocate(size_t size) {
    void *block = malloc(MAX(size, sizeof(void *)));
    if (current != NULL) {
        sy_buffer_append(&current->given, &block, sizeof block);
        if (current->given.failed) {
            free(block);
        }
        if (block == NULL || current->given.failed) {
            longjmp(current->way_out, 1);
        }
    }
    return block;
}

static void forget(const void *block) {
    void **given = (void **)(current->given.bytes + current->given.length);
    while (*--given != block) {
    }
    *given = NULL;
}

static void release(void *block) {
    if (current == NULL) {
        free(block);
    } else if (malloc_usable_size(block) > LARGEST_WAITING_BYTES) {
        forget(block);
        free(block);
    } else if (block != NULL) {
        *(void **)block = current->released;
        current->released = block;
    }
}

void sy_json_prepare(void) {
    json_set_alloc_funcs(allocate, release);
    json_object_seed(0);
}

static json_t *load_or_free_all(sy_bytes text, json_error_t *error) {
    if (setjmp(current->way_out) == 0) {
        return json_loadb(text.bytes, text.length, SY_JSON_FLAGS, error);
    }
    void **blocks = (void **)current->given.bytes;
    for (size_t index = 0; index < current->given.length / sizeof *blocks; index++) {
        free(blocks[index]);
    }
    current->released = NULL;
    error->text[0] = '\0';
    return NULL;
}

json_t *sy_json_load(sy_bytes text, json_error_t *error) {
    parse state;
    state.given = (sy_buffer){0};
    state.released = NULL;
    current = &state;
    json_t *root = load_or_free_all(text, error);
    current = NULL;
    for (void *block = state.released, *next; block != NULL; block = next) {
        next = *(void **)block;
        free(block);
    }
    sy_buffer_free(&state.given);
    return root;
}
