/* Golden files: whatever parses must write back as a file that parses, and agrees with it. */
#include "check/drift.h"
#include "fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    varve_memory *memory = varve_memory_create(NULL);
    golden first, second;
    varve_error error;
    if (golden_parse(memory, data, size, &first, &error) == VARVE_OK) {
        char *text = NULL;
        size_t length = 0;
        FILE *stream = open_memstream(&text, &length);
        golden_write(stream, &first);
        fflush(stream);
        int32_t frame = 0;
        if (golden_parse(memory, (const uint8_t *)text, length, &second, &error) != VARVE_OK ||
            drift_report(stream, &first, &second, false, &frame)) {
            abort();
        }
        fclose(stream);
        free(text);
    }
    varve_memory_destroy(memory);
    return 0;
}
