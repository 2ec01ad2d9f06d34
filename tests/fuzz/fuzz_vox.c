/* Any bytes as a MagicaVoxel file. */
#include "fuzz.h"

#include "assets/assets.h"

#include <stdlib.h>

/* A small file may show a great many voxels, which would only make the search slow. */
static void *allocate(void *user, size_t bytes) {
    (void)user;
    return bytes <= 1 << 22 ? malloc(bytes) : NULL;
}

static void release(void *user, void *block, size_t bytes) {
    (void)user;
    (void)bytes;
    free(block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    varve_memory *memory =
        varve_memory_create(&(varve_allocator){sizeof(varve_allocator), NULL, allocate, release});
    varve_asset asset = {0};
    varve_error error = {0};
    varve_status status =
        asset_decode_vox(memory, &(asset_file){data, .size = size}, &asset, &error);
    for (size_t i = 0; status == VARVE_OK && i < asset.voxel_count; i++) {
        if (asset.voxels[i].colour < 1 || asset.voxels[i].colour > 255) {
            abort();
        }
    }
    if (status != VARVE_OK && error.message[0] == '\0') {
        abort();
    }
    varve_memory_destroy(memory);
    return 0;
}
