/* The calls that map memory. Code is fixed when the program is loaded: none of them can add to it,
 * change it or take it away. */
#include "vm/riscv/linux/calls.h"

/* Linux's MAP_, MREMAP_ and MADV_ constants. */
enum { SHARED = 1, FIXED = 0x10, ANONYMOUS = 0x20, FIXED_IF_FREE = 0x100000 };
enum { MAY_MOVE = 1, NOT_NEEDED = 4 };
enum { READ_AND_WRITE = SY_MAY_READ | SY_MAY_WRITE };

static sy_guest_memory *memory_of(const sy_linux_process *process) {
    return &process->machine->memory;
}

/* Whether the range is whole pages that a program may change: above null, below the stack, and
 * clear of the code. */
static bool may_change(const sy_linux_process *process, uint64_t start, uint64_t size) {
    const sy_executable *executable = process->machine->executable;
    return start % SY_GUEST_PAGE_BYTES == 0 && start >= SY_IMAGE_START && start < SY_MMAP_END &&
           size > 0 && size <= SY_MMAP_END - start &&
           (start >= executable->code_end ||
            sy_page_ceiling(start + size) <= sy_page_floor(executable->code_start));
}

static bool has_room_for_mappings(const sy_linux_process *process) {
    return memory_of(process)->mappings.count + 2 <= SY_MAXIMUM_MAPPINGS;
}

static unsigned access_for(uint64_t protection) {
    return (protection & SY_MAY_WRITE) ? READ_AND_WRITE : protection & SY_MAY_READ;
}

/* A large mapping starts on a chunk, so that it shares few with its neighbours. Returns 0 if there
 * is no room. */
static uint64_t find_room(const sy_linux_process *process, uint64_t size) {
    return sy_mappings_find_gap(&memory_of(process)->mappings, SY_MMAP_START, SY_MMAP_END, size,
                                size < SY_CHUNK_BYTES ? SY_GUEST_PAGE_BYTES : SY_CHUNK_BYTES);
}

/* Looking for room is charged, since it may fail and then nothing else is. */
static sy_status charge_search(const sy_linux_process *process) {
    return sy_meter_charge(&process->machine->meter, memory_of(process)->mappings.count);
}

SY_DEFINE_CALL(brk) {
    sy_guest_memory *memory = memory_of(process);
    uint64_t wanted = arguments[0];
    uint64_t old_end = sy_page_ceiling(process->break_end);
    uint64_t new_end = sy_page_ceiling(wanted);
    if (wanted >= process->break_start && wanted <= SY_MMAP_START &&
        has_room_for_mappings(process) &&
        (new_end <= old_end || !sy_mappings_overlap(&memory->mappings, old_end, new_end))) {
        SY_TRY(new_end > old_end   ? sy_memory_map(memory, old_end, new_end, READ_AND_WRITE)
               : new_end < old_end ? sy_memory_unmap(memory, new_end, old_end)
                                   : SY_OK);
        process->break_end = wanted;
    }
    return sy_answer(process, (int64_t)process->break_end);
}

/* A file is mapped by copying it, so a mapping that would write back to the file is refused. */
static sy_status content_to_map(sy_linux_process *process, const uint64_t *arguments,
                                sy_text *content) {
    const sy_open_file *file = sy_descriptor(process, arguments[4]);
    bool is_file;
    SY_REQUIRE(file != NULL, EBADF);
    SY_REQUIRE((file->flags & SY_OPEN_ACCESS) != SY_OPEN_WRITE_ONLY, EACCES);
    SY_REQUIRE(arguments[5] % SY_GUEST_PAGE_BYTES == 0, EINVAL);
    SY_TRY(sy_check_regular_file(process, file->node, &is_file));
    SY_REQUIRE(is_file && !((arguments[3] & SHARED) && (arguments[2] & SY_MAY_WRITE)), ENODEV);
    *content = file->node->content;
    *content = sy_text_after(*content, SY_MIN(arguments[5], content->length));
    return SY_OK;
}

static sy_status map_with_content(sy_linux_process *process, uint64_t start, uint64_t size,
                                  unsigned access, sy_text content) {
    sy_guest_memory *memory = memory_of(process);
    if (content.length == 0) {
        return sy_memory_map(memory, start, start + size, access);
    }
    SY_TRY(sy_memory_map(memory, start, start + size, READ_AND_WRITE));
    SY_TRY(sy_copy_to_guest(process, start, content.bytes, SY_MIN(size, content.length)));
    return access == READ_AND_WRITE ? SY_OK
                                    : sy_memory_protect(memory, start, start + size, access);
}

SY_DEFINE_CALL(mmap) {
    sy_guest_memory *memory = memory_of(process);
    uint64_t flags = arguments[3];
    uint64_t size = sy_page_ceiling(arguments[1]);
    sy_text content = {0};
    SY_REQUIRE(arguments[1] > 0, EINVAL);
    SY_REQUIRE(!(arguments[2] & SY_MAY_EXECUTE), EACCES);
    SY_TRY((flags & ANONYMOUS) ? SY_OK : content_to_map(process, arguments, &content));
    SY_REQUIRE(process->answer == 0, -process->answer);
    SY_TRY(charge_search(process));
    uint64_t start = (flags & (FIXED | FIXED_IF_FREE)) ? arguments[0] : find_room(process, size);
    SY_REQUIRE(start % SY_GUEST_PAGE_BYTES == 0, EINVAL);
    SY_REQUIRE(may_change(process, start, size) && has_room_for_mappings(process), ENOMEM);
    if (sy_mappings_overlap(&memory->mappings, start, start + size)) {
        SY_REQUIRE(!(flags & FIXED_IF_FREE), EEXIST);
        SY_TRY(sy_memory_unmap(memory, start, start + size));
    }
    SY_TRY(map_with_content(process, start, size, access_for(arguments[2]), content));
    return sy_answer(process, (int64_t)start);
}

