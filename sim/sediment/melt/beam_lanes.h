/* The vector kernels' one body: beam.h's loops, for a packet of LANES rays at a time. */
#ifndef SEDIMENT_MELT_BEAM_LANES_H
#define SEDIMENT_MELT_BEAM_LANES_H

#include "platform/compiler.h"
#include "platform/lanes.h"
#include "sediment/melt/beam.h"

#include <assert.h>

_Static_assert((int)SEDIMENT_WINDOW == (int)LANES_TABLE, "a window is a table of its rows");

/* A bit for each of 64 rows that is not empty. */
static inline uint64_t nonzero_rows(const uint16_t *rows) {
    return lanes_nonzero_u16x32(rows) | (uint64_t)lanes_nonzero_u16x32(rows + 32) << 32;
}

/* Rays go through a few short loops, a batch at a time. The turns of each are independent, so the
 * processor overlaps them, where one long loop would leave it waiting on each packet in turn. */
enum { PACKETS = 16, BATCH = PACKETS * LANES };

static inline size_t packets_for(size_t left) {
    return left < BATCH ? (left + LANES - 1) / LANES : PACKETS;
}

static size_t list_places(const sediment_rows *bits, uint32_t tag, uint32_t *out) {
    size_t count = 0;
    for (uint32_t first = 0; first < SEDIMENT_ROWS; first += 64) {
        for (uint64_t left = nonzero_rows(bits->rows + first); left != 0; left &= left - 1) {
            uint32_t row = first + (uint32_t)bits_lowest64(left);
            for (uint32_t x = 0; x < VARVE_BLOCK; x += LANES) {
                uint32_t wanted = (uint32_t)bits->rows[row] >> x & lanes_first(LANES);
                count +=
                    lanes_append(out + count, lanes_iota() + (tag + row * VARVE_BLOCK + x), wanted);
            }
        }
    }
    return count;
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

/* Rays, along one axis. */
typedef struct heading {
    uint_lanes start;  /* the voxel that they leave */
    uint_lanes facing; /* 1 if they leave it by a face on this axis, else 0 */
    uint_lanes step;   /* 1 or -1 */
    uint_lanes length; /* to the lamp, in fixed point */
} heading;

static inline heading heading_of(uint_lanes faces, int axis, int32_t lamp) {
    heading h = {.start = faces >> 4 * axis & 15, .facing = faces >> (16 + axis) & 1};
    uint_lanes along = lanes_splat(lamp) - h.start * SEDIMENT_UNIT;
    h.step = lanes_shift_signed(along, 31) | 1;
    h.length = lanes_abs(along) - h.facing * SEDIMENT_HALF_UNIT;
    return h;
}

/* The first voxel that they enter. */
static inline uint_lanes neighbour(heading h) {
    return h.start + (h.step & -h.facing);
}

static inline uint_lanes pack_cell(uint_lanes u, uint_lanes v) {
    return (u & 0xffff) | v << 16;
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

/* The windows of a stage. One wraps around in u: a voxel's bit is its u in the chunk modulo 32. */
typedef struct stage {
    lanes_table windows[SEDIMENT_STAGE];
    uint32_t low_v[SEDIMENT_STAGE]; /* relative to the block */
} stage;

static inline uint_lanes window_low(const sediment_flank *flank, uint_lanes past_front) {
    return lanes_shift_signed(lanes_splat(flank->start) + lanes_splat(flank->slope) * past_front,
                              16);
}

/* Where a window's rows are in a strip. Those outside the chunk are the zeros at the start. */
static inline uint_lanes find_rows(const sediment_beam *beam, uint_lanes slab, uint_lanes strip,
                                   uint_lanes v) {
    const sediment_slabs *slabs = beam->slabs;
    uint_lanes outside = strip | (lanes_splat(slabs->strips - 1) - strip) | (v + SEDIMENT_WINDOW) |
                         (lanes_splat(beam->flanks[1].count) - v);
    uint_lanes rows =
        slab * (uint32_t)slabs->slab_stride + strip * (uint32_t)slabs->strip_stride + v;
    return (rows + SEDIMENT_WINDOW) & ~lanes_shift_signed(outside, 31);
}

static inline void load_stage(const sediment_beam *beam, int32_t first, int32_t stride,
                              int32_t count, stage *s) {
    assert(count <= SEDIMENT_STAGE);
    uint32_t low_rows[SEDIMENT_STAGE], high_rows[SEDIMENT_STAGE], masks[SEDIMENT_STAGE];
    for (int32_t i = 0; i < SEDIMENT_STAGE; i += LANES) {
        uint_lanes slab =
            lanes_splat(first) + (lanes_iota() + lanes_splat(i)) * lanes_splat(stride * beam->step);
        uint_lanes past_front = (slab - lanes_splat(beam->front)) * lanes_splat(beam->step);
        past_front &= ~lanes_shift_signed(past_front, 31);
        uint_lanes u = window_low(&beam->flanks[0], past_front);
        uint_lanes v = window_low(&beam->flanks[1], past_front);
        lanes_store(low_rows + i,
                    find_rows(beam, slab + lanes_splat(beam->corner), lanes_shift_signed(u, 5), v));
        lanes_store(high_rows + i, find_rows(beam, slab + lanes_splat(beam->corner),
                                             lanes_shift_signed(u, 5) + 1, v));
        lanes_store(masks + i, -lanes_bit_at(u));
        lanes_store(s->low_v + i, v - lanes_splat(beam->flanks[1].corner));
    }
    const uint32_t *words = beam->slabs->words;
    for (int32_t i = 0; i < count; i++) {
        for (int part = 0; part < SEDIMENT_WINDOW / LANES; part++) {
            uint_lanes low = lanes_load(words + low_rows[i] + part * LANES);
            uint_lanes high = lanes_load(words + high_rows[i] + part * LANES);
            s->windows[i].parts[part] = ((low ^ high) & masks[i]) ^ high;
        }
    }
}

/* Morphological erosion: keeps a voxel only if the next along u, along v and along both are filled
 * too. Returns whether any is left. */
static inline bool erode(stage *s, int32_t count) {
    uint_lanes any = {0};
    for (int32_t i = 0; i < count; i++) {
        const lanes_table whole = s->windows[i];
        for (int part = 0; part < SEDIMENT_WINDOW / LANES; part++) {
            uint_lanes pairs = whole.parts[part] &
                               lanes_lookup(&whole, lanes_iota() + lanes_splat(part * LANES + 1));
            s->windows[i].parts[part] = pairs & (pairs >> 1 | pairs << 31);
            any |= s->windows[i].parts[part];
        }
    }
    return lanes_bits(lanes_is_zero(any)) != lanes_first(LANES);
}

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

/* Looks where each ray is in the middle of a few slabs. Its place is known to far better than half
 * a voxel, so if the four voxels nearest to it are filled, it is in one of them. */
static void probe_rays(const sediment_beam *shared, int32_t slab, int32_t stride, int32_t count,
                       sediment_rays *rays) {
    const sediment_beam beam = *shared;
    stage s;
    load_stage(&beam, slab, stride, count, &s);
    if (!erode(&s, count)) {
        return;
    }
    size_t total = rays->alive_count, alive = 0;
    for (size_t first = 0; first < total; first += BATCH) {
        size_t packets = packets_for(total - first);
        sample samples[PACKETS];
        uint_lanes hits[PACKETS];
        for (size_t p = 0; p < packets; p++) {
            samples[p] =
                first_sample(&beam, lanes_load(rays->alive + first + p * LANES), slab, stride);
        }
        for (size_t p = 0; p < packets; p++) {
            sample at = samples[p];
            uint_lanes met = {0};
            for (int32_t i = 0; i < count; i++, at.at_u += at.du, at.at_v += at.dv) {
                met |= lanes_lookup(&s.windows[i], (at.at_v >> 16) - s.low_v[i]) &
                       lanes_bit_at(at.at_u >> 16);
            }
            hits[p] = met;
        }
        for (size_t p = 0, i = first; p < packets; p++, i += LANES) {
            uint32_t missed = lanes_bits(lanes_is_zero(hits[p])) & lanes_first(total - i);
            alive += lanes_append(rays->alive + alive, lanes_load(rays->alive + i), missed);
        }
    }
    rays->alive_count = alive;
}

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
} packet;

static inline void unpack(const sediment_beam *beam, uint_lanes faces, const uint32_t *cells,
                          int32_t slab, packet *p) {
    heading u = heading_of(faces, beam->u, beam->lamp[0]);
    heading v = heading_of(faces, beam->v, beam->lamp[1]);
    heading w = heading_of(faces, beam->w, beam->lamp[2]);
    uint_lanes at_u = cells ? lanes_shift_signed(lanes_load(cells) << 16, 16) : neighbour(u);
    uint_lanes at_v = cells ? lanes_shift_signed(lanes_load(cells), 16) : neighbour(v);
    uint_lanes slabs = (lanes_splat(slab) - w.start) * w.step;
    uint_lanes plane_u = 2 * lanes_abs(at_u - u.start) + 1 - u.facing;
    uint_lanes plane_v = 2 * lanes_abs(at_v - v.start) + 1 - v.facing;
    uint_lanes plane_w = 2 * slabs - 1 - w.facing;
    p->at_u = at_u + lanes_splat(beam->flanks[0].corner);
    p->at_v = at_v;
    p->step_u = u.step;
    p->step_v = v.step;
    p->du = 2 * u.length;
    p->dv = 2 * v.length;
    p->dw = 2 * w.length;
    p->u_crossed = plane_w * u.length - plane_u * w.length - lanes_splat(beam->w < beam->u);
    p->v_crossed = plane_w * v.length - plane_v * w.length - lanes_splat(beam->w < beam->v);
    p->u_first = plane_v * u.length - plane_u * v.length;
    p->waiting = 1 - slabs;
}

static ALWAYS_INLINE void cross_slabs(packet *p, const stage *s, int32_t count, bool some_wait) {
    const uint_lanes du = p->du, dv = p->dv, du_back = du - p->dw, dv_back = dv - p->dw;
    uint_lanes u_crossed = p->u_crossed, v_crossed = p->v_crossed, order = p->u_first;
    uint_lanes at_u = p->at_u, at_v = p->at_v, waiting = p->waiting;
    uint_lanes hits = {0}, entry = lanes_bit_at(at_u);
    for (int32_t i = 0; i < count; i++) {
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

static void march_rays(const sediment_beam *shared, int32_t slab, int32_t count,
                       sediment_rays *rays) {
    const sediment_beam beam = *shared;
    const sediment_flank *u = &beam.flanks[0], *v = &beam.flanks[1];
    stage s;
    packet packets[PACKETS];
    load_stage(&beam, slab, 1, count, &s);
    size_t total = rays->alive_count, alive = 0, clear = rays->clear_count;
    for (size_t first = 0; first < total; first += BATCH) {
        const packet *end = packets + packets_for(total - first);
        size_t i = first;
        for (packet *p = packets; p < end; p++, i += LANES) {
            unpack(&beam, lanes_load(rays->alive + i), slab == beam.back ? NULL : rays->cells + i,
                   slab, p);
        }
        cross_stage(packets, end, &s, count, (beam.front - slab) * beam.step > 0);
        i = first;
        for (const packet *p = packets; p < end; p++, i += LANES) {
            uint_lanes faces = lanes_load(rays->alive + i);
            uint_lanes room = room_left(p->at_u, p->step_u, u->count) |
                              room_left(p->at_v + lanes_splat(v->corner), p->step_v, v->count);
            uint32_t missed = lanes_bits(lanes_is_zero(p->hits)) & lanes_first(total - i);
            uint32_t gone = lanes_bits(lanes_greater(lanes_splat(0), room));
            clear += lanes_append(rays->clear + clear, faces, missed & gone);
            lanes_append(rays->cells + alive, pack_cell(p->at_u - lanes_splat(u->corner), p->at_v),
                         missed & ~gone);
            alive += lanes_append(rays->alive + alive, faces, missed & ~gone);
        }
    }
    rays->alive_count = alive;
    rays->clear_count = clear;
}

#define SEDIMENT_VECTOR_KERNEL                                                                     \
    {                                                                                              \
        .list = list_places, .collect = collect_losses, .pick = pick_rays, .probe = probe_rays,    \
        .march = march_rays                                                                        \
    }

#endif
