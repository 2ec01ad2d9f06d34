/* What a smooth chunk shows: its mesh, its distance field, and its instances' corners. */
#include "sediment/derived/kernel.h"

#include <stdio.h>
#include <string.h>

/* ---- The mesh -------------------------------------------------------------------------------- */

static bool read_owners(const varve_view *view, const size_t low[], const size_t high[],
                        void *out) {
    const sediment_chunk *chunk = view->source;
    const smooth_block *block = &chunk->derived->smooth->blocks[view->source_key];
    varve_ivec3 origin = smooth_origin(chunk, (uint32_t)view->source_key);
    for (size_t row = low[0]; row < high[0]; row++) {
        varve_ivec3 at =
            ivec3_add(origin, smooth_coordinates(smooth_face_owner(block->faces.items[row / 2])));
        size_t index = sediment_index(chunk, at.x, at.y, at.z);
        if (view->array->element == VARVE_U8) {
            ((uint8_t *)out)[row - low[0]] = chunk->frozen ? chunk->frozen[index] : 0;
        } else {
            uint16_t piece = chunk->piece ? chunk->piece[index] : 0;
            memcpy((char *)out + (row - low[0]) * sizeof piece, &piece, sizeof piece);
        }
    }
    return true;
}

static void publish_rows(varve_publisher *publisher, varve_view view, size_t array, size_t rows,
                         size_t width, const void *data) {
    view.array = &varve_sediment_subsystem.arrays[array];
    view.rank = data ? 2 : 1;
    view.shape[0] = rows;
    view.shape[1] = width;
    view.shape[2] = 0;
    view.data = data;
    view.read = data ? NULL : read_owners;
    varve_publish(publisher, &view);
}

void sediment_smooth_publish(const sediment_chunk *chunk, varve_publisher *publisher) {
    varve_view view = sediment_grid_view(chunk, NULL);
    view.source = chunk;
    for (uint32_t number = 0; number < chunk->block_count; number++) {
        const smooth_block *block = &chunk->derived->smooth->blocks[number];
        size_t count = block->triangles.count;
        if (count == 0) {
            continue;
        }
        varve_ivec3 at = sediment_block_corner(chunk, number);
        snprintf(view.part, sizeof view.part, "%d_%d_%d", at.x / VARVE_BLOCK, at.y / VARVE_BLOCK,
                 at.z / VARVE_BLOCK);
        view.source_key = number;
        view.stamp = block->stamp;
        publish_rows(publisher, view, SEDIMENT_ARRAY_MESH, count, 3, block->triangles.items);
        publish_rows(publisher, view, SEDIMENT_ARRAY_MESH_VERTICES, block->vertices.count, 6,
                     block->vertices.items);
        publish_rows(publisher, view, SEDIMENT_ARRAY_MESH_PIECE, count, 0, NULL);
        view.stamp =
            chunk->frozen_stamps[number] > view.stamp ? chunk->frozen_stamps[number] : view.stamp;
        publish_rows(publisher, view, SEDIMENT_ARRAY_MESH_FROZEN, count, 0, NULL);
    }
}

/* ---- The instances --------------------------------------------------------------------------- */

/* The vertex of the cell whose middle is a voxel's corner, from any block that has it. */
static const smooth_vertex *vertex_at(const sediment_chunk *chunk, varve_ivec3 corner) {
    varve_ivec3 cell = ivec3_offset(corner, -1);
    ibox voxels = ibox_intersection(ibox_cube(cell, 2), (ibox){.high = chunk->count});
    IBOX_EACH(at, voxels) {
        uint32_t number = sediment_block_of(chunk, at.x, at.y, at.z);
        const smooth_block *block = &chunk->derived->smooth->blocks[number];
        if (block->triangles.count > 0 && sediment_filled(chunk, at.x, at.y, at.z)) {
            varve_ivec3 local =
                ivec3_add(ivec3(at.x % VARVE_BLOCK, at.y % VARVE_BLOCK, at.z % VARVE_BLOCK),
                          ivec3_offset(ivec3_sub(cell, at), SMOOTH_HALO));
            int32_t rank = smooth_rank(block->cells, (uint32_t)smooth_index(local));
            if (rank >= 0) {
                return &block->vertices.items[rank];
            }
        }
    }
    return NULL;
}

static bool is_buried(const sediment_chunk *chunk, varve_ivec3 corner) {
    ibox voxels = ibox_cube(ivec3_offset(corner, -1), 2);
    IBOX_EACH(at, voxels) {
        if (!sediment_filled(chunk, at.x, at.y, at.z)) {
            return false;
        }
    }
    return true;
}

