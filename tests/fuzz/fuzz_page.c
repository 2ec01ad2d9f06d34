/* Any bytes as a terrain page, as a group's heights and a page tied to them, and as a region's
 * index. What decodes must survive a round trip. */
#include "fuzz.h"

#include "terrain/edits.h"
#include "terrain/group.h"

#include <stdlib.h>

static void try_page(const uint8_t *data, size_t size) {
    static terrain_chunk first, second;
    static uint8_t page[TERRAIN_PAGE_ROOM];
    if (terrain_page_decode(data, size, &first) &&
        (!terrain_page_decode(page, terrain_page_encode(&first, page), &second) ||
         memcmp(&first, &second, sizeof first) != 0)) {
        abort();
    }
}

static void try_tied(const uint8_t *data, size_t size) {
    static terrain_heights heights;
    varve_memory *memory = varve_memory_create(NULL);
    terrain_bytes page = {0};
    terrain_heights_decode(&heights, data + size / 2, size - size / 2);
    if (terrain_group_untie(memory, &heights, (uint32_t)size % TERRAIN_GROUP_PAGES, data, size / 2,
                            &page) == VARVE_OK) {
        try_page(page.items, page.count);
    }
    varve_memory_destroy(memory);
}

static void try_index(const uint8_t *data, size_t size) {
    varve_context context = {.memory = varve_memory_create(NULL)};
    terrain_edits first = {.context = &context}, second = first;
    ibox face = terrain_face_of(ivec3(TERRAIN_MAX_WIDTH, 512, TERRAIN_MAX_WIDTH));
    terrain_edits_read_fills(&second, face, &(terrain_cursor){data, size, false});
    terrain_edits_clear(&second);
    uint32_t key = UINT32_MAX >> TERRAIN_REGION_SHIFT;
    terrain_bytes bytes = {0};
    if (terrain_region_read(&first, key, &(terrain_cursor){data, size, false}) == VARVE_OK &&
        terrain_region_write(&first, first.regions.items, &bytes) == VARVE_OK) {
        terrain_cursor cursor = terrain_cursor_on(&bytes);
        if (terrain_region_read(&second, key, &cursor) != VARVE_OK ||
            terrain_edits_hash(&first) != terrain_edits_rehash(&second)) {
            abort();
        }
    }
    varve_memory_destroy(context.memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_page(data, size);
    try_tied(data, size);
    try_index(data, size);
    return 0;
}
