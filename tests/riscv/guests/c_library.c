/* Uses the parts of C that lean most on the machine, and prints what they give. */
#include <dirent.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile int table[16384][16384];
static jmp_buf landing;
static sigjmp_buf signal_landing;

static __attribute__((noinline)) long descend(long depth, int leaps) {
    volatile long here = depth;
    if (depth == 0 && leaps) {
        longjmp(landing, 7);
    }
    return depth == 0 ? 0 : descend(depth - 1, leaps) + here;
}

static void deep(void) {
    printf("%ld\n", descend(1000000, 0));
    for (volatile int turn = 0; turn < 100; turn++) {
        int value = setjmp(landing);
        if (value == 0) {
            descend(turn, 1);
        } else if (turn % 33 == 0) {
            printf("landed with %d on turn %d\n", value, turn);
        }
    }
}

static void corner(void) {
    for (int row = 0; row < 30; row++) {
        for (int column = 0; column <= row; column++) {
            table[row][column] =
                column == 0 ? 1 : table[row - 1][column - 1] + table[row - 1][column];
        }
    }
    printf("%d %d of %zu bytes\n", table[29][14], table[16383][16383], sizeof table);
}

static void numbers(void) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (int mode = 0; mode < 4; mode++) {
        volatile double one = 1;
        double doubles = 0;
        float floats = 0;
        long double longs = 0;
        fesetround(modes[mode]);
        feclearexcept(FE_ALL_EXCEPT);
        for (int term = 1; term < 200; term++) {
            doubles += sin(one * term) / term + exp(-one / term) + rint(term / 2.0) + round(-0.5);
            floats += powf(one / term, 1.5f) + floorf(term / 3.0f);
            longs += one / (long double)term;
        }
        printf("%a %a %La %.30Lf %d\n", doubles, floats, longs, logl(longs),
               fetestexcept(FE_ALL_EXCEPT));
    }
    printf("%g %g %f %ld\n", strtod("1e-320", NULL), strtod("1e400", NULL), sqrt(atof("-1")),
           (long)atof("1e30"));
}

/* Two blocks that grow in turn cannot both stay where they are. */
static void growth(void) {
    unsigned char *blocks[2] = {NULL, NULL};
    unsigned long sum = 0;
    size_t size = 1;
    for (; size < 20000000; size = size * 3 + 1) {
        for (int which = 0; which < 2; which++) {
            blocks[which] = realloc(blocks[which], size);
            blocks[which][size - 1] = (unsigned char)(size % 251 + which);
        }
    }
    for (size_t at = 1; at < size; at = at * 3 + 1) {
        sum = sum * 257 + blocks[0][at - 1] + blocks[1][at - 1];
    }
    free(blocks[0]);
    printf("%lu %d\n", sum, ((volatile char *)calloc(1, 10000000))[797160]);
}

static void files(void) {
    char line[32];
    mkdir("notes", 0777);
    FILE *file = fopen("notes/a.txt", "w+");
    for (int number = 0; number < 1000; number++) {
        fprintf(file, "line %03d\n", number);
    }
    fseek(file, 9 * 500, SEEK_SET);
    printf("%s", fgets(line, sizeof line, file));
    fclose(file);
    printf("%d\n", rename("notes/a.txt", "b.txt"));
    printf("%s\n", fopen("notes/a.txt", "r") == NULL ? "gone" : "still there");
    file = tmpfile();
    fputs("temporary\n", file);
    rewind(file);
    printf("%s", fgets(line, sizeof line, file));

    /* A listing misses nothing, though it takes several calls and each entry is removed. */
    int removed = 0;
    for (int number = 0; number < 150; number++) {
        char name[300];
        sprintf(name, "notes/%0250d", number);
        fclose(fopen(name, "w"));
    }
    DIR *directory = opendir("notes");
    for (struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        removed += unlinkat(dirfd(directory), entry->d_name, 0) == 0;
    }
    printf("%d removed, %d\n", removed, rmdir("notes"));
}

static void input(void) {
    struct stat status;
    char word[32];
    fstat(0, &status);
    const char *text = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, 0, 0);
    printf("%d %ld %.5s %d\n", S_ISREG(status.st_mode), status.st_size, text, text[status.st_size]);
    printf("%d %s\n", scanf("%31s", word), word);
    if (freopen("b.txt", "r", stdin) != NULL) {
        printf("%d %s\n", scanf("%*s %31s", word), word);
    }
}

static void on_signal(int number) {
    static int calls;
    printf("signal %d, call %d\n", number, ++calls);
    if (calls == 1) {
        raise(number); /* It is blocked until this handler returns. */
        puts("raised again");
    } else if (number == SIGUSR2) {
        siglongjmp(signal_landing, 1);
    }
}

static void signals(void) {
    sigset_t set;
    signal(SIGUSR1, on_signal);
    signal(SIGUSR2, on_signal);
    raise(SIGUSR1);
    puts("returned");
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGUSR1);
    puts("blocked");
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    if (sigsetjmp(signal_landing, 1) == 0) {
        raise(SIGUSR2);
    }
    signal(SIGTERM, SIG_IGN);
    printf("%d %d\n", raise(SIGTERM), raise(SIGCHLD));
}

int main(void) {
    deep();
    corner();
    numbers();
    growth();
    files();
    input();
    signals();
    return 3;
}
