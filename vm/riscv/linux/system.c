/* Ending the program, and what it is told of the system. No answer depends on the run's limits, so
 * a program that fits within them costs the same under any. */
#include "vm/riscv/linux/calls.h"

/* Linux's futex operations and resource numbers. */
enum { WAIT = 0, WAKE = 1, WAIT_BITS = 9, WAKE_BITS = 10, OPERATION_MASK = 127 };
enum { OPEN_FILES = 7, RESOURCE_COUNT = 16 };
enum { NAME_BYTES = 65, SYSTEM_WORDS = 14, TOTAL_MEMORY = 4, FREE_MEMORY = 5, MEMORY_UNIT = 13 };

SY_DEFINE_CALL(exit_group) {
    return sy_execution_exit(process->execution, (int)(arguments[0] & 0xFF));
}

SY_DEFINE_CALL(exit) {
    return sy_linux_exit_group(process, arguments);
}

SY_DEFINE_CALL(getrandom) {
    return sy_fill_with_random(process, arguments[0], arguments[1]);
}

/* With one thread there is nobody to wake, and nobody to be woken by. */
SY_DEFINE_CALL(futex) {
    uint64_t operation = arguments[1] & OPERATION_MASK;
    uint32_t value;
    SY_REQUIRE(operation != WAKE && operation != WAKE_BITS, 0);
    SY_REQUIRE(operation == WAIT || operation == WAIT_BITS, ENOSYS);
    SY_TRY(sy_copy_from_guest(process, &value, arguments[0], sizeof value));
    SY_REQUIRE(value == (uint32_t)arguments[2], EAGAIN);
    SY_REQUIRE(arguments[3] == 0, ETIMEDOUT);
    return sy_machine_fail(process->machine,
                           "Deadlock: the program waits for another thread, and there is none.");
}

SY_DEFINE_CALL(sched_getaffinity) {
    uint64_t one_processor = 1;
    SY_REQUIRE(arguments[1] >= sizeof one_processor, EINVAL);
    SY_TRY(sy_copy_to_guest(process, arguments[2], &one_processor, sizeof one_processor));
    return sy_answer(process, sizeof one_processor);
}

SY_DEFINE_CALL(uname) {
    static const char names[6][NAME_BYTES] = {"Linux", "stackyard", "6.1.0", "#1", "riscv64", ""};
    return sy_copy_to_guest(process, arguments[0], names, sizeof names);
}

SY_DEFINE_CALL(sysinfo) {
    static const uint64_t words[SYSTEM_WORDS] = {[TOTAL_MEMORY] = SY_MMAP_END - SY_MMAP_START,
                                                 [FREE_MEMORY] = SY_MMAP_END - SY_MMAP_START,
                                                 [MEMORY_UNIT] = 1};
    return sy_copy_to_guest(process, arguments[0], words, sizeof words);
}

/* A program may ask for any limit, as those that want a deep stack do, and nothing changes. */
SY_DEFINE_CALL(prlimit64) {
    uint32_t resource = (uint32_t)arguments[1];
    uint64_t limit = resource == OPEN_FILES ? SY_MAXIMUM_DESCRIPTORS : UINT64_MAX;
    uint64_t limits[2] = {limit, limit};
    SY_REQUIRE(resource < RESOURCE_COUNT, EINVAL);
    return arguments[3] == 0 ? SY_OK
                             : sy_copy_to_guest(process, arguments[3], limits, sizeof limits);
}
