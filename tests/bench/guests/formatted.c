/* Formats and parses with the C library, and sorts with qsort. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 300000 };
static char lines[COUNT][32];

static int by_text(const void *left, const void *right) {
    return strcmp(left, right);
}

int main(void) {
    for (int index = 0; index < COUNT; index++) {
        sprintf(lines[index], "%d item%d", rand() % 1000000, index);
    }
    qsort(lines, COUNT, sizeof lines[0], by_text);
    for (int index = 0; index < COUNT; index++) {
        int number;
        char name[32];
        if (sscanf(lines[index], "%d %31s", &number, name) == 2) {
            printf("%s %x\n", name, number);
        }
    }
}
