/* Greedy meshing. A side's faces lie in 32 slices, each of 32 rows of 32 bits; a quad starts at the
 * first face left, and grows along its row and then across rows while the type stays the same. */
#include "terrain/mesher.h"

#include "platform/bits.h"

/* For each axis, which axes its rows and its bits run along. */
static const int row_axes[3] = {2, 2, 0}, bit_axes[3] = {1, 0, 1};

/* How far apart neighbours along each axis are in a chunk's blocks. */
static const size_t strides[3] = {TERRAIN_SIDE, 1, TERRAIN_COLUMNS};

static const varve_ivec3 outward[TERRAIN_SIDES] = {{-1, 0, 0}, {1, 0, 0},  {0, -1, 0},
                                                   {0, 1, 0},  {0, 0, -1}, {0, 0, 1}};

varve_status terrain_neighbourhood_resolve(terrain_blocks *blocks, varve_ivec3 chunk,
                                           terrain_neighbourhood *around) {
    VARVE_TRY(terrain_resolve_work(blocks, chunk, &around->own));
    if (around->own.origin == TERRAIN_UNIFORM && around->own.type == TERRAIN_AIR) {
        return VARVE_OK;
    }
    for (size_t side = 0; side < TERRAIN_SIDES; side++) {
        varve_ivec3 next = ivec3_add(chunk, outward[side]);
        VARVE_TRY(terrain_resolve(blocks, &blocks->reader, next, &around->beyond[side]));
        if (next.y < 0) {
            around->beyond[side].type = TERRAIN_STONE; /* nobody sees the face from below */
        }
    }
    return VARVE_OK;
}

/* The solid bits of a neighbour, right at least where it touches the chunk. NULL on failure. */
static const uint32_t *find_border(const terrain_blocks *blocks, const terrain_source *source,
                                   size_t side, terrain_worker *worker) {
    uint32_t *solid = worker->borders[side];
    if (source->origin == TERRAIN_UNIFORM) {
        return memset(solid, source->type == TERRAIN_AIR ? 0 : 0xff, sizeof worker->borders[0]);
    }
    if (source->origin == TERRAIN_GENERATED) {
        ibox touching = ibox_grow(terrain_blocks_of(ivec3_sub(source->chunk, outward[side])), 1);
        terrain_generate_solid(&blocks->generator, source->chunk,
                               terrain_part_of(touching, source->chunk), solid);
        return solid;
    }
    if (source->origin == TERRAIN_CACHED) {
        return source->cached->solid;
    }
    const terrain_chunk *chunk = terrain_realise(blocks, source, &worker->other);
    return chunk ? memcpy(solid, chunk->solid, sizeof chunk->solid) : NULL;
}

/* ---- The reference -------------------------------------------------------------------------- */

/* The type of a block if it has air on one side, or else 0. */
static uint16_t face_at(const terrain_chunk *chunk, const uint32_t *border, int side,
                        varve_ivec3 at) {
    varve_ivec3 next = ivec3_add(at, outward[side]);
    const uint32_t *solid = ibox_contains(TERRAIN_WHOLE, next) ? chunk->solid : border;
    bool hidden = solid[terrain_column_of(next.x, next.z)] >> (next.y & 31) & 1;
    return hidden ? 0 : chunk->blocks[terrain_column_of(at.x, at.z)][at.y];
}

static bool all_of(const uint16_t *faces, int count, uint16_t type) {
    return faces[0] == type && terrain_one_type(faces, (size_t)count) == type;
}

static bool merge_by_block(varve_memory *memory, terrain_worker *worker, terrain_quad quad,
                           uint16_t faces[TERRAIN_SIDE][TERRAIN_SIDE]) {
    for (int at = 0; at < TERRAIN_COLUMNS; at++) {
        quad.row = (uint8_t)(at / TERRAIN_SIDE);
        quad.bit = (uint8_t)(at % TERRAIN_SIDE);
        quad.type = faces[quad.row][quad.bit];
        if (quad.type == 0) {
            continue;
        }
        quad.bits = quad.rows = 0;
        while (quad.bit + quad.bits < TERRAIN_SIDE &&
               faces[quad.row][quad.bit + quad.bits] == quad.type) {
            quad.bits++;
        }
        while (quad.row + quad.rows < TERRAIN_SIDE &&
               all_of(&faces[quad.row + quad.rows][quad.bit], quad.bits, quad.type)) {
            memset(&faces[quad.row + quad.rows++][quad.bit], 0, quad.bits * sizeof faces[0][0]);
        }
        if (!VARVE_PUSH(memory, &worker->quads, quad)) {
            return false;
        }
    }
    return true;
}

