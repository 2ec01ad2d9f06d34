/* Working ahead of whatever moves, so that no frame has to do a whole border's work at once.
 * Nothing here changes a result. */
#include "terrain/state.h"

#define SECONDS_AHEAD 0.5

enum { LOADS_A_FRAME = 4, SMALLEST_CACHE = 16, MOST_CHUNKS = 8 };

static int32_t *component(varve_ivec3 *vector, int axis) {
    return axis == 0 ? &vector->x : axis == 1 ? &vector->y : &vector->z;
}

/* The chunks that come into range when the viewer next crosses a border along an axis, with those
 * that a crossing along another would add. */
static ibox slab_ahead(const terrain_viewer *viewer, varve_vec3 moved, int axis, int32_t reach) {
    ibox slab = ibox_around(viewer->centre, reach);
    for (int i = 0; i < 3; i++) {
        double speed = varve_component(moved, i);
        int32_t *low = component(&slab.low, i), *high = component(&slab.high, i);
        if (i == axis) {
            *low = speed > 0 ? *high : *low - 1;
            *high = *low + 1;
        } else if (fabs(speed) * 4 > fabs(varve_component(moved, axis))) {
            *high += speed > 0;
            *low -= speed < 0;
        }
    }
    return slab;
}

/* Chunks cost much alike along a level, and very differently across levels. Going through a slab
 * in long strides gives every frame a fair mix. */
static varve_ivec3 nth_of(ibox slab, int32_t n) {
    enum { STRIDE = 7919 }; /* a prime above the size of any slab */
    varve_ivec3 size = ibox_size(slab);
    int32_t at = n * STRIDE % (size.x * size.y * size.z);
    return ivec3_add(slab.low, ivec3(at / size.y % size.x, at % size.y, at / size.y / size.x));
}

/* A slab is meshed in step with the viewer's way through its own chunk. */
static varve_status lead_along(terrain_state *state, terrain_viewer *viewer, varve_vec3 moved,
                               int axis, int32_t reach) {
    double speed = varve_component(moved, axis) / TERRAIN_SIDE;
    double way =
        varve_component(viewer->position, axis) / TERRAIN_SIDE - *component(&viewer->centre, axis);
    ibox slab = slab_ahead(viewer, moved, axis, reach);
    terrain_lead *lead = &viewer->leads[axis];
    if (lead->plane != *component(&slab.low, axis)) {
        *lead = (terrain_lead){.plane = *component(&slab.low, axis)};
    }
    double total = (double)ibox_volume(slab);
    double gone = speed > 0 ? way : 1 - way;
    double frames_left = varve_max(ceil((1 - gone) / fabs(speed)), 1);
    double due = varve_max(lead->done + (total - lead->done) / frames_left, total * gone);
    double most = lead->done + 2 * total * fabs(speed) + 1;
    int32_t end = (int32_t)varve_clamp(varve_min(due, most), 0, total);
    for (; lead->done < end; lead->done++) {
        varve_ivec3 chunk = nth_of(slab, lead->done);
        if (ibox_contains(state->blocks.chunks, chunk)) {
            VARVE_TRY(terrain_meshes_prepare(&state->meshes, chunk));
        }
    }
    return VARVE_OK;
}

varve_status terrain_prefetch_meshes(terrain_state *state, terrain_viewer *viewer,
                                     varve_vec3 moved) {
    double fastest = varve_max(fabs(moved.x), varve_max(fabs(moved.y), fabs(moved.z)));
    if (fastest == 0 || fastest >= TERRAIN_SIDE) {
        return VARVE_OK;
    }
    /* A fast viewer leaves each chunk before its outer shells are due. */
    int32_t reach = (int32_t)varve_min(ceil(TERRAIN_SIDE / fastest) - 1, viewer->radius);
    size_t before = state->meshes.queue.count;
    for (int axis = 0; axis < 3; axis++) {
        if (varve_component(moved, axis) != 0) {
            VARVE_TRY(lead_along(state, viewer, moved, axis, reach));
        }
    }
    varve_count(state->context, TERRAIN_COUNTER_PREFETCHED, state->meshes.queue.count - before);
    return VARVE_OK;
}

void terrain_prefetch_blocks(terrain_state *state) {
    terrain_blocks *blocks = &state->blocks;
    size_t movers = blocks->capacity < SMALLEST_CACHE ? 0 : varve_mover_count(state->context);
    uint64_t loads = 0;
    for (size_t i = 0; i < movers && loads < LOADS_A_FRAME; i++) {
        const varve_mover *mover = varve_mover_at(state->context, i);
        if (varve_dot(mover->velocity, mover->velocity) == 0) {
            continue;
        }
        varve_vec3 ahead = varve_advance(mover->shape.centre, mover->velocity, SECONDS_AHEAD);
        int32_t margin = terrain_floor(varve_length(mover->shape.half) + mover->shape.radius) + 2;
        ibox reach = ibox_around(terrain_block_of(ahead), margin);
        reach.high.y = terrain_min(reach.high.y, terrain_ceiling(blocks));
        ibox chunks = terrain_chunks_of(ibox_intersection(reach, blocks->face));
        if (ibox_volume(chunks) > MOST_CHUNKS) {
            continue;
        }
        IBOX_EACH(chunk, chunks) {
            if (!terrain_has_entry(blocks, terrain_corner_of(chunk))) {
                loads += !terrain_entry_uniform(terrain_look_up(blocks, chunk));
            }
        }
    }
    varve_count(state->context, TERRAIN_COUNTER_PREFETCHED, loads);
}
