/* Surface nets (Gibson 1998): a quad for each pair of voxels that the surface parts, and a vertex
 * in each cell at its corners. A quad belongs to the block of its inner voxel. Blocks that share a
 * cell work out its vertex from the same numbers, so the mesh is closed across them. */
#ifndef SEDIMENT_SMOOTH_NET_LANES_H
#define SEDIMENT_SMOOTH_NET_LANES_H

#include "platform/lanes/transpose.h"
#include "sediment/smooth/cells_lanes.h"

/* The sculpt's edges have rounded off once this much is lost around them. */
enum { ROUNDED_OFF = SMOOTH_LOSS_ONE / 4 };

typedef struct cell_lanes {
    uint_lanes index, at[3];
} cell_lanes;

typedef struct vertex_lanes {
    float_lanes position[3], normal[3];
} vertex_lanes;

/* Divides by SMOOTH_SIDE with a product that is exact below 16384. */
static inline cell_lanes cells_at(uint_lanes index) {
    uint_lanes row = index * (65536 / SMOOTH_SIDE + 1) >> 16,
               z = row * (65536 / SMOOTH_SIDE + 1) >> 16;
    return (cell_lanes){index, {index - row * SMOOTH_SIDE, row - z * SMOOTH_SIDE, z}};
}

/* As lanes_gather_pairs, which is slower when the indices are in memory anyway. */
static inline uint_lanes gather_pairs(const void *values, const uint16_t *indices) {
    uint_lanes pairs = {0};
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t pair;
        memcpy(&pair, (const uint16_t *)values + indices[lane], sizeof pair);
        pairs[lane] = pair;
    }
    return pairs;
}

/* A vertex's six floats go as two fours that overlap. */
static inline vertex_lanes load_vertices(float *const rows[LANES]) {
    float_lanes a[4], b[4];
    float_lanes_load_rows(rows, 0, a);
    float_lanes_load_rows(rows, 2, b);
    return (vertex_lanes){{a[0], a[1], a[2]}, {b[1], b[2], b[3]}};
}

static inline void store_vertices(float *const rows[LANES], const vertex_lanes *v) {
    float_lanes_store_rows(
        rows, 0, (float_lanes[]){v->position[0], v->position[1], v->position[2], v->normal[0]});
    float_lanes_store_rows(
        rows, 2, (float_lanes[]){v->position[2], v->normal[0], v->normal[1], v->normal[2]});
}

/* The two signed halves of each lane. */
static inline float_lanes low_half(uint_lanes pairs) {
    return lanes_to_float(lanes_shift_signed(pairs << 16, 16));
}

static inline float_lanes high_half(uint_lanes pairs) {
    return lanes_to_float(lanes_shift_signed(pairs, 16));
}

/* Sums over the edges that the surface crosses. A crossing is a fraction of the way along its edge,
 * and 0 or 1 along each other axis. */
typedef struct crossings {
    float_lanes fractions[3];
    uint_lanes wholes[3], count;
} crossings;

/* Adds in the four edges along an axis, and returns the level's rise along them. */
static ALWAYS_INLINE float_lanes add_edges(const float_lanes corners[8], int axis, crossings *sum) {
    float_lanes rise = float_lanes_splat(0);
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    for (int edge = 0; edge < 4; edge++) {
        int low = (edge & 1) << u | (edge >> 1) << v;
        float_lanes a = corners[low], b = corners[low | 1 << axis], fall = a - b;
        uint_lanes crosses = lanes_shift_signed((uint_lanes)a ^ (uint_lanes)b, 31); /* -1 or 0 */
        sum->fractions[axis] += (float_lanes)((uint_lanes)(a / fall) & crosses);
        sum->wholes[u] -= edge & 1 ? crosses : lanes_splat(0);
        sum->wholes[v] -= edge & 2 ? crosses : lanes_splat(0);
        sum->count -= crosses;
        rise -= fall;
    }
    return rise;
}

/* For LANES cells: the mean of the crossings, from the lowest corner, and the level's gradient. */
static inline void solve_cells(const float_lanes corners[8], float_lanes mean[3],
                               float_lanes slope[3]) {
    crossings sum = {0};
    slope[0] = add_edges(corners, 0, &sum);
    slope[1] = add_edges(corners, 1, &sum);
    slope[2] = add_edges(corners, 2, &sum);
    float_lanes share = 1 / lanes_to_float(sum.count);
    for (int axis = 0; axis < 3; axis++) {
        mean[axis] = (sum.fractions[axis] + lanes_to_float(sum.wholes[axis])) * share;
    }
}

