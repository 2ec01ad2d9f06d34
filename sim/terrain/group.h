/* The surface of a group of 4 by 4 by 4 pages, as one height field that they share. A page that is
 * *tied* to it keeps its profile and its patches, and takes its levels from the heights. */
#ifndef TERRAIN_GROUP_H
#define TERRAIN_GROUP_H

#include "terrain/bytes.h"
#include "terrain/heights.h"
#include "terrain/page.h"

/* A page's place in its group is x + 4z + 16y. */
enum { TERRAIN_GROUP_PAGES = 64 };

typedef struct terrain_pages {
    const uint8_t *bytes;
    uint32_t starts[TERRAIN_GROUP_PAGES + 1];
} terrain_pages;

/* The scratch space and the result of tying. */
typedef struct terrain_tying {
    terrain_heights heights;                  /* none is present if no page was tied */
    terrain_bytes pages[TERRAIN_GROUP_PAGES]; /* empty for one that is left as it is */
    terrain_chunk stack[4];
    uint8_t page[TERRAIN_PAGE_ROOM];
} terrain_tying;

/* The bytes of levels that are not zero, in the pages that have ground below and air above. */
size_t terrain_group_roughness(const terrain_pages *pages);

/* Ties those of some self-contained pages that get smaller by it. */
varve_status terrain_group_tie(varve_memory *memory, const terrain_pages *pages,
                               terrain_tying *tying);

/* Appends a tied page to `out` as a self-contained one. VARVE_BAD_INPUT if it is not sound. */
varve_status terrain_group_untie(varve_memory *memory, const terrain_heights *heights,
                                 uint32_t place, const uint8_t *page, size_t size,
                                 terrain_bytes *out);

#endif
