/* Stands in for libFuzzer: gives a target each file of a folder, whole and cut short. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "platform/folders.h"
#include "text/text.h"

enum { CUTS = 16 };

static void feed(const uint8_t *bytes, size_t size) {
    uint8_t *exact = malloc(size ? size : 1); /* so that a sanitizer sees any overrun */
    LLVMFuzzerTestOneInput(memcpy(exact, bytes, size), size);
    free(exact);
}

int main(int argc, char **argv) {
    varve_memory *memory = varve_memory_create(NULL);
    os_names files = {0};
    if (argc != 2 || !os_list_folder(memory, argv[1], &files) || files.count == 0) {
        fputs("give a folder that holds a corpus\n", stderr);
        return 1;
    }
    size_t replayed = 0;
    for (size_t i = 0; i < files.count; i++) {
        char path[OS_PATH_SIZE];
        snprintf(path, sizeof path, "%s/%s", argv[1], files.items[i]);
        uint8_t *bytes;
        size_t size;
        if (text_read_file(memory, path, 1 << 24, &bytes, &size, NULL) == VARVE_OK) {
            for (size_t cut = 0; cut <= CUTS; cut++) {
                feed(bytes, size * cut / CUTS);
            }
            replayed++;
        }
    }
    int status = replayed != files.count;
    varve_memory_destroy(memory);
    return status;
}
