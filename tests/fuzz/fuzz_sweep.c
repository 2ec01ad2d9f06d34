/* A sweep's results, as `merge` reads them: whatever is accepted can be merged and written. */
#include "check/sweep.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    varve_error error;
    varve_value *root = NULL;
    if (varve_json_parse(data, size, "fuzz", &root, &error) != VARVE_OK) {
        return 0;
    }
    varve_memory *memory = varve_memory_create(NULL);
    sweep_results shard, whole;
    char *files[] = {"fuzz"};
    if (sweep_read(memory, root, &shard, &error) == VARVE_OK &&
        sweep_merge(memory, &shard, files, 1, &whole, &error) == VARVE_OK) {
        sweep_write(&whole, varve_set_kind(root, "", VARVE_OBJECT));
    }
    varve_memory_destroy(memory);
    varve_value_destroy(root);
    return 0;
}
