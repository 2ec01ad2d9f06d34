/* The probe: a cheap look that drops rays which are well inside something. */
#ifndef SEDIMENT_MELT_PROBE_LANES_H
#define SEDIMENT_MELT_PROBE_LANES_H

#include "sediment/melt/packet_lanes.h"

/* How far rays go sideways in half a slab, in 65536ths of a voxel. */
static inline uint_lanes half_slope(heading sideways, float_lanes scale) {
    return float_lanes_to_int(lanes_to_float(sideways.length * sideways.step) * scale);
}

/* Rays in the middle of a slab, less half a voxel, in 65536ths; and how far they go to the next. */
typedef struct sample {
    uint_lanes at_u, at_v;
    uint_lanes du, dv;
} sample;

static inline sample first_sample(const sediment_beam *beam, uint_lanes faces, int32_t slab,
                                  int32_t stride) {
    heading u = heading_of(faces, beam->u, beam->lamp[0]);
    heading v = heading_of(faces, beam->v, beam->lamp[1]);
    heading w = heading_of(faces, beam->w, beam->lamp[2]);
    /* Lanes past the end of a list may have no length. */
    float_lanes scale = 32768 / lanes_to_float(lanes_max_unsigned(w.length, lanes_splat(1)));
    uint_lanes du = half_slope(u, scale), dv = half_slope(v, scale);
    uint_lanes halves = 2 * lanes_abs(lanes_splat(slab) - w.start) - w.facing;
    return (sample){((u.start + neighbour(u) + lanes_splat(2 * beam->flanks[0].corner)) << 15) +
                        du * halves,
                    ((v.start + neighbour(v)) << 15) + dv * halves, du * lanes_splat(2 * stride),
                    dv * lanes_splat(2 * stride)};
}

/* Looks where each ray is in the middle of a slab. Its place is known to far better than half a
 * voxel, so if the four voxels nearest to it are filled, it is in one of them. */
static inline uint_lanes look(const stage *s, const sample *first, int32_t i) {
    uint_lanes at_u = first->at_u + first->du * (uint32_t)i,
               at_v = first->at_v + first->dv * (uint32_t)i;
    return lanes_lookup(&s->windows[i], (at_v >> 16) - s->low_v[i]) & lanes_bit_at(at_u >> 16);
}

static uint32_t probe_rays(const sediment_beam *shared, int32_t stride, uint32_t wanted,
                           sediment_rays *rays) {
    const sediment_beam beam = *shared;
    stage s;
    uint32_t used = load_stage(&beam, beam.front, stride, wanted, true, &s);
    if (used == 0) {
        return 0;
    }
    size_t total = rays->alive_count, alive = 0;
    uint_lanes useful = {0};
    for (size_t i = 0; i < total; i += LANES) {
        uint_lanes faces = lanes_load(rays->alive + i), stopped_by = {0};
        sample first = first_sample(&beam, faces, beam.front, stride);
        for (uint32_t left = used; left != 0; left &= left - 1) {
            int32_t n = bits_lowest32(left);
            stopped_by =
                lanes_select(lanes_is_zero(look(&s, &first, n)), stopped_by, lanes_splat(1 << n));
        }
        lane_mask listed = lanes_greater(lanes_splat((int32_t)(total - i)), lanes_iota());
        useful = lanes_or_if(listed, useful, stopped_by);
        alive += lanes_append(rays->alive + alive, faces,
                              lanes_bits(listed & lanes_is_zero(stopped_by)));
    }
    rays->alive_count = alive;
    return lanes_union(useful);
}

#endif
