/* Decoders from a file's bytes to an asset. Each takes its arrays from `memory`, fills the members
 * of its own kind, and checks its limits before it allocates. An error gives the cause, and for
 * text the line; the caller adds the file. */
#ifndef HARNESS_ASSETS_H
#define HARNESS_ASSETS_H

#include <varve/asset.h>
#include <varve/memory.h>

typedef varve_status asset_decoder(varve_memory *memory, const uint8_t *bytes, size_t size,
                                   varve_asset *asset, varve_error *error);

asset_decoder asset_decode_obj, asset_decode_stl, asset_decode_png, asset_decode_vox;

/* The decoder for a file's name, whatever the case of its extension. */
varve_status asset_decoder_for(varve_asset_kind kind, const char *name, asset_decoder **decoder,
                               varve_error *error);

#endif
