/* The vector kernels' one body: beam.h's loops. */
#ifndef SEDIMENT_MELT_BEAM_LANES_H
#define SEDIMENT_MELT_BEAM_LANES_H

#include "sediment/melt/faces_lanes.h"
#include "sediment/melt/march_lanes.h"
#include "sediment/melt/probe_lanes.h"
#include "sediment/melt/scan_lanes.h"

static void pass_layer(int axis, int32_t layer, sediment_rays *rays) {
    uint32_t mask = sediment_face_tag(axis) | 15U << 4 * axis;
    uint_lanes wanted = lanes_splat((int32_t)sediment_face_tag(axis) | layer << 4 * axis);
    size_t total = rays->face_count, left = 0, clear = rays->clear_count;
    for (size_t i = 0; i < total; i += LANES) {
        uint_lanes faces = lanes_load(rays->faces + i);
        uint32_t ours = lanes_bits(lanes_equal(faces & mask, wanted)),
                 listed = lanes_first(total - i);
        clear += lanes_append(rays->clear + clear, faces, ours & listed);
        left += lanes_append(rays->faces + left, faces, ~ours & listed);
    }
    rays->face_count = left;
    rays->clear_count = clear;
}

/* At a tie the earliest axis is the beam's. A ray then crosses no other plane before it leaves its
 * voxel's slab, so it can start in the next. */
static inline lane_mask is_of_beam(const sediment_beam *beam, uint_lanes faces) {
    heading u = heading_of(faces, beam->u, beam->lamp[0]);
    heading v = heading_of(faces, beam->v, beam->lamp[1]);
    heading w = heading_of(faces, beam->w, beam->lamp[2]);
    /* It is, if none of these is negative. */
    uint_lanes against = (w.length - u.length - lanes_splat(beam->u < beam->w)) |
                         (w.length - v.length - lanes_splat(beam->v < beam->w)) |
                         (w.step ^ lanes_splat(beam->step)) | (w.start - lanes_splat(beam->from)) |
                         (lanes_splat(beam->to - 1) - w.start);
    return lanes_greater(against, lanes_splat(-1));
}

static uint32_t pick_rays(const sediment_beam *shared, bool all, sediment_rays *rays) {
    const sediment_beam beam = *shared;
    size_t total = rays->face_count, picked = 0, left = 0;
    uint_lanes starts = {0};
    for (size_t i = 0; i < total; i += LANES) {
        uint_lanes faces = lanes_load(rays->faces + i);
        lane_mask listed = lanes_greater(lanes_splat((int32_t)(total - i)), lanes_iota());
        lane_mask ours = all ? listed : listed & is_of_beam(&beam, faces);
        starts = lanes_or_if(ours, starts, lanes_bit_at(faces >> 4 * beam.w & 15));
        if (all) {
            lanes_store(rays->alive + i, faces);
        } else {
            picked += lanes_append(rays->alive + picked, faces, lanes_bits(ours));
            left += lanes_append(rays->faces + left, faces, lanes_bits(listed ^ ours));
        }
    }
    rays->alive_count = total - left;
    rays->face_count = left;
    return lanes_union(starts);
}

#define SEDIMENT_VECTOR_KERNEL                                                                     \
    {                                                                                              \
        .expose = expose_block, .list = list_faces, .collect = collect_losses, .pass = pass_layer, \
        .pick = pick_rays, .probe = probe_rays, .march = march_rays, .scan = scan_slabs            \
    }

#endif
