/* Makes system calls with arguments drawn from its seed, and prints a hash of the answers. It does
 * without the C library, whose memory those calls may take away. It is for our machine alone. */
#include <sys/syscall.h>

static unsigned long state = 1;

static unsigned long below(unsigned long bound) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (state >> 33) % bound;
}

#define AMONG(array) (array)[below(sizeof(array) / sizeof(array)[0])]

static long call(long number, const long *arguments) {
    register long a0 __asm__("a0") = arguments[0], a1 __asm__("a1") = arguments[1],
                     a2 __asm__("a2") = arguments[2], a3 __asm__("a3") = arguments[3],
                     a4 __asm__("a4") = arguments[4], a5 __asm__("a5") = arguments[5],
                     a7 __asm__("a7") = number;
    __asm__ volatile("ecall"
                     : "+r"(a0)
                     : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a7)
                     : "memory");
    return a0;
}

#define ARENA (8L << 30)

/* The letters are a descriptor, a path, an address, a page, a size, flags and a small number. */
static long argument_of(char kind) {
    static const char *const paths[] = {"a",    "b",     "a/b", "a/b/c", "..",         ".",
                                        "a/..", "given", "/",   "",      "/dev/stdin", "/dev/zero"};
    static const long edges[] = {0,        -1,        -4096,     1L << 31, 1L << 32,  24L << 30,
                                 1L << 35, 1UL << 63, ~0UL >> 1, 0x10000,  0x7FFFF000};
    static const long flags[] = {0,     1,     2,    0102, 0102, 01002,
                                 02002, 0x200, 0x22, 0x32, 0x32, 0x1000};
    switch (below(12) == 0 ? '?' : kind) {
    case 'd':
        return below(2) ? -100 : (long)below(8);
    case 'p':
        return (long)AMONG(paths);
    case 'a':
        return ARENA + (long)below(1 << 19);
    case 'g':
        return ARENA + 4096 * (long)below(128);
    case 's':
        return (long)below(2L << below(18));
    case 'f':
        return AMONG(flags);
    case 'n':
        return (long)below(8);
    case '0':
        return 0;
    default:
        return AMONG(edges) + (below(2) ? 0 : (long)below(9) - 4);
    }
}

static const struct {
    long number;
    char kinds[7];
} calls[] = {
    {SYS_openat, "dpf"},
    {SYS_openat, "dpf"},
    {SYS_close, "n"},
    {SYS_mkdirat, "dp"},
    {SYS_unlinkat, "dpf"},
    {SYS_renameat2, "dpdp0"},
    {SYS_chdir, "p"},
    {SYS_getcwd, "as"},
    {SYS_getdents64, "nas"},
    {SYS_newfstatat, "dpaf"},
    {SYS_dup3, "nn"},
    {SYS_fcntl, "nns"},
    {SYS_read, "nas"},
    {SYS_write, "nas"},
    {SYS_readv, "nan"},
    {SYS_writev, "nan"},
    {SYS_pread64, "nass"},
    {SYS_pwrite64, "nas0"},
    {SYS_lseek, "nsn"},
    {SYS_ftruncate, "ns"},
    {SYS_getrandom, "as"},
    {SYS_mmap, "gsnfn0"},
    {SYS_mmap, "gsnfn0"},
    {SYS_munmap, "gs"},
    {SYS_mprotect, "gsn"},
    {SYS_mremap, "gssn"},
    {SYS_madvise, "gsn"},
    {SYS_brk, "g"},
    {SYS_rt_sigaction, "naa"},
    {-1, "??????"},
    {-1, "aaaaaa"},
    {-1, "naasss"},
};

static int ends_the_program(long number) {
    return number == SYS_exit || number == SYS_exit_group ||
           (number >= SYS_kill && number <= SYS_tgkill);
}

void run(const char *seed) {
    unsigned long hash = 0;
    long output = call(SYS_fcntl, (const long[6]){1, 0, 200});
    for (; *seed != '\0'; seed++) {
        state = state * 10 + (unsigned long)*seed;
    }
    call(SYS_mmap, (const long[6]){ARENA, 1 << 19, 3, 0x32});
    for (int turn = 0; turn < 600; turn++) {
        __auto_type chosen = &AMONG(calls);
        long number = chosen->number < 0 ? (long)below(300) : chosen->number;
        long arguments[6];
        for (int index = 0; index < 6; index++) {
            arguments[index] = argument_of(chosen->kinds[index]);
        }
        hash = hash * 31 + (ends_the_program(number) ? 0 : (unsigned long)call(number, arguments));
    }
    call(SYS_write, (const long[6]){output, (long)&hash, sizeof hash});
    call(SYS_exit, (const long[6]){0});
}

__asm__(".globl _start\n_start: ld a0, 16(sp)\nj run");
