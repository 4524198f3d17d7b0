/* Does what its input says, for the tests of the service. The input is a word and a number. It
 * first prints the word, and then works for that many rounds, so that a large number makes it hot.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned long work(unsigned long rounds) {
    unsigned long hash = 1;
    for (unsigned long round = 0; round < rounds; round++) {
        hash = hash * 31 + (hash >> 7) + round;
    }
    return hash;
}

/* Prints each argument, and the contents of the file that it names if there is one. */
static void show_arguments(int count, char **arguments) {
    for (int index = 1; index < count; index++) {
        printf("[%s]", arguments[index]);
        FILE *file = fopen(arguments[index], "r+");
        for (int byte; file != NULL && (byte = getc(file)) != EOF;) {
            putchar(byte);
        }
        if (file != NULL) { /* No later run may see this. */
            fputs("changed", file);
            fclose(file);
        }
    }
}

int main(int count, char **arguments) {
    char wish[16] = "";
    unsigned long rounds = 0;
    if (scanf("%15s %lu", wish, &rounds) < 1) {
        return 3;
    }
    puts(wish);
    fflush(stdout);
    volatile unsigned long hash = work(rounds);
    show_arguments(count, arguments);
    if (strcmp(wish, "hash") == 0) {
        printf("%lu\n", hash);
    } else if (strcmp(wish, "read") == 0) {
        for (volatile char *place = malloc(1);; place += 4096) {
            hash += *place;
        }
    } else if (strcmp(wish, "jump") == 0) {
        ((void (*)(void))hash)();
    }
    while (strcmp(wish, "loop") == 0) {
        hash = work(hash % 1000);
    }
    while (strcmp(wish, "malloc") == 0) {
        char *volatile block = malloc(4096);
        memset(block, 1, 4096);
    }
    while (strcmp(wish, "print") == 0) {
        puts("again and again");
    }
    return 0;
}
