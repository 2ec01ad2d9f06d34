/* Rings of level of detail, as in a geometry clipmap (Losasso and Hoppe, 2004). */
#include "terrain/rings.h"

enum { FIRST_CELL = 16, UNKNOWN = -1 };

/* The column that a corner takes its height from. */
static varve_ivec3 column_at(const terrain_ring *ring, ibox face, int32_t x, int32_t z) {
    return ivec3(terrain_clamp(ring->origin.x + x * ring->cell, face.low.x, face.high.x - 1), 0,
                 terrain_clamp(ring->origin.z + z * ring->cell, face.low.z, face.high.z - 1));
}

void terrain_ring_untrim(terrain_ring *ring, ibox box) {
    bool inside = !ring->patched && ibox_covers(ibox_grow(ring->hole, -1), box);
    ring->trimmed &= inside || !ibox_overlaps(terrain_ring_area(ring), box);
}

void terrain_ring_outdate(terrain_ring *ring, ibox face, ibox box) {
    if (ring->cells == 0) {
        return;
    }
    terrain_ring_untrim(ring, box);
    for (int32_t z = 0; z <= ring->cells; z++) {
        int32_t row = column_at(ring, face, 0, z).z;
        for (int32_t x = 0; x <= ring->cells && row >= box.low.z && row < box.high.z; x++) {
            int32_t column = column_at(ring, face, x, z).x;
            if (column >= box.low.x && column < box.high.x) {
                ring->tops.items[z * (ring->cells + 1) + x].height = UNKNOWN;
                ring->outdated = true;
            }
        }
    }
}

void terrain_ring_free(terrain_ring *ring) {
    varve_list_free(&ring->tops);
    varve_list_free(&ring->spare);
    varve_list_free(&ring->ground.corners);
    varve_list_free(&ring->ground.types);
    varve_list_free(&ring->seam.corners);
    varve_list_free(&ring->seam.types);
    varve_list_free(&ring->builds);
    *ring = (terrain_ring){0};
}

/* Beyond the face, corners repeat those before them, which are known. */
static terrain_top find_top(terrain_blocks *blocks, const terrain_ring *ring, int32_t x,
                            int32_t z) {
    const terrain_top *own = &ring->tops.items[z * (ring->cells + 1) + x];
    varve_ivec3 column = column_at(ring, blocks->face, x, z);
    varve_ivec3 before = column_at(ring, blocks->face, x - 1, z - 1);
    if (z > 0 && column.z == before.z) {
        return own[-(ring->cells + 1)];
    }
    return x > 0 && column.x == before.x
               ? own[-1]
               : terrain_top_of(blocks, column.x, column.z, ring->natural, TERRAIN_MAX_HEIGHT);
}

/* Every other corner of the ring within is one of this ring's too. */
static void copy_from_inner(terrain_ring *ring, const terrain_ring *inner) {
    int32_t side = ring->cells + 1, dx = (inner->origin.x - ring->origin.x) / ring->cell,
            dz = (inner->origin.z - ring->origin.z) / ring->cell;
    for (int32_t z = 0; z < side; z += 2) {
        for (int32_t x = 0; x < side; x += 2) {
            ring->tops.items[(dz + z / 2) * side + dx + x / 2] = inner->tops.items[z * side + x];
        }
    }
}

static varve_status find_tops(terrain_blocks *blocks, terrain_ring *ring) {
    terrain_top *top = ring->tops.items;
    for (int32_t z = 0; z <= ring->cells; z++) {
        for (int32_t x = 0; x <= ring->cells; x++, top++) {
            *top = top->height == UNKNOWN ? find_top(blocks, ring, x, z) : *top;
        }
    }
    return blocks->status;
}

static varve_status move_ring(terrain_blocks *blocks, terrain_ring *ring, varve_ivec3 origin,
                              int32_t cell, int32_t cells) {
    varve_memory *memory = blocks->context->memory;
    int32_t side = cells + 1;
    size_t count = (size_t)side * (size_t)side;
    if (!VARVE_RESIZE(memory, &ring->spare, count) || !VARVE_RESIZE(memory, &ring->tops, count)) {
        return VARVE_NO_MEMORY;
    }
    bool keeps = ring->cells == cells;
    int32_t dx = (origin.x - ring->origin.x) / cell, dz = (origin.z - ring->origin.z) / cell;
    ring->origin = origin;
    ring->cell = cell;
    ring->cells = cells;
    memcpy(ring->spare.items, ring->tops.items, count * sizeof *ring->spare.items);
    for (int32_t z = 0; z < side; z++) {
        for (int32_t x = 0; x < side; x++) {
            bool kept = keeps && x + dx >= 0 && x + dx < side && z + dz >= 0 && z + dz < side;
            ring->tops.items[z * side + x] = kept ? ring->spare.items[(z + dz) * side + x + dx]
                                                  : (terrain_top){.height = UNKNOWN};
        }
    }
    return VARVE_OK;
}

/* Along the outer edge every other corner lies on the next ring's straight edge, to leave no crack.
 */
float terrain_ring_corner(const terrain_ring *ring, int32_t x, int32_t z) {
    const terrain_top *top = &ring->tops.items[z * (ring->cells + 1) + x];
    ptrdiff_t along = (z == 0 || z == ring->cells) && x % 2 == 1   ? 1
                      : (x == 0 || x == ring->cells) && z % 2 == 1 ? ring->cells + 1
                                                                   : 0;
    return (float)(top[-along].height + top[along].height) / 2;
}