static bool mesh_by_block(varve_memory *memory, const terrain_chunk *chunk,
                          const uint32_t *const *borders, terrain_worker *worker) {
    for (int side = 0; side < TERRAIN_SIDES; side++) {
        for (int32_t slice = 0, axis = side / 2; slice < TERRAIN_SIDE; slice++) {
            uint16_t faces[TERRAIN_SIDE][TERRAIN_SIDE];
            for (int32_t row = 0; row < TERRAIN_SIDE; row++) {
                for (int32_t bit = 0; bit < TERRAIN_SIDE; bit++) {
                    varve_ivec3 at = axis == 0   ? ivec3(slice, bit, row)
                                     : axis == 1 ? ivec3(bit, slice, row)
                                                 : ivec3(row, bit, slice);
                    faces[row][bit] = face_at(chunk, borders[side], side, at);
                }
            }
            terrain_quad quad = {.side = (uint8_t)side, .slice = (uint8_t)slice};
            if (!merge_by_block(memory, worker, quad, faces)) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Binary greedy meshing ------------------------------------------------------------------ */

/* Whether the chunk and all that touches it are solid, which is quick to tell. */
static bool is_buried(const uint32_t *solid, const uint32_t *const *borders) {
    enum { ROW = TERRAIN_SIDE, LAST_ROW = TERRAIN_COLUMNS - ROW };
    uint32_t all = UINT32_MAX;
    for (size_t row = 0; row < ROW && all == UINT32_MAX; row++) {
        for (size_t i = row * ROW; i < (row + 1) * ROW; i++) {
            all &= solid[i] & (borders[2][i] | INT32_MAX) & (borders[3][i] | ~1U);
        }
        all &= borders[0][row * ROW + ROW - 1] & borders[1][row * ROW] &
               borders[4][LAST_ROW + row] & borders[5][row];
    }
    return all == UINT32_MAX;
}

/* Finds each side's faces, as columns like `solid`. False if there are none. */
static bool find_faces(const uint32_t *restrict solid, const uint32_t *const *borders,
                       uint32_t faces[restrict TERRAIN_SIDES][TERRAIN_COLUMNS]) {
    enum { ROW = TERRAIN_SIDE, LAST_ROW = TERRAIN_COLUMNS - ROW };
    /* First whatever lies beyond each block. */
    memcpy(faces[0] + 1, solid, (TERRAIN_COLUMNS - 1) * sizeof *solid);
    memcpy(faces[1], solid + 1, (TERRAIN_COLUMNS - 1) * sizeof *solid);
    memcpy(faces[4] + ROW, solid, LAST_ROW * sizeof *solid);
    memcpy(faces[5], solid + ROW, LAST_ROW * sizeof *solid);
    for (size_t i = 0; i < ROW; i++) {
        faces[0][i * ROW] = borders[0][i * ROW + ROW - 1];
        faces[1][i * ROW + ROW - 1] = borders[1][i * ROW];
        faces[4][i] = borders[4][LAST_ROW + i];
        faces[5][LAST_ROW + i] = borders[5][i];
    }
    const uint32_t *restrict below = borders[2], *restrict above = borders[3];
    uint32_t any = 0;
    for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
        faces[2][i] = solid[i] << 1 | below[i] >> 31;
        faces[3][i] = solid[i] >> 1 | above[i] << 31;
        for (size_t side = 0; side < TERRAIN_SIDES; side++) {
            faces[side][i] = solid[i] & ~faces[side][i];
            any |= faces[side][i];
        }
    }
    return any != 0;
}

/* Sorts a side's faces into slices, and notes which rows of each have any. */
static void slice_faces(const uint32_t *faces, int axis, uint32_t rows[TERRAIN_SIDE][TERRAIN_SIDE],
                        uint32_t *occupied) {
    for (int z = 0; z < TERRAIN_SIDE; z++) {
        const uint32_t *line = faces + z * TERRAIN_SIDE;
        for (uint32_t columns = lanes_nonzero_u32x32(line); columns != 0; columns &= columns - 1) {
            int x = bits_lowest32(columns);
            if (axis == 1) {
                for (uint32_t left = line[x]; left != 0; left &= left - 1) {
                    rows[bits_lowest32(left)][z] |= 1U << x;
                    occupied[bits_lowest32(left)] |= 1U << z;
                }
            } else {
                int slice = axis == 0 ? x : z, row = axis == 0 ? z : x;
                rows[slice][row] = line[x];
                occupied[slice] |= 1U << row;
            }
        }
    }
}

/* How many blocks, of at most `most`, have a type. */
static inline int count_alike(const uint16_t *first, size_t stride, int most, uint16_t type) {
    int count = 0;
    while (count < most && first[(size_t)count * stride] == type) {
        count++;
    }
    return count;
}

/* Leaves the rows empty. The worker's list has room for a quad a face. */
static void merge_by_bits(const uint16_t *blocks, uint32_t *rows, uint32_t occupied,
                          terrain_quad quad, terrain_worker *worker) {
    size_t row_stride = strides[row_axes[quad.side / 2]];
    size_t bit_stride = strides[bit_axes[quad.side / 2]];
    for (; occupied != 0; occupied &= occupied - 1) {
        for (int row = bits_lowest32(occupied); rows[row] != 0;) {
            int bit = bits_lowest32(rows[row]), end = row + 1;
            const uint16_t *first = blocks + (size_t)row * row_stride + (size_t)bit * bit_stride;
            int bits = count_alike(first, bit_stride, bits_lowest64(~(uint64_t)(rows[row] >> bit)),
                                   *first);
            uint32_t run = terrain_bits(bit, bit + bits - 1);
            rows[row] &= ~run;
            for (const uint16_t *next = first + row_stride;
                 end < TERRAIN_SIDE && (rows[end] & run) == run &&
                 count_alike(next, bit_stride, bits, *first) == bits;
                 next += row_stride) {
                rows[end++] &= ~run;
            }
            worker->quads.items[worker->quads.count++] =
                (terrain_quad){quad.side,    quad.slice,    (uint8_t)row, (uint8_t)(end - row),
                               (uint8_t)bit, (uint8_t)bits, *first};
        }
    }
}

static bool mesh_by_bits(varve_memory *memory, const terrain_chunk *chunk, terrain_worker *worker) {
    uint32_t rows[TERRAIN_SIDE][TERRAIN_SIDE] = {{0}};
    for (int side = 0; side < TERRAIN_SIDES; side++) {
        uint32_t occupied[TERRAIN_SIDE] = {0};
        slice_faces(worker->faces[side], side / 2, rows, occupied);
        for (size_t slice = 0; slice < TERRAIN_SIDE; slice++) {
            if (occupied[slice] == 0) {
                continue;
            }
            if (!VARVE_RESERVE(memory, &worker->quads, worker->quads.count + TERRAIN_COLUMNS)) {
                return false;
            }
            merge_by_bits((const uint16_t *)chunk->blocks + slice * strides[side / 2], rows[slice],
                          occupied[slice],
                          (terrain_quad){.side = (uint8_t)side, .slice = (uint8_t)slice}, worker);
        }
    }
    return true;
}

/* ---- Geometry ------------------------------------------------------------------------------- */

static void put_corners(const terrain_quad *quad, uint8_t *corners) {
    int axis = quad->side / 2, high = quad->side % 2;
    /* Going along the bits first is anticlockwise as seen from +x, -y and -z. */
    bool bits_first = (axis == 0) == high;
    for (int i = 0; i < 4; i++, corners += 3) {
        bool first = i == 1 || i == 2, second = i >= 2;
        corners[axis] = (uint8_t)(quad->slice + high);
        corners[bit_axes[axis]] = (uint8_t)(quad->bit + (bits_first ? first : second) * quad->bits);
        corners[row_axes[axis]] = (uint8_t)(quad->row + (bits_first ? second : first) * quad->rows);
    }
}

static varve_status make_geometry(varve_memory *memory, const terrain_worker *worker,
                                  terrain_geometry *geometry) {
    size_t count = worker->quads.count, corner_bytes = 4 * 3;
    if (count == 0) {
        return VARVE_OK;
    }
    geometry->corners = varve_alloc(memory, count, corner_bytes + sizeof *geometry->types);
    if (geometry->corners == NULL) {
        return VARVE_NO_MEMORY;
    }
    geometry->types = (uint16_t *)(void *)(geometry->corners + count * corner_bytes);
    for (size_t i = 0; i < count; i++) {
        const terrain_quad *quad = &worker->quads.items[i];
        put_corners(quad, geometry->corners + i * corner_bytes);
        geometry->types[i] = quad->type;
        geometry->faces += (uint32_t)quad->rows * quad->bits;
    }
    geometry->quads = (uint32_t)count;
    geometry->hash = varve_hash(geometry->corners, count * (corner_bytes + sizeof(uint16_t)), 0);
    return VARVE_OK;
}

varve_status terrain_mesh_chunk(const terrain_blocks *blocks, const terrain_neighbourhood *around,
                                terrain_worker *worker, terrain_geometry *geometry) {
    *geometry = (terrain_geometry){0};
    const terrain_source *own = &around->own;
    if (terrain_source_type(blocks, own) == TERRAIN_AIR) {
        return VARVE_OK;
    }
    const uint32_t *borders[TERRAIN_SIDES];
    for (size_t side = 0; side < TERRAIN_SIDES; side++) {
        borders[side] = find_border(blocks, &around->beyond[side], side, worker);
        if (borders[side] == NULL) {
            return VARVE_SYSTEM;
        }
    }
    /* Most chunks are buried, and their types are never needed. */
    const terrain_chunk *chunk = &worker->own;
    if (own->origin == TERRAIN_GENERATED) {
        terrain_generate_solid(&blocks->generator, own->chunk, TERRAIN_WHOLE, worker->own.solid);
    } else {
        chunk = terrain_realise(blocks, own, &worker->own);
    }
    if (chunk == NULL) {
        return VARVE_SYSTEM;
    }
    bool reference = blocks->generator.reference;
    if (!reference &&
        (is_buried(chunk->solid, borders) || !find_faces(chunk->solid, borders, worker->faces))) {
        return VARVE_OK;
    }
    if (own->origin == TERRAIN_GENERATED) {
        terrain_generate_types(&blocks->generator, own->chunk, &worker->own);
    }
    varve_memory *memory = blocks->context->memory;
    worker->quads.count = 0;
    bool fitted = reference ? mesh_by_block(memory, chunk, borders, worker)
                            : mesh_by_bits(memory, chunk, worker);
    return fitted ? make_geometry(memory, worker, geometry) : VARVE_NO_MEMORY;
}