/* Makes a vector the normal, where it has a direction. */
static inline void set_normals(vertex_lanes *vertex, const float_lanes v[3]) {
    const float_lanes least = float_lanes_splat(1e-8F);
    float_lanes square = v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
    float_lanes scale = 1 / float_lanes_sqrt(float_lanes_max(square, least));
    lane_mask wanted = float_lanes_less(least, square);
    for (int axis = 0; axis < 3; axis++) {
        vertex->normal[axis] = float_lanes_select(wanted, v[axis] * scale, vertex->normal[axis]);
    }
}

/* Lists the features whose cells are in the net and have not rounded off: the feature's number, and
 * above it how much more the worst corner could lose. */
static size_t list_unmelted(const smooth_baked *baked, const uint16_t *blurred,
                            const smooth_net *net, uint32_t *out) {
    size_t count = 0;
    for (size_t first = 0; first < baked->cells.count; first += LANES) {
        const uint16_t *indices = baked->cells.items + first;
        cell_lanes cells = cells_at(lanes_load_u16(indices));
        uint_lanes rows = lanes_gather(net->set.rows, cells.at[2] * SMOOTH_SIDE + cells.at[1]);
        uint32_t in_net = ~lanes_bits(lanes_is_zero(rows & lanes_bit_at(cells.at[0]))) &
                          lanes_first(baked->cells.count - first);
        short_lanes most = short_lanes_splat(0);
        for (int corner = 0; corner < 8; corner += 2) {
            most = short_lanes_max(
                most, (short_lanes)gather_pairs(blurred + smooth_corner(corner), indices));
        }
        uint_lanes left =
            ROUNDED_OFF - lanes_max_signed((uint_lanes)most & 0xffff, (uint_lanes)most >> 16);
        count += lanes_append(out + count, left << 16 | (lanes_iota() + (uint32_t)first),
                              lanes_bits(lanes_greater(left, lanes_splat(0))) & in_net);
    }
    return count;
}

/* Draws vertices to the sculpt's true shape, as far as that has not melted, and tags the cells. */
static void follow_sculpt(const smooth_baked *baked, const uint16_t *blurred, smooth_net *net,
                          smooth_vertex *vertices) {
    uint32_t listed[SMOOTH_MAX_CELLS + LANES];
    size_t count = list_unmelted(baked, blurred, net, listed);
    lanes_store(listed + count, lanes_splat(0));
    for (size_t first = 0; first < count; first += LANES) {
        float *rows[LANES], *features[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            uint16_t which = (uint16_t)listed[first + lane];
            smooth_feature *feature = &baked->features.items[which];
            /* Lanes past the end work on the spare vertex. */
            size_t number = first + lane < count
                                ? (size_t)smooth_rank(&net->set, baked->cells.items[which])
                                : net->cell_count;
            net->cells[number] |= (uint16_t)feature->tag;
            rows[lane] = (void *)&vertices[number];
            features[lane] = (void *)feature;
        }
        vertex_lanes vertex = load_vertices(rows);
        float_lanes words[4], normal[3];
        float_lanes_load_rows(features, 0, words);
        float_lanes weight = lanes_to_float(lanes_load(listed + first) >> 16) / ROUNDED_OFF;
        float_lanes scale = weight * (1.0F / SMOOTH_FEATURE_ONE);
        for (int axis = 0; axis < 3; axis++) {
            vertex.position[axis] += scale * low_half((uint_lanes)words[axis]);
            normal[axis] =
                (1 - weight) * vertex.normal[axis] + scale * high_half((uint_lanes)words[axis]);
        }
        set_normals(&vertex, normal);
        store_vertices(rows, &vertex);
    }
}