static bool reserve_quads(varve_memory *memory, terrain_quads *quads, size_t count) {
    return (quads->types.capacity >= count && quads->corners.capacity >= 12 * count) ||
           (VARVE_RESERVE(memory, &quads->types, count) &&
            VARVE_RESERVE(memory, &quads->corners, 12 * count));
}

bool terrain_quads_add(varve_memory *memory, terrain_quads *quads, const float corners[12],
                       uint16_t type) {
    if (!reserve_quads(memory, quads, quads->types.count + 1)) {
        return false;
    }
    memcpy(quads->corners.items + quads->corners.count, corners, 12 * sizeof *corners);
    quads->corners.count += 12;
    quads->types.items[quads->types.count++] = type;
    return true;
}

static inline void put_cell(const terrain_ring *ring, ibox cell, int32_t x, int32_t z,
                            terrain_quads *quads) {
    float *out = quads->corners.items + quads->corners.count;
    const terrain_top *front = &ring->tops.items[z * (ring->cells + 1) + x],
                      *back = front + ring->cells + 1;
    bool outermost = x == 0 || z == 0 || x + 1 == ring->cells || z + 1 == ring->cells;
    for (int32_t i = 0; i < 4; i++, out += 3) {
        int32_t far_x = i >> 1, far_z = (i ^ far_x) & 1;
        out[0] = (float)((far_x ? cell.high.x : cell.low.x) - ring->origin.x);
        out[1] = outermost ? terrain_ring_corner(ring, x + far_x, z + far_z)
                           : (float)(far_z ? back : front)[far_x].height;
        out[2] = (float)((far_z ? cell.high.z : cell.low.z) - ring->origin.z);
    }
    quads->corners.count += 12;
    /* The highest corner gives the type, so that a peak keeps its snow. */
    front += front[1].height > front[0].height;
    back += back[1].height > back[0].height;
    quads->types.items[quads->types.count++] = (back->height > front->height ? back : front)->type;
}

bool terrain_ring_add_cell(const terrain_blocks *blocks, const terrain_ring *ring, int32_t x,
                           int32_t z, terrain_quads *quads) {
    if (!reserve_quads(blocks->context->memory, quads, quads->types.count + 1)) {
        return false;
    }
    put_cell(ring, terrain_ring_cell(ring, blocks->face, x, z), x, z, quads);
    return true;
}

static uint64_t hash_list(const void *items, size_t size, uint64_t hash) {
    return size == 0 ? hash : varve_hash(items, size, hash);
}

static varve_status mesh_ring(const terrain_blocks *blocks, terrain_ring *ring) {
    terrain_quads *ground = &ring->ground;
    ground->corners.count = ground->types.count = 0;
    if (!reserve_quads(blocks->context->memory, ground,
                       (size_t)ring->cells * (size_t)ring->cells)) {
        return VARVE_NO_MEMORY;
    }
    for (int32_t z = 0; z < ring->cells; z++) {
        for (int32_t x = 0; x < ring->cells; x++) {
            ibox cell = terrain_ring_cell(ring, blocks->face, x, z);
            if (!ibox_empty(cell) && !ibox_contains(ring->hole, terrain_ring_sample(ring, x, z))) {
                put_cell(ring, cell, x, z, ground);
            }
        }
    }
    ring->hash = varve_hash(ground->corners.items, ground->corners.count * sizeof(float),
                            varve_hash(&ring->origin, sizeof ring->origin, 0));
    if (ring->natural) {
        ring->hash =
            hash_list(ground->types.items, ground->types.count * sizeof(uint16_t), ring->hash);
    }
    ring->stamp = blocks->context->stamp;
    ring->trimmed = false;
    return VARVE_OK;
}

varve_status terrain_ring_trim(terrain_blocks *blocks, terrain_outlines *outlines,
                               terrain_ring *ring, const terrain_shown *shown) {
    if (ring->trimmed) {
        return VARVE_OK;
    }
    VARVE_TRY(terrain_ring_sew(blocks, ring, shown));
    if (ring->natural) {
        terrain_site site = {terrain_ring_area(ring), ring->hole, shown, ring->cell / 4};
        VARVE_TRY(terrain_builds_find(blocks, outlines, &site, &ring->builds));
        /* Builds stand in for chunks that are yet to be shown, wherever they are in the hole. */
        ring->patched |= shown != NULL && !ibox_covers(shown->whole, shown->cube);
    }
    uint64_t hash = hash_list(ring->seam.corners.items, ring->seam.corners.count * sizeof(float),
                              varve_hash(&ring->origin, sizeof ring->origin, 0));
    hash = hash_list(ring->seam.types.items, ring->seam.types.count * sizeof(uint16_t), hash);
    hash = hash_list(ring->builds.items, ring->builds.count * sizeof *ring->builds.items, hash);
    ring->trim_stamp = hash != ring->trim_hash ? blocks->context->stamp : ring->trim_stamp;
    ring->trim_hash = hash;
    ring->trimmed = true;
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
            ring->natural = blocks->generator.params->lod_builds;
            ring->outdated = false;
            VARVE_TRY(move_ring(blocks, ring, origin, cell, cells));
            if (level > 0) {
                copy_from_inner(ring, ring - 1);
            }
            VARVE_TRY(find_tops(blocks, ring));
            VARVE_TRY(mesh_ring(blocks, ring));
        }
        hole = terrain_ring_area(ring);
    }
    return VARVE_OK;
}
