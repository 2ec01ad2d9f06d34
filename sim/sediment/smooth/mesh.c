/* Meshes the blocks in which fill changed: the surface net, drawn to the sculpt's true shape where
 * that has not melted, and grooved where pieces meet. */
#include "platform/compiler.h"
#include "sediment/derived/kernel.h"

#include <assert.h>
#include <string.h>

/* The sculpt's edges have rounded off once this much is lost around them. */
enum { ROUNDED_OFF = SMOOTH_LOSS_ONE / 4 };

/* A sharp vertex takes the normal of each triangle that it is in, and so is split. */
enum { ROUND, SHARP, SHARP_AND_TAKEN };

typedef struct mesher {
    const sediment_chunk *chunk;
    smooth_block *block;
    varve_ivec3 origin;
    uint16_t numbers[SMOOTH_WINDOW]; /* of the cells' vertices */
    uint8_t kinds[SMOOTH_MAX_CELLS];
} mesher;

static varve_vec3 vector_of(const float v[3]) {
    return varve_v3(v[0], v[1], v[2]);
}

static void set_vector(float out[3], varve_vec3 v) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

/* Leaves the normal as it is if the vector has no direction. */
static void set_normal(smooth_vertex *vertex, varve_vec3 v) {
    double square = varve_dot(v, v);
    if (square > 1e-8) {
        set_vector(vertex->normal, varve_scale(v, 1 / sqrt(square)));
    }
}

/* Returns whether the vertex is sharp. */
static bool follow_sculpt(const smooth_baked *baked, const uint16_t *blurred, int32_t cell,
                          smooth_vertex *vertex) {
    if (blurred[cell] >= ROUNDED_OFF ||
        !(baked->cells.rows[cell / SMOOTH_SIDE] >> cell % SMOOTH_SIDE & 1)) {
        return false;
    }
    int32_t lost = 0;
    for (int corner = 0; corner < 8; corner++) {
        int32_t own = blurred[cell + smooth_corner(corner)];
        lost = own > lost ? own : lost;
    }
    int32_t number = lost < ROUNDED_OFF ? smooth_rank(&baked->cells, cell) : -1;
    if (number < 0) {
        return false;
    }
    const smooth_feature *feature = &baked->features[number];
    float weight = (float)(ROUNDED_OFF - lost) / (float)ROUNDED_OFF;
    for (int axis = 0; axis < 3; axis++) {
        vertex->position[axis] += weight * feature->offset[axis];
    }
    set_normal(vertex, varve_lerp(vector_of(vertex->normal), vector_of(feature->normal), weight));
    return feature->sharp;
}

static void split_sharp(mesher *m, smooth_triangle *triangle) {
    smooth_block *block = m->block;
    varve_vec3 at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = varve_mul(vector_of(block->vertices.items[triangle->corners[i]].position),
                          m->chunk->derived->smooth->edges);
    }
    varve_vec3 normal = varve_cross(varve_sub(at[1], at[0]), varve_sub(at[2], at[0]));
    for (int i = 0; i < 3; i++) {
        uint32_t *number = &triangle->corners[i];
        if (m->kinds[*number] == ROUND) {
            continue;
        }
        if (m->kinds[*number] == SHARP) {
            m->kinds[*number] = SHARP_AND_TAKEN;
        } else {
            smooth_vertex copy = block->vertices.items[*number];
            if (!VARVE_PUSH(m->chunk->derived->memory, &block->vertices, copy)) {
                return;
            }
            *number = (uint32_t)block->vertices.count - 1;
        }
        set_normal(&block->vertices.items[*number], normal);
    }
}

/* The cells around each side of a voxel, anticlockwise from outside. */
#define CELL(x, y, z) (((z)-1) * SMOOTH_LAYER + ((y)-1) * SMOOTH_SIDE + (x)-1)
static const int16_t face_cells[6][4] = {
    {CELL(0, 0, 0), CELL(0, 0, 1), CELL(0, 1, 1), CELL(0, 1, 0)},
    {CELL(1, 0, 0), CELL(1, 1, 0), CELL(1, 1, 1), CELL(1, 0, 1)},
    {CELL(0, 0, 0), CELL(1, 0, 0), CELL(1, 0, 1), CELL(0, 0, 1)},
    {CELL(0, 1, 0), CELL(0, 1, 1), CELL(1, 1, 1), CELL(1, 1, 0)},
    {CELL(0, 0, 0), CELL(0, 1, 0), CELL(1, 1, 0), CELL(1, 0, 0)},
    {CELL(0, 0, 1), CELL(1, 0, 1), CELL(1, 1, 1), CELL(0, 1, 1)},
};

/* An edge that crosses a quad must be its diagonal. */
static NO_INLINE void split_quad(mesher *m, smooth_triangle out[2]) {
    uint32_t a = out[0].corners[0], b = out[0].corners[1], c = out[0].corners[2],
             d = out[1].corners[2];
    if (m->kinds[b] != ROUND && m->kinds[d] != ROUND) {
        out[0] = (smooth_triangle){{a, b, d}};
        out[1] = (smooth_triangle){{b, c, d}};
    }
    split_sharp(m, &out[0]);
    split_sharp(m, &out[1]);
}

