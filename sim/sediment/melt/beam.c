/* Sorts a block's rays into beams, and steers each beam's window from the block to the lamp. */
#include "sediment/melt/beam.h"

#include "platform/bits.h"

#include <assert.h>
#include <stdlib.h>

/* With a lamp any farther, in fixed point, a ray's error terms would not fit in 32 bits. */
enum { FARTHEST = 1 << 24 };

/* One, in the fixed point of a window's edge. */
enum { ONE = 1 << 16 };

/* A probe looks at slabs this far apart, and pays only if the beam has this many ahead. */
enum { PROBE_STRIDE = 8, PROBE_AHEAD = 16 };

/* Every ray starts within the first stage, which goes on for this many slabs after the last has. */
enum { LEAVING = 2 };
_Static_assert((int)SEDIMENT_STAGE >= (int)VARVE_BLOCK, "a stage spans a block");

typedef struct tracer {
    const sediment_kernel *kernel;
    const sediment_lamp *lamp;
    const sediment_chunk *chunk;
    sediment_rays *rays;
    bool probes;
    int32_t corner[3], count[3];
    int32_t to_lamp[3]; /* from the corner, in fixed point */
} tracer;

static int32_t clamp(int32_t x, int32_t low, int32_t high) {
    return x < low ? low : x > high ? high : x;
}

static void trace_one_by_one(const tracer *t, const uint32_t *faces, size_t count) {
    varve_ivec3 corner = {t->corner[0], t->corner[1], t->corner[2]};
    for (size_t i = 0; i < count; i++) {
        int axis = (int)(faces[i] >> 12 & 3);
        int32_t coordinate = t->corner[axis] + (int32_t)(faces[i] >> 4 * axis & 15);
        if (sediment_ray_is_clear(t->lamp, t->chunk, sediment_at_place(corner, faces[i]), axis,
                                  sediment_facing(t->lamp, axis, coordinate))) {
            t->rays->clear[t->rays->clear_count++] = faces[i];
        }
    }
}

/* A window follows the side of the beam that is away from the lamp, and reaches from there towards
 * it. `depth` is from the beam's front to the lamp. */
static sediment_flank flank_of(const tracer *t, int axis, int32_t depth) {
    bool rising = t->to_lamp[axis] >= VARVE_BLOCK / 2 * SEDIMENT_UNIT;
    /* No ray starts within half a voxel of that side. Division rounds the edge further back. */
    int32_t edge = rising ? ONE / 4 : VARVE_BLOCK * ONE - ONE / 4;
    int64_t across = (int64_t)t->to_lamp[axis] * (ONE / SEDIMENT_UNIT) - edge;
    return (sediment_flank){
        .corner = t->corner[axis],
        .count = t->count[axis],
        .start = (t->corner[axis] - (rising ? 0 : SEDIMENT_WINDOW - 1)) * ONE + edge,
        .slope = depth > SEDIMENT_UNIT ? (int32_t)(across * SEDIMENT_UNIT / depth) : 0};
}

/* Whether a ray could meet anything in the slab where it ends, which it crosses only in part. */
static bool lamp_is_crowded(const tracer *t, const sediment_beam *beam, int32_t slab) {
    int32_t at[3];
    at[beam->w] = t->corner[beam->w] + slab;
    if (at[beam->w] < 0 || at[beam->w] >= t->count[beam->w]) {
        return false;
    }
    for (int32_t i = 0; i < 4 * 4; i++) {
        at[beam->u] = t->corner[beam->u] + (t->to_lamp[beam->u] >> 6) - 2 + i % 4;
        at[beam->v] = t->corner[beam->v] + (t->to_lamp[beam->v] >> 6) - 2 + i / 4;
        if (sediment_filled(t->chunk, at[0], at[1], at[2])) {
            return true;
        }
    }
    return false;
}

