/* Uses memory in the way that its argument names, and otherwise does the same each time. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK = 64 << 10, COUNT = 16, SIZE = COUNT * CHUNK };

static char *map(long size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void touch(volatile char *bytes) {
    for (int chunk = 0; chunk < COUNT; chunk++) {
        bytes[chunk * CHUNK + chunk]++;
    }
}

static int fill(const char *name) {
    int file = creat(name, 0644);
    return ftruncate(file, SIZE) == 0 ? file : -1;
}

int main(int count, char **arguments) {
    char *bytes = map(SIZE);
    map(4L << 30);
    switch (arguments[count - 1][0]) {
    case 't':
        touch(bytes);
        return 0;
    case 'e': /* One access lies across the edge of a chunk. */
        __asm__ volatile("ld zero, -4(%0)" : : "r"(bytes + CHUNK));
        return 0;
    case 'u':
        touch(bytes);
        munmap(bytes, SIZE);
        touch(map(2 * SIZE) + SIZE);
        return 0;
    case 'm':
        touch(bytes);
        bytes = mremap(bytes, SIZE, 9 * SIZE, MREMAP_MAYMOVE);
        return bytes[5 * CHUNK + 5] != 1;
    case 'f':
        return fill("one") < 0 || fill("two") < 0;
    case 'r':
        return close(fill("one")) || unlink("one") || ftruncate(fill("two"), 0) || fill("new") < 0;
    case 'o': /* A removed file counts for as long as it is open. */
        return fill("one") < 0 || unlink("one") || fill("two") < 0;
    case 'g':
        return lseek(open("given", O_RDONLY), 0, SEEK_END) != SIZE;
    case 'c':
        return write(open("given", O_WRONLY), "x", 1) != 1;
    case 's':
        for (;;) {
            *(volatile char *)map(2 * CHUNK) = 1;
        }
    default:
        return 0;
    }
}
