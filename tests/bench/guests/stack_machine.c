/* A small interpreter, whose time goes on one switch. */
#include <stdio.h>

enum { PUSH, LOAD, STORE, ADD, MULTIPLY, HALVE, ODD, GREATER, JUMP, JUMP_UNLESS, STOP };
enum { NUMBER, STEPS };

/* Counts the steps of the Collatz sequence. */
/* clang-format off */
static volatile const int program[] = {
    LOAD, NUMBER, PUSH, 1, GREATER, JUMP_UNLESS, 40,
    LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS,
    LOAD, NUMBER, ODD, JUMP_UNLESS, 33,
    LOAD, NUMBER, PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, NUMBER, JUMP, 0, STOP, STOP,
    LOAD, NUMBER, HALVE, STORE, NUMBER, JUMP, 0,
    STOP,
};

static void run(long *variables) {
    long stack[16];
    for (int at = 0, top = 0;;) {
        switch (program[at++]) {
        case PUSH: stack[top++] = program[at++]; break;
        case LOAD: stack[top++] = variables[program[at++]]; break;
        case STORE: variables[program[at++]] = stack[--top]; break;
        case ADD: top--; stack[top - 1] += stack[top]; break;
        case MULTIPLY: top--; stack[top - 1] *= stack[top]; break;
        case HALVE: stack[top - 1] /= 2; break;
        case ODD: stack[top - 1] &= 1; break;
        case GREATER: top--; stack[top - 1] = stack[top - 1] > stack[top]; break;
        case JUMP: at = program[at]; break;
        case JUMP_UNLESS: at = stack[--top] ? at + 1 : program[at]; break;
        default: return;
        }
    }
}
/* clang-format on */

int main(void) {
    long variables[2] = {0};
    for (int start = 1; start < 60000; start++) {
        variables[NUMBER] = start;
        run(variables);
    }
    printf("%ld\n", variables[STEPS]);
}