/* Inlined twice, so that a block with no sharp vertex does not look for one. */
static ALWAYS_INLINE void add_quads(mesher *m, const smooth_faces *faces, bool any_sharp) {
    smooth_block *block = m->block;
    smooth_triangle *out = block->triangles.items;
    uint16_t *owner = block->owners.items;
    for (int32_t row = 0; row < SEDIMENT_ROWS; row++) {
        int32_t y = row % VARVE_BLOCK, z = row / VARVE_BLOCK;
        const uint16_t *numbers =
            m->numbers + smooth_index(ivec3_offset(ivec3(0, y, z), SMOOTH_HALO));
        /* Bit 16 side + x, four sides to a word. */
        uint64_t words[2] = {0};
        memcpy(words, faces->sides[z][y], sizeof faces->sides[z][y]);
        for (uint32_t word = 0; word < 2; word++) {
            for (uint64_t left = words[word]; left != 0; left &= left - 1, out += 2) {
                uint32_t bit = (uint32_t)bits_lowest64(left), x = bit % VARVE_BLOCK;
                const int16_t *cells = face_cells[4 * word + bit / VARVE_BLOCK];
                const uint16_t *at = numbers + x;
                uint32_t a = at[cells[0]], b = at[cells[1]], c = at[cells[2]], d = at[cells[3]];
                out[0] = (smooth_triangle){{a, b, c}};
                out[1] = (smooth_triangle){{a, c, d}};
                *owner++ = (uint16_t)((uint32_t)row * VARVE_BLOCK + x);
                if (any_sharp && (m->kinds[a] | m->kinds[b] | m->kinds[c] | m->kinds[d]) != ROUND) {
                    split_quad(m, out);
                }
            }
        }
    }
    assert(owner == block->owners.items + faces->count);
    block->owners.count = faces->count;
    block->triangles.count = 2 * faces->count;
}

static void mesh_block(const sediment_chunk *chunk, uint32_t number, smooth_block *block) {
    varve_memory *memory = chunk->derived->memory;
    smooth_window window;
    smooth_faces faces;
    smooth_cells cells;
    chunk->derived->kernel->sample(chunk, number, &window);
    size_t count = chunk->derived->kernel->find_faces(window.level, &faces, &cells);
    if (count == 0) {
        return;
    }
    block->cells = block->cells ? block->cells : varve_alloc(memory, 1, sizeof cells);
    if (!block->cells || !VARVE_RESERVE(memory, &block->vertices, count) ||
        !VARVE_RESERVE(memory, &block->triangles, 2 * faces.count) ||
        !VARVE_RESERVE(memory, &block->owners, faces.count)) {
        return;
    }
    *block->cells = cells;
    block->vertices.count = count;
    uint16_t indices[SMOOTH_MAX_CELLS];
    chunk->derived->kernel->place_vertices(chunk, number, window.level, &cells, indices,
                                           block->vertices.items);
    mesher m;
    m.chunk = chunk;
    m.block = block;
    m.origin = smooth_origin(chunk, number);
    const smooth_baked *baked = block->baked;
    const uint32_t *seams = block->seams;
    smooth_vertex *vertices = block->vertices.items;
    bool any_sharp = false;
    for (size_t i = 0; i < count; i++) {
        uint16_t cell = indices[i];
        bool sharp = baked && follow_sculpt(baked, window.blurred, cell, &vertices[i]);
        if (seams && seams[cell / SMOOTH_SIDE] >> cell % SMOOTH_SIDE & 1) {
            sharp |= smooth_cut_seam(chunk, ivec3_add(m.origin, smooth_coordinates(cell)), sharp,
                                     &vertices[i]);
        }
        any_sharp |= sharp;
        m.kinds[i] = sharp ? SHARP : ROUND;
        m.numbers[cell] = (uint16_t)i;
    }
    if (any_sharp) {
        add_quads(&m, &faces, true);
    } else {
        add_quads(&m, &faces, false);
    }
}

static void update_patch(sediment_chunk *chunk, const sediment_patch *patch) {
    sediment_derived *derived = chunk->derived;
    smooth_block *block = &derived->smooth->blocks[patch->block];
    block->vertices.count = block->triangles.count = block->owners.count = 0;
    block->stamp = derived->sdf.stamps[patch->block] = derived->sdf.stamp;
    if (chunk->block_filled[patch->block] > 0) {
        mesh_block(chunk, patch->block, block);
    }
    if (block->triangles.count == 0) {
        varve_list_free(&block->vertices);
        varve_list_free(&block->triangles);
        varve_list_free(&block->owners);
    }
}

static varve_status update_patches(varve_context *context, sediment_chunk *chunk) {
    chunk->derived->sdf.stamp = chunk->derived->instances.stamp = context->stamp;
    return sediment_run_patches(context, chunk, update_patch);
}

varve_status sediment_smooth_build(varve_context *context, sediment_chunk *chunk) {
    sediment_derived *derived = chunk->derived;
    VARVE_TRY(smooth_bake(context, chunk));
    derived->patches.count = 0;
    for (uint32_t block = 0; block < chunk->block_count; block++) {
        if (!VARVE_PUSH(derived->memory, &derived->patches, (sediment_patch){.block = block})) {
            return VARVE_NO_MEMORY;
        }
    }
    return update_patches(context, chunk);
}

varve_status sediment_smooth_update(varve_context *context, sediment_chunk *chunk) {
    VARVE_TRY(sediment_patch_changes(chunk, ivec3(SMOOTH_HALO, SMOOTH_HALO, SMOOTH_HALO)));
    varve_count(context, SEDIMENT_COUNTER_MESHED_BLOCKS, chunk->derived->patches.count);
    return update_patches(context, chunk);
}
