/* Rings of level of detail, as in a geometry clipmap (Losasso and Hoppe, 2004). */
#include "terrain/rings.h"

#include "terrain/query.h"

enum { FIRST_CELL = 16, UNKNOWN = -1 };

/* The column that a corner takes its height from. */
static varve_ivec3 column_at(const terrain_ring *ring, ibox face, int32_t x, int32_t z) {
    return ivec3(terrain_clamp(ring->origin.x + x * ring->cell, face.low.x, face.high.x - 1), 0,
                 terrain_clamp(ring->origin.z + z * ring->cell, face.low.z, face.high.z - 1));
}

void terrain_ring_outdate(terrain_ring *ring, ibox face, ibox box) {
    for (int32_t z = 0; z <= ring->cells && ring->cells > 0; z++) {
        int32_t row = column_at(ring, face, 0, z).z;
        for (int32_t x = 0; x <= ring->cells && row >= box.low.z && row < box.high.z; x++) {
            int32_t column = column_at(ring, face, x, z).x;
            if (column >= box.low.x && column < box.high.x) {
                ring->heights.items[z * (ring->cells + 1) + x] = UNKNOWN;
                ring->outdated = true;
            }
        }
    }
}

void terrain_ring_free(terrain_ring *ring) {
    varve_list_free(&ring->heights);
    varve_list_free(&ring->spare);
    varve_list_free(&ring->corners);
    *ring = (terrain_ring){0};
}

static varve_status move_ring(terrain_blocks *blocks, terrain_ring *ring, varve_ivec3 origin,
                              int32_t cell, int32_t cells) {
    varve_memory *memory = blocks->context->memory;
    int32_t side = cells + 1;
    size_t count = (size_t)side * (size_t)side;
    if (!VARVE_RESIZE(memory, &ring->spare, count) ||
        !VARVE_RESIZE(memory, &ring->heights, count)) {
        return VARVE_NO_MEMORY;
    }
    bool keeps = ring->cells == cells;
    int32_t dx = (origin.x - ring->origin.x) / cell, dz = (origin.z - ring->origin.z) / cell;
    ring->origin = origin;
    ring->cell = cell;
    ring->cells = cells;
    memcpy(ring->spare.items, ring->heights.items, count * sizeof *ring->spare.items);
    for (int32_t z = 0; z < side; z++) {
        for (int32_t x = 0; x < side; x++) {
            bool kept = keeps && x + dx >= 0 && x + dx < side && z + dz >= 0 && z + dz < side;
            int32_t height = kept ? ring->spare.items[(z + dz) * side + x + dx] : UNKNOWN;
            if (height == UNKNOWN) {
                varve_ivec3 column = column_at(ring, blocks->face, x, z);
                height = terrain_surface(blocks, column.x, column.z);
            }
            ring->heights.items[z * side + x] = (int16_t)height;
        }
    }
    return blocks->status;
}

/* Along the outer edge every other corner lies on the next ring's straight edge, to leave no crack.
 */
static float corner_height(const terrain_ring *ring, int32_t x, int32_t z) {
    const int16_t *height = &ring->heights.items[z * (ring->cells + 1) + x];
    ptrdiff_t along = (z == 0 || z == ring->cells) && x % 2 == 1   ? 1
                      : (x == 0 || x == ring->cells) && z % 2 == 1 ? ring->cells + 1
                                                                   : 0;
    return (float)(height[-along] + height[along]) / 2;
}

static varve_status mesh_ring(const terrain_blocks *blocks, terrain_ring *ring) {
    size_t most = (size_t)ring->cells * (size_t)ring->cells * 12;
    if (!VARVE_RESERVE(blocks->context->memory, &ring->corners, most)) {
        return VARVE_NO_MEMORY;
    }
    ibox face = blocks->face;
    float *out = ring->corners.items;
    for (int32_t z = 0; z < ring->cells; z++) {
        for (int32_t x = 0; x < ring->cells; x++) {
            varve_ivec3 low = {ring->origin.x + x * ring->cell,
                               ring->heights.items[z * (ring->cells + 1) + x] - 1,
                               ring->origin.z + z * ring->cell};
            ibox cell = {{low.x, 0, low.z}, {low.x + ring->cell, 1, low.z + ring->cell}};
            cell = ibox_intersection(cell, face);
            if (ibox_empty(cell) || ibox_contains(ring->hole, low)) {
                continue;
            }
            for (int32_t i = 0; i < 4; i++, out += 3) {
                int32_t far_x = i >> 1, far_z = (i ^ far_x) & 1;
                out[0] = (float)((far_x ? cell.high.x : cell.low.x) - ring->origin.x);
                out[1] = corner_height(ring, x + far_x, z + far_z);
                out[2] = (float)((far_z ? cell.high.z : cell.low.z) - ring->origin.z);
            }
        }
    }
    ring->corners.count = (size_t)(out - ring->corners.items);
    ring->hash = varve_hash(ring->corners.items, ring->corners.count * sizeof *out,
                            varve_hash(&ring->origin, sizeof ring->origin, 0));
    ring->stamp = blocks->context->stamp;
    return VARVE_OK;
}

varve_status terrain_rings_lay(terrain_blocks *blocks, terrain_ring *rings, int32_t count,
                               ibox cube) {
    /* The first ring also covers the ground that lies above or below the cube. */
    ibox hole = terrain_blocks_in(cube);
    int32_t width = ibox_size(hole).x, cells = 2 * width / FIRST_CELL;
    varve_ivec3 centre = {hole.low.x + width / 2, 0, hole.low.z + width / 2};
    for (int32_t level = 0; level < count; level++) {
        terrain_ring *ring = &rings[level];
        /* A ring's edges lie on the grid of the next. */
        int32_t cell = FIRST_CELL << level, half = cells / 2 * cell;
        varve_ivec3 origin = {(centre.x & -(2 * cell)) - half, 0, (centre.z & -(2 * cell)) - half};
        if (ring->outdated || ring->cells != cells || !ivec3_equal(ring->origin, origin) ||
            !ivec3_equal(ring->hole.low, hole.low)) {
            ring->hole = hole;
            ring->outdated = false;
            VARVE_TRY(move_ring(blocks, ring, origin, cell, cells));
            VARVE_TRY(mesh_ring(blocks, ring));
        }
        hole = (ibox){{origin.x, -1, origin.z},
                      {origin.x + 2 * half, TERRAIN_MAX_HEIGHT + 1, origin.z + 2 * half}};
    }
    return VARVE_OK;
}