static void trace_beam(const tracer *t, sediment_beam *beam) {
    sediment_rays *rays = t->rays;
    uint32_t starts = t->kernel->pick(beam, rays);
    if (starts == 0) {
        return;
    }
    bool up = beam->step > 0;
    int32_t lowest = bits_lowest32(starts), highest = bits_highest32(starts);
    int32_t slab = beam->back = (up ? lowest : highest) + beam->step;
    beam->front = (up ? highest : lowest) + beam->step;
    int32_t depth = (t->to_lamp[beam->w] - (beam->front + !up) * SEDIMENT_UNIT) * beam->step;
    beam->flanks[0] = flank_of(t, beam->u, depth);
    beam->flanks[1] = flank_of(t, beam->v, depth);
    int32_t lamp_slab = (t->to_lamp[beam->w] - up) >> 6;
    int32_t end = clamp(lamp_slab, -1 - t->corner[beam->w], t->count[beam->w] - t->corner[beam->w]);

    int32_t ahead = (end - beam->front) * beam->step;
    if (t->probes && ahead >= PROBE_AHEAD) {
        int32_t stride = clamp((ahead + SEDIMENT_STAGE - 1) / SEDIMENT_STAGE, PROBE_STRIDE, ahead);
        t->kernel->probe(beam, beam->front, stride, (ahead + stride - 1) / stride, rays);
    }
    /* The rays leave their own surface, and then march only where something lies in their way. */
    int32_t count = clamp((beam->front - slab) * beam->step + LEAVING, 0, SEDIMENT_STAGE);
    while (rays->alive_count > 0 && (end - slab) * beam->step > 0) {
        count = clamp((end - slab) * beam->step, 0, count);
        sediment_footprint footprint = t->kernel->march(beam, slab, count, rays);
        slab = footprint.slab;
        if (rays->alive_count > 0) {
            slab +=
                t->kernel->scan(beam, &footprint, (end - slab) * beam->step, &count) * beam->step;
        }
    }
    if (rays->alive_count > 0 && lamp_is_crowded(t, beam, lamp_slab)) {
        trace_one_by_one(t, rays->alive, rays->alive_count);
        return;
    }
    for (size_t i = 0; i < rays->alive_count; i++) {
        rays->clear[rays->clear_count + i] = rays->alive[i];
    }
    rays->clear_count += rays->alive_count;
    assert(rays->clear_count <= rays->face_count); /* no ray is in two beams */
}

/* The least and the most that a ray of the block may have to go along an axis. */
static int32_t least_along(const tracer *t, int axis) {
    return abs(t->to_lamp[axis] - clamp(t->to_lamp[axis], 0, VARVE_BLOCK * SEDIMENT_UNIT));
}

static int32_t most_along(const tracer *t, int axis) {
    return abs(t->to_lamp[axis] - VARVE_BLOCK * SEDIMENT_HALF_UNIT) +
           VARVE_BLOCK * SEDIMENT_HALF_UNIT;
}

static void trace_direction(const tracer *t, int w, int32_t step) {
    int u = sediment_u_axis(w), v = sediment_v_axis(w);
    int32_t most = step > 0 ? t->to_lamp[w] : VARVE_BLOCK * SEDIMENT_UNIT - t->to_lamp[w];
    if (most <= least_along(t, u) || most <= least_along(t, v)) {
        return;
    }
    sediment_beam beam = {
        .u = u,
        .v = v,
        .w = w,
        .step = step,
        .lamp = {t->to_lamp[u] - SEDIMENT_HALF_UNIT, t->to_lamp[v] - SEDIMENT_HALF_UNIT,
                 t->to_lamp[w] - SEDIMENT_HALF_UNIT},
        .corner = t->corner[w],
        .slabs = &t->chunk->surface->slabs[w],
    };
    /* Rays from n layers, with slopes up to m, spread over less than 15.8 + m (n + 0.5) voxels of
     * a slab, and a window is sure to hold 31. So a beam near the diagonal goes in two halves. */
    int32_t gentle = least_along(t, w) / 10 * 9;
    int32_t layers = most_along(t, u) > gentle || most_along(t, v) > gentle ? 8 : VARVE_BLOCK;
    for (beam.from = 0; beam.from < VARVE_BLOCK; beam.from += layers) {
        beam.to = beam.from + layers;
        trace_beam(t, &beam);
    }
}

void sediment_trace_faces(const sediment_kernel *kernel, const sediment_lamp *lamp,
                          const sediment_chunk *chunk, uint32_t block, const sediment_faces *faces,
                          bool probes, sediment_rays *rays) {
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    tracer t = {.kernel = kernel,
                .lamp = lamp,
                .chunk = chunk,
                .rays = rays,
                .probes = probes,
                .corner = {corner.x, corner.y, corner.z},
                .count = {chunk->count.x, chunk->count.y, chunk->count.z}};
    bool in_beams = kernel->march != NULL;
    rays->face_count = rays->clear_count = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t *end = rays->faces + rays->face_count;
        rays->face_count += kernel->list(&faces->on[axis], sediment_face_tag(axis), end);
        in_beams = in_beams && llabs(lamp->at[axis]) < FARTHEST;
        t.to_lamp[axis] = in_beams ? (int32_t)lamp->at[axis] - t.corner[axis] * SEDIMENT_UNIT : 0;
    }
    if (!in_beams) {
        trace_one_by_one(&t, rays->faces, rays->face_count);
    }
    for (int side = 0; in_beams && rays->face_count > 0 && side < 6; side++) {
        trace_direction(&t, side >> 1, side & 1 ? 1 : -1);
    }
}
