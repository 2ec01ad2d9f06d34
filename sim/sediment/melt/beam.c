/* Sorts a block's rays into beams, and steers each beam's window from the block to the lamp. */
#include "sediment/melt/beam.h"

#include "platform/bits.h"

#include <assert.h>
#include <stdlib.h>

/* With a lamp any farther, in fixed point, a ray's error terms would not fit in 32 bits. */
enum { FARTHEST = 1 << 24 };

/* One, in the fixed point of a window's edge. */
enum { ONE = 1 << 16 };

/* Probes are this many slabs apart, and pay only if the beam has this many ahead. */
enum { PROBE_STRIDE = 8, PROBE_AHEAD = 8 };

/* Every ray starts within the first stage, which goes on for this many slabs after the last has. */
enum { LEAVING = 2 };
_Static_assert((int)SEDIMENT_STAGE >= (int)VARVE_BLOCK, "a stage spans a block");

typedef struct tracer {
    const sediment_kernel *kernel;
    const sediment_lamp *lamp;
    const sediment_chunk *chunk;
    sediment_rays *rays;
    uint32_t probes, useful_probes;
    size_t marched;
    int32_t corner[3], count[3];
    int32_t low[3], high[3]; /* around the chunk's filled voxels, from the corner */
    int32_t to_lamp[3];      /* from the corner, in fixed point */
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

static void probe_beam(tracer *t, const sediment_beam *beam, int32_t ahead) {
    if (t->probes == 0 || ahead < PROBE_AHEAD) {
        return;
    }
    int32_t stride = clamp((ahead + SEDIMENT_STAGE - 1) / SEDIMENT_STAGE, PROBE_STRIDE, ahead);
    uint32_t wanted = t->probes & ((1U << (ahead + stride - 1) / stride) - 1);
    t->useful_probes |= wanted ? t->kernel->probe(beam, stride, wanted, t->rays) : 0;
}

static void trace_beam(tracer *t, sediment_beam *beam, bool last) {
    sediment_rays *rays = t->rays;
    uint32_t starts = t->kernel->pick(beam, last, rays);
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
    int32_t end = up ? clamp(lamp_slab, INT32_MIN, t->high[beam->w])
                     : clamp(lamp_slab, t->low[beam->w] - 1, INT32_MAX);

    probe_beam(t, beam, (end - beam->front) * beam->step);
    t->marched += rays->alive_count;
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
}

/* The least and the most that a ray of the block may have to go along an axis. */
static int32_t least_along(const tracer *t, int axis) {
    return abs(t->to_lamp[axis] - clamp(t->to_lamp[axis], 0, VARVE_BLOCK * SEDIMENT_UNIT));
}

static int32_t most_along(const tracer *t, int axis) {
    return abs(t->to_lamp[axis] - VARVE_BLOCK * SEDIMENT_HALF_UNIT) +
           VARVE_BLOCK * SEDIMENT_HALF_UNIT;
}

/* Lists the beams along one direction that may have rays, and returns how many they are. */
static int list_beams(const tracer *t, int w, int32_t step, sediment_beam *out) {
    int u = sediment_u_axis(w), v = sediment_v_axis(w);
    int32_t most = step > 0 ? t->to_lamp[w] : VARVE_BLOCK * SEDIMENT_UNIT - t->to_lamp[w];
    if (most <= least_along(t, u) || most <= least_along(t, v)) {
        return 0;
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
        *out++ = beam;
    }
    return VARVE_BLOCK / layers;
}

/* A ray from a face in a side of the box around all filled voxels has nothing in its way. */
static void pass_outermost(const tracer *t) {
    for (int axis = 0; axis < 3; axis++) {
        const int32_t layers[2] = {t->low[axis], t->high[axis] - 1};
        for (int high = 0; high < 2; high++) {
            if (layers[high] >= 0 && layers[high] < VARVE_BLOCK &&
                sediment_facing(t->lamp, axis, t->corner[axis] + layers[high]) == 2 * high - 1) {
                t->kernel->pass(axis, layers[high], t->rays);
            }
        }
    }
}

/* Each ray is of one beam, so the last takes all that are left. */
static void trace_in_beams(tracer *t) {
    sediment_beam beams[6 * 2];
    int count = 0;
    for (int side = 0; side < 6; side++) {
        count += list_beams(t, side >> 1, side & 1 ? 1 : -1, beams + count);
    }
    for (int i = 0; i < count && t->rays->face_count > 0; i++) {
        trace_beam(t, &beams[i], i == count - 1);
    }
    assert(t->rays->face_count == 0);
}

/* Those that stopped a ray last time; and if that left many to the march, half of the others. */
static uint32_t choose_probes(const sediment_blockers *blockers) {
    uint32_t others = blockers->turn == 0 ? 0xffff : 0x5555U << blockers->turn % 2;
    return blockers->probes | (blockers->probes_suffice ? 0 : others);
}

size_t sediment_trace_faces(const sediment_kernel *kernel, const sediment_lamp *lamp,
                            const sediment_chunk *chunk, uint32_t block,
                            const sediment_rows *const faces[3], sediment_blockers *blockers,
                            sediment_rays *rays) {
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    ibox filled = ibox_move(chunk->surface->filled, ivec3_sub(ivec3(0, 0, 0), corner));
    tracer t = {.kernel = kernel,
                .lamp = lamp,
                .chunk = chunk,
                .rays = rays,
                .probes = choose_probes(blockers),
                .corner = {corner.x, corner.y, corner.z},
                .count = {chunk->count.x, chunk->count.y, chunk->count.z},
                .low = {filled.low.x, filled.low.y, filled.low.z},
                .high = {filled.high.x, filled.high.y, filled.high.z}};
    size_t count = rays->face_count = kernel->list(faces, 3, rays->faces);
    rays->clear_count = 0;
    bool in_beams = kernel->march != NULL && count > 0;
    for (int axis = 0; axis < 3; axis++) {
        in_beams = in_beams && llabs(lamp->at[axis]) < FARTHEST;
        t.to_lamp[axis] = in_beams ? (int32_t)lamp->at[axis] - t.corner[axis] * SEDIMENT_UNIT : 0;
    }
    size_t passed = 0;
    if (in_beams) {
        pass_outermost(&t);
        passed = rays->clear_count;
        trace_in_beams(&t);
    } else {
        trace_one_by_one(&t, rays->faces, count);
    }
    blockers->probes = (uint16_t)t.useful_probes;
    /* A probe costs about a fifth of a march. */
    blockers->probes_suffice = 5 * (rays->clear_count - passed) >= 4 * t.marched;
    blockers->dark = rays->clear_count == 0;
    blockers->turn++;
    return count;
}
