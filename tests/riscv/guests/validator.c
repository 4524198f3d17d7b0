/* An output validator that accepts the answer's first word. Its flags come in pairs: "exit" and a
 * code to end with, or the name of a feedback file and its text. It tells the judges what it saw. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *create(const char *folder, const char *name) {
    char path[256];
    snprintf(path, sizeof path, "%s%s", folder, name);
    return fopen(path, "w");
}

int main(int count, char **words) {
    char input[64] = "", answer[64] = "", output[64] = "", own[64] = "";
    FILE *own_file = fopen("own.txt", "r");
    if (own_file != NULL) {
        fscanf(own_file, "%63s", own);
    }
    fscanf(fopen(words[1], "r"), "%63s", input);
    fscanf(fopen(words[2], "r"), "%63s", answer);
    scanf("%63s", output);
    DIR *folder = opendir(words[3]);
    for (struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        if (entry->d_name[0] != '.') {
            return 1;
        }
    }
    fprintf(create(words[3], "judgemessage.txt"), "saw %s/%s/%s/%s\n", input, answer, output, own);
    for (int index = 4; index + 1 < count; index += 2) {
        if (strcmp(words[index], "exit") == 0) {
            return atoi(words[index + 1]);
        }
        int width = strcmp(words[index + 1], "flood") == 0 ? -2000000 : 0;
        fprintf(create(words[3], words[index]), "%*s\n", width, words[index + 1]);
    }
    return strcmp(answer, output) == 0 ? 42 : 43;
}
