/* A page: one chunk's blocks as bytes, starting with the number of its codec. docs/terrain.md has
 * the format. */
#ifndef TERRAIN_PAGE_H
#define TERRAIN_PAGE_H

#include "terrain/grid.h"

enum { TERRAIN_CODEC_RAW, TERRAIN_CODEC_COLUMNS, TERRAIN_CODEC_TIED };

enum {
    TERRAIN_MAX_PAGE = 1 + 2 * TERRAIN_BLOCKS,
    TERRAIN_PAGE_ROOM = TERRAIN_MAX_PAGE + 256, /* encoding may overshoot by a column */
    TERRAIN_MAX_LEVEL_BYTES = TERRAIN_COLUMNS * 3 / 2,
};

/* Returns the page's size. `out` has TERRAIN_PAGE_ROOM bytes. */
size_t terrain_page_encode(const terrain_chunk *chunk, uint8_t *out);

/* False if the bytes are not a page. */
bool terrain_page_decode(const uint8_t *bytes, size_t size, terrain_chunk *chunk);

/* ---- For groups, whose pages share their levels --------------------------------------------- */

/* A column with its end blocks repeated, so that 32 blocks from any level are a column too. */
typedef struct terrain_profile {
    uint16_t strip[3 * TERRAIN_SIDE];
    uint32_t edges;
    int32_t low, high; /* levels beyond these give the same columns as these do */
    size_t end;        /* of its bytes in the page that it was read from */
} terrain_profile;

/* False if the page has none. */
bool terrain_page_profile(const uint8_t *bytes, size_t size, terrain_profile *profile);

/* The level at which a profile best fits each column. */
void terrain_page_levels(const terrain_chunk *chunk, const terrain_profile *profile,
                         uint8_t *levels);

/* A page without its levels. Returns its size, or SIZE_MAX if they might not fit back in. */
size_t terrain_page_encode_tied(const terrain_chunk *chunk, const terrain_profile *profile,
                                const uint8_t *levels, uint8_t *out);

/* Puts the levels back, which adds up to TERRAIN_MAX_LEVEL_BYTES. Returns the size. */
size_t terrain_page_untie(const uint8_t *bytes, size_t size, const terrain_profile *profile,
                          const uint8_t *levels, uint8_t *out);

#endif
