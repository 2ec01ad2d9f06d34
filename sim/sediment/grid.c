/* Boxes of a chunk's voxels, and where they are in the world. */
#include "sediment/chunk.h"

ibox sediment_block_box(const sediment_chunk *chunk, uint32_t block) {
    varve_ivec3 low = sediment_block_corner(chunk, block);
    return (ibox){low, ivec3_min(ivec3_offset(low, VARVE_BLOCK), chunk->count)};
}

static varve_ivec3 floor_within(varve_vec3 grid, varve_ivec3 count) {
    return (varve_ivec3){(int32_t)varve_clamp(grid.x, 0, count.x),
                         (int32_t)varve_clamp(grid.y, 0, count.y),
                         (int32_t)varve_clamp(grid.z, 0, count.z)};
}

ibox sediment_box_near(const sediment_chunk *chunk, varve_bounds bounds) {
    varve_vec3 first = sediment_to_grid(chunk, bounds.low);
    varve_bounds grid = {first, first};
    for (int corner = 1; corner < 8; corner++) {
        varve_vec3 point =
            sediment_to_grid(chunk, varve_v3(corner & 1 ? bounds.high.x : bounds.low.x,
                                             corner & 2 ? bounds.high.y : bounds.low.y,
                                             corner & 4 ? bounds.high.z : bounds.low.z));
        grid = varve_bounds_union(grid, (varve_bounds){point, point});
    }
    /* The margin is for rounding, so that a voxel which only touches is not lost. */
    grid = varve_bounds_grow(grid, 1.0 / 1024);
    return (ibox){floor_within(grid.low, chunk->count),
                  floor_within(varve_add(grid.high, varve_v3(1, 1, 1)), chunk->count)};
}

varve_convex sediment_box_shape(const sediment_chunk *chunk, ibox box) {
    varve_vec3 low = varve_v3(box.low.x, box.low.y, box.low.z);
    varve_vec3 half =
        varve_scale(varve_sub(varve_v3(box.high.x, box.high.y, box.high.z), low), 0.5);
    return (varve_convex){.kind = VARVE_BOX,
                          .centre = sediment_to_world(chunk, varve_add(low, half)),
                          .half = varve_mul(half, chunk->spacing),
                          .axes = chunk->axes};
}

varve_view sediment_grid_view(const sediment_chunk *chunk, const varve_array *array) {
    return (varve_view){
        .size = sizeof(varve_view),
        .array = array,
        .id = chunk->def.id,
        .rank = 3,
        .shape = {(size_t)chunk->count.z, (size_t)chunk->count.y, (size_t)chunk->count.x},
        .origin = chunk->origin,
        .spacing = chunk->spacing,
        .rotation = chunk->def.rotation,
    };
}

varve_bounds sediment_box_bounds(const sediment_chunk *chunk, ibox box) {
    varve_convex shape = sediment_box_shape(chunk, box);
    return varve_convex_bounds(&shape);
}
