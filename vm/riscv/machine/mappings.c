#include "vm/riscv/machine/mappings.h"

#include <string.h>

#include "vm/support/array.h"

size_t sy_mappings_search(const sy_mappings *mappings, uint64_t address) {
    size_t low = 0;
    size_t high = mappings->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mappings->items[middle].end <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const sy_mapping *sy_mappings_find(const sy_mappings *mappings, uint64_t address) {
    size_t index = sy_mappings_search(mappings, address);
    return index < mappings->count && mappings->items[index].start <= address
               ? &mappings->items[index]
               : NULL;
}

bool sy_mappings_overlap(const sy_mappings *mappings, uint64_t start, uint64_t end) {
    size_t index = sy_mappings_search(mappings, start);
    return index < mappings->count && mappings->items[index].start < end;
}

uint64_t sy_mappings_find_gap(const sy_mappings *mappings, uint64_t low, uint64_t high,
                              uint64_t size, uint64_t alignment) {
    for (size_t index = sy_mappings_search(mappings, low);; index++) {
        low = (low + alignment - 1) / alignment * alignment;
        if (low > high || size > high - low) {
            return 0;
        }
        if (index == mappings->count || mappings->items[index].start >= low + size) {
            return low;
        }
        low = mappings->items[index].end;
    }
}

/* Appends a mapping unless it is empty, merging it with the last one if it continues that. */
static size_t append(sy_mapping *items, size_t count, sy_mapping mapping) {
    sy_mapping *last = count > 0 ? &items[count - 1] : NULL;
    if (mapping.start >= mapping.end) {
        return count;
    }
    if (last != NULL && last->end == mapping.start && last->access == mapping.access &&
        last->is_image == mapping.is_image) {
        last->end = mapping.end;
        return count;
    }
    items[count] = mapping;
    return count + 1;
}

/* Rewrites the mappings that overlap the range or touch it, with the filling in the range. */
static bool replace(sy_mappings *mappings, uint64_t start, uint64_t end, sy_mapping filling) {
    if (!SY_ARRAY_RESERVE(mappings->items, mappings->capacity, mappings->count + 2)) {
        return false;
    }
    size_t first = sy_mappings_search(mappings, start == 0 ? 0 : start - 1);
    size_t after = first;
    while (after < mappings->count && mappings->items[after].start <= end) {
        after++;
    }
    sy_mapping before = first < after ? mappings->items[first] : (sy_mapping){0};
    sy_mapping beyond = first < after ? mappings->items[after - 1] : (sy_mapping){0};
    before.end = SY_MIN(before.end, start);
    beyond.start = SY_MAX(beyond.start, end);
    sy_mapping pieces[3];
    size_t count = append(pieces, append(pieces, append(pieces, 0, before), filling), beyond);
    memmove(&mappings->items[first + count], &mappings->items[after],
            (mappings->count - after) * sizeof *pieces);
    memcpy(&mappings->items[first], pieces, count * sizeof *pieces);
    mappings->count = mappings->count + count - (after - first);
    return true;
}

bool sy_mappings_set(sy_mappings *mappings, sy_mapping mapping) {
    return replace(mappings, mapping.start, mapping.end, mapping);
}

bool sy_mappings_remove(sy_mappings *mappings, uint64_t start, uint64_t end) {
    return replace(mappings, start, end, (sy_mapping){0});
}
