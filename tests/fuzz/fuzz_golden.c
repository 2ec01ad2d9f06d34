/* Golden files: whatever parses must write back as a file that parses, and agrees with it. */
#include "fuzz.h"

#include <varve/golden.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    varve_memory *memory = varve_memory_create(NULL);
    varve_golden *first, *second = NULL;
    if (varve_golden_parse(data, size, "first", &first, NULL) == VARVE_OK) {
        char *text = varve_golden_text(memory, first), *report;
        if (varve_golden_parse(text, strlen(text), "second", &second, NULL) != VARVE_OK ||
            !varve_golden_agrees(first, second, false, memory, &report, &(int32_t){0})) {
            abort();
        }
    }
    varve_golden_destroy(first);
    varve_golden_destroy(second);
    varve_memory_destroy(memory);
    return 0;
}
