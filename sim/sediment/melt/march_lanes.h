/* The march: the exact traversal, for a packet of rays in step. */
#ifndef SEDIMENT_MELT_MARCH_LANES_H
#define SEDIMENT_MELT_MARCH_LANES_H

#include "sediment/melt/packet_lanes.h"

/* Rays between two slabs. The error terms are those of Bresenham's lines: each is the difference
 * of the two products that sediment_ray_is_clear compares, in half voxels, less 1 if a tie does not
 * count. The products may wrap around, since their difference is small. */
typedef struct packet {
    uint_lanes at_u, at_v; /* u in the chunk, and v in the block */
    uint_lanes step_u, step_v;
    uint_lanes du, dv, dw;
    uint_lanes u_crossed,
        v_crossed;      /* negative: the next plane of u, or of v, is past the last of w */
    uint_lanes u_first; /* negative if the next plane of v comes before that of u */
    uint_lanes waiting; /* slabs until the ray starts; it crosses no plane of u or v before */
    uint_lanes hits;    /* not 0 once it has met a filled voxel */
    int32_t first;      /* of the stage's slabs that any of the rays is in */
} packet;

/* How many planes of an axis a ray has crossed when it gets to a plane of w, and its error term
 * there. The quotient in floats is right or one short, which the error term shows. */
static inline uint_lanes planes_crossed(heading sideways, uint_lanes dw, uint_lanes plane_w,
                                        float_lanes half_way, bool tie_waits, uint_lanes *error) {
    float_lanes estimate = half_way * lanes_to_float(sideways.length) +
                           (0.49F - 0.5F * lanes_to_float(sideways.facing));
    uint_lanes crossed = lanes_max_signed(float_lanes_to_int(estimate), lanes_splat(0));
    *error = plane_w * sideways.length - (2 * crossed + 1 + sideways.facing) * dw -
             lanes_splat(tie_waits);
    lane_mask one_short = lanes_greater(*error, lanes_splat(-1));
    *error = lanes_add_if(one_short, *error, -(2 * dw));
    return lanes_add_if(one_short, crossed, lanes_splat(1));
}

static inline void unpack(const sediment_beam *beam, uint_lanes faces, int32_t slab, bool starting,
                          packet *p) {
    heading u = heading_of(faces, beam->u, beam->lamp[0]);
    heading v = heading_of(faces, beam->v, beam->lamp[1]);
    heading w = heading_of(faces, beam->w, beam->lamp[2]);
    uint_lanes slabs = (lanes_splat(slab) - w.start) * w.step;
    uint_lanes plane_w = 2 * slabs - 1 - w.facing, plane_u = 1 + u.facing, plane_v = 1 + v.facing;
    p->at_u = neighbour(u) + lanes_splat(beam->flanks[0].corner);
    p->at_v = neighbour(v);
    if (starting) {
        p->u_crossed = plane_w * u.length - plane_u * w.length - lanes_splat(beam->w < beam->u);
        p->v_crossed = plane_w * v.length - plane_v * w.length - lanes_splat(beam->w < beam->v);
    } else {
        /* Lanes past the end of a list may have no length. */
        float_lanes half_way = lanes_to_float(plane_w) /
                               lanes_to_float(2 * lanes_max_unsigned(w.length, lanes_splat(1)));
        uint_lanes past_u =
            planes_crossed(u, w.length, plane_w, half_way, beam->w < beam->u, &p->u_crossed);
        uint_lanes past_v =
            planes_crossed(v, w.length, plane_w, half_way, beam->w < beam->v, &p->v_crossed);
        p->at_u += past_u * u.step;
        p->at_v += past_v * v.step;
        plane_u += 2 * past_u;
        plane_v += 2 * past_v;
    }
    p->step_u = u.step;
    p->step_v = v.step;
    p->du = 2 * u.length;
    p->dv = 2 * v.length;
    p->dw = 2 * w.length;
    p->u_first = plane_v * u.length - plane_u * v.length;
    p->waiting = 1 - slabs;
}

static ALWAYS_INLINE void cross_slabs(packet *p, const stage *s, int32_t count, bool some_wait) {
    const uint_lanes du = p->du, dv = p->dv, du_back = du - p->dw, dv_back = dv - p->dw;
    uint_lanes u_crossed = p->u_crossed, v_crossed = p->v_crossed, order = p->u_first;
    uint_lanes at_u = p->at_u, at_v = p->at_v, waiting = p->waiting;
    uint_lanes hits = {0}, entry = lanes_bit_at(at_u);
    for (int32_t i = p->first; i < count; i++) {
        lane_mask u_moves = lanes_greater(u_crossed + du, lanes_splat(-1)),
                  v_moves = lanes_greater(v_crossed + dv, lanes_splat(-1));
        lane_mask u_first = lanes_greater(order, lanes_splat(-1));
        /* The negative one, or the nearer to 0 if both are; and with no wait for the comparison. */
        u_crossed = lanes_max_unsigned(u_crossed + du, u_crossed + du_back);
        v_crossed = lanes_max_unsigned(v_crossed + dv, v_crossed + dv_back);
        order = lanes_add_if(v_moves, lanes_add_if(u_moves, order, -dv), du);

        uint_lanes entry_row = lanes_lookup(&s->windows[i], at_v - s->low_v[i]);
        at_u = lanes_add_if(u_moves, at_u, p->step_u);
        at_v = lanes_add_if(v_moves, at_v, p->step_v);
        uint_lanes exit_row = lanes_lookup(&s->windows[i], at_v - s->low_v[i]);
        uint_lanes exit = lanes_bit_at(at_u);

        /* Up to three voxels: where the ray enters the slab, where it leaves, and one between. */
        uint_lanes both = entry_row | exit_row;
        uint_lanes met = (lanes_select(u_first, both, exit_row) & exit) |
                         (lanes_select(u_first, entry_row, both) & entry);
        entry = exit;
        waiting -= 1;
        hits |= some_wait ? met & lanes_shift_signed(waiting, 31) : met;
    }
    p->at_u = at_u;
    p->at_v = at_v;
    p->hits = hits;
}

