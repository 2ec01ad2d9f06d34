/* Raw heightmaps, as terrain tools and engines export them: a square of little-endian 16-bit
 * samples, with no header. */
#include "assets/assets.h"

varve_status asset_decode_r16(varve_memory *memory, const asset_file *file, varve_asset *asset,
                              varve_error *error) {
    size_t side = (size_t)sqrt((double)file->size / 2);
    if (side == 0 || 2 * side * side != file->size) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "a raw heightmap is a square of 16-bit samples, which %zu bytes are "
                               "not; save one of another shape or depth as PNG",
                               file->size);
    }
    uint16_t *samples = varve_alloc(memory, side * side, sizeof *samples);
    if (samples == NULL) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < side * side; i++) {
        samples[i] = (uint16_t)asset_u16_at(file->bytes + 2 * i);
    }
    asset->samples = samples;
    asset->width = asset->height = (uint32_t)side;
    asset->depth = 16;
    return VARVE_OK;
}
