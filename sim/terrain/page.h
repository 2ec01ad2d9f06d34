/* A page: one chunk's blocks as bytes, starting with the number of its codec. docs/terrain.md has
 * the format. */
#ifndef TERRAIN_PAGE_H
#define TERRAIN_PAGE_H

#include "terrain/grid.h"

enum { TERRAIN_CODEC_RAW, TERRAIN_CODEC_COLUMNS };

enum {
    TERRAIN_MAX_PAGE = 1 + 2 * TERRAIN_BLOCKS,
    TERRAIN_PAGE_ROOM = TERRAIN_MAX_PAGE + 256, /* encoding may overshoot by a column */
};

/* Returns the page's size. `out` has TERRAIN_PAGE_ROOM bytes. */
size_t terrain_page_encode(const terrain_chunk *chunk, uint8_t *out);

/* False if the bytes are not a page. */
bool terrain_page_decode(const uint8_t *bytes, size_t size, terrain_chunk *chunk);

#endif
