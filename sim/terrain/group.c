/* Finding the height field of a group's pages, and turning heights back into a page's levels. */
#include "terrain/group.h"

#include "platform/bits.h"

enum {
    DATUM = 2 * TERRAIN_SIDE, /* the height at which the lowest pages are just wholly ground */
    LEVELS_SAVED = 360,       /* of a page's 512 bytes of levels, about what zstd takes away */
};

static size_t size_of(const terrain_pages *pages, uint32_t place) {
    return pages->starts[place + 1] - pages->starts[place];
}

static uint32_t pattern_of(const terrain_profile *profile) {
    return profile->edges >> bits_lowest32(profile->edges);
}

static bool is_surface(const terrain_profile *profile) {
    return profile->edges != 0 && profile->strip[0] != TERRAIN_AIR &&
           profile->strip[3 * TERRAIN_SIDE - 1] == TERRAIN_AIR;
}

static bool read_profile(const terrain_pages *pages, uint32_t place, terrain_profile *profile) {
    return size_of(pages, place) > 0 && terrain_page_profile(pages->bytes + pages->starts[place],
                                                             size_of(pages, place), profile);
}

size_t terrain_group_roughness(const terrain_pages *pages) {
    size_t rough = 0;
    for (uint32_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        terrain_profile profile;
        if (read_profile(pages, i, &profile) && is_surface(&profile)) {
            const uint8_t *page = pages->bytes + pages->starts[i];
            size_t end = profile.end + TERRAIN_COLUMNS / 2;
            for (size_t at = profile.end; at < end && at < size_of(pages, i); at++) {
                rough += page[at] != 0;
            }
        }
    }
    return rough;
}

/* The pages vote for their pattern of layers, each by its count of edges. */
static bool choose_surface(const terrain_pages *pages, terrain_profile *surface) {
    uint32_t patterns[TERRAIN_GROUP_PAGES], winner = 0;
    for (uint32_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        patterns[i] =
            read_profile(pages, i, surface) && is_surface(surface) ? pattern_of(surface) : 0;
    }
    int most = 0;
    for (uint32_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        int votes = 0;
        for (uint32_t k = i; k < TERRAIN_GROUP_PAGES && patterns[i] != 0; k++) {
            votes += patterns[k] == patterns[i] ? bits_count32(patterns[i]) : 0;
        }
        winner = votes > most ? i : winner;
        most = terrain_max(most, votes);
    }
    return most > 0 && read_profile(pages, winner, surface);
}

static void levels_from(const terrain_heights *heights, uint32_t place,
                        const terrain_profile *profile, uint8_t *levels) {
    int32_t base = profile->low + DATUM + (int32_t)(place >> 4) * TERRAIN_SIDE;
    for (size_t z = 0; z < TERRAIN_SIDE; z++) {
        const uint8_t *row =
            &heights->at[(place >> 2 & 3) * TERRAIN_SIDE + z][(place & 3) * TERRAIN_SIDE];
        for (size_t x = 0; x < TERRAIN_SIDE; x++) {
            *levels++ = (uint8_t)terrain_clamp(base - row[x], profile->low, profile->high);
        }
    }
}

/* A column's height comes from the highest page in which it is not all air. Pages are given from
 * the bottom up. */
static void raise_heights(terrain_heights *heights, uint32_t place, const terrain_profile *profile,
                          const terrain_chunk *chunk, bool lowest) {
    uint8_t levels[TERRAIN_COLUMNS];
    terrain_page_levels(chunk, profile, levels);
    int32_t base = profile->low + DATUM + (int32_t)(place >> 4) * TERRAIN_SIDE;
    for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
        if (lowest || levels[i] != profile->high) {
            heights->at[(place >> 2 & 3) * TERRAIN_SIDE + i / TERRAIN_SIDE]
                       [(place & 3) * TERRAIN_SIDE + i % TERRAIN_SIDE] =
                (uint8_t)(base - levels[i]);
        }
    }
}

/* The four pages above one square. One whose own layers have the surface's pattern keeps their
 * types, as snow does among grass. */
static varve_status tie_stack(varve_memory *memory, const terrain_pages *pages, uint32_t square,
                              const terrain_profile *surface, terrain_tying *tying) {
    terrain_profile profiles[4];
    size_t costs[4] = {0};
    bool lowest = true;
    for (uint32_t y = 0, place = square; y < 4; y++, place += 16) {
        size_t size = size_of(pages, place);
        if (read_profile(pages, place, &profiles[y]) &&
            terrain_page_decode(pages->bytes + pages->starts[place], size, &tying->stack[y])) {
            costs[y] = size - (profiles[y].edges != 0 ? LEVELS_SAVED : 0);
            if (!is_surface(&profiles[y]) || pattern_of(&profiles[y]) != pattern_of(surface)) {
                profiles[y] = *surface;
            }
            raise_heights(&tying->heights, place, &profiles[y], &tying->stack[y], lowest);
            lowest = false;
        }
    }
    for (uint32_t y = 0, place = square; y < 4; y++, place += 16) {
        if (costs[y] == 0) {
            continue;
        }
        uint8_t levels[TERRAIN_COLUMNS];
        levels_from(&tying->heights, place, &profiles[y], levels);
        size_t size = terrain_page_encode_tied(&tying->stack[y], &profiles[y], levels, tying->page);
        if (size < costs[y]) {
            tying->heights.present |= (uint16_t)(1 << square);
            VARVE_TRY(terrain_bytes_add(memory, &tying->pages[place], tying->page, size));
        }
    }
    return VARVE_OK;
}

varve_status terrain_group_tie(varve_memory *memory, const terrain_pages *pages,
                               terrain_tying *tying) {
    tying->heights.present = 0;
    for (size_t i = 0; i < TERRAIN_GROUP_PAGES; i++) {
        tying->pages[i].count = 0;
    }
    terrain_profile surface;
    if (!choose_surface(pages, &surface)) {
        return VARVE_OK;
    }
    memset(tying->heights.at, 0, sizeof tying->heights.at);
    for (uint32_t square = 0; square < 16; square++) {
        VARVE_TRY(tie_stack(memory, pages, square, &surface, tying));
    }
    return VARVE_OK;
}

varve_status terrain_group_untie(varve_memory *memory, const terrain_heights *heights,
                                 uint32_t place, const uint8_t *page, size_t size,
                                 terrain_bytes *out) {
    terrain_profile profile;
    if (!terrain_page_profile(page, size, &profile) || profile.edges == 0) {
        return VARVE_BAD_INPUT;
    }
    uint8_t levels[TERRAIN_COLUMNS];
    levels_from(heights, place, &profile, levels);
    uint8_t *at = terrain_bytes_room(memory, out, size + TERRAIN_MAX_LEVEL_BYTES);
    if (at == NULL) {
        return VARVE_NO_MEMORY;
    }
    out->count += terrain_page_untie(page, size, &profile, levels, at);
    return VARVE_OK;
}
