#include <stdio.h>

int main(void) {
    puts("Hello, RISC-V.");
    return 0;
}