/* Where the surface has drawn back into voxels that are partly full, it is in the next cells. */
static const smooth_vertex *nearest_vertex(const sediment_chunk *chunk, varve_ivec3 corner) {
    const smooth_vertex *nearest = NULL;
    double least = HUGE_VAL;
    ibox around = ibox_around(corner, 1);
    IBOX_EACH(at, around) {
        const smooth_vertex *vertex = vertex_at(chunk, at);
        if (vertex) {
            const float *p = vertex->position;
            varve_vec3 way = varve_sub(varve_v3(p[0], p[1], p[2]), ivec3_point(corner));
            nearest = varve_dot(way, way) < least ? vertex : nearest;
            least = varve_min(least, varve_dot(way, way));
        }
    }
    return nearest;
}

void sediment_smooth_corner(const sediment_chunk *chunk, varve_ivec3 corner, float position[3]) {
    const smooth_vertex *vertex = vertex_at(chunk, corner);
    vertex = vertex || is_buried(chunk, corner) ? vertex : nearest_vertex(chunk, corner);
    if (vertex) {
        memcpy(position, vertex->position, sizeof vertex->position);
    }
}

/* ---- The distance field ---------------------------------------------------------------------- */

/* All in the band's voxels. The sculpt's own distance holds until the voxels' differs from it by
 * more than their steps could: then something has melted there. At a melting surface it is the
 * level set, which the deeper distance gives way to as the loss grows. */
static float blend(float voxels, float sculpt, float level, float lost, float slack) {
    float distant = fabsf(voxels - sculpt) <= slack ? sculpt : voxels;
    if (lost == 0 || voxels > slack) {
        return distant;
    }
    return level + (distant < -1 && lost < 0.25F ? (distant + 1) * (1 - 4 * lost) : 0);
}

static void read_block(const sediment_chunk *chunk, uint32_t block, ibox wanted, char *out) {
    const sediment_smooth *smooth = chunk->derived->smooth;
    float unit = (float)smooth->unit, band = (float)chunk->def.sdf_band;
    float slack = (float)(varve_length(smooth->edges) / 2 + 0.01);
    smooth_window window;
    chunk->derived->kernel->sample(chunk, block, SMOOTH_OWN, &window);
    ibox own = sediment_block_box(chunk, block), box = ibox_intersection(own, wanted);
    varve_ivec3 origin = smooth_origin(chunk, block), size = ibox_size(wanted);
    const int16_t *distances =
        smooth->blocks[block].baked ? smooth->blocks[block].baked->distances : NULL;
    int16_t uniform = smooth_baked_distance(chunk, block, 0);
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t y = box.low.y; y < box.high.y; y++) {
            float metres[VARVE_BLOCK];
            sediment_sdf_row(chunk, ivec3(own.low.x, y, z), metres);
            int32_t first = smooth_index(ivec3_sub(ivec3(own.low.x, y, z), origin));
            for (int32_t x = 0, i = first; x < VARVE_BLOCK; x++, i++) {
                float sculpt =
                    (float)(distances ? distances[i] : uniform) / (float)SMOOTH_DISTANCE_ONE;
                float value = blend(metres[x] / unit, sculpt,
                                    (float)window.level[i] / (float)SMOOTH_LEVEL_ONE,
                                    (float)window.blurred[i] / (float)SMOOTH_LOSS_ONE, slack);
                metres[x] = (value < -band ? -band : value > band ? band : value) * unit;
            }
            size_t row = (size_t)(z - wanted.low.z) * (size_t)size.y + (size_t)(y - wanted.low.y);
            memcpy(
                out + (row * (size_t)size.x + (size_t)(box.low.x - wanted.low.x)) * sizeof(float),
                metres + (box.low.x - own.low.x), (size_t)(box.high.x - box.low.x) * sizeof(float));
        }
    }
}

bool sediment_smooth_read_field(const varve_view *view, const size_t low[], const size_t high[],
                                void *out) {
    const sediment_chunk *chunk = view->source;
    ibox wanted = {{(int32_t)low[2], (int32_t)low[1], (int32_t)low[0]},
                   {(int32_t)high[2], (int32_t)high[1], (int32_t)high[0]}};
    for (int32_t z = wanted.low.z & -VARVE_BLOCK; z < wanted.high.z; z += VARVE_BLOCK) {
        for (int32_t y = wanted.low.y & -VARVE_BLOCK; y < wanted.high.y; y += VARVE_BLOCK) {
            for (int32_t x = wanted.low.x & -VARVE_BLOCK; x < wanted.high.x; x += VARVE_BLOCK) {
                read_block(chunk, sediment_block_of(chunk, x, y, z), wanted, out);
            }
        }
    }
    return true;
}