SY_DEFINE_CALL(munmap) {
    sy_guest_memory *memory = memory_of(process);
    SY_REQUIRE(may_change(process, arguments[0], arguments[1]), EINVAL);
    uint64_t end = sy_page_ceiling(arguments[0] + arguments[1]);
    const sy_mapping *mapping = sy_mappings_find(&memory->mappings, arguments[0]);
    bool splits = mapping != NULL && mapping->start < arguments[0] && end < mapping->end;
    SY_REQUIRE(!splits || has_room_for_mappings(process), ENOMEM);
    return sy_memory_unmap(memory, arguments[0], end);
}

SY_DEFINE_CALL(mprotect) {
    sy_guest_memory *memory = memory_of(process);
    uint64_t start = arguments[0];
    SY_REQUIRE(start % SY_GUEST_PAGE_BYTES == 0, EINVAL);
    SY_REQUIRE(arguments[1] > 0, 0);
    SY_REQUIRE(may_change(process, start, arguments[1]) && !(arguments[2] & SY_MAY_EXECUTE),
               EACCES);
    SY_REQUIRE(has_room_for_mappings(process), ENOMEM);
    SY_TRY(charge_search(process));
    uint64_t end = sy_page_ceiling(start + arguments[1]);
    for (uint64_t at = start; at < end;) {
        const sy_mapping *mapping = sy_mappings_find(&memory->mappings, at);
        SY_REQUIRE(mapping != NULL, ENOMEM);
        at = mapping->end;
    }
    return sy_memory_protect(memory, start, end, access_for(arguments[2]));
}

/* Whether the range lies in one mapping of ordinary memory, as malloc's do. */
static bool is_plain(const sy_linux_process *process, uint64_t start, uint64_t size) {
    const sy_mapping *mapping = sy_mappings_find(&memory_of(process)->mappings, start);
    return may_change(process, start, size) && mapping != NULL && size <= mapping->end - start &&
           mapping->access == READ_AND_WRITE && !mapping->is_image;
}

/* Moves what has been touched a chunk at a time, so that the two copies are never both counted. */
static sy_status move_contents(sy_linux_process *process, uint64_t from, uint64_t to,
                               uint64_t size) {
    sy_guest_memory *memory = memory_of(process);
    uint64_t unmapped = from;
    for (uint64_t at = from, end; at < from + size; at = end) {
        end = SY_MIN(from + size, (at / SY_CHUNK_BYTES + 1) * SY_CHUNK_BYTES);
        if (memory->touched[at / SY_CHUNK_BYTES]) {
            SY_TRY(sy_copy_to_guest(process, to + (at - from), memory->bytes + at, end - at));
            SY_TRY(sy_memory_unmap(memory, unmapped, end));
            unmapped = end;
        }
    }
    return unmapped == from + size ? SY_OK : sy_memory_unmap(memory, unmapped, from + size);
}

SY_DEFINE_CALL(mremap) {
    sy_guest_memory *memory = memory_of(process);
    uint64_t start = arguments[0];
    uint64_t old_size = sy_page_ceiling(arguments[1]);
    uint64_t size = sy_page_ceiling(arguments[2]);
    SY_REQUIRE(size > 0 && (uint32_t)arguments[3] <= MAY_MOVE, EINVAL);
    SY_REQUIRE(is_plain(process, start, old_size), EFAULT);
    SY_REQUIRE(has_room_for_mappings(process), ENOMEM);
    process->answer = (int64_t)start;
    if (size <= old_size) {
        return size == old_size ? SY_OK : sy_memory_unmap(memory, start + size, start + old_size);
    }
    if (may_change(process, start, size) &&
        !sy_mappings_overlap(&memory->mappings, start + old_size, start + size)) {
        return sy_memory_map(memory, start + old_size, start + size, READ_AND_WRITE);
    }
    SY_TRY(charge_search(process));
    uint64_t moved = (arguments[3] & MAY_MOVE) ? find_room(process, size) : 0;
    SY_REQUIRE(moved != 0, ENOMEM);
    SY_TRY(sy_memory_map(memory, moved, moved + size, READ_AND_WRITE));
    SY_TRY(move_contents(process, start, moved, old_size));
    return sy_answer(process, (int64_t)moved);
}

/* Only MADV_DONTNEED has an effect that a program could see: the memory reads as zero again. */
SY_DEFINE_CALL(madvise) {
    uint64_t start = arguments[0];
    uint64_t size = sy_page_ceiling(arguments[1]);
    SY_REQUIRE((uint32_t)arguments[2] == NOT_NEEDED && size > 0, 0);
    SY_REQUIRE(is_plain(process, start, size), EINVAL);
    SY_TRY(sy_memory_unmap(memory_of(process), start, start + size));
    return sy_memory_map(memory_of(process), start, start + size, READ_AND_WRITE);
}
