// This program has a bug. Run it to see the line that crashes,
// and the calls that led there.
#include <stdio.h>
#include <stdlib.h>

struct node {
    int value;
    struct node *next;
};

struct node *push(struct node *list, int value) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){value, list};
    return node;
}

int find(struct node *list, int value) {
    int place = 0;
    while (list->value != value) {
        list = list->next;
        place++;
    }
    return place;
}

int main(void) {
    struct node *squares = NULL;
    for (int root = 1; root <= 10; root++) {
        squares = push(squares, root * root);
    }
    fprintf(stderr, "49 is at %d\n", find(squares, 49));
    fprintf(stderr, "50 is at %d\n", find(squares, 50));
    return 0;
}
