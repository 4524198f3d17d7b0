/* How system calls reach the program's memory. */
#include "vm/riscv/linux/calls.h"
#include "vm/riscv/machine/surcharges.h"

sy_status sy_guest_buffer(sy_linux_process *process, uint64_t address, uint64_t size,
                          unsigned access, char **bytes) {
    sy_riscv_machine *machine = process->machine;
    sy_status status = sy_memory_prepare(&machine->memory, address, size, access);
    SY_TRY(status == SY_RUNTIME_ERROR ? SY_BAD_ADDRESS : status);
    *bytes = (char *)machine->memory.bytes + (size == 0 ? 0 : address);
    return sy_meter_charge(&machine->meter, size / SY_BYTES_PER_INSTRUCTION);
}

sy_status sy_copy_from_guest(sy_linux_process *process, void *to, uint64_t address, size_t size) {
    char *bytes;
    SY_TRY(sy_guest_buffer(process, address, size, SY_MAY_READ, &bytes));
    memcpy(to, bytes, size);
    return SY_OK;
}

sy_status sy_copy_to_guest(sy_linux_process *process, uint64_t address, const void *from,
                           size_t size) {
    char *bytes;
    SY_TRY(sy_guest_buffer(process, address, size, SY_MAY_WRITE, &bytes));
    memcpy(bytes, from, size);
    return SY_OK;
}

sy_status sy_guest_path(sy_linux_process *process, uint64_t address, sy_text *path) {
    sy_guest_memory *memory = &process->machine->memory;
    for (size_t length = 0;; length++) {
        sy_status status = sy_memory_prepare_small(memory, address + length, 1, SY_MAY_READ);
        SY_TRY(status == SY_RUNTIME_ERROR ? SY_BAD_ADDRESS : status);
        SY_TRY(sy_meter_charge(memory->meter, 1));
        if (memory->bytes[address + length] == '\0' || length == SY_MAXIMUM_PATH_BYTES) {
            *path = (sy_text){(char *)memory->bytes + address, length};
            return SY_OK;
        }
    }
}

sy_status sy_fill_with_random(sy_linux_process *process, uint64_t address, uint64_t size) {
    char *bytes;
    SY_TRY(sy_guest_buffer(process, address, size, SY_MAY_WRITE, &bytes));
    for (uint64_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
        uint64_t bits = sy_execution_random(process->execution);
        memcpy(bytes + offset, &bits, SY_MIN(sizeof bits, size - offset));
    }
    return sy_answer(process, (int64_t)size);
}
