/* Shadow rays: tests rays against what is outside their chunk. */
#include "sediment/melt/shade.h"

#include "geometry/bounds.h"
#include "sediment/derived/derived.h"
#include "sediment/search.h"

#include <string.h>

/* A ray starts this far off its face, in voxels, so that rounding cannot put it inside something
 * that is flush with the face, nor outside something that lies against it. */
#define RAY_BIAS (1.0 / 1024)

enum { BATCH = 128 };

static varve_vec3 start_offset(const sediment_lamp *lamp, varve_ivec3 at) {
    return varve_scale(varve_v3(sediment_facing(lamp, 0, at.x), sediment_facing(lamp, 1, at.y),
                                sediment_facing(lamp, 2, at.z)),
                       0.5 + RAY_BIAS);
}

varve_bounds sediment_ray_bounds(const sediment_lamp *lamp, const sediment_chunk *chunk, ibox box) {
    /* The sides that are turned away start no rays. Leaving them out keeps the floor on which a
     * chunk stands out of the bounds. */
    varve_ivec3 last = {box.high.x - 1, box.high.y - 1, box.high.z - 1};
    varve_bounds starts = varve_bounds_grow(ibox_centres(box), RAY_BIAS);
    varve_vec3 zero = {0, 0, 0};
    starts.low = varve_add(starts.low, varve_lowest(start_offset(lamp, box.low), zero));
    starts.high = varve_add(starts.high, varve_highest(start_offset(lamp, last), zero));
    varve_convex shape = {
        .kind = VARVE_BOX,
        .centre = sediment_to_world(chunk, varve_lerp(starts.low, starts.high, 0.5)),
        .half = varve_mul(varve_scale(varve_sub(starts.high, starts.low), 0.5), chunk->spacing),
        .axes = chunk->axes};
    return varve_bounds_union(varve_convex_bounds(&shape),
                              (varve_bounds){lamp->world, lamp->world});
}

bool sediment_world_is_near(varve_context *context, varve_bounds bounds) {
    return varve_near(context, VARVE_BLOCKS_LIGHT | VARVE_OTHERS, bounds);
}

bool sediment_obstacle_is_near(const sediment_shade *shade, const sediment_lamp *lamp,
                               const sediment_chunk *chunk, uint32_t block) {
    if (shade->obstacles.count == 0) {
        return false;
    }
    varve_bounds bounds = sediment_ray_bounds(lamp, chunk, sediment_block_box(chunk, block));
    for (size_t i = 0; i < shade->obstacles.count; i++) {
        if (varve_bounds_touch(shade->obstacles.items[i].bounds, bounds)) {
            return true;
        }
    }
    return false;
}

/* Shaft culling: every ray to the lamp stays within half the chunk's size of the one from its
 * centre. */
varve_status sediment_shade_find(const sediment_state *state, const sediment_chunk *chunk,
                                 const sediment_lamp *lamp, sediment_shade *shade) {
    varve_bounds bounds = sediment_ray_bounds(lamp, chunk, (ibox){.high = chunk->count});
    varve_vec3 centre = bounds_centre(chunk->bounds), size = bounds_extent(chunk->bounds);
    varve_ray shaft = {centre, varve_sub(lamp->world, centre)};
    double margin =
        varve_max(size.x, varve_max(size.y, size.z)) * (0.5 + 4 * RAY_BIAS) + SEDIMENT_TREE_MARGIN;
    shade->obstacles.count = 0;
    shade->world = sediment_world_is_near(state->context, bounds);

    bvh_search search = bvh_search_ray(&state->tree, 0, &shaft, margin);
    uint64_t tests = 0;
    for (uint32_t place; bvh_search_next(&search, &place); tests++) {
        const sediment_chunk *other = state->chunks.items[place];
        if (other != chunk && other->filled_count > 0 &&
            varve_bounds_touch(other->bounds, bounds) &&
            !VARVE_PUSH(chunk->memory, &shade->obstacles,
                        (sediment_obstacle){.bounds = other->bounds, .chunk = other})) {
            return VARVE_NO_MEMORY;
        }
    }
    varve_count(state->context, SEDIMENT_COUNTER_BOX_TESTS, tests);

    search = sediment_search_movers(state, bounds);
    search.ray = &shaft;
    search.margin = margin;
    search.limit = 1;
    for (const varve_mover *mover; (mover = sediment_next_mover(state, &search));) {
        sediment_obstacle obstacle = {varve_convex_bounds(&mover->shape), NULL, &mover->shape};
        if (mover->blocks_light && !VARVE_PUSH(chunk->memory, &shade->obstacles, obstacle)) {
            return VARVE_NO_MEMORY;
        }
    }
    return VARVE_OK;
}

