/* glTF and GLB files, and the cutting of what they hold. */
#include "mesh.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_mesh(asset_decode_gltf, data, size);
}
