/* Boxes of a chunk's voxels, and where they are in the world. */
#include "sediment/chunk.h"

static int32_t lesser(int32_t a, int32_t b) {
    return a < b ? a : b;
}

sediment_box sediment_block_box(const sediment_chunk *chunk, uint32_t block) {
    varve_ivec3 low = sediment_block_corner(chunk, block);
    return (sediment_box){low,
                          {lesser(low.x + VARVE_BLOCK, chunk->count.x),
                           lesser(low.y + VARVE_BLOCK, chunk->count.y),
                           lesser(low.z + VARVE_BLOCK, chunk->count.z)}};
}

static varve_ivec3 floor_within(varve_vec3 grid, varve_ivec3 count) {
    return (varve_ivec3){(int32_t)varve_clamp(grid.x, 0, count.x),
                         (int32_t)varve_clamp(grid.y, 0, count.y),
                         (int32_t)varve_clamp(grid.z, 0, count.z)};
}

sediment_box sediment_box_near(const sediment_chunk *chunk, varve_bounds bounds) {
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
    return (sediment_box){floor_within(grid.low, chunk->count),
                          floor_within(varve_add(grid.high, varve_v3(1, 1, 1)), chunk->count)};
}

varve_convex sediment_box_shape(const sediment_chunk *chunk, sediment_box box) {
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

void sediment_halve_box(sediment_box box, sediment_box halves[2]) {
    varve_ivec3 size = {box.high.x - box.low.x, box.high.y - box.low.y, box.high.z - box.low.z};
    halves[0] = halves[1] = box;
    if (size.z >= size.y && size.z >= size.x) {
        halves[0].high.z = halves[1].low.z = box.low.z + size.z / 2;
    } else if (size.y >= size.x) {
        halves[0].high.y = halves[1].low.y = box.low.y + size.y / 2;
    } else {
        halves[0].high.x = halves[1].low.x = box.low.x + size.x / 2;
    }
}

varve_bounds sediment_box_centres(sediment_box box) {
    return (varve_bounds){{box.low.x + 0.5, box.low.y + 0.5, box.low.z + 0.5},
                          {box.high.x - 0.5, box.high.y - 0.5, box.high.z - 0.5}};
}

varve_bounds sediment_box_bounds(const sediment_chunk *chunk, sediment_box box) {
    varve_convex shape = sediment_box_shape(chunk, box);
    return varve_convex_bounds(&shape);
}
