/* What closes the rings. The first ring's hole is left open only where the shown chunks hold all of
 * the surface; the rest of it is patched, and walls join the patches and the ring to the blocks,
 * metre by metre. At the edge of the face a skirt drops to the bottom. */
#include "terrain/rings.h"

typedef enum cover { BEYOND_FACE, BY_RING, BY_PATCH, BY_BLOCKS } cover;

enum { MOST_CELLS = 4 * (2 * TERRAIN_MAX_RADIUS + 1) };

typedef struct sewing {
    terrain_blocks *blocks;
    terrain_ring *ring;
    const terrain_shown *shown;
    uint8_t covers[MOST_CELLS][MOST_CELLS];
    int32_t lowest; /* of the generator's ground */
    bool fitted;
} sewing;

/* A stretch of a cell's side, from the ring's origin. The cell is on the right, seen from above. */
typedef struct edge {
    varve_ivec2 from, way, inward;
    float heights[2]; /* the ring's, at the ends */
    int32_t length;
} edge;

static bool span_is_shown(const sewing *work, varve_ivec3 chunk, terrain_span span) {
    int32_t last = terrain_max(chunk.y, (span.high - 1) >> 5);
    for (chunk.y = terrain_max(terrain_min(chunk.y, (span.low - 1) >> 5), 0); chunk.y <= last;
         chunk.y++) {
        if (!terrain_is_shown(work->shown, chunk)) {
            return false;
        }
    }
    return true;
}

/* Loose bounds on the ground mostly settle it, and cost no noise. */
static bool surface_is_shown(const sewing *work, varve_ivec3 sample) {
    const terrain_generator *generator = &work->blocks->generator;
    varve_ivec3 chunk = terrain_chunk_of(sample);
    if (chunk.y >= 0 && !terrain_is_shown(work->shown, chunk)) {
        return false;
    }
    terrain_span loose = {work->lowest, terrain_highest(generator, terrain_blocks_of(chunk))};
    return span_is_shown(work, chunk, loose) ||
           span_is_shown(work, chunk, terrain_chunk_span(generator, chunk));
}

static cover cover_of(const sewing *work, int32_t x, int32_t z) {
    const terrain_ring *ring = work->ring;
    varve_ivec3 sample = terrain_ring_sample(ring, x, z);
    if (ibox_empty(terrain_ring_cell(ring, work->blocks->face, x, z))) {
        return BEYOND_FACE;
    }
    if (!ibox_contains(ring->hole, sample)) {
        return BY_RING;
    }
    return work->shown == NULL || surface_is_shown(work, sample) ? BY_BLOCKS : BY_PATCH;
}

static edge side_of(const sewing *work, int32_t x, int32_t z, int side) {
    static const varve_ivec2 corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    const terrain_ring *ring = work->ring;
    ibox cell = ibox_move(terrain_ring_cell(ring, work->blocks->face, x, z),
                          ivec3(-ring->origin.x, 0, -ring->origin.z));
    varve_ivec2 a = corners[side], b = corners[side + 1], way = {b.x - a.x, b.y - a.y};
    return (edge){.from = {a.x ? cell.high.x : cell.low.x, a.y ? cell.high.z : cell.low.z},
                  .way = way,
                  .inward = {-way.y, way.x},
                  .heights = {terrain_ring_corner(ring, x + a.x, z + a.y),
                              terrain_ring_corner(ring, x + b.x, z + b.y)},
                  .length = way.x ? ibox_size(cell).x : ibox_size(cell).z};
}

static float height_along(const edge *side, float t) {
    return side->heights[0] + (side->heights[1] - side->heights[0]) * t / (float)side->length;
}

/* A wall between the ring's edge and a level. Where the edge is higher it faces the cell, or with
 * `outward` away from it. */
static void add_wall(sewing *work, const edge *side, float from, float to, float level,
                     uint16_t type, bool outward) {
    const float ts[] = {from, to, to, from};
    float corners[12];
    for (size_t i = 0; i < 4; i++) {
        float *corner = corners + 3 * (outward ? 3 - i : i);
        corner[0] = (float)side->from.x + (float)side->way.x * ts[i];
        corner[1] = i < 2 ? level : height_along(side, ts[i]);
        corner[2] = (float)side->from.y + (float)side->way.y * ts[i];
    }
    work->fitted = work->fitted && terrain_quads_add(work->blocks->context->memory,
                                                     &work->ring->seam, corners, type);
}

