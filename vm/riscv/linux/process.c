/* Starts a process as Linux would: with three open streams, and its arguments on the stack. */
#include <elf.h>

#include "vm/riscv/linux/calls.h"

enum { RANDOM_BYTES = 16, STACK_ALIGNMENT = 16, CLOCK_TICKS = 100 };

#define EXTENSION(letter) (1U << ((letter) - 'a'))
#define RV64GC                                                                            \
    (EXTENSION('i') | EXTENSION('m') | EXTENSION('a') | EXTENSION('f') | EXTENSION('d') | \
     EXTENSION('c'))

static const char program_name[] = "program";

static const char *argument_at(const sy_options *options, size_t index) {
    return index == 0 ? program_name : options->args[index - 1];
}

/* Writes the bytes at *address, and moves that past them. */
static sy_status put(sy_linux_process *process, uint64_t *address, const void *bytes, size_t size) {
    *address += size;
    return sy_copy_to_guest(process, *address - size, bytes, size);
}

/* From the top down: the arguments' text, random bytes, the auxiliary vector, an empty environment,
 * the arguments' addresses, and their count. */
static sy_status build_stack(sy_linux_process *process) {
    const sy_options *options = &process->execution->options;
    const sy_executable *executable = process->machine->executable;
    uint64_t count = options->arg_count + 1;
    uint64_t text = SY_STACK_TOP;
    for (size_t index = 0; index < count; index++) {
        text -= strlen(argument_at(options, index)) + 1;
    }
    uint64_t random = text - RANDOM_BYTES;
    /* clang-format off */
    const uint64_t after_arguments[] = {
        0, 0, /* These end the arguments and the environment. */
        AT_PHDR, executable->headers_address, AT_PHENT, sizeof(Elf64_Phdr),
        AT_PHNUM, executable->header_count, AT_PAGESZ, SY_GUEST_PAGE_BYTES,
        AT_ENTRY, executable->entry, AT_HWCAP, RV64GC, AT_CLKTCK, CLOCK_TICKS,
        AT_UID, SY_USER_ID, AT_EUID, SY_USER_ID, AT_GID, SY_USER_ID, AT_EGID, SY_USER_ID,
        AT_SECURE, 0, AT_RANDOM, random, AT_EXECFN, text, AT_NULL, 0,
    };
    /* clang-format on */
    uint64_t table = (random - sizeof after_arguments - (count + 1) * sizeof(uint64_t)) /
                     STACK_ALIGNMENT * STACK_ALIGNMENT;
    process->machine->registers[SY_RISCV_SP] = table;
    SY_TRY(sy_fill_with_random(process, random, RANDOM_BYTES));
    SY_TRY(put(process, &table, &count, sizeof count));
    for (size_t index = 0; index < count; index++) {
        const char *argument = argument_at(options, index);
        SY_TRY(put(process, &table, &text, sizeof text));
        SY_TRY(put(process, &text, argument, strlen(argument) + 1));
    }
    return put(process, &table, after_arguments, sizeof after_arguments);
}

/* The program pays nothing for what is done before its first instruction. */
static sy_status build_stack_uncharged(sy_linux_process *process) {
    sy_meter *meter = &process->machine->meter;
    sy_meter real = *meter;
    meter->left = INT64_MAX;
    sy_status status = build_stack(process);
    *meter = real;
    return status == SY_BAD_ADDRESS ? SY_STACK_LIMIT : status;
}

sy_status sy_linux_start(sy_linux_process *process, sy_riscv_machine *machine,
                         sy_execution *execution) {
    const sy_executable *executable = machine->executable;
    const sy_segment *last = &executable->segments[executable->segment_count - 1];
    const sy_file *refused = NULL;
    process->machine = machine;
    process->execution = execution;
    process->break_start = process->break_end = sy_page_ceiling(last->address + last->size);
    sy_status status =
        sy_file_system_start(&process->files, &machine->memory, &execution->options, &refused);
    if (status == SY_RUNTIME_ERROR) {
        return sy_machine_fail(machine,
                               "The file name '%s' is empty, too long, or taken by another file.",
                               sy_excerpt_of((sy_text){refused->name, strlen(refused->name)}).text);
    }
    SY_TRY(status);
    for (size_t stream = 0; stream < SY_COUNT_OF(process->files.streams); stream++) {
        SY_TRY(sy_open_node(process, process->files.streams[stream],
                            stream == 0 ? 0 : SY_OPEN_WRITE_ONLY));
    }
    return build_stack_uncharged(process);
}

void sy_linux_free(sy_linux_process *process) {
    for (unsigned number = 0; number < SY_MAXIMUM_DESCRIPTORS; number++) {
        sy_close_descriptor(process, number);
    }
    if (process->execution != NULL) {
        sy_file_system_hand_back(&process->files, &process->execution->options.host);
    }
    sy_file_system_free(&process->files);
}