varve_ray sediment_world_ray(const sediment_lamp *lamp, const sediment_chunk *chunk, varve_ivec3 at,
                             int axis) {
    varve_vec3 offset =
        varve_mul(start_offset(lamp, at), varve_v3(axis == 0, axis == 1, axis == 2));
    varve_vec3 from =
        sediment_to_world(chunk, varve_add(varve_v3(at.x + 0.5, at.y + 0.5, at.z + 0.5), offset));
    return (varve_ray){from, varve_sub(lamp->world, from)};
}

bool sediment_obstacle_blocks(const sediment_obstacle *obstacle, const sediment_chunk *chunk,
                              varve_ivec3 at, const varve_ray *ray) {
    varve_hit hit = {.t = VARVE_MISS};
    if (!varve_bounds_touch(obstacle->bounds, bounds_of_ray(ray))) {
        return false;
    }
    if (obstacle->chunk) {
        sediment_cast_ray(obstacle->chunk, ray, &hit);
        return sediment_hit_blocks(&hit);
    }
    if (!varve_convex_cast(obstacle->mover, ray->from, ray->along, &hit.t, &hit.normal) ||
        !sediment_hit_blocks(&hit)) {
        return false;
    }
    /* Or else a body could never be melted free. */
    varve_convex voxel = sediment_box_shape(chunk, ibox_cell(at));
    return !varve_bounds_touch(obstacle->bounds, varve_convex_bounds(&voxel)) ||
           varve_convex_gap(&voxel, obstacle->mover).distance >= 0;
}

typedef struct batch {
    varve_ray rays[BATCH];
    uint16_t places[BATCH];
    size_t count;
} batch;

static void drop_blocked(batch *b, const sediment_obstacle *obstacle, const sediment_chunk *chunk,
                         varve_ivec3 corner) {
    size_t kept = 0;
    for (size_t i = 0; i < b->count; i++) {
        varve_ivec3 at = sediment_at_place(corner, b->places[i]);
        if (!sediment_obstacle_blocks(obstacle, chunk, at, &b->rays[i])) {
            b->rays[kept] = b->rays[i];
            b->places[kept++] = b->places[i];
        }
    }
    b->count = kept;
}

static bool light_unblocked(const sediment_world *world, const batch *b, sediment_rows *lit) {
    const uint32_t mask = VARVE_BLOCKS_LIGHT | VARVE_OTHERS;
    varve_hit hits[BATCH];
    if (world && b->count > 0) {
        if (world->alone) {
            varve_cast(world->context, mask, b->rays, hits, b->count);
        } else {
            varve_try_cast(world->context, mask, b->rays, hits, b->count);
        }
        varve_count(world->context, SEDIMENT_COUNTER_WORLD_RAYS, b->count);
    }
    for (size_t i = 0; i < b->count; i++) {
        if (world && hits[i].t == VARVE_UNANSWERED) {
            return false;
        }
        if (!world || !sediment_hit_blocks(&hits[i])) {
            sediment_rows_add(lit, b->places[i]);
        }
    }
    return true;
}

bool sediment_shade_block(const sediment_world *world, const sediment_shade *shade,
                          const sediment_lamp *lamp, const sediment_chunk *chunk, uint32_t block,
                          const sediment_rows clear[3], sediment_rows *lit) {
    ibox box = sediment_block_box(chunk, block);
    varve_bounds bounds = sediment_ray_bounds(lamp, chunk, box);
    memset(lit, 0, sizeof *lit);
    for (int axis = 0; axis < 3; axis++) {
        sediment_rows open; /* one face is enough to light a voxel */
        for (size_t i = 0; i < VARVE_COUNT(open.words); i++) {
            open.words[i] = clear[axis].words[i] & ~lit->words[i];
        }
        sediment_places p = {.rows = &open};
        for (bool more = sediment_next_place(&p); more;) {
            batch b;
            for (b.count = 0; more && b.count < BATCH; more = sediment_next_place(&p)) {
                varve_ivec3 at = sediment_at_place(box.low, p.place);
                b.rays[b.count] = sediment_world_ray(lamp, chunk, at, axis);
                b.places[b.count++] = (uint16_t)p.place;
            }
            for (size_t i = 0; i < shade->obstacles.count; i++) {
                if (varve_bounds_touch(shade->obstacles.items[i].bounds, bounds)) {
                    drop_blocked(&b, &shade->obstacles.items[i], chunk, box.low);
                }
            }
            if (!light_unblocked(world, &b, lit)) {
                return false;
            }
        }
    }
    return true;
}
