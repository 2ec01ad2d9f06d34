/* Decoders from a file's bytes to an asset. Each takes its arrays from `memory`, fills the members
 * of its own kind, and checks its limits before it allocates. An error gives the cause, and for
 * text the line; the caller adds the file. */
#ifndef HARNESS_ASSETS_H
#define HARNESS_ASSETS_H

#include <varve/asset.h>
#include <varve/memory.h>

typedef struct asset_file {
    const uint8_t *bytes;
    size_t size;
    bool terminated;  /* a zero follows the bytes, so text needs no copy */
    const char *node; /* the part of a mesh file that is wanted, or NULL for all of it */

    /* Reads another file, by its path from this one's folder. May be NULL. */
    varve_status (*read_beside)(void *user, const char *path, const uint8_t **bytes, size_t *size,
                                varve_error *error);
    void *user;
} asset_file;

typedef varve_status asset_decoder(varve_memory *memory, const asset_file *file, varve_asset *asset,
                                   varve_error *error);

asset_decoder asset_decode_obj, asset_decode_stl, asset_decode_gltf;
asset_decoder asset_decode_png, asset_decode_r16, asset_decode_vox;

/* The decoder for a file's name, whatever the case of its extension. */
varve_status asset_decoder_for(varve_asset_kind kind, const char *name, asset_decoder **decoder,
                               varve_error *error);

/* The node of a name such as "level.glb#door", or NULL if it names a whole file. */
const char *asset_node_of(const char *name);

static inline uint32_t asset_u16_at(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t asset_u32_at(const uint8_t *bytes) {
    return asset_u16_at(bytes) | asset_u16_at(bytes + 2) << 16;
}

static inline float asset_float_at(const uint8_t *bytes) {
    union {
        uint32_t bits;
        float number;
    } both = {asset_u32_at(bytes)};
    return both.number;
}

#endif
