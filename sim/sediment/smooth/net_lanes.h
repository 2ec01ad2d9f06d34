/* Surface nets (Gibson 1998): a quad for each pair of voxels that the surface parts, and a vertex
 * in each cell at its corners. A quad belongs to the block of its inner voxel. Blocks that share a
 * cell work out its vertex from the same numbers, so the mesh is closed across them. */
#ifndef SEDIMENT_SMOOTH_NET_LANES_H
#define SEDIMENT_SMOOTH_NET_LANES_H

#include "platform/lanes.h"
#include "sediment/smooth/smooth.h"

/* A bit for each voxel that is inside, in the rows within one voxel of the block. */
static void find_inside(const int16_t *level, uint32_t inside[SMOOTH_SIDE][SMOOTH_SIDE]) {
    for (int32_t z = 1; z < SMOOTH_SIDE - 1; z++) {
        uint16_t signs[SMOOTH_LAYER];
        for (size_t i = 0; i < SMOOTH_LAYER; i += SHORT_LANES) {
            short_lanes_store(signs + i,
                              short_lanes_load(level + (size_t)z * SMOOTH_LAYER + i) >> 15);
        }
        for (int32_t y = 1; y < SMOOTH_SIDE - 1; y++) {
            inside[z][y] = lanes_nonzero_u16x32(signs + y * SMOOTH_SIDE);
        }
    }
}

/* Marks the cells at the corners of a row's faces. The cell at x lies between x and x + 1. */
static void mark_cells(uint32_t *row, const uint32_t sides[6]) {
    uint32_t along_x = sides[0] >> 1 | sides[1];
    for (int corner = 0; corner < 4; corner++) {
        int y = corner & 1, z = corner >> 1;
        uint32_t across = sides[2 + y] | sides[4 + z];
        row[(z - 1) * SMOOTH_SIDE + y - 1] |= along_x | across | across >> 1;
    }
}

static size_t find_faces(const int16_t *level, smooth_faces *faces, smooth_cells *cells) {
    uint32_t inside[SMOOTH_SIDE][SMOOTH_SIDE];
    find_inside(level, inside);
    memset(faces, 0, sizeof *faces);
    memset(cells->rows, 0, sizeof cells->rows);
    for (int z = SMOOTH_HALO; z < SMOOTH_HALO + VARVE_BLOCK; z++) {
        for (int y = SMOOTH_HALO; y < SMOOTH_HALO + VARVE_BLOCK; y++) {
            uint32_t row = inside[z][y], own = row & 0xffffU << SMOOTH_HALO;
            const uint32_t sides[6] = {own & ~(row << 1),       own & ~(row >> 1),
                                       own & ~inside[z][y - 1], own & ~inside[z][y + 1],
                                       own & ~inside[z - 1][y], own & ~inside[z + 1][y]};
            if ((sides[0] | sides[1] | sides[2] | sides[3] | sides[4] | sides[5]) == 0) {
                continue;
            }
            uint16_t *out = faces->sides[z - SMOOTH_HALO][y - SMOOTH_HALO];
            for (int side = 0; side < 6; side++) {
                out[side] = (uint16_t)(sides[side] >> SMOOTH_HALO);
            }
            uint64_t words[2] = {0};
            memcpy(words, out, 6 * sizeof *out);
            faces->count += (size_t)(bits_count64(words[0]) + bits_count64(words[1]));
            mark_cells(cells->rows + z * SMOOTH_SIDE + y, sides);
        }
    }
    size_t count = 0;
    for (size_t row = 0; row < SMOOTH_LAYER; row++) {
        cells->before[row] = (uint16_t)count;
        count += cells->rows[row] ? (size_t)bits_count32(cells->rows[row]) : 0;
    }
    return count;
}