/* Where the edge crosses the level, the wall is two triangles that face opposite ways. */
static void add_step(sewing *work, const edge *side, int32_t from, int32_t to, terrain_top top) {
    float level = top.height, start = (float)from, end = (float)to;
    float first = height_along(side, start) - level, last = height_along(side, end) - level;
    if (first * last < 0) {
        float crossing = start + (end - start) * first / (first - last);
        add_wall(work, side, start, crossing, level, top.type, false);
        start = crossing;
    }
    if (first != 0 || last != 0) {
        add_wall(work, side, start, end, level, top.type, false);
    }
}

static void join_to_blocks(sewing *work, const edge *side) {
    const terrain_ring *ring = work->ring;
    terrain_top before = {0};
    int32_t start = 0;
    for (int32_t t = 0; t < side->length; t++) {
        /* The column whose middle is half a metre along, and half a metre in. */
        int32_t x = side->from.x + ((side->way.x * (2 * t + 1) + side->inward.x) >> 1);
        int32_t z = side->from.y + ((side->way.y * (2 * t + 1) + side->inward.y) >> 1);
        terrain_top top = terrain_top_of(work->blocks, ring->origin.x + x, ring->origin.z + z,
                                         ring->natural, ring->hole.high.y - 1);
        if (t > 0 && (top.height != before.height || top.type != before.type)) {
            add_step(work, side, start, t, before);
            start = t;
        }
        before = top;
    }
    add_step(work, side, start, side->length, before);
}

static void sew_cell(sewing *work, int32_t x, int32_t z, bool inland) {
    static const varve_ivec2 beyond[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    terrain_ring *ring = work->ring;
    cover own = work->covers[z][x];
    if (own == BY_PATCH) {
        ring->patched = true;
        work->fitted = work->fitted && terrain_ring_add_cell(work->blocks, ring, x, z, &ring->seam);
    }
    bool may_have_walls = own == BY_BLOCKS ? work->shown != NULL : own != BEYOND_FACE && !inland;
    for (int side = 0; side < 4 && may_have_walls; side++) {
        int32_t next_x = x + beyond[side].x, next_z = z + beyond[side].y;
        bool within = next_x >= 0 && next_x < ring->cells && next_z >= 0 && next_z < ring->cells;
        cover next = within ? work->covers[next_z][next_x]
                     : ibox_empty(terrain_ring_cell(ring, work->blocks->face, next_x, next_z))
                         ? BEYOND_FACE
                         : BY_RING;
        if (own != BY_BLOCKS && next == BEYOND_FACE) {
            edge rim = side_of(work, x, z, side);
            add_wall(work, &rim, 0, (float)rim.length, 0, TERRAIN_STONE, true);
        } else if (own == BY_BLOCKS && (next == BY_RING || next == BY_PATCH)) {
            edge joint = side_of(work, x, z, side);
            ring->patched |= ibox_contains(ring->hole, ivec3(ring->origin.x + next_x * ring->cell,
                                                             ring->hole.low.y,
                                                             ring->origin.z + next_z * ring->cell));
            join_to_blocks(work, &joint);
        }
    }
}

static ibox cells_of_hole(const terrain_ring *ring) {
    ibox hole = ibox_move(ring->hole, ivec3(-ring->origin.x, 0, -ring->origin.z));
    return (ibox){{hole.low.x / ring->cell, 0, hole.low.z / ring->cell},
                  {hole.high.x / ring->cell, 1, hole.high.z / ring->cell}};
}

varve_status terrain_ring_sew(terrain_blocks *blocks, terrain_ring *ring,
                              const terrain_shown *shown) {
    ring->seam.types.count = ring->seam.corners.count = 0;
    ring->patched = false;
    ibox around = ibox_grow(terrain_ring_area(ring), 1);
    around.low.y = 0;
    around.high.y = 1;
    bool inland = ibox_covers(blocks->face, around);
    if (shown == NULL && inland) {
        return VARVE_OK;
    }
    sewing work = {.blocks = blocks,
                   .ring = ring,
                   .shown = shown,
                   .lowest = terrain_lowest(&blocks->generator),
                   .fitted = true};
    /* Away from the edge of the face, there is nothing to do beyond the hole. */
    ibox cells = inland ? cells_of_hole(ring) : (ibox){.high = {ring->cells, 1, ring->cells}};
    memset(work.covers, BY_RING, sizeof work.covers);
    IBOX_EACH(cell, cells) {
        work.covers[cell.z][cell.x] = (uint8_t)cover_of(&work, cell.x, cell.z);
    }
    IBOX_EACH(cell, cells) {
        sew_cell(&work, cell.x, cell.z, inland);
    }
    VARVE_TRY(blocks->status);
    return work.fitted ? VARVE_OK : VARVE_NO_MEMORY;
}
