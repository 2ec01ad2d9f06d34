/* Stands in for libFuzzer: gives a target each file of a folder, whole and cut short. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "text/text.h"

enum { CUTS = 16 };

static void feed(const uint8_t *bytes, size_t size) {
    uint8_t *exact = malloc(size ? size : 1); /* so that a sanitizer sees any overrun */
    LLVMFuzzerTestOneInput(memcpy(exact, bytes, size), size);
    free(exact);
}

int main(int argc, char **argv) {
    char pattern[4096];
    glob_t files;
    snprintf(pattern, sizeof pattern, "%s/*", argc == 2 ? argv[1] : "");
    if (argc != 2 || glob(pattern, 0, NULL, &files) != 0) {
        fputs("give a folder that holds a corpus\n", stderr);
        return 1;
    }
    varve_memory *memory = varve_memory_create(NULL);
    size_t replayed = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        uint8_t *bytes;
        size_t size;
        if (text_read_file(memory, files.gl_pathv[i], 1 << 24, &bytes, &size, NULL) == VARVE_OK) {
            for (size_t cut = 0; cut <= CUTS; cut++) {
                feed(bytes, size * cut / CUTS);
            }
            replayed++;
        }
    }
    int status = replayed != files.gl_pathc;
    varve_memory_destroy(memory);
    globfree(&files);
    return status;
}