/* For LANES cells: the mean of the crossings, from the lowest corner, and the level's gradient. */
static inline void solve_cells(const float_lanes corners[8], float_lanes mean[3],
                               float_lanes slope[3]) {
    const float_lanes zero = float_lanes_splat(0), one = float_lanes_splat(1);
    float_lanes count = zero;
    for (int axis = 0; axis < 3; axis++) {
        mean[axis] = slope[axis] = zero;
    }
    for (int axis = 0; axis < 3; axis++) {
        int u = axis == 2 ? 0 : axis + 1, v = 3 - axis - u;
        for (int edge = 0; edge < 4; edge++) {
            int low = (edge & 1) << u | (edge >> 1) << v;
            float_lanes a = corners[low], b = corners[low | 1 << axis];
            lane_mask crosses = float_lanes_less(a, zero) ^ float_lanes_less(b, zero);
            float_lanes counted = float_lanes_select(crosses, one, zero);
            mean[axis] += float_lanes_select(crosses, a / (a - b), zero);
            mean[u] = edge & 1 ? mean[u] + counted : mean[u];
            mean[v] = edge & 2 ? mean[v] + counted : mean[v];
            slope[axis] += b - a;
            count += counted;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        mean[axis] /= count;
    }
}

/* A gradient that is zero, as in a saddle, is taken to point up. */
static inline void to_normals(varve_vec3 edges, float_lanes slope[3]) {
    const float_lanes one = float_lanes_splat(1);
    slope[0] *= (float)(1 / edges.x);
    slope[1] *= (float)(1 / edges.y);
    slope[2] *= (float)(1 / edges.z);
    float_lanes square = slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2];
    lane_mask steep = float_lanes_less(float_lanes_splat(0), square);
    slope[1] = float_lanes_select(steep, slope[1], one);
    float_lanes scale = one / float_lanes_sqrt(float_lanes_select(steep, square, one));
    for (int axis = 0; axis < 3; axis++) {
        slope[axis] *= scale;
    }
}

static void place_vertices(const sediment_chunk *chunk, uint32_t block, const int16_t *level,
                           const smooth_cells *cells, uint16_t *indices, smooth_vertex *vertices) {
    varve_ivec3 origin = smooth_origin(chunk, block);
    uint32_t listed[SMOOTH_MAX_CELLS + LANES];
    size_t count = 0;
    for (uint32_t row = SMOOTH_SIDE; row < SMOOTH_LAYER - 2 * SMOOTH_SIDE; row++) {
        for (uint32_t left = cells->rows[row]; left != 0; left &= left - 1, count++) {
            listed[count] = row * SMOOTH_SIDE + (uint32_t)bits_lowest32(left);
            indices[count] = (uint16_t)listed[count];
        }
    }
    /* Lanes past the end repeat the first cell. */
    lanes_store(listed + count, lanes_splat(count > 0 ? (int32_t)listed[0] : 0));
    for (size_t first = 0; first < count; first += LANES) {
        uint_lanes index = lanes_load(listed + first);
        float_lanes corners[8], mean[3], slope[3];
        for (int corner = 0; corner < 8; corner += 2) {
            uint_lanes pairs =
                lanes_gather_pairs((const uint16_t *)level + smooth_corner(corner), index);
            corners[corner] = lanes_to_float(lanes_shift_signed(pairs << 16, 16));
            corners[corner + 1] = lanes_to_float(lanes_shift_signed(pairs, 16));
        }
        solve_cells(corners, mean, slope);
        to_normals(chunk->derived->smooth->edges, slope);
        /* Division by SMOOTH_SIDE, as a product that is exact below 16384. */
        uint_lanes rows = index * (65536 / SMOOTH_SIDE + 1) >> 16,
                   z = rows * (65536 / SMOOTH_SIDE + 1) >> 16;
        mean[0] += lanes_to_float(index - rows * SMOOTH_SIDE + lanes_splat(origin.x)) + 0.5F;
        mean[1] += lanes_to_float(rows - z * SMOOTH_SIDE + lanes_splat(origin.y)) + 0.5F;
        mean[2] += lanes_to_float(z + lanes_splat(origin.z)) + 0.5F;
        float values[6][LANES];
        for (int axis = 0; axis < 3; axis++) {
            float_lanes_store(values[axis], mean[axis]);
            float_lanes_store(values[3 + axis], slope[axis]);
        }
        for (size_t lane = 0; lane < LANES && first + lane < count; lane++) {
            vertices[first + lane] =
                (smooth_vertex){{values[0][lane], values[1][lane], values[2][lane]},
                                {values[3][lane], values[4][lane], values[5][lane]}};
        }
    }
}

#endif
