/* The vector kernels' one body: beam.h's loops. */
#ifndef SEDIMENT_MELT_BEAM_LANES_H
#define SEDIMENT_MELT_BEAM_LANES_H

#include "sediment/melt/march_lanes.h"
#include "sediment/melt/probe_lanes.h"
#include "sediment/melt/scan_lanes.h"

/* A bit for each of 64 rows that is not empty. */
static inline uint64_t nonzero_rows(const uint16_t *rows) {
    return lanes_nonzero_u16x32(rows) | (uint64_t)lanes_nonzero_u16x32(rows + 32) << 32;
}

/* A set is mostly sparse, so it is taken in the smallest pieces that fill a vector: bytes, or rows.
 */
static size_t list_places(const sediment_rows *bits, uint32_t tag, uint32_t *out) {
    enum { PIECE = LANES > 8 ? 16 : 8 };
    const uint8_t *bytes = (const uint8_t *)bits->rows;
    uint32_t *end = out;
    for (uint32_t first = 0; first < SEDIMENT_BLOCK_VOXELS / PIECE; first += 64) {
        uint64_t left = PIECE == 16 ? nonzero_rows(bits->rows + first)
                                    : lanes_nonzero_u8x32(bytes + first) |
                                          (uint64_t)lanes_nonzero_u8x32(bytes + first + 32) << 32;
        for (; left != 0; left &= left - 1) {
            size_t piece = first + (size_t)bits_lowest64(left);
            uint32_t set = PIECE == 16 ? bits->rows[piece] : bytes[piece];
            for (uint32_t x = 0; x < PIECE; x += LANES) {
                uint32_t wanted = set >> x & lanes_first(LANES);
                lanes_store(end, lanes_compress(lanes_iota(), wanted) +
                                     (tag + (uint32_t)piece * PIECE + x));
                end += lanes_count(wanted);
            }
        }
    }
    return (size_t)(end - out);
}

static size_t collect_losses(sediment_tally *tally, sediment_loss *out) {
    size_t count = 0;
    for (uint32_t first = 0; first < SEDIMENT_ROWS; first += 64) {
        for (uint64_t left = nonzero_rows(tally->touched + first); left != 0; left &= left - 1) {
            uint32_t row = first + (uint32_t)bits_lowest64(left);
            for (uint32_t x = 0; x < VARVE_BLOCK; x += LANES) {
                uint32_t place = row * VARVE_BLOCK + x;
                uint_lanes losses = lanes_load(tally->losses + place);
                uint_lanes capped = lanes_select(lanes_greater(losses, lanes_splat(SEDIMENT_FULL)),
                                                 lanes_splat(SEDIMENT_FULL), losses);
                lanes_store(tally->losses + place, lanes_splat(0));
                count += lanes_append(out + count, capped << 16 | (lanes_iota() + place),
                                      lanes_bits(lanes_greater(losses, lanes_splat(0))));
            }
        }
    }
    memset(tally->touched, 0, sizeof tally->touched);
    return count;
}

/* At a tie the earliest axis is the beam's. A ray then crosses no other plane before it leaves its
 * voxel's slab, so it can start in the next. */
static uint32_t pick_rays(const sediment_beam *shared, sediment_rays *rays) {
    const sediment_beam beam = *shared;
    size_t total = rays->face_count, count = 0;
    uint_lanes starts = {0};
    for (size_t i = 0; i < total; i += LANES) {
        uint_lanes faces = lanes_load(rays->faces + i);
        heading u = heading_of(faces, beam.u, beam.lamp[0]);
        heading v = heading_of(faces, beam.v, beam.lamp[1]);
        heading w = heading_of(faces, beam.w, beam.lamp[2]);
        /* A ray is of the beam if none of these is negative. */
        uint_lanes against = (w.length - u.length - lanes_splat(beam.u < beam.w)) |
                             (w.length - v.length - lanes_splat(beam.v < beam.w)) |
                             (w.step ^ lanes_splat(beam.step)) |
                             (w.start - lanes_splat(beam.from)) |
                             (lanes_splat(beam.to - 1) - w.start) |
                             (lanes_splat((int32_t)(total - i) - 1) - lanes_iota());
        lane_mask ours = lanes_greater(against, lanes_splat(-1));
        starts = lanes_or_if(ours, starts, lanes_bit_at(w.start));
        count += lanes_append(rays->alive + count, faces, lanes_bits(ours));
    }
    rays->alive_count = count;
    uint32_t any = 0;
    for (int lane = 0; lane < LANES; lane++) {
        any |= starts[lane];
    }
    return any;
}

#define SEDIMENT_VECTOR_KERNEL                                                                     \
    {                                                                                              \
        .list = list_places, .collect = collect_losses, .pick = pick_rays, .probe = probe_rays,    \
        .march = march_rays, .scan = scan_slabs                                                    \
    }

#endif
