/* Sorts a block's rays into beams, and steers each beam's window from the block to the lamp. */
#include "sediment/melt/beam.h"

#include <stdlib.h>

/* With a lamp any farther, in fixed point, a ray's error terms would not fit in 32 bits. */
enum { FARTHEST = 1 << 24 };

/* One, in the fixed point of a window's edge. */
enum { ONE = 1 << 16 };

typedef struct tracer {
    const sediment_kernel *kernel;
    const sediment_lamp *lamp;
    const sediment_chunk *chunk;
    sediment_rays *rays;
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

/* The side of a beam that is away from the lamp, along u or v. The window reaches from there
 * towards the lamp. */
typedef struct edge {
    int32_t start, slope; /* in the chunk, at the beam's front plane, and for each slab after */
    int32_t behind;       /* how far the window's low side is from it */
} edge;

static edge trailing_edge(const tracer *t, int axis, int32_t depth) {
    bool rising = t->to_lamp[axis] >= VARVE_BLOCK / 2 * SEDIMENT_UNIT;
    /* No ray starts within half a voxel of that side. Division rounds the edge further back. */
    int32_t start = rising ? ONE / 4 : VARVE_BLOCK * ONE - ONE / 4;
    int64_t across = (int64_t)t->to_lamp[axis] * (ONE / SEDIMENT_UNIT) - start;
    return (edge){.start = t->corner[axis] * ONE + start,
                  .slope = depth > SEDIMENT_UNIT ? (int32_t)(across * SEDIMENT_UNIT / depth) : 0,
                  .behind = rising ? 0 : SEDIMENT_WINDOW - 1};
}

static int32_t window_low(edge e, int32_t slabs_past_front) {
    return ((e.start + e.slope * (slabs_past_front > 0 ? slabs_past_front : 0)) >> 16) - e.behind;
}

static sediment_slab_window window_at(const tracer *t, const sediment_beam *beam, int32_t slab,
                                      int32_t u, int32_t v) {
    const sediment_slabs *slabs = &t->chunk->surface->slabs[beam->w];
    const uint32_t *zeros = slabs->words;
    int32_t strip = u >> 5;
    const uint32_t *rows = slabs->words + sediment_strip(slabs, t->corner[beam->w] + slab, 0) +
                           clamp(v, -SEDIMENT_WINDOW, t->count[beam->v]);
    bool first = strip >= 0 && strip < slabs->strips;
    bool second = strip >= -1 && strip < slabs->strips - 1;
    sediment_slab_window window = {
        .first = first ? rows + (size_t)strip * slabs->strip_stride : zeros,
        .second = second ? rows + (size_t)(strip + 1) * slabs->strip_stride : zeros,
        .from_first = UINT32_MAX << (u & 31),
        .low_v = v - t->corner[beam->v]};
    return window;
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

static void trace_beam(const tracer *t, const sediment_beam *beam) {
    sediment_rays *rays = t->rays;
    uint32_t starts = t->kernel->pick(beam, rays);
    if (starts == 0) {
        return;
    }
    bool up = beam->step > 0;
    int32_t lowest = __builtin_ctz(starts), highest = 31 - __builtin_clz(starts);
    int32_t slab = (up ? lowest : highest) + beam->step;
    int32_t front = (up ? highest : lowest) + beam->step; /* the first slab with every ray in it */
    int32_t depth = (t->to_lamp[beam->w] - (front + !up) * SEDIMENT_UNIT) * beam->step;
    edge u = trailing_edge(t, beam->u, depth), v = trailing_edge(t, beam->v, depth);
    int32_t lamp_slab = (t->to_lamp[beam->w] - up) >> 6;
    int32_t end = clamp(lamp_slab, -1 - t->corner[beam->w], t->count[beam->w] - t->corner[beam->w]);

    while (rays->alive_count > 0 && (end - slab) * beam->step > 0) {
        sediment_stage stage;
        stage.first_slab = slab;
        stage.count = clamp((end - slab) * beam->step, 0, SEDIMENT_STAGE);
        for (int32_t i = 0; i < stage.count; i++, slab += beam->step) {
            int32_t past = (slab - front) * beam->step;
            stage.windows[i] = window_at(t, beam, slab, window_low(u, past), window_low(v, past));
        }
        t->kernel->march(beam, &stage, rays);
    }
    if (rays->alive_count > 0 && lamp_is_crowded(t, beam, lamp_slab)) {
        trace_one_by_one(t, rays->alive, rays->alive_count);
        return;
    }
    for (size_t i = 0; i < rays->alive_count; i++) {
        rays->clear[rays->clear_count + i] = rays->alive[i];
    }
    rays->clear_count += rays->alive_count;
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
        .low = {-t->corner[u], -t->corner[v]},
        .high = {t->count[u] - t->corner[u], t->count[v] - t->corner[v]},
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
                          const sediment_chunk *chunk, uint32_t block, const sediment_rows faces[3],
                          sediment_rays *rays) {
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    tracer t = {.kernel = kernel,
                .lamp = lamp,
                .chunk = chunk,
                .rays = rays,
                .corner = {corner.x, corner.y, corner.z},
                .count = {chunk->count.x, chunk->count.y, chunk->count.z}};
    bool in_beams = kernel->march != NULL;
    rays->face_count = rays->clear_count = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t *end = rays->faces + rays->face_count;
        rays->face_count += kernel->list(&faces[axis], sediment_face_tag(axis), end);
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