/* Not inlined, or else the caller's constants crowd the loop's out of the registers. */
static NO_INLINE void cross_stage(packet *packets, const packet *end, const stage *s, int32_t count,
                                  bool some_wait) {
    for (packet *p = packets; p < end; p++) {
        if (some_wait) {
            cross_slabs(p, s, count, true);
        } else {
            cross_slabs(p, s, count, false);
        }
    }
}

/* Negative once a ray is past the chunk's side, never to come back. */
static inline uint_lanes room_left(uint_lanes at, uint_lanes step, int32_t count) {
    return lanes_select(lanes_greater(step, lanes_splat(0)), lanes_splat(count - 1) - at, at);
}

/* Rays that start within this many slabs of each other share packets. */
enum { BAND = 4 };

/* Bucket sort of `alive` by band into `spare`, so that a packet need not wait from the first slab.
 */
static const uint32_t *sort_by_start(const sediment_beam *beam, sediment_rays *rays) {
    int32_t last = (beam->front - beam->back) * beam->step / BAND;
    size_t total = rays->alive_count, count = 0;
    if (last == 0 || total <= LANES) {
        return NULL;
    }
    for (int32_t band = 0; band <= last; band++) {
        for (size_t i = 0; i < total; i += LANES) {
            uint_lanes faces = lanes_load(rays->alive + i);
            uint_lanes wait =
                lanes_abs((faces >> 4 * beam->w & 15) - lanes_splat(beam->back - beam->step));
            uint32_t ours = lanes_bits(lanes_equal(wait / BAND, lanes_splat(band)));
            count += lanes_append(rays->spare + count, faces, ours & lanes_first(total - i));
        }
    }
    assert(count == total);
    return rays->spare;
}

/* The first slab, counted from the beam's back, of the band that a face's ray starts in. */
static inline int32_t band_of(const sediment_beam *beam, uint32_t face) {
    return ((int32_t)(face >> 4 * beam->w & 15) + beam->step - beam->back) * beam->step / BAND *
           BAND;
}

/* The least of each of the two 16-bit halves of the lanes. */
static inline void least_halves(short_lanes pairs, int32_t least[2]) {
    for (uint32_t apart = LANES / 2; apart > 0; apart /= 2) {
        uint_lanes others = lanes_permute((uint_lanes)pairs, lanes_iota() ^ apart);
        pairs = short_lanes_min(pairs, (short_lanes)others);
    }
    least[0] = pairs[0];
    least[1] = pairs[1];
}

static sediment_footprint march_rays(const sediment_beam *shared, int32_t slab, int32_t count,
                                     sediment_rays *rays) {
    const sediment_beam beam = *shared;
    const sediment_flank *u = &beam.flanks[0], *v = &beam.flanks[1];
    const bool starting = slab == beam.back;
    const uint32_t *sorted = starting ? sort_by_start(&beam, rays) : NULL;
    const uint32_t *list = sorted ? sorted : rays->alive;
    const uint_lanes nowhere = (uint_lanes)short_lanes_splat(INT16_MAX);
    short_lanes lowest = (short_lanes)nowhere, negated_highest = (short_lanes)nowhere;
    stage s;
    packet packets[PACKETS];
    load_stage(&beam, slab, 1, (1U << count) - 1, false, &s);
    size_t total = rays->alive_count, alive = 0, clear = rays->clear_count;
    for (size_t first = 0; first < total; first += BATCH) {
        const packet *end = packets + packets_for(total - first);
        size_t i = first;
        for (packet *p = packets; p < end; p++, i += LANES) {
            p->first = sorted ? band_of(&beam, sorted[i]) : 0;
            unpack(&beam, lanes_load(list + i), slab + p->first * beam.step, starting, p);
        }
        cross_stage(packets, end, &s, count, starting && beam.front != beam.back);
        i = first;
        for (const packet *p = packets; p < end; p++, i += LANES) {
            uint_lanes faces = lanes_load(list + i), at_v = p->at_v + lanes_splat(v->corner);
            uint_lanes room =
                room_left(p->at_u, p->step_u, u->count) | room_left(at_v, p->step_v, v->count);
            lane_mask missed = lanes_is_zero(p->hits) &
                               lanes_greater(lanes_splat((int32_t)(total - i)), lanes_iota());
            lane_mask going = missed & lanes_greater(room, lanes_splat(-1));
            uint_lanes cells = (p->at_u & 0xffff) | at_v << 16;
            lowest = short_lanes_min(lowest, (short_lanes)lanes_select(going, cells, nowhere));
            negated_highest =
                short_lanes_min(negated_highest, (short_lanes)lanes_select(going, ~cells, nowhere));
            clear += lanes_append(rays->clear + clear, faces, lanes_bits(missed ^ going));
            alive += lanes_append(rays->alive + alive, faces, lanes_bits(going));
        }
    }
    rays->alive_count = alive;
    rays->clear_count = clear;
    sediment_footprint footprint = {.slab = slab + count * beam.step};
    least_halves(lowest, footprint.low);
    least_halves(negated_highest, footprint.high);
    footprint.high[0] = ~footprint.high[0];
    footprint.high[1] = ~footprint.high[1];
    return footprint;
}

#endif