/* Every face is on one of the three edges from some cell's lowest corner. */
static inline void list_faces(const cell_lanes *cells, const float_lanes corners[8], uint32_t live,
                              smooth_net *net) {
    const float_lanes zero = float_lanes_splat(0);
    lane_mask inside = float_lanes_less(corners[0], zero);
    uint_lanes tagged = lanes_or_if(inside, cells->index, lanes_splat(1 << SMOOTH_TAG_SHIFT));
    uint32_t inner = lanes_bits(inside), own[3];
    for (int axis = 0; axis < 3; axis++) {
        own[axis] = lanes_bits(lanes_greater(cells->at[axis], lanes_splat(SMOOTH_HALO - 1)));
    }
    for (int axis = 0; axis < 3; axis++) {
        uint32_t next_inner = lanes_bits(float_lanes_less(corners[1 << axis], zero));
        uint32_t next_own =
            lanes_bits(lanes_greater(lanes_splat(SMOOTH_HALO + VARVE_BLOCK - 1), cells->at[axis]));
        uint32_t wanted = (inner & own[axis] & ~next_inner) | (next_inner & next_own & ~inner);
        uint_lanes faces = tagged + (uint32_t)(2 * axis << SMOOTH_TAG_SHIFT);
        net->face_counts[axis] +=
            append_shorts(net->faces[axis] + net->face_counts[axis], faces,
                          wanted & own[(axis + 1) % 3] & own[(axis + 2) % 3] & live);
    }
}

/* Some items of an array, if it has them all. */
static ALWAYS_INLINE void prefetch_items(const void *items, size_t count, size_t size, size_t first,
                                         size_t wanted) {
    if (first + wanted <= count) {
        PREFETCH_BYTES((const char *)items + first * size, wanted * size);
    }
}

/* Placing vertices is all arithmetic, so meanwhile the next stages' memory is fetched. There are
 * about two triangles and up to one feature for each cell. */
static ALWAYS_INLINE void prefetch_for_cells(const smooth_block *block, size_t first) {
    prefetch_items(block->vertices.items, block->vertices.capacity, sizeof(smooth_vertex),
                   first + 4 * LANES, LANES);
    prefetch_items(block->triangles.items, block->triangles.capacity, sizeof(smooth_triangle),
                   2 * first, 2 * LANES);
    if (block->baked) {
        const smooth_baked *baked = block->baked;
        prefetch_items(baked->features.items, baked->features.count, sizeof(smooth_feature), first,
                       LANES);
        prefetch_items(baked->cells.items, baked->cells.count, sizeof(uint16_t), first, LANES);
    }
}

static void place_vertices(const sediment_chunk *chunk, uint32_t block, const smooth_window *window,
                           smooth_net *net, smooth_vertex *vertices) {
    const sediment_smooth *smooth = chunk->derived->smooth;
    varve_ivec3 origin = smooth_origin(chunk, block);
    const float start[3] = {(float)origin.x + 0.5F, (float)origin.y + 0.5F, (float)origin.z + 0.5F};
    const float per_edge[3] = {(float)(1 / smooth->edges.x), (float)(1 / smooth->edges.y),
                               (float)(1 / smooth->edges.z)};
    memset(net->face_counts, 0, sizeof net->face_counts);
    for (size_t first = 0, count = net->cell_count; first < count; first += LANES) {
        prefetch_for_cells(&smooth->blocks[block], first);
        cell_lanes cells = cells_at(lanes_load_u16(net->cells + first));
        float_lanes corners[8], slope[3];
        for (int corner = 0; corner < 8; corner += 2) {
            uint_lanes pairs =
                gather_pairs(window->level + smooth_corner(corner), net->cells + first);
            corners[corner] = low_half(pairs);
            corners[corner + 1] = high_half(pairs);
        }
        list_faces(&cells, corners, lanes_first(count - first), net);
        /* Where the gradient is zero, as in a saddle, the normal points up. */
        vertex_lanes vertex = {.normal[1] = float_lanes_splat(1)};
        solve_cells(corners, vertex.position, slope);
        for (int axis = 0; axis < 3; axis++) {
            vertex.position[axis] += lanes_to_float(cells.at[axis]) + start[axis];
            slope[axis] *= per_edge[axis];
        }
        set_normals(&vertex, slope);
        float *rows[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            rows[lane] = (void *)&vertices[first + lane];
        }
        store_vertices(rows, &vertex);
    }
    for (int axis = 0; axis < 3; axis++) { /* lanes past the end get any index that is safe */
        lanes_store_u16(net->faces[axis] + net->face_counts[axis], lanes_splat(smooth_corner(7)));
    }
    if (smooth->blocks[block].baked) {
        follow_sculpt(smooth->blocks[block].baked, window->blurred, net, vertices);
    }
}

#endif
